"""Quartet puzzling: quartet ML, puzzling steps, and their consensus."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from phylohpc import limits
from phylohpc.inference.models import Models
from phylohpc.inference.patterns import Patterns
from phylohpc.inference.ports import new_ports
from phylohpc.inference.quartets import (
    ATTRACTORS,
    QUARTETS_PER_TASK,
    quartet_scores,
    quartets_at,
    regions_of,
)
from phylohpc.inference.split_counts import SplitCounts
from phylohpc.kernels.puzzling import Puzzle, index_quartets, puzzle_step
from phylohpc.kernels.state import Ports
from phylohpc.kernels.structs import Constant
from phylohpc.kernels.vector_type import lanes_of, vector_array
from phylohpc.runtime.jobs import Job, batches, gather, task
from phylohpc.seeds import Stream, generator

STEPS_PER_TASK = 250


def quartet_regions(patterns: Patterns, models: Models, ranks: range) -> str:
    """One digit for each quartet."""
    quartets = quartets_at(np.array(ranks), patterns.taxon_count)
    regions = regions_of(softmax(quartet_scores(patterns, models, quartets), axis=1))
    return (regions.astype(np.uint8) + ord("0")).tobytes().decode()


def _new_puzzle(regions: NDArray[np.uint8], ports: Ports, random: int) -> Puzzle:
    """Bytes hold taxa and float32 holds penalties exactly, up to `limits.MAX_PUZZLE_TAXA`."""
    taxa, port_count = ports.tips, len(ports.mate)
    pairs, words, vectors = math.comb(taxa, 2), -(-taxa // 64), -(-taxa // lanes_of(np.float32))
    penalties, members = vector_array(np.float32, 2, port_count, vectors).reshape(2, port_count, -1)
    np.fill_diagonal(members[:taxa], 1)
    puzzle = Puzzle(
        tree=ports,
        regions=regions,
        votes=np.array([np.repeat([1, 2, 3], shares) for shares in ATTRACTORS]),
        unresolved=np.zeros((np.count_nonzero(regions >= 3), 5), np.uint8),
        partners=np.zeros((taxa, pairs, words), np.uint64),
        words=Constant(words),
        objections=np.zeros((taxa, pairs), np.uint8),
        turn=np.zeros(taxa, np.int64),
        placed=np.zeros(taxa, np.int64),
        placed_bits=np.zeros(words, np.uint64),
        penalties=penalties,
        members=members,
        vectors=vectors,
        random=random,
    )
    index_quartets(puzzle)
    return puzzle


def puzzle_steps(regions: str, taxon_count: int, seed: int, steps: range) -> SplitCounts:
    ports, rng = new_ports(taxon_count), generator(seed, Stream.QUARTETS, 2, steps.start)
    digits = np.frombuffer(regions.encode(), np.uint8) - np.uint8(ord("0"))
    puzzle = _new_puzzle(digits, ports, int(rng.integers(2**62)))

    def trees() -> Iterator[Ports]:
        for taxa in rng.permuted(np.tile(np.arange(taxon_count), (len(steps), 1)), axis=1):
            puzzle_step(puzzle, taxa)
            yield ports

    return SplitCounts.of_ports(trees(), 0.0)


def require_puzzle_size(taxon_count: int) -> None:
    limits.require_at_most(taxon_count, limits.MAX_PUZZLE_TAXA, "taxa", "Quartet puzzling")


def puzzle(patterns: Patterns, models: Models, seed: int, steps: int) -> Job[SplitCounts]:
    taxon_count = patterns.taxon_count
    scoring = (
        task(f"quartets/{ranks.start}-{ranks.stop}", quartet_regions, patterns, models, ranks)
        for ranks in batches(math.comb(taxon_count, 4), QUARTETS_PER_TASK)
    )
    regions = "".join((yield from gather(scoring, "Scoring quartets")))
    puzzling = (
        task(f"steps/{batch.start}-{batch.stop}", puzzle_steps, regions, taxon_count, seed, batch)
        for batch in batches(steps, STEPS_PER_TASK)
    )
    return SplitCounts.total((yield from gather(puzzling, "Puzzling")))
