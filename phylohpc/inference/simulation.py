"""Sequences evolved along a tree."""

import numpy as np
from numpy.typing import NDArray

from phylohpc.alignment import DNA
from phylohpc.inference.model_names import ModelSpec
from phylohpc.inference.models import Model, Reals, own_frequencies
from phylohpc.phylogeny import Tree

States = NDArray[np.uint8]


def typical_model(spec: ModelSpec) -> Model:
    """The values in the model's name, and for the rest, round figures fitted to plastomes."""
    rates, frequencies = spec.fixed_rates, own_frequencies(spec)
    if spec.alphabet is DNA:
        by_class = dict(zip(spec.rate_classes, (1.7, 3.2, 0.35, 1.0, 3.4, 1.0), strict=True))
        rates = rates or tuple(by_class[rate] for rate in range(1, len(by_class)))
        if spec.frequencies in ("F", "FO") and not spec.fixed_frequencies:
            frequencies = (0.3, 0.18, 0.2, 0.32)
    return Model(
        spec,
        rates,
        tuple(frequency / sum(frequencies) for frequency in frequencies),
        *(spec.fixed_alpha or (0.3,)),
        *(spec.fixed_invariant or (0.2 * spec.invariant,)),
    )


def random_tree(taxon_count: int, mean_length: float, rng: np.random.Generator) -> Tree:
    """Join random pairs of clades (a Yule shape), with exponential branch lengths."""
    clades = [1 << taxon for taxon in range(1, taxon_count)]
    splits = list(clades)
    while len(clades) > 1:
        joined = clades.pop(rng.integers(len(clades))) | clades.pop(rng.integers(len(clades)))
        clades.append(joined)
        splits.append(joined)
    lengths = rng.exponential(mean_length, len(splits))
    return Tree.from_splits(taxon_count, dict(zip(splits, lengths, strict=True)))


def _descend(states: States, category: NDArray[np.intp], changes: Reals, draws: Reals) -> States:
    """The states below a branch, whose P(t) is `changes[category, from, to]`."""
    upper = changes.cumsum(axis=-1)
    # A draw within every state's own interval changes nothing, and on a short branch most are.
    low, high = (upper - changes).diagonal(0, 1, 2).max(), upper.diagonal(0, 1, 2).min()
    doubtful = np.flatnonzero((draws <= low) | (draws > high))
    rows, draws = category[doubtful] * upper.shape[1] + states[doubtful], draws[doubtful]
    drawn = np.zeros(len(rows), np.uint8)
    for threshold in upper.reshape(-1, upper.shape[2]).T[:-1]:
        drawn += draws > threshold.take(rows)
    below = states.copy()
    below[doubtful] = drawn
    return below


def evolve(tree: Tree, model: Model, sites: int, rng: np.random.Generator) -> States:
    """The states `[taxon, site]` at the tips."""
    frequencies, (_, shares) = model.frequencies, model.categories()
    changes = model.transitions(np.array(tree.lengths))
    category = rng.choice(len(shares), sites, p=shares)
    states = np.empty((len(tree.parents) + 1, sites), np.uint8)
    states[-1] = rng.choice(len(frequencies), sites, p=frequencies)
    draws = np.empty(sites)
    for node, parent in reversed(list(enumerate(tree.parents))):
        states[node] = _descend(states[parent], category, changes[node], rng.random(out=draws))
    return states[: tree.taxon_count]
