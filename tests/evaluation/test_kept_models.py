import pytest

from relsim_core import MaxEnt, RelSimError, Workspace
from relsim_core.models.kept_models import keep_model, kept_models
from relsim_core.models.saved_model import Model, model_bytes
from tests.annotation.tasks import make_task


def test_an_uploaded_model_replaces_none_and_stays_in_the_workspace():
    workspace, system = Workspace.default(), MaxEnt().fit(make_task(train=12).train)
    first, second = (model_bytes(Model({"task": system}, name)) for name in "ab")
    names = [keep_model(workspace, "../drugs.relsim", content) for content in (first, second, first)]
    assert names == ["drugs", "drugs-2", "drugs"]
    with pytest.raises(RelSimError, match="not a RelSim model"):
        keep_model(workspace, "cut.relsim", first[:100])
    assert {name: path.read_bytes() for name, path in kept_models(workspace).items()} == {
        "drugs": first,
        "drugs-2": second,
    }
