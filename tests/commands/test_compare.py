import numpy as np
import pytest
from support import analyse, iqtree, model_named, needs, simulated_alignment

from phylohpc.alignment import Alignment
from phylohpc.errors import InputError
from phylohpc.formats.alignments import fasta_text
from phylohpc.formats.newick import newick_text, parse_newick
from phylohpc.formats.site_likelihoods import read_site_likelihoods
from phylohpc.inference.simulation import evolve
from phylohpc.stats.topology_tests import topology_tests

TESTS = ["au", "np", "bp", "pp", "kh", "sh", "wkh", "wsh"]


def table(trees, tests=TESTS):
    return np.array([[getattr(tree, test) for test in tests] for tree in trees])


@pytest.fixture
def rivals(tmp_path):
    alignment, tree = simulated_alignment(8, 700, model_named("HKY+F"), 0.05, seed=2)
    short = sorted(tree.inner_splits, key=tree.split_lengths.get)[:2]
    trees = [tree, *(tree.with_split(rival, 0.01) for s in short for rival in tree.rivals_of(s))]
    (tmp_path / "sites.fa").write_text(fasta_text(alignment))
    (tmp_path / "trees.nwk").write_text(
        "".join(newick_text(t, alignment.taxa) + "\n" for t in trees)
    )
    return tmp_path / "sites.fa", tmp_path / "trees.nwk"


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_p_values_of_consel(shared_data, seed):
    folder = shared_data / "expected/consel"
    lines = (
        line.replace("|", "").split() for line in (folder / "mam15-pv.txt").read_text().splitlines()
    )
    by_tree = sorted(
        (int(w[2]), list(map(float, w[4:]))) for w in lines if len(w) == 12 and w[1].isdigit()
    )
    result = analyse("compare", site_likelihoods=folder / "mam15.lnf", seed=seed)
    assert table(result.trees) == pytest.approx(np.array([row for _, row in by_tree]), abs=0.03)


def test_two_trees_follow_the_normal_theory():
    """With a flat boundary, AU, NP, BP and KH all estimate Phi(z)."""
    differences = np.random.default_rng(1).normal(size=2000)
    differences += 1 / np.sqrt(2000) - differences.mean()
    scores = np.array([differences - 9, np.full(2000, -9.0)])
    first, second = topology_tests(scores, np.ones(2000, int), 10_000, 1)
    assert table([first, second], ["au", "np", "bp", "kh"]) == pytest.approx(
        np.array([[0.841] * 4, [0.159] * 4]), abs=0.02
    )


def test_repeated_topologies_distort_nothing(rivals, tmp_path):
    sites, trees = rivals
    once = analyse("compare", sites, trees=trees, model="HKY", output=tmp_path / "out")
    lines = trees.read_text().splitlines(keepends=True)
    trees.write_text("".join(lines + lines[:1] * 3))
    repeated = analyse("compare", sites, trees=trees, model="HKY")
    assert table(repeated.trees) == pytest.approx(table(once.trees + once.trees[:1] * 3))
    from_file = analyse("compare", site_likelihoods=tmp_path / "out/trees.sitelh")
    assert table(from_file.trees) == pytest.approx(table(once.trees), abs=0.04)


def test_trees_that_differ_only_in_branches_of_no_length_count_as_one(tmp_path):
    names = [f"t{taxon}" for taxon in range(8)]
    truth = "(t0:.1,t1:.1,((t2:.1,t3:.1):.02,(t4:.1,(t5:0,t6:0,t7:0):.1):.02):.003);"
    tree, model = parse_newick(truth, names)[0], model_named("GTR+F+G4")
    states = evolve(tree, model, 2000, np.random.default_rng(1))
    sites = tmp_path / "sites.fa"
    sites.write_text(fasta_text(Alignment(tuple(names), np.frombuffer(b"ACGT", np.uint8)[states])))
    twins = ["(t5,(t6,t7))", "(t6:1,(t5:1,t7:1):1):1", "(t7:0,(t5:0,t6:0):0):.01"]
    trees = [truth.replace("(t5:0,t6:0,t7:0):.1", twin) for twin in twins]
    rival = "(t0,t2,((t1,t3),(t4,(t5,(t6,t7)))));"
    results = []
    for compared in trees[:1], trees:
        (path := tmp_path / "trees.nwk").write_text("\n".join([rival, *compared]))
        results.append(analyse("compare", sites, trees=path).trees)
    alone, together = results
    assert table(together) == pytest.approx(table(alone + alone[1:] * 2), abs=0.02)


@needs("iqtree2")
def test_site_likelihoods_match_those_that_iqtree_writes(rivals, tmp_path):
    sites, trees = rivals
    analyse("compare", sites, trees=trees, model="JC", output=tmp_path / "out")
    iqtree(tmp_path, "-s", sites, "-z", trees, "-m", "JC", "-n", 0, "-wsl")
    ours, theirs = (
        read_site_likelihoods(tmp_path / name)[0] for name in ("out/trees.sitelh", "peer.sitelh")
    )
    assert ours == pytest.approx(theirs, abs=0.02)


@pytest.mark.parametrize(
    "text", ["", "2 3\na -1 -2 -3\nb -1 -2", "2 2\na -1 x\nb -1 -2", "1 2\na nan -1"]
)
def test_broken_site_likelihoods_are_refused(tmp_path, text):
    (tmp_path / "scores").write_text(text)
    with pytest.raises(InputError, match="scores: "):
        analyse("compare", site_likelihoods=tmp_path / "scores")
