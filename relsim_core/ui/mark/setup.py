"""Start a project, and change its schema, term lists and documents."""

from collections.abc import Callable

import streamlit as st

from relsim_core.annotation.marking.project import Project
from relsim_core.annotation.marking.projects import add_documents, rename_type, start_project, start_sample_project
from relsim_core.annotation.marking.schema_text import parse_schema, relations_text
from relsim_core.annotation.marking.texts import TABLE_SUFFIXES, TEXT_SUFFIXES, file_documents, pasted_documents
from relsim_core.caching import digest
from relsim_core.data.documents import Document, Schema
from relsim_core.extraction.terms import read_terms
from relsim_core.ui import url_state
from relsim_core.ui.guard import guarded
from relsim_core.ui.sidebar import select_data
from relsim_core.ui.text import caption, heading, notice
from relsim_core.ui.upload import file_uploader
from relsim_core.wording import counted, some
from relsim_core.workspace.library import free_name
from relsim_core.workspace.store import Workspace

_TYPES = "Person, Company, Place"
_RELATIONS = """Works-for (Person -> Company): X is employed by Y
Based-in (Person|Company -> Place)
Married-to (Person <-> Person)"""
_SUFFIXES = [*TEXT_SUFFIXES, *TABLE_SUFFIXES]
_EDITABLE_TERMS = 2000


def new_project_tab(workspace: Workspace) -> None:
    if st.button("Try it on sample documents", help="Starts a project of short notes on drugs, with no marks."):
        _start(lambda: start_sample_project(workspace).name)
    with st.form("new-project", border=False, enter_to_submit=False):
        left, right = st.columns(2, gap="large")
        with left:
            name = st.text_input("Project name", free_name(workspace, "my-project"))
            typed = _schema_inputs(Schema(), "new")
            submitted = st.form_submit_button("Start the project", type="primary")
        with right:
            documents = _document_inputs("new")
        if submitted:
            with left:
                _start(lambda: start_project(workspace, name, documents(), parse_schema(*typed)).name)


def _start(make: Callable[[], str]) -> None:
    with guarded(), st.spinner("Splitting the documents into sentences"):
        select_data(make())
        url_state.put(step=None)
        st.rerun()


def _schema_inputs(schema: Schema, key: str) -> tuple[str, str]:
    """Without keys, a box would be a new one after each save, and drop what was typed since."""
    about, listed = "With commas between them. Their order sets their keys.", ", ".join(schema.mention_types)
    types = st.text_input("Mention types", listed, key=f"{key}-types", placeholder=_TYPES, help=about)
    written = relations_text(schema.relations)
    relations = st.text_area("Relations, one a line", written, 190, key=f"{key}-relations", placeholder=_RELATIONS)
    caption(
        "Name (types that it joins): definition. Both can be left out. <-> makes it symmetric, | parts alternatives, "
        "a comma parts pairs of types, and * is any type."
    )
    return types, relations


def _document_inputs(key: str) -> Callable[[], list[Document]]:
    pasted = st.text_area("Documents, with a blank line between them", height=190)
    about = "A text file is a document, and so is a table's row: name that column `text`. Repeats are kept once."
    kinds = [*_SUFFIXES, "zip", "gz"]
    files = file_uploader("Or files", kinds, accept_multiple_files=True, key=f"{key}-files", help=about)
    folder = file_uploader("Or a folder", _SUFFIXES, accept_multiple_files="directory", key=f"{key}-folder")
    return lambda: pasted_documents(pasted) + file_documents((f.name, f.getvalue()) for f in (*files, *folder))


def documents_tab(project: Project) -> None:
    with st.form("more-documents", border=False, width=700):
        documents = _document_inputs("more")
        if st.form_submit_button("Add the documents", type="primary"):
            with guarded(), st.spinner("Splitting the documents into sentences"):
                added = add_documents(project.workspace, project.dataset, documents())
                notice(f"Added {counted(added, 'new document')}.", "success")


def schema_tab(project: Project) -> None:
    # After a rename the boxes are new ones, or they would keep the old name.
    key = f"{project.dataset.id}-{digest(project.renamed_types)}"
    with st.form("schema", border=False, enter_to_submit=False, width=900):
        typed = _schema_inputs(project.schema, key)
        if st.form_submit_button("Save the schema", type="primary"):
            with guarded():
                schema = parse_schema(*typed, known=[relation.name for relation in project.schema.relations])
                project.set_schema(schema)
                notice("Saved.", "success")
                if kept := [name for name in _names(project.schema) if name not in _names(schema)]:
                    notice(f"Still on offer, since marks have them: {some(kept, 20)}.")
    if project.schema.mention_types:
        _rename_form(project, key)


def _rename_form(project: Project, key: str) -> None:
    heading("Rename a mention type")
    caption("It changes in everyone's marks and in the term lists. Another type's name merges the two for good.")
    with st.form("rename-type", border=False, enter_to_submit=False, width=900):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            old = st.selectbox("Type", project.schema.mention_types, key=f"{key}-old", width=260)
            new = st.text_input("New name", key=f"{key}-new", width=260)
            submitted = st.form_submit_button("Rename")
        if submitted:
            with guarded():
                rename_type(project, old, new)
                st.rerun()


def _names(schema: Schema) -> list[str]:
    return [*schema.mention_types, *(relation.name for relation in schema.relations)]


def terms_tab(project: Project) -> None:
    caption(
        "Terms are marked ahead as suggestions: in any letter case, singular or plural, and inside hyphenated words."
    )
    types = project.schema.mention_types or ("",)
    type = url_state.choice("Mention type", types, "type", format_func=lambda name: name or "mention", width=300)
    listed, key = project.terms.get(type, ()), f"{project.dataset.id}-{digest(project.renamed_types)}-terms-{type}"
    with st.form(key, border=False, width=700):
        if len(listed) <= _EDITABLE_TERMS:
            kept = st.text_area("Terms, one a line", "\n".join(listed), 240, key=f"{key}-typed").splitlines()
        else:
            kept = list(listed) if st.checkbox(f"Keep its {len(listed):,} terms", True, key=f"{key}-kept") else []
        file = file_uploader("Add a file of terms", ["txt", "csv", "tsv"], key=f"{key}-file")
        if st.form_submit_button("Save the list", type="primary"):
            with guarded():
                more = read_terms(file.getvalue(), file.name) if file else []
                terms = list(dict.fromkeys(filter(None, map(str.strip, [*kept, *more]))))
                project.set_terms({**project.terms, type: terms})
                notice(f"Saved {counted(len(terms), 'term')}.", "success")
