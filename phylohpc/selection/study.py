"""The whole of `select`: outliers, the search, and the evidence behind the verdict."""

from dataclasses import dataclass, field

from phylohpc.inference.models import starting_models
from phylohpc.inference.patterns import Patterns
from phylohpc.inference.site_scores import ScoredTree, score_table, score_tree
from phylohpc.phylogeny import Split, Tree
from phylohpc.runtime.jobs import Job, digest, gather, result_of, task
from phylohpc.seeds import Stream
from phylohpc.selection.bpso import search_by_bpso
from phylohpc.selection.branches import Evidence, fewest_to_drop, weigh_branch
from phylohpc.selection.ga import gene_effects, search_by_ga
from phylohpc.selection.genes import ALL_GENES, Subset
from phylohpc.selection.guided import search_guided
from phylohpc.selection.outliers import Outlier, dropping, find_outliers
from phylohpc.selection.rivals import NOTABLE_SUPPORT, far_rivals
from phylohpc.selection.scoreboard import Evaluation, Problem, Scoreboard
from phylohpc.stats.concordance import gene_agreement, gene_concordance, site_concordance
from phylohpc.stats.topology_tests import TEST_REPLICATES, PValues, topology_tests

SEARCHES = {
    "guided": search_guided,
    "bpso1": search_by_bpso,
    "bpso2": search_by_bpso,
    "ga": search_by_ga,
}
MOST_WEAK_BRANCHES = 12
MOST_SEARCHED_RIVALS = 12


@dataclass
class Study:
    """Filled in step by step, so that a run that is stopped can report what it has."""

    problem: Problem
    board: Scoreboard
    by_gene: Patterns | None = None
    """Patterns with a partition for each gene, on which to test the rival trees."""
    swarms: list[Scoreboard] = field(default_factory=list)
    outliers: list[Outlier] = field(default_factory=list)
    widespread_conflict: bool = False
    reported: dict[Subset, Evaluation] = field(default_factory=dict)
    weak: dict[Split, Evidence] = field(default_factory=dict)
    to_drop: dict[Split, Subset | None] = field(default_factory=dict)
    concordance: dict[Split, tuple[float | None, float | None]] = field(default_factory=dict)
    effects: list[float] | None = None
    rivals: list[tuple[ScoredTree, PValues]] = field(default_factory=list)

    def conduct(self) -> Job[None]:
        board, settings = self.board, self.problem.settings
        yield from board.evaluate([ALL_GENES], "Bootstrapping all genes")
        yield from gather([board.confirm([ALL_GENES]), self._report(ALL_GENES), self._outliers()])
        if clean := dropping(self.outliers):
            board.stage = "outliers"
            yield from board.evaluate([clean], "Bootstrapping without the outliers", always=True)
            yield from gather([board.confirm([clean]), self._report(clean)])
        yield from gather([self._search(), self._weak_branches(), self._concordance()])
        if settings.search == "guided":
            # A subset that resolves one weak branch may resolve them all.
            board.stage = "weak branches"
            found = [subset for subset in self.to_drop.values() if subset]
            yield from board.evaluate(found, "Evaluating what resolves single branches")
            yield from board.confirm(subset for subset in found if subset in board.evaluated)
        self._shorten_drops()
        if settings.search == "ga":
            self.effects = yield from gene_effects(board)
        yield from gather([self._report(board.winner().subset), self._test_rivals()])

    def _report(self, subset: Subset) -> Job[None]:
        """The supports that are shown come from replicates that decided nothing."""
        self.reported[subset] = yield from self.problem.evaluate(subset, Stream.REPORTED_REPLICATES)

    def _outliers(self) -> Job[None]:
        problem = self.problem
        test = task(
            "outliers", find_outliers, problem.genes, problem.reference, problem.settings.seed
        )
        found = yield from result_of(test, "Testing for outlier genes")
        self.widespread_conflict = found is None
        self.outliers = found or []

    def _search(self) -> Job[None]:
        settings = self.problem.settings
        if self.board.reaches_target(ALL_GENES) or len(self.problem.genes) == 1:
            return
        self.swarms = [Scoreboard(self.problem, swarm + 1) for swarm in range(settings.swarms)]
        for swarm in self.swarms:
            swarm.absorb(self.board)
        yield from gather(map(SEARCHES[settings.search], self.swarms))
        self.merge_swarms()

    def merge_swarms(self) -> None:
        for swarm in self.swarms:
            self.board.absorb(swarm)

    def _weak_branches(self) -> Job[None]:
        problem, supports = self.problem, self.reported[ALL_GENES].supports
        tree, target = self.reported[ALL_GENES].fit.tree, problem.settings.target
        confirmed = self.board.confirmed[ALL_GENES].supports
        weak = [split for split in supports if min(supports[split], confirmed[split]) < target]
        weak = sorted(weak, key=supports.__getitem__)[:MOST_WEAK_BRANCHES]
        far = far_rivals(tree, self.reported[ALL_GENES].counts, NOTABLE_SUPPORT)
        evidence = yield from gather(
            task(
                f"branch/{s:x}", weigh_branch, problem.genes, problem.reference.models, tree, s, far
            )
            for s in weak
        )
        goals = {s: goal for e in evidence for s, goal in zip(e.splits, e.trees, strict=True)}
        sought = [split for split in goals if confirmed.get(split, 0) < target]
        jobs = (fewest_to_drop(problem, goals[split], split, [*far, tree]) for split in sought)
        found = yield from gather(jobs, "Probing the weak branches")
        self.to_drop = dict.fromkeys(goals, ALL_GENES) | dict(zip(sought, found, strict=True))
        self.weak = dict(zip(weak, evidence, strict=True))

    def _shorten_drops(self) -> None:
        """The search may have resolved a branch with fewer genes than its own probe did."""
        target = self.problem.settings.target
        for split, probed in self.to_drop.items():
            found = [
                s for s, e in self.board.confirmed.items() if e.counts.support(split) >= target
            ]
            self.to_drop[split] = min([*found, *filter(None, [probed])], key=len, default=None)

    def _concordance(self) -> Job[None]:
        genes, models = self.problem.genes, self.problem.reference.models
        tree, seed = self.reported[ALL_GENES].fit.tree, self.problem.settings.seed
        agreements = yield from gather(
            task(
                f"gene-tree/{gene}",
                gene_agreement,
                genes.patterns.reweighted(genes.weights_of_gene(gene)),
                models,
                tree,
                seed,
                gene,
            )
            for gene in range(len(genes))
        )
        by_site = yield from result_of(task("sites", site_concordance, genes.patterns, tree, seed))
        factors = zip(gene_concordance(agreements), by_site, strict=True)
        self.concordance = dict(zip(tree.inner_splits, factors, strict=True))

    def topologies(self) -> dict[tuple[Split, ...], list[Evaluation]]:
        """The search's evaluations by the shape of their trees, the commonest shape first."""
        by_shape: dict[tuple[Split, ...], list[Evaluation]] = {}
        for evaluation in self.board.evaluated.values():
            by_shape.setdefault(evaluation.fit.tree.inner_splits, []).append(evaluation)
        return dict(sorted(by_shape.items(), key=lambda item: -len(item[1])))

    def _test_rivals(self) -> Job[None]:
        problem, board = self.problem, self.board
        named = ALL_GENES, board.winner().subset, dropping(self.outliers)
        trees: list[Tree] = [board.confirmed[subset].fit.tree for subset in named]
        trees += [found[0].fit.tree for found in self.topologies().values()][:MOST_SEARCHED_RIVALS]
        trees += [tree for evidence in self.weak.values() for tree in evidence.trees]
        patterns, models = problem.genes.patterns, problem.reference.models
        if self.by_gene:
            patterns = self.by_gene
            models = starting_models(models[0].spec, patterns, models * patterns.partition_count)
        shapes = {tree.inner_splits: tree for tree in trees}
        scored = yield from gather(
            task(f"rival/{digest(shape)}", score_tree, patterns, models, tree)
            for shape, tree in shapes.items()
        )
        scores, seed = score_table(patterns, scored), problem.settings.seed
        key = f"tests/{digest(*shapes)}"
        tests = task(key, topology_tests, scores, patterns.weights, TEST_REPLICATES, seed)
        self.rivals = list(zip(scored, (yield from result_of(tests)), strict=True))
