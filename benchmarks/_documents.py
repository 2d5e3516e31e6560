"""Synthetic annotated documents, and their files in each format of documents."""

import io
import json
import random
import zipfile
from collections.abc import Callable, Iterable
from functools import partial

from relsim_core.data.dataset import Dataset, Span
from relsim_core.data.documents import Document, Mention, Relation
from relsim_core.data.writing import export

SENTENCES, WORDS, MENTIONS = 10, 24, 4
"""A document's sentences, and a sentence's words and mentions: about as in CoNLL04 and SciERC."""


def annotated(mentions: int) -> Dataset:
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices("abcdefghilmnoprstué", k=rng.randint(4, 8))) for _ in range(5000)]
    documents = (_document(str(i + 1), rng, vocabulary) for i in range(mentions // (SENTENCES * MENTIONS)))
    return Dataset("d", (), documents=tuple(documents))


def _document(id: str, rng: random.Random, vocabulary: list[str]) -> Document:
    text, mentions, relations, sentences = "", [], [], []
    for _ in range(SENTENCES):
        start, marked = len(text), rng.sample(range(1, WORDS), MENTIONS)
        for position, word in enumerate(["The", *rng.choices(vocabulary, k=WORDS - 1)]):
            if position in marked:
                mentions.append(Mention(f"T{len(mentions) + 1}", ((len(text), len(text) + len(word)),), "Thing"))
            text += f"{word} "
        text += ". "
        sentences.append((start, len(text) - 1))
        modifier, head = rng.sample(mentions[-MENTIONS:], 2)
        relations.append(Relation(f"{modifier.id}>{head.id}", modifier.id, head.id, rng.choice(["uses", "makes"])))
    return Document(
        id, text.strip(), tuple(mentions), tuple(relations), "train", id, True, True, tuple(sentences), name=id
    )


def _links(document: Document) -> list[tuple[Mention, Mention, str | None]]:
    mentions = {mention.id: mention for mention in document.mentions}
    return [(mentions[r.modifier], mentions[r.head], r.label) for r in document.relations]


def _token(document: Document, mention: Mention) -> int:
    return document.text.count(" ", 0, mention.span[0])


def _sentences(document: Document) -> list[list[str]]:
    return [document.text[start:end].split() for start, end in document.sentences]


def _lines(records: Iterable[object]) -> bytes:
    return "\n".join(map(json.dumps, records)).encode()


def dygie(d: Document) -> dict:
    ner = [[_token(d, m), _token(d, m), m.type] for m in d.mentions]
    relations = [[_token(d, a), _token(d, a), _token(d, b), _token(d, b), label] for a, b, label in _links(d)]
    by_sentence = [ner[first : first + MENTIONS] for first in range(0, len(ner), MENTIONS)]
    return {"doc_key": d.id, "sentences": _sentences(d), "ner": by_sentence, "relations": [[r] for r in relations]}


def docred(d: Document) -> dict:
    places = [divmod(_token(d, mention), WORDS + 1) for mention in d.mentions]
    entities = [[{"sent_id": sentence, "pos": [word, word + 1], "type": "Thing"}] for sentence, word in places]
    facts = [{"h": d.mentions.index(a), "t": d.mentions.index(b), "r": label} for a, b, label in _links(d)]
    return {"title": d.id, "sents": _sentences(d), "vertexSet": entities, "labels": facts}


def prodigy(d: Document) -> dict:
    def span(mention: Mention) -> dict:
        return {"start": mention.span[0], "end": mention.span[1], "label": mention.type}

    relations = [{"head_span": span(a), "child_span": span(b), "label": label} for a, b, label in _links(d)]
    return {"text": d.text, "spans": list(map(span, d.mentions)), "relations": relations, "answer": "accept"}


def pubtator(d: Document) -> str:
    title_end = d.sentences[0][1]
    lines = [f"{d.id}|t|{d.text[:title_end]}", f"{d.id}|a|{d.text[title_end + 1 :]}"]
    lines += [f"{d.id}\t{m.span[0]}\t{m.span[1]}\t{d.text[slice(*m.span)]}\t{m.type}\t{m.id}" for m in d.mentions]
    lines += [f"{d.id}\t{label}\t{a.id}\t{b.id}" for a, b, label in _links(d)]
    return "\n".join(lines) + "\n\n"


def webanno(d: Document) -> str:
    lines = ["#FORMAT=WebAnno TSV 3.3", "#T_SP=custom.Span|label", "#T_RL=custom.Relation|label|BT_custom.Span", ""]
    types: dict[Span, str] = {mention.span: mention.type for mention in d.mentions}
    arcs = {b.span: (label, _token(d, a) % (WORDS + 1) + 1) for a, b, label in _links(d)}
    for number, (start, end) in enumerate(d.sentences, 1):
        lines += ["", f"#Text={d.text[start:end]}"]
        for position, word in enumerate(d.text[start:end].split(), 1):
            span = start, start + len(word)
            arc = f"{arcs[span][0]}\t{number}-{arcs[span][1]}" if span in arcs else "_\t_"
            lines.append(f"{number}-{position}\t{span[0]}-{span[1]}\t{word}\t{types.get(span, '_')}\t{arc}\t")
            start = span[1] + 1
    return "\n".join(lines)


def _webanno_zip(dataset: Dataset) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for document in dataset.documents:
            archive.writestr(f"{document.id}.tsv", webanno(document))
    return out.getvalue()


def _written(dataset: Dataset, format: str) -> bytes:
    return export(dataset, format).content


FORMATS: dict[str, Callable[[Dataset], bytes]] = {
    "brat": partial(_written, format="brat"),
    "doccano": partial(_written, format="doccano"),
    "Label Studio": partial(_written, format="labelstudio"),
    "SpERT": partial(_written, format="spert"),
    "DyGIE": lambda dataset: _lines(map(dygie, dataset.documents)),
    "DocRED": lambda dataset: json.dumps(list(map(docred, dataset.documents))).encode(),
    "Prodigy": lambda dataset: _lines(map(prodigy, dataset.documents)),
    "PubTator": lambda dataset: "".join(map(pubtator, dataset.documents)).encode(),
    "WebAnno TSV": _webanno_zip,
}
