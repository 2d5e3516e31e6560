"""The `finetuned` system. `system.py` is the way in; `network.py` and `training.py` need PyTorch."""
