"""The values of a model that are fitted, as one vector with bounds."""

from dataclasses import replace

import numpy as np

from phylohpc.inference.models import Model, Models, Reals

# All are fitted on a log scale. The ranges of alpha and the rates are IQ-TREE's.
RANGES = {
    "speed": (1e-4, 1e4),
    "rates": (1e-4, 100.0),
    "frequencies": (1e-4, 1e4),
    "alpha": (0.02, 1000.0),
    "invariant": (1e-3, 1.0),
}


def _free_values(model: Model) -> dict[str, Reals]:
    """Frequencies are relative to the last one, and `invariant` is the share that varies."""
    spec, free = model.spec, {"speed": [model.speed]}
    if not spec.fixed_rates:
        free["rates"] = list(model.rates)
    if spec.frequencies == "FO":
        free["frequencies"] = [value / model.frequencies[-1] for value in model.frequencies[:-1]]
    if spec.categories > 1 and not spec.fixed_alpha:
        free["alpha"] = [model.alpha]
    if spec.invariant and not spec.fixed_invariant:
        free["invariant"] = [1 - model.invariant]
    return {name: np.array(values) for name, values in free.items()}


class FreeParameters:
    """The free values of like models as an array `[partition, parameter]` of logarithms.

    The speed comes first.
    """

    def __init__(self, models: Models) -> None:
        self.models = models
        free = [_free_values(model) for model in models]
        self.names = [name for name, values in free[0].items() for _ in values]
        self.low, self.high = np.log([RANGES[name] for name in self.names]).T
        self.start = np.log([np.concatenate(list(values.values())) for values in free])

    def _model(self, model: Model, logs: Reals) -> Model:
        values: dict[str, list[float]] = {}
        for name, value in zip(self.names, np.exp(logs).tolist(), strict=True):
            values.setdefault(name, []).append(value)
        if ratios := values.get("frequencies"):
            total = sum(ratios) + 1
            model = replace(model, frequencies=tuple(ratio / total for ratio in [*ratios, 1]))
        return replace(
            model,
            speed=values["speed"][0],
            rates=tuple(values.get("rates", model.rates)),
            alpha=values.get("alpha", [model.alpha])[0],
            invariant=1 - values["invariant"][0] if "invariant" in values else model.invariant,
        )

    def as_models(self, logs: Reals) -> Models:
        return tuple(map(self._model, self.models, logs))
