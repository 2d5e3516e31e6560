"""Load a masked language model once, in the fastest form that this machine runs."""

import hashlib
import re
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from relsim_core.errors import RelSimError

DEFAULT_MODEL = "FacebookAI/roberta-base"
_ALIASES = {"roberta-base": DEFAULT_MODEL, "roberta-large": "FacebookAI/roberta-large"}
_loading = threading.Lock()


@dataclass(frozen=True, eq=False)
class LanguageModel:
    tokenizer: Any
    network: Any
    lock: threading.RLock = field(default_factory=threading.RLock)
    """Held around each use: browser tabs share one model, and neither part is thread-safe."""


def model_id(name: str) -> str:
    """A folder name for what this model computed. A local model gets a new one when its files change."""
    name = _ALIASES.get(name, name)
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return re.sub(r"[^\w.-]", "--", name)
    files = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir())
    return "local-" + hashlib.blake2b(repr(files).encode(), digest_size=8).hexdigest()


def load_language_model(name: str = DEFAULT_MODEL) -> LanguageModel:
    with _loading:
        return _load(_ALIASES.get(name, name), model_id(name))


@lru_cache(maxsize=2)
def _load(name: str, identity: str) -> LanguageModel:
    try:
        import torch
        import transformers
    except ImportError as error:
        raise RelSimError(
            "This needs the language model, as its input is not in the cache. Install the lm extra: "
            'run pip install ".[lm]" in the RelSim folder.'
        ) from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if torch.cuda.is_available():
        device, halved = "cuda", torch.cuda.is_bf16_supported()
    elif torch.backends.mps.is_available():
        device, halved = "mps", False
    else:
        # Emulated bfloat16 is many times slower than float32.
        device, halved = "cpu", torch.cpu._is_avx512_bf16_supported()

    def read(local_files_only: bool) -> LanguageModel:
        location = str(Path(name).expanduser()) if identity.startswith("local-") else name
        # The tokenizer first, so that a download cut short never leaves weights without it.
        tokenizer = transformers.AutoTokenizer.from_pretrained(location, local_files_only=local_files_only)
        network = transformers.AutoModelForMaskedLM.from_pretrained(
            location, dtype=torch.bfloat16 if halved else torch.float32, local_files_only=local_files_only
        )
        return LanguageModel(tokenizer, network.to(device).eval().requires_grad_(False))

    try:
        try:
            # The hub is asked only for a model that is not on this machine.
            return read(local_files_only=True)
        except (OSError, ValueError):
            return read(local_files_only=False)
    except (OSError, ValueError) as error:
        raise RelSimError(
            f"Could not load {name!r} as a masked language model: {str(error).splitlines()[0]} "
            "Check the name and the network, or give the folder of a downloaded model."
        ) from error
