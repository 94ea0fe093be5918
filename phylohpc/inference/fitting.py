"""Fitting model parameters and branch lengths on a fixed topology.

The patterns' own gradients give the Fisher information at no extra cost (Berndt, Hall, Hall and
Hausman 1974), so a few Newton-like steps suffice. Where the model is wrong, that information can be
too, and the last steps correct it. Partitions are independent given the branch lengths, so one
evaluation serves the same parameter of them all.
"""

from collections import deque

import numpy as np

from phylohpc.inference.engine import Engine
from phylohpc.inference.free_parameters import FreeParameters
from phylohpc.inference.models import Reals

# The step of the finite differences, in each precision.
DIFFERENCE = {"float32": 2e-3, "float64": 1e-6}
MAX_ROUNDS = 100
LONGEST_STEP = 1.5
# A longer step says little about the curvature at its end.
LOCAL_STEP = 0.3
REMEMBERED_STEPS = 5
# From this tree length on, the fast sites have enough changes to tell the rate categories apart.
LONG_TREE = 5.0
LOG_STRETCHES = np.log(1.2) * np.arange(-8, 9)
OTHER_PEAK = 0.1


class _Secants:
    """What the last steps of one partition have shown of the curvature."""

    def __init__(self) -> None:
        self._steps: deque[tuple[Reals, Reals]] = deque(maxlen=REMEMBERED_STEPS)

    def add(self, step: Reals, fall_of_gradient: Reals) -> None:
        self._steps.append((step, fall_of_gradient))
        if np.abs(step).max() > LOCAL_STEP:
            self._steps.clear()

    def corrected(self, information: Reals) -> Reals:
        """By the updates of BFGS."""
        for step, fall in self._steps:
            expected = information @ step
            if step @ fall > 0.01 * (step @ expected) > 0:
                information = information + np.outer(fall, fall) / (step @ fall)
                information -= np.outer(expected, expected) / (step @ expected)
        return information


class _Fit:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.parameters = FreeParameters(engine.models)
        self.logs = self.parameters.start
        self.fixed_lengths = bool(engine.state.pinned.all())
        if self.fixed_lengths:
            self.parameters.low[0] = self.parameters.high[0] = 0
        bounds = engine.patterns.bounds
        self.rows = [slice(*bounds[p : p + 2]) for p in range(len(bounds) - 1)]
        self.secants = [_Secants() for _ in self.rows]
        self.last_steps = self.last_gradients = np.zeros_like(self.logs)

    def pattern_scores(self, logs: Reals) -> Reals:
        self.engine.set_models(self.parameters.as_models(logs))
        self.engine.log_likelihood()
        return self.engine.pattern_scores()

    def totals(self, scores: Reals) -> Reals:
        return np.array([scores[rows] @ self.engine.patterns.weights[rows] for rows in self.rows])

    def directions(self, scores: Reals) -> tuple[Reals, Reals]:
        """Each partition's Fisher scoring step, and its slope along that step."""
        low, high = self.parameters.low, self.parameters.high
        difference = DIFFERENCE[self.engine.precision]
        nudges = -difference * np.eye(len(low))
        slopes = np.array([scores - self.pattern_scores(self.logs + nudge) for nudge in nudges])
        slopes /= difference
        weighted = slopes * self.engine.patterns.weights
        gradients = np.array([weighted[:, rows].sum(axis=1) for rows in self.rows])
        steps, falls = np.zeros_like(self.logs), self.last_gradients - gradients
        self.last_gradients = gradients
        for partition, (rows, secants) in enumerate(zip(self.rows, self.secants, strict=True)):
            logs, step, gradient = self.logs[partition], steps[partition], gradients[partition]
            secants.add(self.last_steps[partition], falls[partition])
            information = secants.corrected(weighted[:, rows] @ slopes[:, rows].T)
            # The gradient's size bounds the step of a parameter that the data hardly inform.
            information += np.diag(np.abs(gradient) / LONGEST_STEP + 1e-6)
            free = np.ones(len(low), np.bool_)
            for _ in low:
                step[:] = 0
                step[free] = np.linalg.solve(information[free][:, free], gradient[free])
                blocked = ((logs <= low) & (step < 0)) | ((logs >= high) & (step > 0))
                if not blocked.any():
                    break
                free &= ~blocked
            room = np.where(step > 0, high - logs, logs - low).clip(1e-12, LONGEST_STEP)
            step /= max(1.0, (np.abs(step) / room).max())
        return steps, (steps * gradients).sum(axis=1)

    def improve_models(self, negligible: float) -> bool:
        """One step for each partition, with its length chosen from a parabola.

        Declines if the steps promise a `negligible` gain.
        """
        scores = self.engine.pattern_scores()
        steps, slopes = self.directions(scores)
        if slopes.sum() < negligible:
            self.engine.set_models(self.parameters.as_models(self.logs))
            return False
        start = self.totals(scores)
        best, best_logs, reach = start, self.logs, np.ones(len(start))
        for attempt in range(8):
            logs = self.logs + reach[:, None] * steps
            logs = logs.clip(self.parameters.low, self.parameters.high)
            totals = self.totals(self.pattern_scores(logs))
            best_logs = np.where((totals > best)[:, None], logs, best_logs)
            best = np.maximum(best, totals)
            bend = np.maximum(slopes * reach - (totals - start), 1e-12)
            factor = (slopes * reach / (2 * bend)).clip(0.1, 3)
            content = (np.abs(factor - 1) < 0.3) | (attempt > 0) & (best > start)
            if (content | (slopes < 1e-5)).all():
                break
            reach *= factor
        self.last_steps, self.logs = best_logs - self.logs, best_logs
        return True

    def jump_to_higher_peaks(self) -> bool:
        """A long tree has a peak at each speed that lines its sites up with the rate categories."""
        state = self.engine.state
        length = state.tree.length.sum() / 2 * np.exp(self.logs[:, 0].max())
        if length < LONG_TREE or state.process.rates == 1 or self.fixed_lengths:
            return False
        speed = np.eye(self.logs.shape[1])[0]
        totals = np.array(
            [self.totals(self.pattern_scores(self.logs + log * speed)) for log in LOG_STRETCHES]
        )
        totals[LOG_STRETCHES == 0] += OTHER_PEAK
        jumps = LOG_STRETCHES[totals.argmax(axis=0)]
        self.logs = self.logs + jumps[:, None] * speed
        self.move_speed_into_lengths()
        self.engine.log_likelihood()
        return bool(jumps.any())

    def move_speed_into_lengths(self) -> None:
        """Keep lengths in substitutions per site, averaged over all partitions."""
        sites = self.totals(np.ones(len(self.engine.patterns.weights)))
        mean = np.average(np.exp(self.logs[:, 0]), weights=sites)
        self.logs = self.logs.copy()
        self.logs[:, 0] -= np.log(mean)
        self.engine.set_models(self.parameters.as_models(self.logs))
        if not self.fixed_lengths:
            self.engine.set_lengths(self.engine.state.tree.length * mean)


def _climb_to_peak(engine: Engine, tolerance: float) -> float:
    fit = _Fit(engine)
    score = engine.fit_lengths(10.0)
    gain = np.inf
    for _ in range(MAX_ROUNDS):
        # The promise only counts once the lengths are nearly right.
        if not fit.improve_models(tolerance if gain < 1 else 0.0):
            break
        fit.move_speed_into_lengths()
        previous, score = score, engine.fit_lengths(max(min(gain, 100) / 10, tolerance / 10))
        gain = score - previous
        if gain < tolerance:
            break
    return engine.fit_lengths(tolerance / 10)


def fit_model(engine: Engine, tolerance: float = 0.002) -> float:
    """Fit the engine's models and branch lengths in place. Returns the log-likelihood."""
    previous, score = -np.inf, _climb_to_peak(engine, tolerance)
    while score > previous + OTHER_PEAK and _Fit(engine).jump_to_higher_peaks():
        previous, score = score, _climb_to_peak(engine, tolerance)
    return score
