"""The Mark page."""

from relsim_core.annotation.marking.project import open_project
from relsim_core.ui import url_state
from relsim_core.ui.mark.desk import desk
from relsim_core.ui.mark.export import export_tab
from relsim_core.ui.mark.progress import agreement, progress_tab
from relsim_core.ui.mark.setup import documents_tab, new_project_tab, schema_tab, terms_tab
from relsim_core.ui.text import caption, title
from relsim_core.ui.view import View

_TABS = ("Mark", "Settle", "Progress", "Schema", "Term lists", "Add documents", "Export", "New project")


def draw(view: View) -> None:
    project, model = open_project(view.workspace, view.data), view.choices.model
    if not project.places:
        title("Mark", "a new project")
        caption(
            f"Here you mark mentions in documents, and link them. {project.dataset.name} holds pairs that are marked "
            "already, which the Annotate page labels. Start a project, or choose a dataset of documents in the sidebar."
        )
        new_project_tab(view.workspace)
        return
    title("Mark", project.dataset.name)
    step, tab = url_state.tabs(_TABS, "step")
    with tab:
        if step == "Mark":
            desk(view.workspace, view.data, model)
        elif step == "Settle":
            desk(view.workspace, view.data, model, settles=True)
            agreement(project)
        elif step == "Progress":
            progress_tab(project, model)
        elif step == "Schema":
            schema_tab(project)
        elif step == "Term lists":
            terms_tab(project)
        elif step == "Add documents":
            documents_tab(project)
        elif step == "Export":
            export_tab(project)
        else:
            new_project_tab(view.workspace)
