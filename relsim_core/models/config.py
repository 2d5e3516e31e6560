"""All that defines a system, as one frozen record."""

import json
from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from relsim_core.data.metric import Metric
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.errors import RelSimError
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.evidence import Source
from relsim_core.mining.source_json import source_from_dict, source_to_dict
from relsim_core.models.registry import DEFAULT_SYSTEM, system_class

if TYPE_CHECKING:
    from relsim_core.models.base import Ability, System

_SHARED = ("model", "source", "metric")
# Options with a flag of their own in `relsim evaluate`. Any other is given as --set NAME=VALUE.
_FLAGS = ("measure", "weights", "k", "weighted", "context", "tune_vote")


@dataclass(frozen=True)
class Config:
    """Two configs are equal if they were given the same choices, so one serves as a cache key."""

    system: str = DEFAULT_SYSTEM
    model: str = DEFAULT_MODEL
    source: Source | None = None
    """None is the system's default."""
    metric: Metric | None = None
    """None is the default for the labels."""
    options: tuple[tuple[str, Hashable], ...] = ()
    """The system's own parameters that differ from their defaults, sorted. Set them by `with_options`."""

    @classmethod
    def of(
        cls,
        system: str = DEFAULT_SYSTEM,
        model: str | None = None,
        source: str | None = None,
        corpus: CorpusSource | None = None,
        metric: Metric | None = None,
    ) -> Self:
        """From the choices that the commands and the sidebar offer."""
        system, model = system.lower(), model or DEFAULT_MODEL
        if Path(model).expanduser().is_dir():
            # A saved model or a printed command must find it from any folder.
            model = str(Path(model).expanduser().resolve())
        return cls(system, model, system_class(system).choose_source(source, model, corpus), metric)

    @classmethod
    def of_system(cls, system: "System") -> Self:
        """A default source is named, so that a later release's default cannot take its place."""
        parameters = system.get_params(deep=False)
        if "source" in parameters and parameters["source"] is None:
            parameters["source"] = system.choose_source(None, parameters.get("model", DEFAULT_MODEL), None)
        shared = {name: parameters.pop(name) for name in _SHARED if name in parameters}
        return cls(system.name, **shared).with_options(**parameters)

    def with_options(self, **options: object) -> Self:
        """None returns an option to its default."""
        defaults = self._defaults()
        given = {name: _frozen(value) for name, value in options.items()}
        if unknown := [name for name, value in given.items() if name not in defaults and value is not None]:
            raise RelSimError(
                f"The {self.system} system takes no option {unknown[0]!r}. It takes: {', '.join(defaults) or 'none'}."
            )
        for name, value in given.items():
            _check_kind(name, value, defaults.get(name))
        merged = dict(self.options) | given
        changed = {name: value for name, value in merged.items() if value not in (None, defaults.get(name))}
        return replace(self, options=tuple(sorted(changed.items())))

    def takes(self, option: str) -> bool:
        return option in self._defaults()

    def option(self, name: str) -> Any:
        return (self._defaults() | dict(self.options))[name]

    def can(self, ability: "Ability") -> bool:
        return ability in system_class(self.system).abilities

    def build(self) -> "System":
        """An unfitted system."""
        system = system_class(self.system)()
        shared = {name: getattr(self, name) for name in _SHARED if name in system.get_params(deep=False)}
        return system.set_params(**shared, **dict(self.options))

    def to_dict(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "system": self.system,
            "model": self.model,
            "source": source_to_dict(self.source) if self.source else None,
            "metric": asdict(self.metric) if self.metric else None,
            "options": json.loads(json.dumps(dict(self.options))),
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        source = source_from_dict(stored["source"]) if stored["source"] else None
        metric = Metric(**stored["metric"]) if stored["metric"] else None
        return cls(stored["system"], stored["model"], source, metric).with_options(**stored["options"])

    def arguments(self) -> list[str]:
        """The options of `relsim evaluate` that give this config. Struck terms need `--corrected` besides."""
        arguments = ["--system", self.system]
        if self.model != DEFAULT_MODEL:
            arguments += ["--model", self.model]
        if self.source:
            arguments += _source_arguments(source_to_dict(self.source))
        if self.metric:
            arguments += ["--metric", self.metric.name, "--negative", self.metric.negative or ""]
        for name, value in self.options:
            if name not in _FLAGS:
                arguments += ["--set", f"{name}={json.dumps(value)}"]
                continue
            arguments.append("--" + name.replace("_", "-"))
            if value is not True:
                arguments.append(str(value))
        return arguments

    def _defaults(self) -> dict[str, Hashable]:
        own = [field for field in fields(system_class(self.system)) if field.name not in _SHARED]
        return {field.name: _frozen(field.default) for field in own}


def _frozen(value: Any) -> Hashable:
    """A form that survives JSON, and that systems accept too: pairs for a mapping, text for a record like `Weights`."""
    if isinstance(value, Mapping):
        return tuple(sorted((key, _frozen(item)) for key, item in value.items()))
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    if is_dataclass(value):
        return str(value)
    # A grid search hands over NumPy's numbers.
    return value.item() if hasattr(value, "item") else value


def _check_kind(name: str, value: Hashable, default: Hashable) -> None:
    kinds = {bool: "true or false", int: "a whole number", float: "a number", str: "text", tuple: "a list"}
    accepted = (int, float) if isinstance(default, float) else type(default)
    if value is not None and type(default) in kinds and not isinstance(value, accepted):
        raise RelSimError(f"The option {name!r} takes {kinds[type(default)]}; got {value!r}.")


def _source_arguments(source: Mapping[str, Any]) -> list[str]:
    arguments = ["--source", source["name"]]
    for path in source["corpus"]:
        arguments += ["--corpus", path]
    if source["more_patterns"]:
        arguments.append("--more-patterns")
    return arguments
