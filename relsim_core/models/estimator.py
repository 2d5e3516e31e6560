"""scikit-learn's estimator protocol for a dataclass. Importing its own base class would add 0.6 s to every start."""

from dataclasses import dataclass, fields
from typing import Any, Self


@dataclass(eq=False)
class Classifier:
    """The fields of a subclass are its parameters."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params():
            raise ValueError(f"{type(self).__name__} has no {min(unknown)!r}, only: {', '.join(self.get_params())}.")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())
