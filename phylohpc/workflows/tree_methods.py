"""The ways that `tree` can find its tree."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial

from phylohpc.errors import InputError
from phylohpc.evolution.distance_ga import DistanceGa, Objective, replicate_tree, starting_trees
from phylohpc.inference.bootstrap import Builder, bootstrap, bootstrap_by
from phylohpc.inference.distances import pair_distances, require_connected
from phylohpc.inference.engine import collapse_length
from phylohpc.inference.model_choice import fit_from_scratch
from phylohpc.inference.models import Models, starting_models
from phylohpc.inference.neighbour_joining import distance_tree
from phylohpc.inference.puzzling import puzzle, require_puzzle_size
from phylohpc.inference.ratchet import REPLICATE_PATIENCE, parsimony_search, ratchet
from phylohpc.inference.search import Fit, best_of_starts, fit_topology
from phylohpc.inference.site_scores import score_table, score_tree
from phylohpc.inference.split_counts import SplitCounts
from phylohpc.phylogeny import Tree
from phylohpc.results import TestedTree
from phylohpc.runtime.jobs import Job, gather, result_of, task
from phylohpc.seeds import Stream, generator
from phylohpc.settings import TreeSettings
from phylohpc.stats.topology_tests import TEST_REPLICATES, topology_tests
from phylohpc.workflows.data import Data, parsimony_patterns, quick_models


@dataclass
class Found:
    """`tree` has the method's own lengths, and `fit` is its topology under the model."""

    tree: Tree
    fit: Fit
    support_kind: str
    resample: Callable[[], Job[SplitCounts]] | None = None
    counts: SplitCounts | None = None
    extra_keys: dict[str, object] = field(default_factory=dict)


def fit_shape(data: Data, tree: Tree, key: str = "fit") -> Job[Fit]:
    return result_of(
        task(key, fit_from_scratch, data.patterns, data.spec, tree), "Fitting the tree"
    )


def by_likelihood(data: Data, settings: TreeSettings) -> Job[Found]:
    patterns, seed = data.patterns, settings.seed
    if not settings.topology:
        fit = yield from best_of_starts(patterns, data.spec, seed, settings.starts)
    elif not settings.fixed_lengths:
        fit = yield from fit_shape(data, data.read_tree(settings.topology))
    else:
        tree, models = data.read_tree(settings.topology), starting_models(data.spec, patterns)
        if not any(tree.lengths):
            raise InputError(f"{settings.topology}: --fixed-lengths needs a tree with lengths.")
        fit = yield from result_of(task("fit", fit_topology, patterns, models, tree, True))
    stream, replicates = Stream.REPORTED_REPLICATES, settings.bootstrap
    resample = partial(bootstrap, patterns, fit, seed, stream, replicates, "Bootstrapping")
    return Found(fit.tree, fit, "standard bootstrap", resample)


def by_parsimony(data: Data, settings: TreeSettings) -> Job[Found]:
    patterns = parsimony_patterns(data, settings.gaps)
    searches = (
        task(f"ratchet/{start}", parsimony_search, patterns, settings.seed, start)
        for start in range(settings.starts)
    )
    _, tree = min((yield from gather(searches, "Searching for the tree")), key=lambda pair: pair[0])
    build: Builder = partial(ratchet, patience=REPLICATE_PATIENCE)
    resample = partial(bootstrap_by, build, patterns, settings.seed, settings.bootstrap)
    return Found(tree, (yield from fit_shape(data, tree)), "bootstrap under parsimony", resample)


def distance_models(data: Data, settings: TreeSettings) -> Job[Models | None]:
    """None stands for Jukes and Cantor's distance."""
    models = (
        (yield from quick_models(data, settings.seed)) if settings.distance == "model" else None
    )
    require_connected(pair_distances(data.patterns, models), data.taxa)
    return models


def by_joining(data: Data, settings: TreeSettings) -> Job[Found]:
    patterns, models = data.patterns, (yield from distance_models(data, settings))
    weighted, rng = settings.method == "bionj", generator(settings.seed, Stream.TREE_SEARCH)
    tree = yield from result_of(task("join", distance_tree, patterns, rng, weighted, models))
    build: Builder = partial(distance_tree, weighted=weighted, models=models)
    resample = partial(bootstrap_by, build, patterns, settings.seed, settings.bootstrap)
    tree = tree.collapsed(collapse_length(patterns.site_count))
    kind = f"bootstrap under {settings.method.upper()}"
    return Found(tree, (yield from fit_shape(data, tree)), kind, resample)


def by_puzzling(data: Data, settings: TreeSettings) -> Job[Found]:
    require_puzzle_size(len(data.taxa))
    models = yield from quick_models(data, settings.seed)
    counts = yield from puzzle(data.patterns, models, settings.seed, settings.puzzling_steps)
    fit = yield from fit_shape(data, counts.majority_tree(len(data.taxa)))
    return Found(fit.tree, fit, "quartet puzzling", counts=counts)


def _tests_against(
    data: Data, models: Models, trees: dict[str, Tree], seed: int
) -> Job[dict[str, TestedTree]]:
    scored = yield from gather(
        task(f"test/{name}", score_tree, data.patterns, models, tree)
        for name, tree in trees.items()
    )
    scores = score_table(data.patterns, scored)
    testing = task("tests", topology_tests, scores, data.patterns.weights, TEST_REPLICATES, seed)
    return {
        name: TestedTree(tree=data.newick(s.tree), log_likelihood=s.log_likelihood, **asdict(p))
        for name, s, p in zip(trees, scored, (yield from result_of(testing)), strict=True)
    }


def by_distance_ga(data: Data, settings: TreeSettings) -> Job[Found]:
    patterns, seed = data.patterns, settings.seed
    models = yield from quick_models(data, seed)
    objective = Objective(
        (yield from distance_models(data, settings)), settings.weight_power, settings.alpha
    )
    starting = task(
        "starts", starting_trees, patterns, models, objective, settings.population, seed
    )
    starts = yield from result_of(starting, "Building the starting trees")
    ga = DistanceGa(objective.on(patterns), settings)
    start_error = min((yield from ga.assess(starts)))
    error, tree = yield from ga.evolve(starts)
    tree = tree.collapsed(collapse_length(patterns.site_count))
    named = dict(zip(["ga", "ml", "parsimony", "nj", "bionj"], [tree, *starts], strict=False))
    tests = yield from _tests_against(data, models, named, seed)
    build: Builder = partial(replicate_tree, objective=objective)
    resample = partial(bootstrap_by, build, patterns, seed, settings.bootstrap)
    keys = {"fit_error": error, "start_fit_error": start_error, "start_tests": tests}
    fit = yield from result_of(task("fit", fit_topology, patterns, models, tree))
    return Found(tree, fit, "bootstrap under the distance fit", resample, extra_keys=keys)
