"""The weights that this tab has set for each task, and its annotator, as they stand in the URL."""

from urllib.parse import parse_qsl, urlencode

from relsim_core.annotation.labels import DEFAULT_ANNOTATOR
from relsim_core.data.dataset import Task
from relsim_core.errors import RelSimError
from relsim_core.models.neighbours.weights import Setting, Weights
from relsim_core.ui import url_state


def setting(task: Task, role: str = "w") -> Setting | None:
    """The role is `w` for the setting in use, and `pin` for the one it is compared with."""
    try:
        weights, k, vote, context = url_state.get(f"{role}.{task.name}").replace("-", ",").split("_")
        return Setting(Weights.parse(weights), int(k), vote == "weighted", float(context))
    except (ValueError, RelSimError):
        return None


def put_setting(task: Task, new: Setting, role: str = "w") -> None:
    text = f"{new.weights}_{new.k}_{'weighted' if new.weighted else 'plain'}_{new.context:g}"
    url_state.put(**{f"{role}.{task.name}": text.replace(",", "-")})


def channel_weights(task: Task) -> tuple[tuple[str, float], ...] | None:
    """The `kernel` system's."""
    try:
        return tuple((name, float(w)) for name, w in parse_qsl(url_state.get(f"kernel.{task.name}"))) or None
    except ValueError:
        return None


def put_channel_weights(task: Task, weights: dict[str, float] | None) -> None:
    url_state.put(**{f"kernel.{task.name}": urlencode(weights) if weights else None})


def annotator_name() -> str:
    return url_state.get("annotator").strip() or DEFAULT_ANNOTATOR
