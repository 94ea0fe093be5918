import itertools
import math
import re
import subprocess

import numpy as np
import pytest
from support import analyse, iqtree, model_named, needs, simulate, simulated_alignment, topology

from phylohpc.errors import InputError
from phylohpc.formats.alignments import fasta_text, read_alignment
from phylohpc.formats.newick import parse_newick
from phylohpc.inference.engine import Engine
from phylohpc.inference.patterns import compress
from phylohpc.inference.puzzling import puzzle_steps
from phylohpc.inference.quartets import quartet_scores, quartets_at, regions_of
from phylohpc.inference.simulation import random_tree
from phylohpc.phylogeny import Tree, as_split


def test_quartets_are_numbered_without_gaps():
    quartets = quartets_at(np.arange(126), 9).tolist()
    assert sorted(map(tuple, quartets)) == list(itertools.combinations(range(9), 4))


def test_the_seven_regions():
    weights = [[0.9, 0.1, 0], [0, 0.8, 0.2], [0.1, 0.1, 0.8], [0.7, 0.3, 0], [0.1, 0.5, 0.4]]
    weights += [[0.45, 0.05, 0.5], [0.4, 0.35, 0.25]]
    assert regions_of(np.array(weights)).tolist() == list(range(7))


@pytest.mark.parametrize("name", ["GTR+F+G4", "LG+G4"])
def test_quartet_scores_are_those_of_the_full_engine(name):
    model = model_named(name)
    patterns, _ = compress(simulated_alignment(8, 500, model, noise=0.05)[0])
    quartets = np.random.default_rng(1).permuted(quartets_at(np.arange(70), 8), axis=1)
    for quartet, scores in zip(quartets, quartet_scores(patterns, (model,), quartets), strict=True):
        engine = Engine(patterns.of_taxa(quartet), (model,))
        for partner, score in enumerate(scores, 1):
            engine.set_tree(Tree.from_splits(4, {as_split(1 | 1 << partner, 4): 0.1}))
            assert score == pytest.approx(engine.fit_lengths(1e-6), abs=0.15)


@pytest.mark.parametrize("taxa", [11, 67])
def test_puzzling_rebuilds_any_tree_from_its_own_quartets(taxa):
    tree = random_tree(taxa, 1, np.random.default_rng(4))
    sides = np.array([[split >> taxon & 1 for taxon in range(taxa)] for split in tree.splits])
    steps = (sides[:, :, None] != sides[:, None]).sum(axis=0)
    a, b, c, d = quartets_at(np.arange(math.comb(taxa, 4)), taxa).T
    four_point = [steps[a, b] + steps[c, d], steps[a, c] + steps[b, d], steps[a, d] + steps[b, c]]
    regions = "".join(map(str, np.argmin(four_point, axis=0).tolist()))
    counts = puzzle_steps(regions, taxa, 1, range(20))
    assert counts.counts == tuple((split, 20) for split in sorted(tree.inner_splits))


@pytest.mark.parametrize(
    ("region", "splits"),
    [("3", [0b1010, 0b1100]), ("4", [0b0110, 0b1010]), ("5", [0b0110, 0b1100])],
)
def test_a_quartet_between_two_trees_votes_for_those_two(region, splits):
    counts = puzzle_steps(region, 4, 1, range(2000))
    assert dict(counts.counts) == pytest.approx(dict.fromkeys(splits, 1000), abs=80)


def test_unresolved_quartets_favour_no_split():
    counts = puzzle_steps("6" * 5, 5, 1, range(3000))
    assert [count / 3000 for _, count in counts.counts] == pytest.approx([0.2] * 10, abs=0.03)


@needs("iqtree2")
def test_shares_match_iqtree_on_all_quartets(tmp_path):
    alignment, _ = simulated_alignment(16, 300, model_named("HKY+F+G4"), 0.04)
    (tmp_path / "sites.fa").write_text(fasta_text(alignment))
    ours = analyse("lmap", tmp_path / "sites.fa", model="HKY+F+G4")
    report = iqtree(tmp_path, "-s", "sites.fa", "-m", "HKY+F+G4", "-lmap", "ALL", "-n", 0)
    theirs = re.findall(r"Number of (?:fully|partly|un) ?resolved +quartets.*?: (\d+)", report)
    assert ours.quartets == 1820
    assert [ours.resolved, ours.partly_resolved, ours.unresolved] == pytest.approx(
        list(map(int, theirs[-3:])), abs=18
    )
    assert sum(ours.regions.three) == pytest.approx(100) == sum(ours.regions.seven)


def test_each_gene_names_its_grouping(tmp_path):
    tree = "((a1:0.02,a2:0.02):0.02,(b1:0.02,b2:0.02):0.02,(c:0.04,d:0.04):0.03);"
    (tmp_path / "rival.nwk").write_text(
        "((a1:0.02,a2:0.02):0.02,c:0.04,((b1:0.02,b2:0.02):0.02,d:0.04):0.03);"
    )
    truth = simulate(
        tmp_path,
        tree,
        genes=6,
        gene_lengths=[900],
        discordant=2,
        discordant_tree=tmp_path / "rival.nwk",
    )
    table, sets = tmp_path / "clusters.tsv", tmp_path / "clusters.nex"
    table.write_text("taxon\tcluster\na1\tA\na2\tA\nb1\tB\nb2\tB\nc\tC\nd\tD\n")
    sets.write_text(
        "#NEXUS\nbegin sets;\ntaxset A = a1 a2; taxset B = b1 b2;\ntaxset C = c; taxset D = d; end;"
    )
    genes = tmp_path / "simulated/genes"
    result = analyse("lmap", genes, clusters=table, per_gene=True)
    assert result.quartets == 4
    assert {gene.gene: gene.favours for gene in result.genes} == {
        name: "A,C | B,D" if name in truth.discordant else "A,B | C,D" for name in truth.genes
    }
    assert analyse("lmap", genes, clusters=sets, per_gene=True).genes == result.genes
    with pytest.raises(InputError, match="four"):
        analyse("lmap", genes, per_gene=True)


@pytest.mark.parametrize(("name", "model"), [("qp-hky-rhet-nucl.nucl", "HKY+F+G4")])
def test_puzzling_finds_the_strong_splits_of_tree_puzzle(shared_data, name, model):
    sites = shared_data / "expected/tree_puzzle/expected" / name
    taxa = read_alignment(sites).taxa
    report = sites.with_name(f"{name}.puzzle").read_text()
    newick = "".join(
        re.search(r"puzzling tree \(in CLUSTAL W notation\):(.*?;)", report, re.S)[1].split()
    )
    assert set(strong_splits(newick, taxa)) <= set(
        topology(analyse("tree", sites, method="puzzle", model=model).tree)
    )


def strong_splits(newick, taxa):
    """Those with a support of 90 or more, found by reading the supports as lengths."""
    tree, _ = parse_newick(re.sub(r"\)(\d+)", r"):\1", re.sub(r":[\d.e-]+", "", newick)), taxa)
    strong = [split for split in tree.inner_splits if tree.split_lengths[split] >= 90]
    assert strong
    return strong


@needs("tree-puzzle")
def test_puzzling_agrees_with_the_real_tree_puzzle(tmp_path):
    alignment, _ = simulated_alignment(12, 600, model_named("HKY+F"), 0.05)
    rows = "".join(f"{taxon:<10}{row}\n" for taxon, row in alignment.sequences().items())
    (tmp_path / "infile").write_text(f"12 600\n{rows}")
    subprocess.run(
        ["tree-puzzle", "infile"], input=b"y\n", cwd=tmp_path, capture_output=True, check=True
    )
    theirs = strong_splits("".join((tmp_path / "infile.tree").read_text().split()), alignment.taxa)
    ours = analyse("tree", tmp_path / "infile", method="puzzle", model="HKY")
    assert set(theirs) <= set(topology(ours.tree))
    assert ours.support_kind == "quartet puzzling"
