import pytest

from relsim_core.extraction.models import own_extractor, train
from relsim_core.models import span_network
from relsim_core.models.config import Config
from relsim_core.models.saved_model import save
from relsim_core.workspace.sources import read_path
from tests.extraction.tiny import SAMPLE, save_tiny_model


@pytest.fixture(scope="package")
def tiny(tmp_path_factory):
    """Its users train briefly, too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(span_network, "FEWEST_STEPS", 60)
        patch.setattr(span_network, "EPOCHS", 1)
        patch.setattr(span_network, "RATE", 0.01)
        patch.setenv("RELSIM_HOME", str(tmp_path_factory.mktemp("home")))
        yield save_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="package")
def sample():
    return read_path(SAMPLE).dataset


@pytest.fixture(scope="package")
def trained(tiny, sample):
    return train(sample, Config("kernel", tiny))


@pytest.fixture(scope="package")
def extractor(trained):
    return own_extractor(trained)


@pytest.fixture(scope="package")
def model_file(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "drugs.relsim"
    save(trained, path)
    return path
