"""Configs, and the settings saved from them."""

import json
from dataclasses import replace

import pytest

from relsim_core import Kernel, MaskedSource, MaxEnt, Metric, Neighbours, RelSimError, Weights, evaluate, load_dataset
from relsim_core.models.config import Config
from relsim_core.models.saved_settings import SavedSettings, load_settings, save_settings, saved_names
from relsim_core.workspace.store import Workspace

SYSTEMS = [
    Neighbours(MaskedSource(), "lin", Weights(0.2, 0.2, 0.6, 1, 0), 3, True, metric=Metric("macro-f1")),
    Kernel(channel_weights={"head in context": 1, "paraphrases": 0.5}),
    MaxEnt(["tags", "between"], variance=2.0, metric=Metric("micro-f1", "false")),
]
VERSION_1 = """{"version": 1, "measure": "lin", "tasks": {"Cause-Effect": {"k": 3, "weighted": false, "context": 0.0,
    "weights": {"w_mod": 0.1, "w_head": 0.2, "w_rel": 0.7, "w_hyp": 1.0, "w_coh": 0.0}}}}"""


@pytest.mark.usefixtures("quick_encoder")
@pytest.mark.parametrize("system", SYSTEMS, ids=lambda system: system.name)
def test_a_config_gives_the_same_system_through_json_and_through_the_command(system, command):
    config, dataset = system.config, load_dataset("sample").only("Cause-Effect")
    again = Config.from_dict(json.loads(json.dumps(config.to_dict())))
    assert len({config, again, again.build().config}) == 1
    expected = evaluate(dataset, system).to_dict()["tasks"]
    assert evaluate(dataset, again).to_dict()["tasks"] == expected
    assert command("evaluate", "sample", "--task", "Cause-Effect", *config.arguments(), "--json")["tasks"] == expected


def test_a_default_is_no_option():
    assert Config().with_options(k=3).with_options(k=1, weights=None, context=0) == Config()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--system", "svm"], "Choose from: neighbours, kernel, maxent"),
        (["--system", "maxent", "--k", "3"], "maxent system takes no option 'k'"),
        (["--set", "k=many"], "'k' takes a whole number"),
        (["--set", "k"], "NAME=VALUE"),
        (["--system", "kernel", "--set", "channel_weights=3"], "Channel weights look like"),
    ],
)
def test_bad_options_are_named(arguments, message, command):
    with pytest.raises(RelSimError, match=message):
        command("evaluate", "sample", *arguments)


def test_settings_belong_to_their_dataset():
    workspace, sample = Workspace.default(), replace(load_dataset("sample"), id="first")
    namesake = replace(sample, id="second")
    settings = SavedSettings.of(sample, {"Cause-Effect": SYSTEMS[0].config}, "model")
    save_settings(workspace, "my run", settings)
    assert load_settings(workspace, "my run") == settings
    assert (saved_names(workspace, sample), saved_names(workspace, namesake)) == (["my run"], [])
    with pytest.raises(RelSimError, match="tuned on other data named sample"):
        settings.options_for(namesake, "Cause-Effect")
    with pytest.raises(RelSimError, match="already"):
        save_settings(workspace, "my run", settings)
    with pytest.raises(RelSimError, match="belong to sample"):
        save_settings(workspace, "my run", replace(settings, dataset_id="second"), replace=True)
    with pytest.raises(RelSimError, match="A name is"):
        save_settings(workspace, "a/b", settings)


def test_settings_of_version_1_open_with_their_evidence_and_newer_ones_are_refused(command):
    folder = Workspace.default().folder("settings")
    (folder / "old.json").write_text(VERSION_1)
    (folder / "new.json").write_text(VERSION_1.replace('"version": 1', '"version": 3'))
    spelled_out = ["--source", "model", "--measure", "lin", "--k", 3, "--weights", "0.1,0.2,0.7,1,0"]
    old, same = (
        command("evaluate", "sample", "--task", "Cause-Effect", *options, "--json")
        for options in (["--settings", "old"], spelled_out)
    )
    assert (old["tasks"], old["signature"]) == (same["tasks"], same["signature"])
    with pytest.raises(RelSimError, match="newer RelSim"):
        load_settings(Workspace.default(), "new")
