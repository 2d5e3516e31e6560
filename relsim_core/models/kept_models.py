"""The saved models that were uploaded to a workspace, by name."""

import io
import re
from itertools import count
from pathlib import Path

from relsim_core.models.saved_model import read_model
from relsim_core.storage import write_whole
from relsim_core.workspace.store import Workspace

_FOLDER, _SUFFIX = "models", ".relsim"


def kept_models(workspace: Workspace) -> dict[str, Path]:
    return {path.stem: path for path in sorted(workspace.path(_FOLDER).glob(f"*{_SUFFIX}"))}


def keep_model(workspace: Workspace, file_name: str, content: bytes) -> str:
    """Returns its name. None is ever replaced: another model in a file `drugs.relsim` becomes `drugs-2`."""
    read_model(io.BytesIO(content), file_name)
    stem = re.sub(r"[^\w .-]", "_", Path(file_name).stem).strip(" .")[:60] or "model"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    paths = (workspace.folder(_FOLDER) / f"{name}{_SUFFIX}" for name in names)
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    write_whole(path, content)
    return path.stem
