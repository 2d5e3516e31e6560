"""Commit what a desk did. Each action has a token, so that one sent twice is stored once."""

from collections.abc import Mapping
from typing import Any

from relsim_core.annotation.marking.project import Project
from relsim_core.data.documents import Mention, Relation
from relsim_core.errors import RelSimError
from relsim_core.workspace.events import PART, Event
from relsim_core.workspace.layers import FINISHED, MarkChange
from relsim_core.workspace.marks import marks_event

Action = Mapping[str, Any]
"""As the desk sends it, with offsets into the sentence."""


def events_for(project: Project, action: Action) -> list[Event]:
    """Raises `RelSimError` if the action can never be stored."""
    start, text, document = action["start"], action["text"], action["document"]
    position = project.positions.get((document, (start, start + len(text))))
    if position is None or project.places[position].text != text:
        raise RelSimError("the document was updated after this sentence was shown.")
    change = MarkChange(
        (start, start + len(text)),
        tuple(_mention(project, mention, start, text) for mention in action.get("mentions", ())),
        tuple(Relation(link["id"], link["modifier"], link["head"], link["label"]) for link in action.get("links", ())),
        tuple(action.get("removed", ())),
        action.get("state", ""),
        action.get("settles", False),
        action.get("accepted", 0),
        round(action.get("seconds", 0), 1),
    )
    with project.lock:
        if change.settles and change.state == FINISHED:
            change = _as_whole(project, position, change)
        touched = project.corrections.get(document, {}).keys() & {*change.removed, *(r.id for r in change.relations)}
    token, annotator = action["token"], action["annotator"]
    # A label given to the pair on another page would otherwise outrank this newer one.
    overriding = (
        Event(
            "source", f"{document}/{id}", {"was": None, "label": None, "overrides": True}, annotator, token + PART + id
        )
        for id in sorted(touched)
    )
    return [marks_event(document, change, annotator, token), *overriding]


def _mention(project: Project, sent: Mapping[str, Any], offset: int, text: str) -> Mention:
    if not sent["fragments"] or not all(0 <= start < end <= len(text) for start, end in sent["fragments"]):
        raise RelSimError("a mention lies outside its sentence.")
    type = sent["type"]
    if type not in project.schema.mention_types:  # a tab may have been dealt the sentence before a type was renamed
        type = project.renamed_types.get(type, type)
    return Mention(sent["id"], tuple((offset + start, offset + end) for start, end in sent["fragments"]), type)


def _as_whole(project: Project, position: int, change: MarkChange) -> MarkChange:
    """A settlement lists all that it keeps, so the rest goes."""
    source = project.sheet(position).source
    ends = {mention.id for mention in (*source.mentions, *change.mentions)}
    corrected = project.corrections.get(project.places[position].document.id, {})
    shown = {mention.id for mention in source.mentions}
    shown |= {relation.id for relation in source.relations if relation.label != project.schema.negative}
    shown |= {
        id for id, label in corrected.items() if id.partition(">")[0] in ends and label != project.schema.negative
    }
    kept = {mention.id for mention in change.mentions} | {relation.id for relation in change.relations}
    return change._replace(removed=tuple(sorted(shown - kept)))
