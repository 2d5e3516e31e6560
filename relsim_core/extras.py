"""What an install lacks, and the command that adds it on this platform."""

import platform
import sys
from importlib.util import find_spec

_LANGUAGE_MODEL_PACKAGES = ("torch", "transformers", "peft")
_TORCH_WITHOUT_CUDA = "https://download.pytorch.org/whl/cpu"
_WORKS_WITHOUT = (
    "Without it you can still score and tune the sample and the benchmarks with neighbours, use maxent, mine a corpus, "
    "annotate, and analyse your own predictions."
)


def pip_install(*arguments: str) -> str:
    """For the Python that is running, whose pip may not be the one on PATH."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return " ".join([python, "-m", "pip", "install", *arguments])


def has_language_model() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def language_model_advice() -> str:
    """Why no language model runs here, what works without one, and how to get one."""
    if has_language_model():
        upgrade = pip_install("--upgrade", *_LANGUAGE_MODEL_PACKAGES)
        return f"The packages that run the language model are installed, but do not load. Run: {upgrade}"
    if (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
        return (
            "The language model needs PyTorch, which has no current release for Intel Macs. "
            f"(On Apple silicon, install a Python for arm64.) {_WORKS_WITHOUT}"
        )
    command = pip_install(*_LANGUAGE_MODEL_PACKAGES)
    if platform.system() == "Linux":
        without_cuda = pip_install("--no-deps", "torch", "--index-url", _TORCH_WITHOUT_CUDA)
        command = f"{without_cuda} && {command} (with an NVIDIA GPU, only the second command)"
    return (
        f"The language model needs RelSim's [lm] extra, which is not installed. {_WORKS_WITHOUT} To add it: {command}"
    )
