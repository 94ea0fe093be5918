"""The standard nonparametric bootstrap: a tree search for each resampling of the sites."""

from collections.abc import Callable, Iterator

import numpy as np

from phylohpc.inference.climber import Climber
from phylohpc.inference.engine import collapse_length
from phylohpc.inference.lumping import lumped
from phylohpc.inference.patterns import Patterns
from phylohpc.inference.ports import new_ports
from phylohpc.inference.resampling import Resampler, resampled
from phylohpc.inference.search import Fit
from phylohpc.inference.split_counts import SplitCounts
from phylohpc.kernels.topology import copy_tree
from phylohpc.phylogeny import Tree
from phylohpc.runtime.jobs import Job, batches, gather, task
from phylohpc.seeds import Stream, generator

# Taxa x patterns x states x replicates in one task: some tenths of a second.
TASK_SIZE = 12_000_000

Builder = Callable[[Patterns, np.random.Generator], Tree]


def climb_replicates(
    patterns: Patterns, fit: Fit, seed: int, stream: Stream, replicates: range
) -> Iterator[Climber]:
    """Yields the climber at the end of each replicate's search.

    The ML tree alone would be a biased start: it keeps the branches that a replicate has no data
    against. So a random parsimony tree challenges it. If the two end on different peaks, there
    may be more, and the search goes on.
    """
    climber = Climber(patterns, lumped(patterns, fit.models, fit.tree), fit.tree)
    resample, ml_tree = Resampler(patterns), new_ports(patterns.taxon_count)
    copy_tree(climber.ports, ml_tree)
    for replicate in replicates:
        rng = generator(seed, stream, replicate)
        climber.set_weights(resample(rng))
        copy_tree(ml_tree, climber.ports)
        climber.climb()
        if climber.challenge(rng):
            climber.challenge(rng)
            climber.shake(rng, patterns.taxon_count // 2)
        yield climber


def count_replicates(
    patterns: Patterns, fit: Fit, seed: int, stream: Stream, replicates: range
) -> SplitCounts:
    climbers = climb_replicates(patterns, fit, seed, stream, replicates)
    return SplitCounts.of_ports((c.ports for c in climbers), collapse_length(patterns.site_count))


def bootstrap(
    patterns: Patterns,
    fit: Fit,
    seed: int,
    stream: Stream,
    replicates: int,
    label: str | None = None,
) -> Job[SplitCounts]:
    size = TASK_SIZE // (patterns.state_sets.size * len(patterns.alphabet.states))
    tasks = (
        task(
            f"replicates/{stream.value}/{batch.start}-{batch.stop}",
            count_replicates,
            patterns,
            fit,
            seed,
            stream,
            batch,
        )
        for batch in batches(replicates, min(max(size, 1), 100))
    )
    return SplitCounts.total((yield from gather(tasks, label)))


def count_built(
    build: Builder, patterns: Patterns, seed: int, stream: Stream, replicates: range
) -> SplitCounts:
    def replicate_tree(rng: np.random.Generator) -> Tree:
        tree = build(resampled(patterns, rng), rng)
        return tree.collapsed(collapse_length(patterns.site_count))

    return SplitCounts.of(replicate_tree(generator(seed, stream, index)) for index in replicates)


def bootstrap_by(
    build: Builder, patterns: Patterns, seed: int, replicates: int
) -> Job[SplitCounts]:
    """The bootstrap of a method other than likelihood."""
    stream = Stream.REPORTED_REPLICATES
    tasks = (
        task(f"built/{batch.start}-{batch.stop}", count_built, build, patterns, seed, stream, batch)
        for batch in batches(replicates, max(1, 200 // patterns.taxon_count))
    )
    return SplitCounts.total((yield from gather(tasks, "Bootstrapping")))
