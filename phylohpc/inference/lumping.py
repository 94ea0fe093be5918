"""Fewer rate categories that no alignment of this size could tell from the model's own.

On a short tree a site's likelihood depends on little more than the first moments of its rate.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, xlogy

from phylohpc.inference.models import Model, Models, Reals
from phylohpc.inference.patterns import Patterns
from phylohpc.phylogeny import Tree

# A chi-square over the whole alignment: half a standard error, for the best possible test.
INDISTINCT = 0.25
MOST_CHANGES = 100


@dataclass(frozen=True, kw_only=True)
class _WithCategories(Model):
    given: tuple[Reals, Reals]

    def categories(self) -> tuple[Reals, Reals]:
        return self.given


def with_categories(model: Model, rates: Reals, shares: Reals) -> Model:
    """A stand-in for the model, to rank trees with. It cannot be fitted or stored."""
    return _WithCategories(model.spec, model.rates, model.frequencies, given=(rates, shares))


def quadrature(values: Reals, shares: Reals, count: int) -> tuple[Reals, Reals]:
    """Gauss's `count` values and their shares, which keep 2 count - 1 moments."""
    polynomials, _ = np.linalg.qr(np.sqrt(shares)[:, None] * values[:, None] ** np.arange(count))
    nodes, vectors = np.linalg.eigh(polynomials.T * values @ polynomials)
    return nodes.clip(0), vectors[0] ** 2


def _changes_per_site(model: Model, tree_length: float) -> Reals:
    """The chance of each number of changes, the last standing for all greater ones."""
    rates, shares = model.categories()
    changes, means = np.arange(MOST_CHANGES)[:, None], rates * tree_length
    chances = np.exp(xlogy(changes, means) - means - gammaln(changes + 1)) @ shares
    return np.append(chances, max(1 - chances.sum(), 0))


def lumped(patterns: Patterns, models: Models, tree: Tree) -> Models:
    """Judged on the numbers of changes at the sites, which say more than their patterns can."""
    length = sum(tree.lengths)
    sites = np.diff(np.append(0, patterns.weights.cumsum())[patterns.bounds])
    exact = np.array([_changes_per_site(model, length) for model in models])
    for count in range(1, models[0].category_count):
        fewer = tuple(with_categories(m, *quadrature(*m.categories(), count)) for m in models)
        rough = np.array([_changes_per_site(model, length) for model in fewer])
        if sites @ ((exact - rough) ** 2 / (exact + 1e-12)).sum(axis=1) < INDISTINCT:
            return fewer
    return models
