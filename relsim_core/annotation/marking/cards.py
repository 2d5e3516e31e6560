"""A sentence as the desk shows it: with the annotator's marks, and what is suggested. Offsets count from its start."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from relsim_core.annotation.marking.assistant import Assistant
from relsim_core.annotation.marking.project import Place, Project
from relsim_core.annotation.marking.queues import SECOND_OPINION, Seat
from relsim_core.data.documents import RelationType, pair_id
from relsim_core.extraction.records import FoundMention, Sentence
from relsim_core.workspace.layers import FINISHED, OPEN, Marks, Sheet, supporters

Card = dict[str, Any]
Mark = dict[str, Any]
CONTEXT_SENTENCES = 5
_CONTEXT_CHARS = 400
_KEPT_ASIDE = (
    "Kept aside, so the model does not help",
    "Drawn at random to score the model. The model does not mark it, since its suggestions would sway the score.",
)


def marking_card(project: Project, position: int, annotator: str) -> Card:
    sheet = project.sheet(position)
    layer = sheet.layers.get(annotator)
    card = _card(project, position, project.corrected(position, layer.marks if layer else sheet.source))
    card |= {"state": layer.state if layer else OPEN, "isMine": layer is not None}
    card["notes"] = list(_notes(project, position, sheet, annotator))
    return card


def settling_card(project: Project, position: int) -> Card:
    """What all who finished the sentence agree on is solid, and the rest waits for a decision."""
    sheet, symmetric = project.sheet(position), project.schema.symmetric
    versions = {name: project.corrected(position, marks) for name, marks in sheet.versions().items()}
    together, names = supporters(versions or {"": project.corrected(position, sheet.standing().marks)}, symmetric)
    card = _card(project, position, together)
    for mark in (*card["mentions"], *card["links"]):
        if len(names[mark["id"]]) < len(versions):
            mark |= {"suggested": True, "note": ", ".join(names[mark["id"]])}
    if len(versions) > 1:
        start = project.places[position].span[0]
        card["versions"] = {name: _shown(marks, start) for name, marks in versions.items()}
    return card | {"state": OPEN, "notes": list(_notes(project, position, sheet, None))}


def _card(project: Project, position: int, marks: Marks) -> Card:
    document, (start, end) = place = project.places[position]
    about = {"position": position, "document": document.id, "name": document.name or document.id}
    return (
        about | {"start": start, "text": place.text, "context": _context(project, position)} | _shown(marks, start, end)
    )


def _shown(marks: Marks, start: int, end: float = float("inf")) -> dict[str, list[Mark]]:
    """An update that parts a sentence in two may leave marks beyond its end."""
    mentions = [
        {"id": m.id, "fragments": [[first - start, last - start] for first, last in m.fragments], "type": m.type}
        for m in marks.mentions
        if start <= m.span[0] and m.span[1] <= end
    ]
    ids = {mention["id"] for mention in mentions}
    whole = (relation for relation in marks.relations if {relation.modifier, relation.head} <= ids)
    return {"mentions": mentions, "links": [_link(r.id, r.modifier, r.head, r.label) for r in whole]}


def _link(id: str, modifier: str, head: str, label: str | None) -> Mark:
    return {"id": id, "modifier": modifier, "head": head, "label": label}


def _context(project: Project, position: int) -> list[dict[str, Any]]:
    first = max(0, position - CONTEXT_SENTENCES)
    near = enumerate(project.places[first : position + CONTEXT_SENTENCES + 1], first)
    return [
        {"position": other, "text": _opening(place), "state": FINISHED if project.is_finished(other) else OPEN}
        for other, place in near
        if place.document is project.places[position].document
    ]


def _opening(place: Place) -> str:
    return place.text if len(place.text) <= _CONTEXT_CHARS else place.text[:_CONTEXT_CHARS] + "…"


def _notes(project: Project, position: int, sheet: Sheet, annotator: str | None) -> Iterable[tuple[str, str]]:
    """Each with its explanation."""
    names = [layer.annotator for layer in sheet.finished_layers()]
    if annotator in names:
        yield "Finished by you", "Changes count at once."
    if others := [name for name in names if name != annotator]:
        yield f"Finished by {', '.join(others)}", "Each annotator has marks of their own. Compare them under Settle."
    if sheet.settlement:
        yield f"Settled by {sheet.settlement.annotator}", "The settlement stands until it is changed under Settle."
    if sheet.is_finished_in_source:
        yield "Annotated in the source", "Changes count at once."
    elif position in project.kept_aside and annotator is not None:
        yield _KEPT_ASIDE
    if (part := project.places[position].document.part) != "train":
        yield f"{part} part", "The model neither learns from it nor marks it."


def may_suggest(project: Project, position: int, seat: Seat) -> bool:
    """Whether the model may. Its suggestions must sway no sentence that scores it, and no second opinion."""
    is_scored = position in project.kept_aside or project.places[position].document.part != "train"
    return seat.suggest and seat.queue != SECOND_OPINION and not is_scored and not project.is_finished(position)


def add_suggestions(card: Card, assistant: Assistant, seat: Seat, shown: Sequence[Mark] | None = None) -> None:
    """`shown` are the mentions on screen, once the annotator has changed some: the model then links those."""
    project, position = assistant.project, card["position"]
    if not seat.suggest or card["state"] == FINISHED:
        return
    found = assistant.found.get(position) if may_suggest(project, position, seat) else None
    if shown is None and project.places[position].document.raw:
        by_model, by_terms = found.mentions if found else (), assistant.terms.find(card["text"])
        card["mentions"] += _suggested_mentions(card, by_model, by_terms, project.schema.mention_types or ("",))
    extractor = assistant.extractor
    if found is None or found.skipped or extractor is None:
        return
    mentions = card["mentions"] if shown is None else shown
    spans = list(map(_as_found, mentions))
    if [mention[:3] for mention in spans] != [mention[:3] for mention in found.mentions]:
        # Quick, since the language model has read the sentence.
        (found,) = extractor.relate([Sentence(card["text"], tuple(spans))])
    allowed = {relation.name: relation for relation in project.schema.relations}
    card["links"] += _suggested_links(card, mentions, found.above(extractor.threshold), allowed)
    card["byModel"] = True


def _as_found(mention: Mark) -> FoundMention:
    return FoundMention(mention["fragments"][0][0], mention["fragments"][-1][1], mention["type"])


def _suggested_mentions(
    card: Card, by_model: Sequence[FoundMention], by_terms: Sequence[FoundMention], types: Container[str]
) -> list[Mark]:
    """None touches the annotator's own words, and a term fills only what the model leaves."""
    taken, ids = list(map(_as_found, card["mentions"])), {mention["id"] for mention in card["mentions"]}
    suggested: list[FoundMention] = []
    for found in (by_model, by_terms):
        suggested += [m for m in found if m.type in types and not any(map(m.overlaps, taken))]
        taken += suggested
    named = {f"m{card['start'] + mention.start}_{card['start'] + mention.end}": mention for mention in suggested}
    return [
        {"id": id, "fragments": [list(mention.span)], "type": mention.type, "suggested": True}
        for id, mention in named.items()
        if id not in ids
    ]


def _suggested_links(
    card: Card, mentions: Sequence[Mark], found: Sentence, relations: Mapping[str, RelationType]
) -> list[Mark]:
    linked = {frozenset((link["modifier"], link["head"])) for link in card["links"]}
    links = []
    for relation in found.relations:
        modifier, head = mentions[relation.modifier], mentions[relation.head]
        ends, kind = (modifier["id"], head["id"]), relations.get(relation.label)
        if kind and may_join(kind, modifier["type"], head["type"]) and frozenset(ends) not in linked:
            links.append(_link(pair_id(*ends), *ends, relation.label) | {"suggested": True})
    return links


def may_join(relation: RelationType, modifier: str, head: str) -> bool:
    either_way = relation.symmetric and (head, modifier) in relation.joins
    return not relation.joins or (modifier, head) in relation.joins or either_way
