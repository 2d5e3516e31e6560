from relsim_core.models.base import Ability
from relsim_core.models.config import Config
from relsim_core.models.registry import SYSTEMS

QUICK_SYSTEMS = [name for name in SYSTEMS if not Config(name).can(Ability.TRAIN_SLOWLY)]
"""`finetuned` is held to the same promises in its own tests, with a tiny model."""
