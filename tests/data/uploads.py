import tempfile
from pathlib import Path

from relsim_core import load_dataset
from relsim_core.data.files import stem


def read_uploads(files, test=(), **options):
    """`load_dataset` for files given by name and content."""
    with tempfile.TemporaryDirectory() as scratch:
        return load_dataset(_saved(Path(scratch, "a"), files), test and _saved(Path(scratch, "b"), test), **options)


def _saved(parent, files):
    folder = parent / stem(files[0][0])
    for name, content in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder if len(files) > 1 else folder / files[0][0]
