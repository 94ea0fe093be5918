"""The likelihoods of the three trees of many quartets."""

import numpy as np
from numpy.typing import NDArray

from phylohpc.kernels.branch_lengths import smooth
from phylohpc.kernels.compilation import entry, kernel
from phylohpc.kernels.sites import load_likelihood_sites
from phylohpc.kernels.state import Indices, Likelihood, Reals
from phylohpc.kernels.structs import Struct
from phylohpc.kernels.topology import join, swap_subtrees

RIPPLE = 0.02
# Tip 0 and its partner hang from the ports 4 and 5, and the other two from 7 and 8.
CENTRE, FAR_CENTRE = 6, 9


class QuartetSites(Struct):
    """All taxa's patterns, and room for the far fewer that four taxa have."""

    symbols: NDArray[np.uint8]  # [taxon, pattern], numbering the `meanings`
    meanings: NDArray[np.uint32]
    symbol_bits: int
    all_weights: Indices
    all_bounds: Indices
    weight_of_key: NDArray[np.int32]  # For each four symbols; all 0 between quartets.
    keys: Indices
    state_sets: NDArray[np.uint32]
    weights: Indices
    bounds: Indices
    distances: Reals  # [4, 4]


@kernel
def _compress(sites: QuartetSites, taxa: Indices) -> None:
    symbols, bits, base = sites.symbols, sites.symbol_bits, 1 << sites.symbol_bits
    a, b, c, d = symbols[taxa[0]], symbols[taxa[1]], symbols[taxa[2]], symbols[taxa[3]]
    weight_of_key, keys, all_weights = sites.weight_of_key, sites.keys, sites.all_weights
    all_bounds, count = sites.all_bounds, 0
    for partition in range(len(sites.bounds) - 1):
        # Unsigned indices spare numba's test for counting from the end.
        for at in range(np.uint64(all_bounds[partition]), np.uint64(all_bounds[partition + 1])):
            key = keys[np.uint64(count)] = ((a[at] * base + b[at]) * base + c[at]) * base + d[at]
            count += weight_of_key[np.uint64(key)] == 0
            weight_of_key[np.uint64(key)] += all_weights[at]
        for pattern in range(sites.bounds[partition], count):
            key = keys[pattern]
            sites.weights[pattern], weight_of_key[key] = weight_of_key[key], 0
            for tip in range(4):
                sites.state_sets[pattern, 3 - tip] = sites.meanings[key >> tip * bits & base - 1]
        sites.bounds[partition + 1] = count


@kernel
def _measure(sites: QuartetSites, total: float) -> None:
    state_sets, weights = sites.state_sets, sites.weights
    ab = ac = ad = bc = bd = cd = 0
    for pattern in range(np.uint64(sites.bounds[-1])):
        sets, weight = state_sets[pattern], weights[pattern]
        a, b, c, d = sets[0], sets[1], sets[2], sets[3]
        ab, cd = ab + weight * (a & b == 0), cd + weight * (c & d == 0)
        ac, bd = ac + weight * (a & c == 0), bd + weight * (b & d == 0)
        ad, bc = ad + weight * (a & d == 0), bc + weight * (b & c == 0)
    for tip, other, differences in (
        (0, 1, ab), (0, 2, ac), (0, 3, ad), (1, 2, bc), (1, 3, bd), (2, 3, cd)
    ):  # fmt: skip
        share = differences / total
        # A rough allowance for repeated changes.
        sites.distances[tip, other] = sites.distances[other, tip] = share * (1 + 3 * share)


@kernel
def _start_tree(likelihood: Likelihood, between: Reals, b: int) -> None:
    """The tree that pairs tip 0 with tip b, at its least-squares lengths."""
    c, d = 1 + b % 3, 1 + (b + 1) % 3
    across = between[0, c] + between[0, d] + between[b, c] + between[b, d]
    centre = across / 4 - (between[0, b] + between[c, d]) / 2
    join(likelihood.tree, CENTRE, FAR_CENTRE, max(centre, likelihood.shortest))
    for tip, mate, port in ((0, b, 4), (b, 0, 5), (c, d, 7), (d, c, 8)):
        lead = 0.0
        for other in range(4):
            if other != tip and other != mate:
                lead += between[tip, other] - between[mate, other]
        length = between[tip, mate] / 2 + lead / 4 + min(centre, 0.0) / 2
        join(likelihood.tree, tip, port, max(length, 0.5 / likelihood.sites))
    for port in range(10):
        likelihood.fresh[port], likelihood.unsettled[port] = False, True


@kernel
def _pair_in_star(likelihood: Likelihood, b: int) -> None:
    """Pair tip 0 with tip b, keeping every length."""
    tree = likelihood.tree
    swap_subtrees(tree, 5, tree.mate[b])
    for port in range(10):
        likelihood.fresh[port], likelihood.unsettled[port] = False, port == CENTRE


@entry
def score_quartets(
    likelihood: Likelihood, sites: QuartetSites, quartets: Indices, scores: Reals
) -> None:
    """`scores[quartet]`: the greatest log-likelihoods of ab|cd, ac|bd and ad|bc."""
    for quartet in range(len(quartets)):
        _compress(sites, quartets[quartet])
        load_likelihood_sites(likelihood, sites.state_sets, sites.bounds, sites.weights)
        _measure(sites, likelihood.sites)
        between, closest = sites.distances, 1
        for b, c, d in ((2, 1, 3), (3, 1, 2)):
            pair = between[0, closest] + between[1 + closest % 3, 1 + (closest + 1) % 3]
            closest = b if between[0, b] + between[c, d] < pair else closest
        for turn in range(3):
            partner = 1 + (closest + turn) % 3
            # The two worse trees are often both the star, which is then fitted only once.
            if turn == 1 and likelihood.tree.length[CENTRE] == likelihood.shortest:
                _pair_in_star(likelihood, partner)
            else:
                _start_tree(likelihood, between, partner)
            smooth(likelihood, RIPPLE, RIPPLE / 10)
            scores[quartet, partner - 1] = likelihood.score
