"""RelSim: classify and explain semantic relations between nominals. `__init__.pyi` lists the public names."""

import lazy_loader

# Each is imported on first use, so that `relsim --help` does not wait for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
