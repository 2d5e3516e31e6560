"""Renamed mention types. A `schema` event with `renamed_types` renames the source's mentions and all earlier marks."""

from collections.abc import Mapping, Sequence

from relsim_core.data.documents import Document
from relsim_core.workspace.events import Event


def with_types_renamed(
    documents: Sequence[Document], events: Sequence[Event]
) -> tuple[tuple[Document, ...], list[Event]]:
    """The documents and the events in force, as if each type had always had its present name."""
    names: dict[str, str] = {}
    renamed = []
    for event in reversed(events):
        names = _before(event, names)
        renamed.append(_retyped_event(event, names) if names else event)
    retyped = (_retyped_document(document, names) for document in documents) if names else documents
    return tuple(retyped), renamed[::-1]


def present_type_names(events: Sequence[Event]) -> dict[str, str]:
    """What each type that was ever renamed is called now."""
    names: dict[str, str] = {}
    for event in reversed(events):
        names = _before(event, names)
    return names


def _before(event: Event, after: dict[str, str]) -> dict[str, str]:
    """The present names of the types as they were called before the event, given those after it."""
    if event.kind != "schema":
        return after
    return after | {old: after.get(new, new) for old, new in event.value.get("renamed_types", {}).items()}


def _retyped_event(event: Event, names: Mapping[str, str]) -> Event:
    if event.kind != "marks" or "mentions" not in event.value:
        return event
    mentions = [(id, fragments, names.get(type, type)) for id, fragments, type in event.value["mentions"]]
    return event._replace(value=event.value | {"mentions": mentions})


def _retyped_document(document: Document, names: Mapping[str, str]) -> Document:
    mentions = tuple(mention._replace(type=names.get(mention.type, mention.type)) for mention in document.mentions)
    return document._replace(mentions=mentions)
