import pytest

from relsim_core.models import span_network
from relsim_core.models.finetuned import training
from tests.extraction.tiny import save_tiny_model


@pytest.fixture(scope="package")
def tiny(tmp_path_factory):
    """Its users train briefly, too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "FEWEST_WARM_UP_STEPS", 20)
        patch.setattr(training, "CAUTIOUS", training.CAUTIOUS._replace(warm_up_epochs=1))
        patch.setattr(training, "WARM_UP_RATE", 0.02)
        patch.setattr(span_network, "FEWEST_STEPS", 40)
        patch.setattr(span_network, "EPOCHS", 1)
        patch.setattr(span_network, "RATE", 0.01)
        yield save_tiny_model(tmp_path_factory.mktemp("tiny"))
