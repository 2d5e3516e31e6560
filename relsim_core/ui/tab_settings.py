"""The options that this tab has set for each task's system, and its annotator, as they stand in the URL."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from relsim_core.data.dataset import Task
from relsim_core.errors import RelSimError
from relsim_core.models.base import Ability
from relsim_core.models.config import Config
from relsim_core.models.neighbours.weights import Setting, Weights
from relsim_core.ui import url_state
from relsim_core.workspace.judgements import DEFAULT_ANNOTATOR

_AUTO = "auto"


def options(config: Config, task: Task) -> dict[str, Any]:
    """For `config.with_options`. What is left out, the system chooses for itself."""
    try:
        if config.can(Ability.TUNE_LIVE) and (text := url_state.get(f"w.{task.name}")):
            return _parse_setting(text)
        if config.can(Ability.WEIGH_CHANNELS) and (text := url_state.get(f"{config.system}.{task.name}")):
            return {"channel_weights": {name: float(weight) for name, weight in parse_qsl(text, strict_parsing=True)}}
    except (ValueError, RelSimError):
        put_options(config, task, {})
        raise RelSimError("The weights in this link cannot be read. Reload the page for the auto-tuned ones.") from None
    return {}


def put_options(config: Config, task: Task, new: Mapping[str, Any]) -> None:
    if config.can(Ability.TUNE_LIVE):
        url_state.put(**{f"w.{task.name}": _setting_text(new) if new else None})
    elif config.can(Ability.WEIGH_CHANNELS):
        url_state.put(**{f"{config.system}.{task.name}": urlencode(dict(new.get("channel_weights", ()))) or None})


def setting(task: Task, role: str = "w") -> Setting | None:
    """One that was set by hand. The role is `w` for the setting in use, and `pin` for the one it is compared with."""
    try:
        given = _parse_setting(url_state.get(f"{role}.{task.name}"))
    except (ValueError, RelSimError):
        return None
    return Setting(**given) if "weights" in given else None


def put_setting(task: Task, new: Setting, role: str = "w") -> None:
    url_state.put(**{f"{role}.{task.name}": _setting_text(vars(new))})


def _setting_text(given: Mapping[str, Any]) -> str:
    """Such as `0.3-0.3-0.4-0.5-0.5_1_plain_0`, or `auto_auto_plain_0` where the weights and the vote are tuned."""
    weights = str(given.get("weights") or _AUTO).replace(",", "-")
    k = _AUTO if given.get("tune_vote") else given.get("k", 1)
    return f"{weights}_{k}_{'weighted' if given.get('weighted') else 'plain'}_{given.get('context', 0):g}"


def _parse_setting(text: str) -> dict[str, Any]:
    weights, k, vote, context = text.split("_")
    if k == _AUTO:
        return {"tune_vote": True, "context": Setting(context=float(context)).context}
    given = vars(Setting(Weights(), int(k), vote == "weighted", float(context))).copy()
    if weights == _AUTO:
        del given["weights"]
    else:
        given["weights"] = Weights.parse(weights.replace("-", ","))
    return given


def guided_by_test(task: Task) -> bool:
    return bool(url_state.get(f"guided.{task.name}"))


def put_guided_by_test(task: Task, guided: bool) -> None:
    url_state.put(**{f"guided.{task.name}": "1" if guided else None})


def annotator_name() -> str:
    return url_state.get("annotator").strip() or DEFAULT_ANNOTATOR
