"""The likelihood of weighted site patterns on one tree at a time."""

from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from phylohpc.inference.model_names import ModelSpec
from phylohpc.inference.models import Models
from phylohpc.inference.patterns import Patterns, Weights
from phylohpc.inference.ports import new_ports, read_ports, write_ports
from phylohpc.kernels.branch_lengths import smooth
from phylohpc.kernels.pruning import SCRATCH_SLOTS
from phylohpc.kernels.sites import load_likelihood_sites
from phylohpc.kernels.state import Flags, Likelihood, Process
from phylohpc.kernels.structs import Constant
from phylohpc.kernels.vector_type import lanes_of, vector_array
from phylohpc.phylogeny import Tree

Precision = Literal["float32", "float64"]
LONGEST_BRANCH = 10.0


def collapse_length(sites: int) -> float:
    """A branch under 0.1 expected substitutions in the whole alignment supports nothing."""
    return 0.1 / sites


def engine_bytes(patterns: Patterns, spec: ModelSpec) -> int:
    """About what a search needs: its messages in both precisions."""
    rows = 1 + (spec.categories + spec.invariant) * len(patterns.alphabet.states)
    return 4 * patterns.state_sets.size * rows * (8 + 4)


def _new_process(patterns: Patterns, rates: int, precision: Precision) -> Process:
    states, partitions = len(patterns.alphabet.states), patterns.partition_count
    lanes = lanes_of(precision)
    per_mode, matrix = -(-rates * (states - 1) // lanes), states * states // lanes
    identity = vector_array(precision, matrix)
    identity.flat[:] = np.eye(states)
    return Process(
        states=Constant(states),
        modes=Constant(states - 1),
        matrix_vectors=Constant(matrix),
        rates=rates,
        decay_per_mode=vector_array(precision, partitions, per_mode),
        share_per_mode=vector_array(precision, partitions, per_mode),
        projectors=vector_array(precision, partitions, states - 1, matrix),
        identity=identity,
        basis=np.zeros((partitions, states - 1, states), precision),
        priors=np.zeros((partitions, rates, states), precision),
        factors=vector_array(precision, 3, per_mode),
        transitions=vector_array(precision, rates, matrix),
    )


def _new_likelihood(patterns: Patterns, process: Process, precision: Precision) -> Likelihood:
    tree, lanes = new_ports(patterns.taxon_count), lanes_of(precision)
    ports, states = len(tree.mate), process.states
    tiles = int((-(-np.diff(patterns.bounds) // lanes)).sum())
    observations = (1 + tree.tips * tiles) * (1 + states)
    messages = (ports + SCRATCH_SLOTS) * tiles * (1 + process.rates * states)
    store = vector_array(precision, observations + messages)
    store[1 : 1 + states] = 1  # The neutral slot.
    return Likelihood(
        tree=tree,
        process=process,
        tile_bounds=np.zeros(patterns.partition_count + 1, np.int64),
        pattern_in_lane=np.zeros(tiles * lanes + 1, np.int64),
        weights=vector_array(precision, tiles),
        sites=1.0,
        store=store,
        fresh=np.zeros(ports, np.bool_),
        branch_table=vector_array(precision, tiles, 2 + process.rates * process.modes),
        site_scores=vector_array(precision, tiles),
        unsettled=np.zeros(ports, np.bool_),
        pinned=np.zeros(ports, np.bool_),
        shortest=min(1e-6, collapse_length(patterns.site_count) / 100),
        longest=LONGEST_BRANCH,
        score=0.0,
    )


class Engine:
    """Holds the messages of one tree. Results come from float64; float32 only ranks trees."""

    def __init__(
        self, patterns: Patterns, models: Models, precision: Precision = "float64"
    ) -> None:
        self.patterns, self.precision = patterns, precision
        process = _new_process(patterns, models[0].category_count, precision)
        self.state = _new_likelihood(patterns, process, precision)
        self.set_models(models)
        self.set_weights(patterns.weights)

    def set_models(self, models: Models) -> None:
        self.models = models
        process = self.state.process
        for partition, model in enumerate(models):
            (values, basis), (rates, shares) = model.modes(), model.categories()
            frequencies, used = np.array(model.frequencies), len(rates) * len(values)
            process.decay_per_mode[partition].flat[:used] = rates[:, None] * values
            process.share_per_mode[partition].flat[:used] = shares.repeat(len(values))
            process.projectors[partition].flat = (basis / frequencies)[:, :, None] * basis[:, None]
            process.basis[partition] = basis
            process.priors[partition] = shares[:, None] * frequencies
        self.state.fresh[:] = False

    def set_weights(self, weights: Weights) -> None:
        load_likelihood_sites(self.state, self.patterns.state_sets, self.patterns.bounds, weights)
        self.state.fresh[:] = False

    def set_tree(self, tree: Tree) -> None:
        """Polytomies stay polytomies when lengths are fitted."""
        state = self.state
        state.pinned[:] = False
        state.pinned[write_ports(tree, state.tree)] = True
        self.set_lengths(state.tree.length)

    def fix_lengths(self, tree: Tree) -> None:
        """Take the tree with exactly its own lengths, and never fit them."""
        write_ports(tree, self.state.tree)
        self.state.pinned[:], self.state.fresh[:] = True, False

    def set_lengths(self, lengths: NDArray[np.float64]) -> None:
        """One length for each port."""
        state = self.state
        np.clip(lengths, state.shortest, state.longest, out=state.tree.length)
        state.tree.length[state.pinned] = state.shortest
        state.fresh[:] = False

    @property
    def tree(self) -> Tree:
        """The current tree, with its polytomies resolved by branches of the least length."""
        return read_ports(self.state.tree)

    def lengths_for(self, topology: Tree) -> Tree:
        """The tree that was set, with its polytomies, at the current lengths."""
        lengths = self.tree.split_lengths
        return replace(topology, lengths=tuple(lengths[split] for split in topology.splits))

    def log_likelihood(self) -> float:
        self.state.unsettled[:] = False
        smooth(self.state, 0.0, 0.0)
        return self.state.score

    def fit_lengths(self, tolerance: float = 1e-4, unsettled: Flags | bool = True) -> float:
        """Fit branches until none gains more than `tolerance`. Returns the log-likelihood."""
        self.state.unsettled[:] = unsettled
        smooth(self.state, tolerance, tolerance / 10)
        return self.state.score

    def pattern_scores(self) -> NDArray[np.float64]:
        """Each pattern's log-likelihood at the last scoring; 0 for those without weight."""
        state = self.state
        site_scores = state.site_scores[: state.tile_bounds[-1]].ravel()
        # Padding lanes hold pattern -1, and so land in the spare cell.
        scores = np.zeros(len(self.patterns.weights) + 1)
        scores[state.pattern_in_lane[: len(site_scores)]] = site_scores
        return scores[:-1]
