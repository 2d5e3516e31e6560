"""DocRED: sentences as tokens, mentions grouped by entity, and relations between those entities."""

from itertools import accumulate

from relsim_core.data.documents import ConceptRelation, Document
from relsim_core.data.formats.draft import Draft, read_documents, remark_on_concepts
from relsim_core.data.formats.json_files import Placed, Record, cell_text, integer
from relsim_core.data.formats.tokens import JoinedTokens
from relsim_core.data.records import Reading, check_range

NAME = "DocRED"


def recognises(record: Record) -> bool:
    return "vertexSet" in record


def read(reading: Reading, records: list[Placed]) -> None:
    read_documents(reading, records, _document)
    remark_on_concepts(reading)


def _document(record: Record, number: int) -> Document:
    sentences = record["sents"]
    joined = JoinedTokens([token for sentence in sentences for token in sentence])
    first_tokens = [0, *accumulate(map(len, sentences))]
    draft = Draft(joined.text)
    for entity, mentions in enumerate(record["vertexSet"]):
        for mention in mentions:
            sentence, (start, end) = integer(mention["sent_id"]), map(integer, mention["pos"])
            check_range((start, end), len(sentences[sentence]), "tokens")
            span = joined.characters(first_tokens[sentence] + start, first_tokens[sentence] + end)
            if (entity, span) not in draft.mentions:
                draft.mention((entity, span), [span], cell_text(mention.get("type")), concept=str(entity))
    facts = [ConceptRelation(*(cell_text(fact[key]) for key in "htr")) for fact in record.get("labels") or ()]
    title = cell_text(record.get("title"))
    return draft.document(title, number, False, joined.sentences(sentences), concept_relations=facts)
