from relsim_core.models.registry import SYSTEMS

QUICK_SYSTEMS = [name for name in SYSTEMS if name != "finetuned"]
"""Those that fit in a moment. `finetuned` is held to the same promises in its own tests, with a tiny model."""
