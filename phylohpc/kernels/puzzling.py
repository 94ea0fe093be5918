"""The puzzling step of Strimmer and von Haeseler (1996)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phylohpc.kernels.compilation import entry, inline, kernel
from phylohpc.kernels.state import Bits, Floats, Indices, Ports
from phylohpc.kernels.structs import Constant, Struct
from phylohpc.kernels.topology import graft, join, list_branches, siblings
from phylohpc.kernels.vectors import count_word_bits, load, store, sum_lanes, zero_like


class Puzzle(Struct):
    tree: Ports
    regions: NDArray[np.uint8]  # Of each quartet, in the order of `quartets_at`.
    votes: Indices  # [region, 6]: six votes for the partner of the first taxon, from 1 to 3.
    unresolved: NDArray[np.uint8]  # Those quartets, as four taxa and the region.
    # What keeps a newcomer off the path between two taxa, at [newcomer, pair]:
    partners: Bits  # The set of taxa that a resolved quartet puts with it, against the pair.
    words: Constant  # In one such set.
    objections: NDArray[np.uint8]  # How many unresolved quartets do so in this step.
    turn: Indices  # When each taxon is added.
    placed: Indices  # The taxa in the tree so far, ascending.
    placed_bits: Bits
    # [port, taxon], in whole vectors. A tip's row counts the quartets that keep the newcomer off
    # the path from it to each taxon. An inner port's row is the sum over the tips behind it.
    penalties: Floats
    members: Floats  # Likewise, 1 for the tips behind the port.
    vectors: int  # In one such row.
    random: int


@inline
def _draw(puzzle: Puzzle, limit: int) -> int:
    """Knuth's linear congruential generator, of which only the high bits are used."""
    puzzle.random = puzzle.random * 6364136223846793005 + 1442695040888963407
    return (puzzle.random >> 33 & 0x7FFFFFFF) * limit >> 31


@inline
def _pair(taxon: Any, other: Any) -> Any:
    """Unsigned indices spare numba's test for counting from the end."""
    low, high = min(taxon, other), max(taxon, other)
    return np.uint64(low + (high * (high - 1) >> 1))


@inline
def _opposite(rank: int, pairing: int) -> tuple[int, int]:
    """The other pair of a quartet's ranks 0 to 3, in the tree that joins r with r ^ pairing."""
    other = rank ^ (1 + (pairing & 1))
    return other, other ^ pairing


@kernel
def _index_resolved(puzzle: Puzzle, taxa: tuple[int, int, int, int], pairing: int) -> None:
    for rank in range(4):
        (b, c), partner = _opposite(rank, pairing), taxa[rank ^ pairing]
        bit = np.uint64(1) << np.uint64(partner & 63)
        puzzle.partners[taxa[rank], _pair(taxa[b], taxa[c]), partner >> 6] |= bit


@entry
def index_quartets(puzzle: Puzzle) -> None:
    """Fill `unresolved`, and `partners` so that a step counts 64 resolved quartets at once."""
    quartet = listed = 0
    for d in range(puzzle.tree.tips):
        for c in range(d):
            for b in range(c):
                for a in range(b):
                    region: Any = np.int64(puzzle.regions[quartet])
                    quartet += 1
                    if region < 3:
                        _index_resolved(puzzle, (a, b, c, d), region + 1)
                        continue
                    row = puzzle.unresolved[listed]
                    row[0], row[1], row[2], row[3], row[4] = a, b, c, d, region
                    listed += 1


@kernel
def _vote(puzzle: Puzzle) -> None:
    """Each unresolved quartet picks one of its trees, for when the last of its taxa is added."""
    unresolved, turn, votes = puzzle.unresolved, puzzle.turn, puzzle.votes
    objections = puzzle.objections
    for index in range(len(unresolved)):
        row, latest = unresolved[np.uint64(index)], 0
        for rank in range(4):
            latest = max(latest, 4 * turn[row[rank]] + rank)
        b, c = _opposite(latest & 3, votes[row[4], np.uint64(_draw(puzzle, 6))])
        objections[row[latest & 3], _pair(np.int64(row[b & 3]), np.int64(row[c & 3]))] += 1


@kernel
def _penalise(puzzle: Puzzle, count: int, new: int) -> None:
    """Fill the tips' `penalties`, using up the newcomer's `objections`."""
    placed, placed_bits, penalties = puzzle.placed, puzzle.placed_bits, puzzle.penalties
    partners, objections = puzzle.partners[new], puzzle.objections[new]
    for k in range(1, count):
        c, first_pair = np.uint64(placed[k]), _pair(0, placed[k])
        for j in range(k):
            b = np.uint64(placed[j])
            penalty, objections[first_pair + b] = np.int64(objections[first_pair + b]), 0
            for word in range(puzzle.words):
                penalty += count_word_bits(partners[first_pair + b, word] & placed_bits[word])
            penalties[b, c] = penalties[c, b] = penalty


@inline
def _add_rows(rows: Floats, vectors: int, port: int, left: int, right: int) -> None:
    for at in range(vectors):
        total = load(rows, left * vectors + at, 1) + load(rows, right * vectors + at, 1)
        store(rows, port * vectors + at, total)


@kernel
def _least_penalised(puzzle: Puzzle, root: int) -> int:
    """A branch has the penalties of all the paths that cross it."""
    penalties, members, vectors = puzzle.penalties, puzzle.members, puzzle.vectors
    tree = puzzle.tree
    best_port, least, ties = -1, np.inf, 0
    for index in range(list_branches(tree, root) - 1, -1, -1):
        port = tree.order[index]
        if port >= tree.tips:
            left, right = siblings(tree, port)
            _add_rows(penalties, vectors, port, tree.mate[left], tree.mate[right])
            _add_rows(members, vectors, port, tree.mate[left], tree.mate[right])
        crossing = zero_like(penalties)
        for at in range(port * vectors, (port + 1) * vectors):
            crossing += load(penalties, at, 1) * (1.0 - load(members, at, 1))
        cut = sum_lanes(crossing)
        ties = 1 if cut < least else ties + (cut == least)
        if cut <= least and _draw(puzzle, ties) == 0:
            best_port, least = port, cut
    return best_port


@entry
def puzzle_step(puzzle: Puzzle, taxa: Indices) -> None:
    """Add the taxa in order, each on the branch that the fewest quartets object to."""
    tree, placed = puzzle.tree, puzzle.placed
    for word in range(puzzle.words):
        puzzle.placed_bits[word] = 0
    for at in range(tree.tips * puzzle.vectors):
        store(puzzle.penalties, at, zero_like(puzzle.penalties))
    for count in range(tree.tips):
        puzzle.turn[taxa[count]] = count
    _vote(puzzle)
    for count in range(tree.tips):
        new = taxa[count]
        if count < 3:
            join(tree, new, tree.tips + count, 1.0)
        else:
            _penalise(puzzle, count, new)
            target, joint = _least_penalised(puzzle, taxa[0]), tree.tips + 3 * (count - 2)
            join(tree, new, joint, 1.0)
            graft(tree, joint, target, 0.5)
        at = count
        while at and placed[at - 1] > new:
            placed[at] = placed[at - 1]
            at -= 1
        placed[at] = new
        puzzle.placed_bits[new >> 6] |= np.uint64(1) << np.uint64(new & 63)
