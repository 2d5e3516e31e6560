import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from relsim_core import load_dataset
from relsim_core.data.files import stem

FAULTS = Path(__file__).parent / "faults"


def read_uploads(files, test=(), **options):
    """`load_dataset` for files given by name and content, without the id that the scratch path gives."""
    with tempfile.TemporaryDirectory() as scratch:
        dataset = load_dataset(_saved(Path(scratch, "a"), files), test and _saved(Path(scratch, "b"), test), **options)
    return replace(dataset, id="")


def links(dataset):
    """Every mention and relation by its words and part, whatever the ids, spacing and division into documents."""
    found = Counter()
    for document in dataset.documents:
        words = {m.id: ("".join(document.text[slice(*m.span)].split()), m.type) for m in document.mentions}
        found.update((document.part, mention) for mention in words.values())
        found.update((document.part, words[r.modifier], words[r.head], r.label) for r in document.relations)
    return found


def _saved(parent, files):
    folder = parent / stem(files[0][0])
    for name, content in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder if len(files) > 1 else folder / files[0][0]
