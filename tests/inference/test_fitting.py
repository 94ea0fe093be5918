"""Where fitting ends must not depend on where it starts."""

from dataclasses import replace

import numpy as np
import pytest
from support import model_named, simulated_alignment

from phylohpc.alignment import Alignment
from phylohpc.formats.alignments import read_alignment
from phylohpc.inference.model_names import parse_model
from phylohpc.inference.models import starting_models
from phylohpc.inference.parsimony import Parsimony
from phylohpc.inference.patterns import compress
from phylohpc.inference.search import fit_topology
from phylohpc.inference.simulation import evolve, random_tree

HKY = parse_model("HKY+F+G4")


@pytest.mark.parametrize("stretch", [0, 0.1, 0.4, 2.5, 6])
def test_a_long_tree_ends_at_its_true_scale(stretch):
    """The expected score is that of a fit which starts from the true model and lengths."""
    model = model_named("HKY+F+G4{0.9}")
    alignment, tree = simulated_alignment(300, 300, model, 0.08)
    patterns, _ = compress(alignment)
    true_models = starting_models(HKY, patterns, (replace(model, spec=HKY),))
    best = fit_topology(patterns, true_models, tree)
    fit = fit_topology(patterns, starting_models(HKY, patterns), tree.scaled(stretch))
    assert fit.log_likelihood == pytest.approx(best.log_likelihood, abs=0.1)


def test_each_partition_of_a_long_tree_ends_at_its_true_speed():
    model, speeds = model_named("HKY+F+G4{0.9}"), np.array([0.3, 1.0, 1.7])
    tree, rng = random_tree(300, 0.08, np.random.default_rng(1)), np.random.default_rng(2)
    states = np.hstack([evolve(tree.scaled(speed), model, 200, rng) for speed in speeds])
    taxa = tuple(map(str, range(300)))
    alignment = Alignment(taxa, np.frombuffer(b"ACGT", np.uint8)[states])
    patterns, _ = compress(alignment, np.arange(3).repeat(200))
    fit = fit_topology(patterns, starting_models(HKY, patterns), tree)
    assert [each.speed for each in fit.models] == pytest.approx(speeds, rel=0.1)


def test_real_sequences_end_on_the_higher_of_their_two_peaks(shared_data):
    patterns, _ = compress(read_alignment(shared_data / "single/ZILLA_500.phy"))
    tree = Parsimony(patterns).random_tree(np.random.default_rng(1))
    models = starting_models(HKY, patterns)
    scores = [fit_topology(patterns, models, tree.scaled(s)).log_likelihood for s in (0.5, 1, 3)]
    assert np.ptp(scores) < 0.1
