import math

import numpy as np
import pytest
from support import analyse, model_named, simulated_alignment, write_fasta

from phylohpc.alignment import DNA, Alignment
from phylohpc.inference.bootstrap import count_replicates
from phylohpc.inference.engine import Engine
from phylohpc.inference.lumping import INDISTINCT, lumped
from phylohpc.inference.model_names import parse_model
from phylohpc.inference.patterns import Patterns, compress
from phylohpc.inference.resampling import Resampler
from phylohpc.inference.search import search_tree
from phylohpc.inference.split_counts import SplitCounts
from phylohpc.seeds import Stream

TAXA = "abcdef"
AB, AC, EF = 0b111100, 0b111010, 0b110000


def sequences(**sites_of_clade):
    """Constant sites, ten private changes for each taxon, and the given shared changes."""
    columns = ["ACGT"[site % 4] * len(TAXA) for site in range(5000)]
    for clade, count in (dict.fromkeys(TAXA, 10) | sites_of_clade).items():
        columns += ["".join("G" if taxon in clade else "A" for taxon in TAXA)] * count
    return {taxon: "".join(column[row] for column in columns) for row, taxon in enumerate(TAXA)}


def bootstrapped(rows, model="GTR+F+G4", replicates=2000):
    patterns, _ = compress(Alignment.from_sequences(rows))
    fit = search_tree(patterns, parse_model(model), 1)
    return fit, count_replicates(patterns, fit, 1, Stream.SEARCH_REPLICATES, range(replicates))


@pytest.mark.parametrize("sites", [1, 2, 3])
def test_a_branch_gets_the_chance_of_drawing_one_of_its_sites(sites):
    """63, 86 and 95, within three standard errors."""
    _, counts = bootstrapped(sequences(ab=sites, ef=20, abc=20), "JC", 4000)
    expected = 1 - math.exp(-sites)
    error = math.sqrt(expected * (1 - expected) / 4000)
    assert counts.support(AB) / 100 == pytest.approx(expected, abs=3 * error)
    assert counts.support(EF) == 100


def test_rivals_with_equal_data_get_equal_support():
    """The ML tree has to pick one, and must not pass that luck on to the replicates."""
    _, counts = bootstrapped(sequences(ab=3, ac=3, ef=20, abc=20), "JC", 4000)
    assert counts.support(AB) == pytest.approx(counts.support(AC), abs=4)
    assert counts.support(AB) + counts.support(AC) > 99


def test_a_branch_without_data_is_a_polytomy_and_supports_nothing(tmp_path):
    rows = sequences(ef=20, abc=20)
    fit, counts = bootstrapped(rows, replicates=200)
    assert {split for split, _ in counts.counts} == set(fit.tree.inner_splits) == {EF, 0b111000}
    result = analyse("tree", write_fasta(tmp_path / "sites.fa", rows), bootstrap=50)
    assert result.polytomies == [[["a"], ["b"], ["c"]]]
    assert result.lowest_support == 100


def test_identical_sequences_form_a_polytomy():
    rows = sequences(ab=20, ef=20, abc=20)
    fit, _ = bootstrapped(rows | {"g": rows["f"], "h": rows["f"]}, replicates=1)
    assert [sorted(arms)[1:] for arms in fit.tree.polytomies()] == [[32, 64, 128]]


def test_a_taxon_with_next_to_no_data_gets_no_confident_place():
    rows = sequences(ab=20, ef=20, abc=20)
    rows["g"] = rows["a"][:40].ljust(len(rows["a"]), "-")
    fit, counts = bootstrapped(rows, replicates=300)
    assert min(counts.supports(fit.tree).values()) < 80


def test_replicates_do_not_depend_on_how_they_are_shared_out():
    patterns, _ = compress(simulated_alignment(10, 300, model_named("HKY+F+G4"), 0.05)[0])
    fit = search_tree(patterns, parse_model("HKY+F+G4"), 1)

    def counts(*ranges, stream=Stream.SEARCH_REPLICATES):
        return SplitCounts.total(count_replicates(patterns, fit, 7, stream, r) for r in ranges)

    assert counts(range(60)) == counts(range(41, 60), range(1), range(1, 41))
    assert counts(range(60)) != counts(range(60), stream=Stream.CONFIRMING_REPLICATES)


def test_resampled_weights_are_multinomial_within_each_partition():
    weights = np.array([1, 2, 29, 30, 500, 3, 40])
    patterns = Patterns(DNA, np.ones((7, 3), np.uint32), weights, np.array([0, 5, 5, 7]))
    resample, rng = Resampler(patterns), np.random.default_rng(1)
    drawn = np.array([resample(rng) for _ in range(20_000)])
    sites = np.repeat([562, 43], [5, 2])
    assert set(drawn[:, :5].sum(axis=1)) == {562}
    assert set(drawn[:, 5:].sum(axis=1)) == {43}
    assert drawn.mean(axis=0) == pytest.approx(weights, rel=0.02)
    assert drawn.var(axis=0) == pytest.approx(weights * (1 - weights / sites), rel=0.05)


@pytest.mark.parametrize("name", ["GTR+F+G4{0.02}", "GTR+F+G4{0.3}", "GTR+F+I{0.4}+G4{1.5}"])
def test_lumped_rates_keep_their_moments_and_the_sites_likelihoods(name):
    model = model_named(name)
    alignment, tree = simulated_alignment(12, 20_000, model, 0.005)
    patterns, _ = compress(alignment)
    (fewer,) = lumped(patterns, (model,), tree)
    assert fewer.category_count == 2
    (rates, shares), (nodes, node_shares) = model.categories(), fewer.categories()
    for power in range(4):
        assert node_shares @ nodes**power == pytest.approx(shares @ rates**power)
    scores = []
    for each in (model, fewer):
        engine = Engine(patterns, (each,))
        engine.set_tree(tree)
        engine.log_likelihood()
        scores.append(engine.pattern_scores())
    assert patterns.weights @ (scores[0] - scores[1]) ** 2 < INDISTINCT


def test_a_long_tree_keeps_all_its_rates():
    model = model_named("GTR+F+G4")
    alignment, tree = simulated_alignment(50, 2000, model, 0.2)
    assert lumped(compress(alignment)[0], (model,), tree) == (model,)
