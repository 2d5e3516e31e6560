"""Load a masked language model once, in the fastest form that this machine runs."""

import hashlib
import os
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from relsim_core.encoder import checks
from relsim_core.errors import RelSimError
from relsim_core.extras import language_model_advice

DEFAULT_MODEL = "FacebookAI/roberta-base"
_ALIASES = {"roberta-base": DEFAULT_MODEL, "roberta-large": "FacebookAI/roberta-large"}
_loading = threading.Lock()


@dataclass(frozen=True, eq=False)
class LanguageModel:
    name: str
    tokenizer: Any
    network: Any
    has_head: bool
    """Whether the weights of its masked-LM head came with it. Reading sentences needs none."""
    lock: threading.RLock = field(default_factory=threading.RLock)
    """Held around each use: browser tabs share one model, and neither part is thread-safe."""

    @property
    def most_tokens(self) -> int:
        """In one input. RoBERTa's table of positions begins with two that no token may take."""
        return min(self.tokenizer.model_max_length, getattr(self.network.config, "max_position_embeddings", 514) - 2)

    def output_layer(self) -> Any:
        """The layer that scores words for a mask."""
        if not self.has_head:
            raise RelSimError(
                f"{self.name} has no masked-LM head, so the words that it filled in would be random. "
                f"Mine with a model that was saved with its head, such as {DEFAULT_MODEL}."
            )
        return self.network.get_output_embeddings()


def model_id(name: str) -> str:
    """A folder name for what this model computed. A local model gets a new one when its files change."""
    name = _ALIASES.get(name, name)
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return re.sub(r"[^\w.-]", "--", name)
    files = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir())
    return "local-" + hashlib.blake2b(repr(files).encode(), digest_size=10).hexdigest()


def load_language_model(name: str = DEFAULT_MODEL) -> LanguageModel:
    with _loading:
        return _load(_ALIASES.get(name, name), model_id(name))


@lru_cache(maxsize=2)
def _load(name: str, identity: str) -> LanguageModel:
    # PyTorch keeps a compiled routine for each shape of batch: by default 1,024 of them, which take up to a gigabyte.
    for setting in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(setting, "64")
    try:
        import torch
        import transformers
    except (ImportError, OSError) as error:  # Windows raises OSError for a missing DLL
        raise RelSimError(f"This input is not in the cache. {language_model_advice()}") from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device, has_bfloat16 = _device(torch)
    dtype = torch.bfloat16 if has_bfloat16 else torch.float32
    folder = Path(name).expanduser()

    def read(location: str, local_files_only: bool) -> LanguageModel:
        # The tokenizer first, so that a download cut short never leaves weights without it.
        tokenizer = transformers.AutoTokenizer.from_pretrained(location, local_files_only=local_files_only)
        network, report = transformers.AutoModelForMaskedLM.from_pretrained(
            location, dtype=dtype, local_files_only=local_files_only, output_loading_info=True
        )
        checks.check_tokenizer(name, tokenizer, network)
        checks.check_encoder_weights(name, network, report["missing_keys"])
        network = network.to(device).eval().requires_grad_(False)
        return LanguageModel(name, tokenizer, network, has_head=not report["missing_keys"])

    try:
        if folder.is_dir():
            checks.check_folder(folder)
            return read(str(folder), local_files_only=True)
        # The hub is asked only for a model that is not whole on this machine.
        with suppress(OSError, ValueError, RelSimError):
            return read(name, local_files_only=True)
        checks.check_hub(name)
        return read(name, local_files_only=False)
    except RelSimError:
        raise
    except Exception as error:  # each kind of weight file fails with its own library's class
        cause = str(error).strip().partition("\n")[0]
        raise RelSimError(
            f"Could not load {name!r} as a masked language model: {cause} "
            "Check the name and the network, or give the folder of a downloaded model."
        ) from error


def _device(torch: Any) -> tuple[str, bool]:
    """Where to run, and whether it has bfloat16 in hardware: emulated, that is many times slower than float32."""
    if torch.cuda.is_available():
        return "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
    if torch.backends.mps.is_available():
        return "mps", False
    return "cpu", torch.cpu._is_avx512_bf16_supported()
