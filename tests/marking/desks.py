"""A desk without a browser."""

import uuid

from relsim_core.annotation.marking.actions import events_for
from relsim_core.annotation.marking.project import open_project
from relsim_core.annotation.marking.projects import start_project
from relsim_core.annotation.marking.schema_text import parse_schema
from relsim_core.annotation.marking.texts import pasted_documents
from relsim_core.workspace.store import Workspace

SCHEMA = parse_schema("Person, Company", "works-for (Person -> Company)\nknows (Person <-> Person)\nowns")


def new_project(text, name="news", schema=SCHEMA):
    workspace = Workspace.default()
    start_project(workspace, name, pasted_documents(text), schema)
    return open_project(workspace, name)


def action(project, position, annotator="Ann", mentions=None, links=(), **more):
    """`mentions` are {id: (words, type)} and `links` are (modifier, label, head)."""
    place = project.places[position]
    spans = {id: [place.text.index(w), place.text.index(w) + len(w)] for id, (w, _) in (mentions or {}).items()}
    return {
        "token": uuid.uuid4().hex,
        "annotator": annotator,
        "document": place.document.id,
        "start": place.span[0],
        "text": place.text,
        "mentions": [{"id": id, "fragments": [spans[id]], "type": type} for id, (_, type) in (mentions or {}).items()],
        "links": [{"id": f"{a}>{b}", "modifier": a, "head": b, "label": label} for a, label, b in links],
        **more,
    }


def mark(project, *arguments, **more):
    project.append(*events_for(project, action(project, *arguments, **more)))


def finish(project, *arguments, **more):
    mark(project, *arguments, state="finished", **more)
