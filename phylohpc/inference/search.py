"""Maximum-likelihood trees."""

from dataclasses import dataclass, replace

import numpy as np

from phylohpc.inference.climber import Climber, ranking_precision
from phylohpc.inference.engine import Engine, collapse_length
from phylohpc.inference.fitting import fit_model
from phylohpc.inference.model_names import ModelSpec
from phylohpc.inference.models import Models, starting_models
from phylohpc.inference.parsimony import Parsimony
from phylohpc.inference.patterns import Patterns
from phylohpc.inference.rate_classes import for_exploring
from phylohpc.phylogeny import Tree
from phylohpc.runtime.jobs import Job, gather, task
from phylohpc.seeds import Stream, generator

ROUGH = 0.1


@dataclass(frozen=True)
class Fit:
    """A tree and its models at their maximum likelihood. Branches of no length are collapsed."""

    tree: Tree
    models: Models
    log_likelihood: float


def _finish(engine: Engine) -> Fit:
    score = fit_model(engine)
    return Fit(
        engine.tree.collapsed(collapse_length(engine.patterns.site_count)), engine.models, score
    )


def fit_topology(
    patterns: Patterns, models: Models, tree: Tree, fixed_lengths: bool = False
) -> Fit:
    """Fit the models, starting from those given, and the lengths unless they are fixed."""
    engine = Engine(patterns, models)
    if not fixed_lengths:
        engine.set_tree(tree)
        return _finish(engine)
    # At exactly 0, two different sequences would be impossible.
    floor = engine.state.shortest
    engine.fix_lengths(replace(tree, lengths=tuple(max(length, floor) for length in tree.lengths)))
    score = fit_model(engine)
    return Fit(tree.collapsed(collapse_length(patterns.site_count)), engine.models, score)


def _explore(
    patterns: Patterns, models: Models, tree: Tree, rng: np.random.Generator, guided: bool
) -> Tree:
    climber = Climber(*for_exploring(patterns, models, tree), tree)
    climber.climb()
    rugged = [climber.challenge(rng) for _ in range(3)]
    climber.shake(rng, patterns.taxon_count * (any(rugged) if guided else 2))
    return climber.engine.tree


def _polish(patterns: Patterns, models: Models, tree: Tree) -> Fit:
    """Fit the models and climb under them, in turns, until the tree stays."""
    engine, climber = Engine(patterns, models), Climber(patterns, models, tree)
    while True:
        engine.set_tree(tree)
        fit = _finish(engine)
        climber.engine.set_models(fit.models)
        climber.set_tree(engine.tree)
        climber.climb()
        if climber.score < fit.log_likelihood + ROUGH + 10 * climber.epsilon:
            return fit
        fitted, tree = tree, climber.engine.tree
        if tree.inner_splits == fitted.inner_splits:
            return fit


def search_tree(
    patterns: Patterns, spec: ModelSpec, seed: int, start: int = 0, guide: Fit | None = None
) -> Fit:
    """Climb from parsimony trees, then scramble and climb again until that stops paying.

    A `guide`, the fit to similar data, is the first start and shortens the search.
    """
    first = guide or quick_fit(patterns, spec, seed, start)
    models = starting_models(spec, patterns, first.models) if guide else first.models
    rng = generator(seed, Stream.TREE_SEARCH, start)
    return _polish(patterns, models, _explore(patterns, models, first.tree, rng, bool(guide)))


def quick_fit(patterns: Patterns, spec: ModelSpec, seed: int, start: int = 0) -> Fit:
    """The models on a parsimony tree: good enough to use, but its score is not for reporting."""
    tree = Parsimony(patterns).random_tree(generator(seed, Stream.TREE_SEARCH, start, 0))
    engine = Engine(patterns, starting_models(spec, patterns), ranking_precision(patterns, tree))
    engine.set_tree(tree)
    score = fit_model(engine, ROUGH)
    return Fit(engine.tree, engine.models, score)


def quick_tree(patterns: Patterns, models: Models, rng: np.random.Generator) -> Tree:
    """One climb from a parsimony tree, with the models held fixed."""
    climber = Climber(patterns, models, Parsimony(patterns).random_tree(rng))
    climber.climb()
    return climber.engine.tree.collapsed(collapse_length(patterns.site_count))


def best_of_starts(patterns: Patterns, spec: ModelSpec, seed: int, starts: int) -> Job[Fit]:
    searches = (
        task(f"search/{start}", search_tree, patterns, spec, seed, start) for start in range(starts)
    )
    fits = yield from gather(searches, "Searching for the tree")
    return max(fits, key=lambda fit: fit.log_likelihood)
