"""Each pattern's log-likelihood on rival trees."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylohpc.inference.engine import Engine, Precision, collapse_length
from phylohpc.inference.fitting import fit_model
from phylohpc.inference.models import Models, Reals
from phylohpc.inference.patterns import Patterns, Weights
from phylohpc.inference.ports import as_bytes, split_words
from phylohpc.kernels.state import Ports
from phylohpc.phylogeny import Tree

Node = frozenset[tuple[bytes, float]]


@dataclass(frozen=True)
class ScoredTree:
    tree: Tree
    log_likelihood: float
    pattern_scores: list[float]


def score_tree(patterns: Patterns, models: Models, tree: Tree) -> ScoredTree:
    """Fit the lengths and the models, starting from those given."""
    engine = Engine(patterns, models)
    engine.set_tree(tree)
    score = fit_model(engine)
    return ScoredTree(engine.lengths_for(tree), score, engine.pattern_scores().tolist())


def score_table(patterns: Patterns, scored: Sequence[ScoredTree]) -> Reals:
    """`[tree, pattern]`. Trees that differ only in branches of no length share their best fit.

    With fits of their own they would win replicates from each other on noise alone.
    """
    shortest = collapse_length(patterns.site_count)
    shapes = [fit.tree.collapsed(shortest).inner_splits for fit in scored]
    best = dict(sorted(zip(shapes, scored, strict=True), key=lambda pair: pair[1].log_likelihood))
    return np.array([best[shape].pattern_scores for shape in shapes])


def _nodes(ports: Ports) -> list[Node]:
    """Each inner node, as the splits and the lengths of its branches."""
    branches = zip(as_bytes(split_words(ports)).tolist(), ports.length.tolist(), strict=True)
    inner = list(branches)[ports.tips :]
    return [frozenset(inner[first : first + 3]) for first in range(0, len(inner), 3)]


class SiteScorer:
    """Fits lengths to some of the sites, and scores all patterns, with the models held fixed."""

    def __init__(
        self, patterns: Patterns, models: Models, precision: Precision = "float64"
    ) -> None:
        self._engine = Engine(patterns, models, precision)
        self._fitting_weights = self._loaded_weights = patterns.weights
        self._fitted_nodes: set[Node] = set()

    def _engine_on(self, tree: Tree, weights: Weights) -> Engine:
        """One engine serves for fitting and scoring, since it is most of a worker's memory."""
        if weights is not self._loaded_weights:
            self._engine.set_weights(weights)
            self._loaded_weights = weights
        self._engine.set_tree(tree)
        return self._engine

    def fit_to(self, weights: Weights) -> None:
        self._fitting_weights = weights.copy()
        self._fitted_nodes = set()

    def fit(self, tree: Tree) -> tuple[Tree, float]:
        """Quick for a tree made from the first one fitted: only what differs is looked at.

        Its score then falls short by up to about 0.1, plus 1% of what it trails the first by.
        """
        engine = self._engine_on(tree, self._fitting_weights)
        ports = engine.state.tree
        changed = np.array([node not in self._fitted_nodes for node in _nodes(ports)])
        unsettled = np.append(np.zeros(ports.tips, np.bool_), changed.repeat(3))
        score = engine.fit_lengths(0.02, unsettled)
        self._fitted_nodes = self._fitted_nodes or set(_nodes(ports))
        return engine.lengths_for(tree), score

    def scores(self, tree: Tree) -> Reals:
        engine = self._engine_on(tree, self._engine.patterns.weights)
        engine.log_likelihood()
        return engine.pattern_scores()
