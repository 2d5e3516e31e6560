"""Refuse a broken model. transformers fills in what is missing, and the result is plausible nonsense."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from relsim_core.errors import RelSimError
from relsim_core.wording import some

_LFS_POINTER = b"version https://git-lfs"
_HUB_PATIENCE_SECONDS = 5
_LEAST_SHARE_OF_VOCABULARY = 0.9
"""Models pad their table of embeddings, but only by a few rows."""


def check_folder(folder: Path) -> None:
    """Only the files that are read count: a clone may leave other frameworks' weights unfetched."""
    weights = sorted(folder.glob("*.safetensors")) or sorted(folder.glob("pytorch_model*.bin"))
    for path in [*weights, *folder.glob("*.json"), *folder.glob("*.model")]:
        with path.open("rb") as file:
            if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
                raise RelSimError(f"{path} is a Git LFS pointer, not the file itself. Run `git lfs pull` there.")


def check_hub(name: str) -> None:
    """One quick try, since transformers retries each of a model's files for most of a minute in all."""
    from huggingface_hub import constants, get_session

    try:
        get_session().head(constants.ENDPOINT, timeout=_HUB_PATIENCE_SECONDS)
    except Exception as error:  # the class depends on the HTTP library of the hub client's release
        raise RelSimError(
            f"{name!r} is neither a folder nor a model on this machine, and {constants.ENDPOINT} cannot be reached "
            "to download it. Check the network, or give the folder of a downloaded model."
        ) from error


def check_tokenizer(name: str, tokenizer: Any, network: Any) -> None:
    known, expected = len(tokenizer), network.get_input_embeddings().num_embeddings
    if known <= len(set(tokenizer.all_special_ids)):
        raise RelSimError(
            f"{name} has no tokenizer files, so every word would be unknown. Save its tokenizer beside its weights."
        )
    if not _LEAST_SHARE_OF_VOCABULARY * expected <= known <= expected:
        raise RelSimError(
            f"The tokenizer of {name} has {known:,} tokens, but its weights are for {expected:,}. "
            "Save the model's own tokenizer beside its weights."
        )


def check_encoder_weights(name: str, network: Any, missing: Collection[str]) -> None:
    if absent := sorted(key for key in missing if key.startswith(f"{network.base_model_prefix}.")):
        raise RelSimError(f"The weights of {name} lack {some(absent, 2)}, so its output would be random.")
