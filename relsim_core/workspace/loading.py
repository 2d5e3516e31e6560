"""Load a dataset by name or path: the one way in for pages, commands and the Python API."""

import hashlib
import logging
import os
from dataclasses import replace
from pathlib import Path

from relsim_core.data.checks import label_findings
from relsim_core.data.dataset import Dataset
from relsim_core.data.files import files_at, paths_in, stem
from relsim_core.data.formats.recognise import Choices
from relsim_core.data.importing import Imported, assemble, read_files, with_test
from relsim_core.data.records import BadRecords
from relsim_core.data.releases import RELEASES
from relsim_core.errors import RelSimError
from relsim_core.wording import counted
from relsim_core.workspace.downloads import fetched_path, is_fetched
from relsim_core.workspace.library import SAMPLE_NAMES, imported_names, library_path, read_stored

SAMPLE_CREDIT = "Model-written and model-labelled."
_SAMPLES = Path(__file__).parents[1] / "data" / "samples"
_log = logging.getLogger("relsim")


def available_datasets() -> list[str]:
    """The names that load now: the samples, fetched benchmarks and imported datasets."""
    return [*SAMPLE_NAMES, *filter(is_fetched, RELEASES), *imported_names()]


def load_dataset(
    name_or_path: str | Path,
    test: str | Path | None = None,
    skip_bad: bool = False,
    choices: Choices | None = None,
) -> Dataset:
    """Load a named dataset, or a file, folder or archive in any format.

    `test` becomes the test part. Bad records raise `BadRecords`, unless `skip_bad` leaves them out.
    They, and remarks on how the files were read, are then logged as warnings.
    """
    return _accepted(with_test(_load(name_or_path, choices), _load(test, choices) if test else None), skip_bad)


def dataset_stamp(name_or_path: str | Path) -> str:
    """Changes when the dataset's files do, without reading them."""
    try:
        path, _ = _locate(name_or_path)
        states = [(str(p), (s := p.stat()).st_size, s.st_mtime_ns, s.st_ino) for p in paths_in(path)]
    except (RelSimError, OSError):
        return "missing"
    return hashlib.blake2b(repr(states).encode(), digest_size=12).hexdigest()


def _locate(name_or_path: str | Path) -> tuple[Path, bool]:
    """Where the data is, and whether RelSim stored it. A name wins over a path that is spelled the same."""
    if isinstance(name_or_path, str):
        if name_or_path in SAMPLE_NAMES:
            return _SAMPLES / name_or_path, False
        if is_fetched(name_or_path):
            return fetched_path(name_or_path), True
        if name_or_path in imported_names():
            return library_path(name_or_path), True
    path = os.path.expanduser(name_or_path)  # noqa: PTH111 - pathlib raises on an unknown user or a long name
    if os.path.exists(path):  # noqa: PTH110
        return Path(path), False
    if name_or_path in RELEASES:
        raise RelSimError(
            f"{name_or_path} has not been fetched yet. Run `relsim fetch {name_or_path}`, "
            "or press its download button on the Data page."
        )
    names = ", ".join(available_datasets())
    raise RelSimError(f"There is no file, folder or dataset named {str(name_or_path)!r}. Datasets: {names}.")


def _load(name_or_path: str | Path, choices: Choices | None) -> Imported:
    path, stored = _locate(name_or_path)
    if stored:
        return Imported(read_stored(path, str(name_or_path)), [], [])
    name = path.resolve().name if path.is_dir() else stem(path.name)
    imported = assemble(name, read_files(files_at(path), choices))
    if path.parent == _SAMPLES:
        return replace(imported, dataset=replace(imported.dataset, credit=SAMPLE_CREDIT))
    return imported


def _accepted(imported: Imported, skip_bad: bool) -> Dataset:
    dataset, problems = imported.dataset, imported.problems
    if problems and not dataset.tasks:
        raise BadRecords(problems, "No record is good, so there is nothing to load.")
    if problems and not skip_bad:
        raise BadRecords(problems, "Fix them, or go on without them with --skip-bad.")
    if problems:
        _log.warning("Left out %s:\n  %s", counted(len(problems), "bad record"), "\n  ".join(map(str, problems)))
    for remark in imported.remarks:
        _log.warning("%s", remark)
    for task in dataset.tasks:
        for finding in label_findings(task):
            if finding.kind in ("test-only labels", "similar labels"):  # the others are fine for some uses
                _log.warning("%s: %s", task.name, finding.message)
    return dataset
