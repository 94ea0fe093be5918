"""Local search under likelihood, with the model held fixed."""

import numpy as np

from phylohpc.inference.engine import Engine, Precision
from phylohpc.inference.models import Models
from phylohpc.inference.parsimony import Parsimony
from phylohpc.inference.patterns import Patterns, Weights
from phylohpc.inference.ports import new_ports
from phylohpc.kernels.climbing import climb
from phylohpc.kernels.moves import exchange_trees, perturb, restart_from
from phylohpc.kernels.state import MAX_RADIUS, Effort, Search
from phylohpc.kernels.topology import copy_tree
from phylohpc.phylogeny import Tree

SHAKE_STEPS = 14
# Climbs that end closer than this differ only in how finely their lengths are fitted.
SAME_PEAK = 0.2


def ranking_precision(patterns: Patterns, tree: Tree) -> Precision:
    """float32, unless many sites make it noisy or a long tree would lose rate categories."""
    return "float32" if patterns.site_count <= 300_000 and sum(tree.lengths) <= 60 else "float64"


class Climber:
    """Climbs from trees, on the patterns' own weights or on a resampling of them."""

    def __init__(self, patterns: Patterns, models: Models, tree: Tree, price: float = 0.0) -> None:
        """With a `price`, it maximises the log-likelihood less that much for each change."""
        self.price = price
        precision = ranking_precision(patterns, tree)
        self.engine = Engine(patterns, models, precision)
        self.parsimony = Parsimony(patterns)
        self.ports = self.parsimony.state.tree = self.engine.state.tree
        tips, ports = patterns.taxon_count, len(self.ports.mate)
        self.epsilon = 0.005 + float(np.finfo(precision).eps) * patterns.site_count
        self.spare = new_ports(tips)
        # With these, replicates on plastomes and on deeper data end where far longer searches do.
        effort = Effort(
            radius=15,
            shortlist=8,
            doubt=2.5,
            odds=2.5,
            margin=10.0,
            ripple=0.2,
            epsilon=self.epsilon,
            price=price,
        )
        self.search = Search(
            likelihood=self.engine.state,
            fitch=self.parsimony.state,
            effort=effort,
            saved=new_ports(tips),
            to_beat=0.0,
            wants_nni=np.zeros(ports, np.bool_),
            wants_spr=np.zeros(ports, np.bool_),
            nearby=np.zeros(MAX_RADIUS + 3, np.int64),
            route=np.zeros(ports, np.int64),
            wanted=np.zeros(ports, np.int64),
            tip_keys=np.random.default_rng(0).integers(2**64, size=tips, dtype=np.uint64),
            keys=np.zeros(ports, np.uint64),
            other_keys=np.zeros(ports, np.uint64),
        )
        self.set_tree(tree)

    @property
    def score(self) -> float:
        return self.engine.state.score

    def set_tree(self, tree: Tree) -> None:
        self.engine.set_tree(tree)
        self.engine.state.pinned[:] = False

    def set_weights(self, weights: Weights) -> None:
        self.engine.set_weights(weights)
        self.parsimony.set_weights(weights)

    def climb(self) -> None:
        """Search the whole of the current tree."""
        search = self.search
        search.wants_nni[:] = search.wants_spr[:] = search.likelihood.unsettled[:] = True
        climb(search)

    def _climb_or_return(self, required_gain: float) -> float:
        """Climb from a changed tree, and return the gain. If too small, go back to `spare`."""
        before = self.score
        climb(self.search)
        gain = self.score - before
        if self.price:
            gain += self.price * (
                self.parsimony.length(self.spare) - self.parsimony.length(self.ports)
            )
        if gain <= required_gain:
            exchange_trees(self.engine.state, self.spare)
            self.engine.state.score = before
        return gain

    def challenge(self, rng: np.random.Generator) -> bool:
        """Climb from a random parsimony tree too, and keep the better result.

        A tie goes to the newcomer, so that the first tree gets no credit for having come first.
        Returns whether the two ended on different peaks.
        """
        self.parsimony.build(self.spare, rng)
        if not restart_from(self.search, self.spare):
            return False
        return abs(self._climb_or_return(-self.epsilon)) > SAME_PEAK + self.epsilon

    def shake(self, rng: np.random.Generator, patience: int) -> None:
        """Scramble a neighbourhood and climb again, until that fails `patience` times running."""
        failures = 0
        while failures < patience:
            copy_tree(self.ports, self.spare)
            start = int(rng.integers(self.ports.tips, len(self.ports.mate)))
            perturb(self.search, start, rng.integers(8, size=SHAKE_STEPS))
            gain = self._climb_or_return(self.epsilon)
            failures = 0 if gain > SAME_PEAK + self.epsilon else failures + 1
