"""`pareto`: the trees that trade parsimony against likelihood."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from phylohpc.errors import InputError
from phylohpc.evolution.clades import clade_types
from phylohpc.evolution.fronts import hypervolume, non_dominated, spread
from phylohpc.evolution.individuals import Criteria, Finished, finish
from phylohpc.evolution.moea import Evolution, distinct
from phylohpc.formats.costs import read_costs
from phylohpc.formats.newick import read_trees
from phylohpc.formats.tables import tsv_text
from phylohpc.inference.bootstrap import bootstrap, bootstrap_by
from phylohpc.inference.engine import collapse_length
from phylohpc.inference.models import Models, Reals
from phylohpc.inference.neighbour_joining import distance_tree
from phylohpc.inference.ports import resolved
from phylohpc.inference.ratchet import REPLICATE_PATIENCE, ratchet
from phylohpc.inference.search import fit_topology
from phylohpc.inference.split_counts import SplitCounts
from phylohpc.phylogeny import Tree
from phylohpc.report.tables import records_table
from phylohpc.results import ParetoResult, ParetoRun, Solution
from phylohpc.runtime.jobs import Job, digest, gather, result_of, scoped, task
from phylohpc.seeds import Stream, generator
from phylohpc.settings import ParetoSettings
from phylohpc.stats.topology_tests import TEST_REPLICATES, topology_tests
from phylohpc.workflows.data import Data, load, parsimony_patterns, quick_models

OUTPUTS = ["front.nwk", "final_solutions.nwk", "solutions.tsv", "clades.tsv", "runs.tsv"]
REFERENCE_MARGIN = 1.01


def _objectives(solutions: Sequence[Finished]) -> Reals:
    return np.array([solution.individual.objectives for solution in solutions])


def _classify(found: list[Finished], sites: int) -> tuple[list[Finished], list[Finished]]:
    """The Pareto-optimal solutions, and the final ones: all that share their parsimony scores."""
    found = [found[index] for index in distinct([f.individual for f in found], sites)]
    front = [found[index] for index in non_dominated(_objectives(found))]
    scores = {solution.individual.parsimony for solution in front}
    return front, [solution for solution in found if solution.individual.parsimony in scores]


def _reference_point(criteria: Criteria, models: Models) -> Job[Reals]:
    """1% worse than the BIONJ tree, so that runs with any settings can be compared."""
    tree = distance_tree(criteria.patterns, generator(0, Stream.TREE_SEARCH), weighted=True)
    scored = yield from result_of(task("reference", finish, criteria, models, tree, True))
    return np.array([REFERENCE_MARGIN * value for value in scored.individual.objectives])


def _summary(front: list[Finished], final: list[Finished], reference: Reals) -> ParetoRun:
    objectives = _objectives(front)
    return ParetoRun(
        front_size=len(front),
        final_size=len(final),
        best_parsimony=front[0].individual.parsimony,
        best_log_likelihood=front[-1].individual.log_likelihood,
        hypervolume=hypervolume(objectives, reference),
        spread=spread(objectives),
    )


def _posteriors(data: Data, settings: ParetoSettings) -> dict[str, SplitCounts]:
    samples = [read_trees(path, data.taxa) for path in settings.posterior_trees]
    kept = [tree for trees in samples for tree in trees[int(settings.burnin * len(trees)) :]]
    return {"posterior": SplitCounts.of(kept)} if kept else {}


def _bootstraps(
    criteria: Criteria, models: Models, likeliest: Tree, settings: ParetoSettings
) -> Job[dict[str, SplitCounts]]:
    if not settings.bootstrap:
        return {}
    patterns, seed, replicates = criteria.patterns, settings.seed, settings.bootstrap
    fit = yield from result_of(task("likeliest", fit_topology, patterns, models, likeliest))
    build = partial(ratchet, patience=REPLICATE_PATIENCE)
    by_likelihood, by_parsimony = yield from gather(
        [
            bootstrap(patterns, fit, seed, Stream.REPORTED_REPLICATES, replicates, "Bootstrapping"),
            bootstrap_by(build, criteria.parsimony_patterns, seed, replicates),
        ]
    )
    return {"ml_bootstrap": by_likelihood, "parsimony_bootstrap": by_parsimony}


def _clades_text(
    data: Data, front: list[Finished], final: list[Finished], others: dict[str, SplitCounts]
) -> str:
    def shapes(solutions: list[Finished]) -> list[Tree]:
        shortest = collapse_length(data.patterns.site_count)
        return [solution.individual.tree.collapsed(shortest) for solution in solutions]

    ends = [front[0], front[-1]]
    shortest_tree, likeliest = shapes(ends)
    types = clade_types(shortest_tree, likeliest, shapes([s for s in final if s not in ends]))
    columns = {
        "front": SplitCounts.of(shapes(front)),
        "final": SplitCounts.of(shapes(final)),
    } | others
    rows = (
        [kind, *(round(c.support(split), 1) for c in columns.values()), ",".join(data.clade(split))]
        for split, kind in types.items()
    )
    return tsv_text(["type", *columns, "clade"], rows)


def _tested(
    data: Data, criteria: Criteria, final: list[Finished], seed: int
) -> Job[list[Solution]]:
    tables = [
        (-np.array([s.site_costs for s in final]), criteria.parsimony_patterns.weights),
        (np.array([s.site_scores for s in final]), criteria.patterns.weights),
    ]
    by_parsimony, by_likelihood = yield from gather(
        task(
            f"sh/{index}/{digest(*(s.individual for s in final))}",
            topology_tests,
            scores,
            weights,
            TEST_REPLICATES,
            seed,
        )
        for index, (scores, weights) in enumerate(tables)
    )
    return [
        Solution(
            parsimony=int(score)
            if (score := float(s.individual.parsimony)).is_integer()
            else score,
            log_likelihood=s.individual.log_likelihood,
            tree=data.newick(s.individual.tree),
            sh_parsimony=first.sh,
            sh_likelihood=second.sh,
        )
        for s, first, second in zip(final, by_parsimony, by_likelihood, strict=True)
    ]


def work(settings: ParetoSettings) -> Job[ParetoResult]:
    data = yield from load(settings)
    if len(data.taxa) < 4:
        raise InputError("pareto needs at least 4 taxa.")
    by_parsimony, sites = parsimony_patterns(data, settings.gaps), data.patterns.site_count
    costs = read_costs(settings.costs, by_parsimony.alphabet.states) if settings.costs else None
    criteria = Criteria(data.patterns, by_parsimony, costs)
    given = list(map(resolved, read_trees(settings.trees, data.taxa))) if settings.trees else []
    supports = _posteriors(data, settings)
    models = yield from quick_models(data, settings.seed)
    reference = yield from _reference_point(criteria, models)
    runs = yield from gather(
        scoped(f"run/{run}", Evolution(criteria, models, settings, run).evolve(given))
        for run in range(settings.runs)
    )
    front, final = _classify([solution for run in runs for solution in run], sites)
    supports |= yield from _bootstraps(criteria, models, front[-1].individual.tree, settings)
    solutions = yield from _tested(data, criteria, final, settings.seed)
    overall = _summary(front, final, reference)
    result = ParetoResult(
        taxa=data.taxa,
        model=data.spec.name,
        front=[s for s, found in zip(solutions, final, strict=True) if found in front],
        final_solutions=solutions,
        hypervolume=overall.hypervolume,
        reference_point=[float(reference[0]), -float(reference[1])],
        spread=overall.spread,
        runs=[_summary(*_classify(run, sites), reference) for run in runs],
        notes=data.notes,
        preparation=data.preparation,
    )
    result.files = {
        "front.nwk": "".join(f"{solution.tree}\n" for solution in result.front),
        "final_solutions.nwk": "".join(f"{solution.tree}\n" for solution in solutions),
        "solutions.tsv": records_table(Solution, solutions),
        "clades.tsv": _clades_text(data, front, final, supports),
        "runs.tsv": records_table(ParetoRun, result.runs),
    }
    return result
