"""The scores that stand beside a tuning figure: the honest estimate, and on request the test score."""

from collections.abc import Hashable

from relsim_core.evaluation.runs import Run
from relsim_core.evaluation.tables import number
from relsim_core.progress import Progress
from relsim_core.ui import tab_settings, url_state
from relsim_core.ui.view import View

ABOUT_TUNING_FIGURE = "The weights were chosen on these same examples, so this overstates them."
ABOUT_ESTIMATE = "What tuning is worth on new data: cross-validation, with the weights tuned again inside each fold."


def honest_estimate(view: View, run: Run, key: Hashable) -> tuple[str, str]:
    """Its figure and its method. `key` stands for whatever is held fixed in the folds."""
    if not run.protocol.has_folds:
        return "none", "the examples cannot be split"

    def estimate(progress: Progress) -> tuple[str, str]:
        outcome = run.honest_estimate(progress)
        return number(outcome.score), outcome.method

    return view.derived(key, estimate)


def held_out_part(view: View) -> str | None:
    """The part whose score is shown beside the sliders. Dev is meant for tuning; test is shown only on request."""
    if shows_test(view):
        return "test"
    return "dev" if view.task.dev else None


def shows_test(view: View) -> bool:
    return bool(view.task.test and url_state.get("show-test"))


def test_toggle(view: View) -> None:
    if view.task.test:
        about = "Weights that you change while it shows are marked as guided by the test examples."
        url_state.toggle("Test score", "show-test", help=about)


def note_change(view: View) -> None:
    """Call it when the user changes a weight by hand."""
    if shows_test(view):
        tab_settings.put_guided_by_test(view.task, True)
