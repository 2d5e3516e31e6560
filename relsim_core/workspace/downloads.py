"""Fetch a benchmark, or take it from a copy that the user supplies."""

import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

import pooch

from relsim_core.data.dataset import Dataset
from relsim_core.data.files import files_at, unpack
from relsim_core.data.importing import assemble, read_files
from relsim_core.data.releases import RELEASES, Release
from relsim_core.errors import RelSimError
from relsim_core.workspace import library
from relsim_core.workspace.library import Entry
from relsim_core.workspace.migration import labels_from_version_1
from relsim_core.workspace.snapshots import Snapshot
from relsim_core.workspace.store import Workspace

_PUBLISHED_AT = (
    "https://raw.githubusercontent.com/davidsbatista/Annotated-Semantic-Relationships-Datasets/"
    "ad883cbbaf4e342326b444347cf7d035012a4f4e/datasets"
)


def is_fetched(name: str, workspace: Workspace) -> bool:
    return name in RELEASES and library.is_kept(workspace, name)


def download_url(name: str) -> str:
    return f"{os.environ.get('RELSIM_DOWNLOAD_URL', _PUBLISHED_AT).rstrip('/')}/{_release(name).archive}"


def fetch(name: str, source: Path | None, workspace: Workspace) -> Dataset:
    """Download the benchmark, or read it from `source`, and keep it under its name."""
    _release(name)
    return install(name, files_at(source) if source else [_download(name)], workspace)


def install(name: str, files: Iterable[tuple[str, bytes]], workspace: Workspace) -> Dataset:
    release = _release(name)
    unpacked = unpack(files)
    # Whatever else the archive holds is no concern here. A converted copy has no such file names.
    named = [file for file in unpacked if re.search(f"({'|'.join(release.files)})$", file.name, re.IGNORECASE)]
    dataset = assemble(name, read_files(named or unpacked)).dataset
    if dataset.benchmark != name:
        train, test = release.sizes
        raise RelSimError(
            f"That is not {release.title} as released, with its {train:,} training and {test:,} labelled "
            f"test examples unchanged. Give {release.archive}, or the folder that it unpacks to."
        )
    # A copy that is here already has the same content, and the ids that its annotations go by.
    entry = library.find(workspace, id=name)
    if entry is None:
        with labels_from_version_1(workspace, dataset) as events:
            entry = library.add(workspace, Entry(name, name), Snapshot.of(dataset), events)
    return library.read(workspace, entry)


def _release(name: str) -> Release:
    if name not in RELEASES:
        raise RelSimError(f"There is no benchmark named {name!r}. Choose from: {', '.join(RELEASES)}.")
    return RELEASES[name]


def _download(name: str) -> tuple[str, bytes]:
    release, url = RELEASES[name], download_url(name)
    pooch.get_logger().setLevel("WARNING")
    with tempfile.TemporaryDirectory() as folder:
        try:
            path = pooch.retrieve(url, release.sha256, path=folder, downloader=pooch.HTTPDownloader(timeout=20))
        except (OSError, ValueError) as error:
            response = getattr(error, "response", None)
            if not isinstance(error, OSError):
                cause = "the file that came has the wrong checksum"
            elif response is not None:
                cause = f"the server answered {response.status_code}"
            else:
                cause = "the connection failed"
            raise RelSimError(
                f"Could not download {release.title}: {cause}. Nothing was saved. Get {url} another way, "
                f"then run: relsim fetch {name} --from {release.archive}"
            ) from error
        return release.archive, Path(path).read_bytes()
