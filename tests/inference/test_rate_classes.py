"""The cheap models that trees are explored with, against the models that they stand for."""

from dataclasses import replace

import numpy as np
import pytest
from support import model_named, simulated_alignment

from phylohpc.inference.engine import Engine
from phylohpc.inference.patterns import compress
from phylohpc.inference.rate_classes import for_exploring


def leads_over_rivals(patterns, models, tree):
    engine, scores = Engine(patterns, models), []
    shortest = sorted(tree.inner_splits, key=tree.split_lengths.get)[:5]
    for each in [tree, *(tree.with_split(r, 0.01) for s in shortest for r in tree.rivals_of(s))]:
        engine.set_tree(each)
        scores.append(engine.fit_lengths())
    return scores[0] - np.array(scores[1:])


@pytest.mark.parametrize("partitions", [1, 2])
@pytest.mark.parametrize(
    "name", ["HKY+F+G4{0.4}", "GTR+F+I{0.3}+G4{1}", "K80+G32{0.7}", "JC+I{0.2}+G2{1}", "LG+G4{0.6}"]
)
def test_two_rates_for_each_site_rank_trees_as_all_rates_do(name, partitions):
    model = model_named(name)
    alignment, tree = simulated_alignment(60, 1200, model, 0.08, noise=0.1)
    alignment.characters[6:, :100] = ord("-")  # Such sites say little of their rate.
    patterns, _ = compress(alignment, np.arange(1200) % partitions)
    models = (model, replace(model, speed=1.3))[:partitions]
    classed, cheap = for_exploring(patterns, models, tree)
    assert {each.category_count for each in cheap} == {2}
    assert classed.site_count == 1200
    exact = leads_over_rivals(patterns, models, tree)
    assert leads_over_rivals(classed, cheap, tree) == pytest.approx(exact, abs=0.3)
