"""One annotated text in each format of documents that is a single file."""

import json

SENTENCES = ["Water mills make flour .", "Bakers buy it ."]
TOKENS = [sentence.split() for sentence in SENTENCES]
TEXT = " ".join(SENTENCES)
MENTIONS = [("Water mills", "PLACE"), ("flour", "GOOD"), ("Bakers", "PERSON"), ("it", "GOOD")]
_SPANS = [{"start": (at := TEXT.index(words)), "end": at + len(words), "label": type} for words, type in MENTIONS]
_LINKS = [(0, 1, "makes"), (3, 2, "sold_to")]


def _spert(sentence, entities, head, tail, label):
    entities = [{"type": type, "start": start, "end": end} for start, end, type in entities]
    return {
        "tokens": TOKENS[sentence],
        "entities": entities,
        "relations": [{"type": label, "head": head, "tail": tail}],
    }


def _region(id, span):
    value = {**span, "text": TEXT[span["start"] : span["end"]], "labels": [span["label"]]}
    return {"id": f"r{id}", "type": "labels", "to_name": "body", "value": value}


_ARCS = [{"type": "relation", "from_id": f"r{a}", "to_id": f"r{b}", "labels": [label]} for a, b, label in _LINKS]
_RECORDS = {
    "SpERT": [
        _spert(0, [(0, 2, "PLACE"), (3, 4, "GOOD")], 0, 1, "makes"),
        _spert(1, [(0, 1, "PERSON"), (2, 3, "GOOD")], 1, 0, "sold_to"),
    ],
    "DyGIE": {
        "doc_key": "a",
        "sentences": TOKENS,
        "ner": [[[0, 1, "PLACE"], [3, 3, "GOOD"]], [[5, 5, "PERSON"], [7, 7, "GOOD"]]],
        "relations": [[[0, 1, 3, 3, "makes"]], [[7, 7, 5, 5, "sold_to"]]],
    },
    "Prodigy": {
        "text": TEXT,
        "spans": _SPANS,
        "relations": [{"head_span": _SPANS[a], "child_span": _SPANS[b], "label": label} for a, b, label in _LINKS],
        "answer": "accept",
    },
    "doccano": {
        "text": TEXT,
        "entities": [
            {"id": 9 - i, "start_offset": span["start"], "end_offset": span["end"], "label": span["label"]}
            for i, span in enumerate(_SPANS)
        ],
        "relations": [{"from_id": 9 - a, "to_id": 9 - b, "type": label} for a, b, label in _LINKS],
    },
    "Label Studio": [
        {
            "data": {"review": TEXT, "about": "A longer field than the one that is annotated here."},
            "annotations": [{"result": [*(_region(i, span) for i, span in enumerate(_SPANS)), *_ARCS]}],
        }
    ],
}
WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=webanno.custom.Thing|identifier|value
#T_RL=webanno.custom.Link|kind|BT_webanno.custom.Thing


#Text=Water mills make flour .
1-1\t0-5\tWater\tNN\t*[1]\tPLACE[1]\t_\t_\t
1-2\t6-11\tmills\tNNS\t*[1]\tPLACE[1]\t_\t_\t
1-3\t12-16\tmake\tVBP\t_\t_\t_\t_\t
1-4\t17-22\tflour\tNN\tQ36465\tGOOD\tmakes\t1-1[1_0]\t
1-5\t23-24\t.\t.\t_\t_\t_\t_\t

#Text=Bakers buy it .
2-1\t26-32\tBakers\tNNS\t*\tPERSON\tsold\\_to\t2-3\t
2-2\t33-36\tbuy\tVBP\t_\t_\t_\t_\t
2-3\t37-39\tit\tPRP\t*\tGOOD\t_\t_\t
2-4\t40-41\t.\t.\t_\t_\t_\t_\t
"""
ANNOTATED = {name: json.dumps(record) + "\n" for name, record in _RECORDS.items()} | {"WebAnno": WEBANNO}

_PUBTATOR = [
    f"7|t|{SENTENCES[0]}",
    f"7|a|{SENTENCES[1]}",
    *(
        f"7\t{s['start']}\t{s['end']}\t{words}\t{type}\t{type[0]}1"
        for s, (words, type) in zip(_SPANS, MENTIONS, strict=True)
    ),
    "7\tmakes\tP1\tG1",
]
_DOCRED = {
    "title": "Mills",
    "sents": TOKENS,
    "vertexSet": [
        [{"sent_id": 0, "pos": [0, 2], "type": "PLACE"}],
        [{"sent_id": 0, "pos": [3, 4], "type": "GOOD"}, {"sent_id": 1, "pos": [2, 3], "type": "GOOD"}],
        [{"sent_id": 1, "pos": [0, 1], "type": "PERSON"}],
    ],
    "labels": [{"h": 0, "t": 1, "r": "makes"}],
}
OF_CONCEPTS = {"PubTator": "\n".join(_PUBTATOR) + "\n", "DocRED": json.dumps([_DOCRED])}
SAMPLES = ANNOTATED | OF_CONCEPTS
