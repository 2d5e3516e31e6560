"""The systems that Home and Results put side by side."""

from relsim_core.evaluation.summary import Evaluation, differences_table, systems_table
from relsim_core.evaluation.tables import Table
from relsim_core.models.systems import SYSTEMS
from relsim_core.ui import url_state
from relsim_core.ui.guard import guarded
from relsim_core.ui.view import View


def choose_rivals(view: View) -> list[str]:
    others = [name for name in SYSTEMS if name != view.recipe.system]
    about = "The first time, kernel reads every sentence with the language model, and maxent parses it."
    return url_state.several("Compare with", others, "compare", help=about)


def compared(view: View, rivals: list[str]) -> tuple[Table, Table]:
    """The scores, and the differences between them. A rival that cannot run says why, and is left out."""
    evaluations: dict[str, Evaluation] = {view.recipe.system: view.evaluation()}
    for name in rivals:
        with guarded():
            evaluations[name] = view.using(name).evaluation()
    return view.derived(
        ("systems", *(outcome for result in evaluations.values() for outcome in result.outcomes)),
        lambda progress: (systems_table(evaluations), differences_table(evaluations)),
    )
