"""Reversible substitution models with their parameter values."""

import json
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainc, gammaincinv

from phylohpc.inference.model_names import PROTEIN_MATRICES, ModelSpec, Values
from phylohpc.inference.patterns import Patterns, empirical_frequencies

Reals = NDArray[np.float64]


@cache
def _protein_matrix(name: str) -> tuple[Reals, Values]:
    """The published exchangeabilities and frequencies, to the digits that IQ-TREE uses."""
    published = json.loads(Path(__file__).with_name("protein_matrices.json").read_bytes())[name]
    lower = np.zeros((20, 20))
    lower[np.tril_indices(20, -1)] = np.concatenate(published["lower_triangle"])
    return lower + lower.T, tuple(published["frequencies"])


def own_frequencies(spec: ModelSpec) -> Values:
    """Those that the model has without looking at data. They may not add up to 1."""
    if spec.matrix in PROTEIN_MATRICES and spec.frequencies != "FQ":
        return spec.fixed_frequencies or _protein_matrix(spec.matrix)[1]
    return spec.fixed_frequencies or (1.0,) * len(spec.alphabet.states)


@dataclass(frozen=True)
class Model:
    """The model of one partition."""

    spec: ModelSpec
    rates: Values  # The free exchange rates, relative to GT.
    frequencies: Values
    alpha: float = 1.0
    invariant: float = 0.0
    speed: float = 1.0  # Multiplies the branch lengths in this partition.

    @property
    def text(self) -> str:
        """The name with every value in braces, which IQ-TREE and phylohpc both read."""
        spec = self.spec
        return replace(
            spec,
            frequencies=spec.frequencies.replace("FO", "F"),
            fixed_rates=self.rates,
            fixed_frequencies=self.frequencies * (spec.frequencies in ("F", "FO")),
            fixed_alpha=(self.alpha,),
            fixed_invariant=(self.invariant,),
        ).full_name

    def exchangeabilities(self) -> Reals:
        if self.spec.matrix in PROTEIN_MATRICES:
            return _protein_matrix(self.spec.matrix)[0]
        states = len(self.frequencies)
        matrix = np.zeros((states, states))
        upper = np.arange(states)[:, None] < np.arange(states)
        matrix[upper] = np.array([1.0, *self.rates])[self.spec.rate_classes]
        return matrix + matrix.T

    def modes(self) -> tuple[Reals, Reals]:
        """The negative eigenvalues of the rate matrix, and `basis[mode, state]`.

        frequency[i] P(t)[i, j] = frequency[i] I[i, j] + sum of expm1(value t) basis[i] basis[j].
        The matrix is scaled to one expected substitution per unit of time.
        """
        frequencies, exchange = np.array(self.frequencies), self.exchangeabilities()
        root, leaving = np.sqrt(frequencies), exchange @ frequencies
        symmetric = exchange * root * root[:, None] - np.diag(leaving)
        values, vectors = np.linalg.eigh(symmetric / (frequencies @ leaving))
        return values[:-1], vectors[:, :-1].T * root

    def transitions(self, lengths: Reals) -> Reals:
        """P(t) as `[..., category, from, to]`."""
        (values, basis), (rates, _) = self.modes(), self.categories()
        change = np.expm1(lengths[..., None, None] * rates[:, None] * values)
        steps = np.einsum("...k,ki,kj->...ij", change, basis / self.frequencies, basis)
        return np.asarray(steps + np.eye(len(self.frequencies)))

    def joint_probabilities(self, lengths: Reals) -> Reals:
        """Of the states at the two ends of a path, `[length, state, state]`."""
        mixed = np.einsum("trij,r->tij", self.transitions(lengths), self.categories()[1])
        return np.asarray(mixed * np.array(self.frequencies)[:, None])

    def categories(self) -> tuple[Reals, Reals]:
        """The rate and the probability of each category. Invariant sites are one of rate 0."""
        count = self.spec.categories
        rates = gamma_rates(self.alpha, count, self.spec.gamma_median) if count > 1 else np.ones(1)
        rates = rates * self.speed / (1 - self.invariant)
        shares = np.full(count, (1 - self.invariant) / count)
        if self.spec.invariant:
            return np.append(rates, 0.0), np.append(shares, self.invariant)
        return rates, shares

    @property
    def category_count(self) -> int:
        return len(self.categories()[0])


Models = tuple[Model, ...]


def gamma_rates(alpha: float, count: int, median: bool) -> Reals:
    """Equally likely rates with mean 1 (Yang 1994): each slice's mean, or its scaled median."""
    if median:
        rates = gammaincinv(alpha, (np.arange(count) + 0.5) / count)
    else:
        cumulative = gammainc(alpha + 1, gammaincinv(alpha, np.arange(count + 1) / count))
        rates = cumulative[1:] - cumulative[:-1]
    return np.asarray(rates * (count / rates.sum()))


def starting_models(spec: ModelSpec, patterns: Patterns, guides: Models | None = None) -> Models:
    """A model for each partition, with its frequencies. The rest are guesses, or the `guides`'."""

    def start(partition: int) -> Model:
        frequencies = np.array(own_frequencies(spec))
        if spec.frequencies in ("F", "FO") and not spec.fixed_frequencies:
            frequencies = empirical_frequencies(patterns, partition)
        shares = tuple((frequencies / frequencies.sum()).tolist())
        if guides:
            return replace(guides[partition], frequencies=shares)
        return Model(
            spec,
            spec.fixed_rates or (1.0,) * max(spec.rate_classes),
            shares,
            *(spec.fixed_alpha or (0.5,)),
            *(spec.fixed_invariant or (0.2 * spec.invariant,)),
        )

    return tuple(map(start, range(patterns.partition_count)))
