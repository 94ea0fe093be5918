"""The tests of CONSEL, from resampled site log-likelihoods (RELL).

KH: Kishino and Hasegawa 1989. SH, WKH and WSH: Shimodaira and Hasegawa 1999. AU: Shimodaira 2002.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr, ndtr, ndtri, softmax

from phylohpc.inference.resampling import SitePool
from phylohpc.seeds import Stream, generator
from phylohpc.stats.row_sums import Reals, RowSums

TEST_REPLICATES = 10_000
SCALES = np.arange(5, 15) / 10
# Trees closer than this, summed over all sites, differ only by branches of no length.
SAME_TREE = 0.02
DRAWS_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class PValues:
    au: float
    np: float
    bp: float
    pp: float
    kh: float
    sh: float
    wkh: float
    wsh: float


def _block_sums(
    centred: Reals, weights: NDArray[np.int64], size: int, count: int, rng: np.random.Generator
) -> Reals:
    """`[block, tree]` for blocks of `size` resampled sites."""
    pool, add_rows, blocks = SitePool(weights), RowSums(centred), []
    step = max(1, DRAWS_AT_ONCE // (int(size * pool.shares[0]) + len(pool.shares)))
    for first in range(0, count, step):
        drawn = rng.multinomial(size, pool.shares, min(step, count - first))
        bounds = np.append(0, drawn[:, 0].cumsum())
        rare_sums = add_rows(pool.rare_patterns(bounds[-1], rng), bounds)
        blocks.append(rare_sums + drawn[:, 1:] @ centred[pool.common])
    return np.concatenate(blocks)


class _Resampler:
    """Builds replicates of any scale from one pool of blocks of a tenth of the sites.

    Reusing blocks costs a hundredth of fresh draws. The pool is centred exactly, which removes
    the first-order error of its finite size.
    """

    def __init__(
        self, centred: Reals, weights: NDArray[np.int64], replicates: int, rng: np.random.Generator
    ) -> None:
        self.sites, self.replicates, self.rng = int(weights.sum()), replicates, rng
        self.block = self.sites // 10 if self.sites >= 500 else 1
        self.pool_size = replicates
        blocks = _block_sums(centred, weights, self.block, self.pool_size, rng)
        self.add_blocks = RowSums(blocks - blocks.mean(axis=0))

    def draw(self, scale: float) -> tuple[float, Reals]:
        """The scale that was really drawn, and the centred sums `[replicate, tree]`."""
        each = max(1, round(scale * self.sites / self.block))
        rows = self.rng.integers(self.pool_size, size=each * self.replicates)
        sums = self.add_blocks(rows, np.arange(self.replicates + 1) * each)
        return each * self.block / self.sites, sums


def _multiscale(wins: Reals, scales: Reals, replicates: int) -> tuple[float, float]:
    """AU and NP, from the likeliest d and c in: wins = 1 - Phi(d root(scale) + c / root(scale))."""
    informative = (wins > 0) & (wins < 1)
    if len(set(scales[informative])) < 2:
        share = float(wins.mean() > 0.5)
        return share, share
    design = np.stack([np.sqrt(scales), 1 / np.sqrt(scales)], axis=1)
    observed = -ndtri(wins.clip(0.5 / replicates, 1 - 0.5 / replicates))
    fitted = observed
    for _ in range(50):
        # Fisher scoring of a probit model, as iterated weighted least squares.
        fitted = fitted.clip(-7, 7)
        density = np.exp(-(fitted**2) / 2) / np.sqrt(2 * np.pi)
        root_weight = density * np.exp(-(log_ndtr(fitted) + log_ndtr(-fitted)) / 2)
        working = fitted - (wins - ndtr(-fitted)) / density
        distance, curvature = np.linalg.lstsq(design * root_weight[:, None], working * root_weight)[
            0
        ]
        previous, fitted = fitted, design @ (distance, curvature)
        if np.abs(fitted - previous).max() < 1e-6:
            break
    if replicates * min(wins.sum(), (1 - wins).sum()) < 20:
        # A handful of replicates cannot tell curvature from noise, and AU would be anything.
        curvature, distance = 0.0, distance + curvature
    return float(ndtr(curvature - distance)), float(ndtr(-distance - curvature))


def _pair_tests(leads: Reals, noise: Reals) -> tuple[float, float]:
    """KH against the strongest other tree, and SH against all. `leads` are theirs over this one."""
    strongest = leads.argmax()
    lead = leads[strongest]
    return float(np.mean(noise[:, strongest] >= lead)), float(np.mean(noise.max(axis=1) >= lead))


def _test_distinct(
    scores: Reals, weights: NDArray[np.int64], replicates: int, rng: np.random.Generator
) -> list[PValues]:
    if len(scores) == 1:
        return [PValues(*[1.0] * 8)]
    differences = (scores - scores.mean(axis=0)).T
    totals = weights @ differences
    centred = differences - totals / weights.sum()
    resampler = _Resampler(centred, weights, replicates, rng)
    draws = [resampler.draw(scale) for scale in SCALES]
    scales = np.array([scale for scale, _ in draws])
    winners = [(noise + scale * totals).argmax(axis=1) for scale, noise in draws]
    wins = np.array([np.bincount(won, minlength=len(totals)) for won in winners]) / replicates
    whole = int(np.abs(scales - 1).argmin())
    noise = draws[whole][1] / np.sqrt(scales[whole])
    covariance = (centred.T * weights) @ centred
    results = []
    for tree, posterior in enumerate(softmax(totals)):
        others = np.arange(len(totals)) != tree
        leads, relative = totals[others] - totals[tree], noise[:, others] - noise[:, [tree]]
        variances = covariance.diagonal() + covariance[tree, tree] - 2 * covariance[tree]
        errors = np.sqrt(variances[others].clip(1e-24))
        results.append(
            PValues(
                *_multiscale(wins[:, tree], scales, replicates),
                float(wins[whole, tree]),
                float(posterior),
                *_pair_tests(leads, relative),
                *_pair_tests(leads / errors, relative / errors),
            )
        )
    return results


def topology_tests(
    scores: Reals, weights: NDArray[np.int64], replicates: int, seed: int
) -> list[PValues]:
    """From log-likelihoods `[tree, pattern]`. A repeated tree is tested once, and shares that."""
    distinct: list[int] = []
    place_of = []
    for tree, row in enumerate(scores):
        twins = np.flatnonzero(np.abs(scores[distinct] - row) @ weights < SAME_TREE)
        place_of.append(twins[0] if len(twins) else len(distinct))
        if not len(twins):
            distinct.append(tree)
    rng = generator(seed, Stream.TOPOLOGY_TESTS)
    results = _test_distinct(scores[distinct], weights, replicates, rng)
    return [results[place] for place in place_of]
