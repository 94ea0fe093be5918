"""Two rate categories for each site, in place of all the model's, to explore trees with.

On a long tree a site's own changes rule out most rates. Sites that allow the same range of rates
form a class, which gets the two rates that best stand for its posterior. Each class is then one
more partition. Differences between nearby trees move by about 0.1, so no result comes from this.
"""

import itertools

import numpy as np
from scipy.special import softmax

from phylohpc.inference.engine import Engine
from phylohpc.inference.lumping import lumped, quadrature, with_categories
from phylohpc.inference.models import Model, Models, Reals
from phylohpc.inference.patterns import Patterns, Weights
from phylohpc.phylogeny import Tree

PLAUSIBLE = 0.02
# In a smaller partition, the padding of each class to whole vectors eats up the gain.
FEWEST_PATTERNS = 300


def _rate_scores(patterns: Patterns, models: Models, tree: Tree, rates: Reals) -> Reals:
    """The log-likelihood `[pattern, k]` at each of the `rates[partition, k]`."""
    single_rates = [
        tuple(map(with_categories, models, column[:, None], itertools.repeat(np.ones(1))))
        for column in rates.T
    ]
    engine, scores = Engine(patterns, single_rates[0]), []
    engine.set_tree(tree)
    for single_rate in single_rates:
        engine.set_models(single_rate)
        engine.log_likelihood()
        scores.append(engine.pattern_scores())
    return np.array(scores).T


def _shares_for(posterior: Reals, scores: Reals, weights: Weights) -> Reals:
    """The prior shares under which the sites' mean posterior is the given one."""
    shares = posterior
    for _ in range(20):
        reached = np.average(softmax(scores + np.log(shares), axis=1), axis=0, weights=weights)
        shares = softmax(np.log(shares * posterior / (reached + 1e-12))).clip(1e-6)
    return shares


def _in_classes(patterns: Patterns, models: Models, tree: Tree) -> tuple[Patterns, Models]:
    rates, shares = map(np.array, zip(*(model.categories() for model in models), strict=True))
    partition = np.arange(len(models)).repeat(np.diff(patterns.bounds))
    scores = _rate_scores(patterns, models, tree, rates)
    posteriors = softmax(scores + np.log(shares.clip(1e-300))[partition], axis=1)
    plausible = np.where(posteriors > PLAUSIBLE, rates[partition], np.nan)
    allowed = np.column_stack([partition, np.nanmin(plausible, 1), np.nanmax(plausible, 1)])
    kinds, class_of, sizes = np.unique(allowed, axis=0, return_inverse=True, return_counts=True)
    order, bounds = class_of.argsort(kind="stable"), np.append(0, sizes.cumsum())
    classed = Patterns(
        patterns.alphabet, patterns.state_sets[order], patterns.weights[order], bounds
    )
    members, owners = np.split(order, bounds[1:-1]), kinds[:, 0].astype(int)
    rules = [
        # A likelihood is closer to a cubic in the root of the rate than in the rate.
        quadrature(np.sqrt(rates[owner]), patterns.weights[rows] @ posteriors[rows] + 1e-9, 2)
        for owner, rows in zip(owners, members, strict=True)
    ]
    class_models: list[Model] = [models[owner] for owner in owners]
    pairs = np.array([roots**2 for roots, _ in rules])
    scores = _rate_scores(classed, tuple(class_models), tree, pairs)
    for index, (_, posterior) in enumerate(rules):
        rows = slice(*bounds[index : index + 2])
        prior = _shares_for(posterior.clip(1e-12), scores[rows], classed.weights[rows])
        class_models[index] = with_categories(class_models[index], pairs[index], prior)
    return classed, tuple(class_models)


def for_exploring(patterns: Patterns, models: Models, tree: Tree) -> tuple[Patterns, Models]:
    """The same sites, perhaps in another order, under the cheapest models that rank trees well."""
    fewer = lumped(patterns, models, tree)
    if fewer[0].category_count <= 2 or len(patterns.weights) < FEWEST_PATTERNS * len(models):
        return patterns, fewer
    return _in_classes(patterns, models, tree)
