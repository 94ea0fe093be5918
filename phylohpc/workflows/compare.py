"""`compare`: which of some trees the data can reject."""

from dataclasses import asdict

from phylohpc.errors import InputError
from phylohpc.formats.newick import read_trees
from phylohpc.formats.site_likelihoods import read_site_likelihoods, site_likelihoods_text
from phylohpc.inference.site_scores import score_table, score_tree
from phylohpc.report.tables import records_table
from phylohpc.results import CompareResult, TestedTree
from phylohpc.runtime.jobs import Job, gather, result_of, task
from phylohpc.settings import CompareSettings
from phylohpc.stats.topology_tests import topology_tests
from phylohpc.workflows.data import load, quick_models

OUTPUTS = ["trees.tsv", "trees.sitelh"]


def work(settings: CompareSettings) -> Job[CompareResult]:
    result = CompareResult(trees=[], model=None)
    newicks: list[str | None]
    if settings.site_likelihoods and not (settings.inputs or settings.trees):
        scores, weights = read_site_likelihoods(settings.site_likelihoods)
        newicks = [None] * len(scores)
    elif settings.trees and not settings.site_likelihoods:
        data = yield from load(settings)
        trees = read_trees(settings.trees, data.taxa)
        models = yield from quick_models(data, settings.seed)
        distinct = {tree.inner_splits: tree for tree in reversed(trees)}
        fitting = (
            task(f"tree/{index}", score_tree, data.patterns, models, tree)
            for index, tree in enumerate(distinct.values())
        )
        fits = dict(zip(distinct, (yield from gather(fitting, "Fitting the trees")), strict=True))
        scores = score_table(data.patterns, [fits[tree.inner_splits] for tree in trees])
        weights = data.patterns.weights
        newicks = [data.newick(fits[tree.inner_splits].tree) for tree in trees]
        result.model, result.notes, result.preparation = (
            data.spec.name,
            data.notes,
            data.preparation,
        )
        result.files["trees.sitelh"] = site_likelihoods_text(scores, data.pattern_of_site)
    else:
        raise InputError("compare takes an alignment with --trees, or --site-likelihoods alone.")
    testing = task("tests", topology_tests, scores, weights, settings.replicates, settings.seed)
    tests = yield from result_of(testing, "Resampling")
    result.trees = [
        TestedTree(tree=newick, log_likelihood=float(row @ weights), **asdict(p_values))
        for newick, row, p_values in zip(newicks, scores, tests, strict=True)
    ]
    result.files["trees.tsv"] = records_table(TestedTree, result.trees)
    return result
