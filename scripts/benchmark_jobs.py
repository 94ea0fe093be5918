"""What the benchmark times: for each job, our call and the peers' runs."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from numpy.random import default_rng
from peers import iqtree, number_after, peer, raxml_ng
from studies import GROUPS, HKY, SINGLES, aligned, iqtree_score

import phylohpc
from phylohpc.alignment import Alignment
from phylohpc.evolution.distance_ga import Objective
from phylohpc.formats.alignments import read_alignment
from phylohpc.formats.newick import newick_text, read_trees
from phylohpc.inference.model_names import DNA_MATRICES
from phylohpc.inference.parsimony import Parsimony
from phylohpc.inference.patterns import compress

RAXML_8 = "-m GTRGAMMA -p 1 -x 1 -N 100 -n run -s"
YEAST, TURTLE = "genes/yeast/yeast.fasta", "genes/turtle/turtle.fa"


@dataclass(frozen=True)
class Rival:
    name: str
    seconds: float
    score: float | None = None


@dataclass(frozen=True)
class Case:
    """`score` names the field of our result that is set beside the rivals' scores."""

    label: str
    command: str
    settings: dict[str, Any]
    rivals: list[Rival] = field(default_factory=list)
    score: str = "log_likelihood"


def phylip_text(alignment: Alignment) -> str:
    rows = (f"{taxon[:10]:<10}{row}\n" for taxon, row in alignment.sequences().items())
    return f"{len(alignment.taxa)} {alignment.site_count}\n" + "".join(rows)


def copied(source: Path, folder: Path) -> Path:
    """Some peers write beside their input."""
    (folder / source.parent.name).mkdir(exist_ok=True)
    return Path(shutil.copy(source, folder / source.parent.name))


def bootstrap(data: Path, folder: Path) -> Iterator[Case]:
    for group in GROUPS:
        sites = copied(aligned(data, group)["inputs"], folder)
        rapid = 10 * peer("RAxML 8", sites.parent, RAXML_8, sites)[0]
        standard = 50 * raxml_ng(folder, sites, "--bootstrap --model GTR+FC+G4 --bs-trees 20")[0]
        rivals = [
            min(Rival("RAxML 8", rapid), Rival("RAxML-NG", standard), key=lambda r: r.seconds),
            Rival("IQ-TREE, ultrafast", iqtree(folder, sites, "-m GTR+F+G4 -B 1000")),
        ]
        settings = {"inputs": sites, "bootstrap": 1000}
        yield Case(f"ML tree and 1,000 replicates, {group}", "tree", settings, rivals)


def angiosperms(kind: str, model: str, replicates: int, data: Path, folder: Path) -> Iterator[Case]:
    phylohpc.core(data / f"genes/angiosperms_{kind.lower()}/genes", output=folder, workers=1)
    sites, topology = folder / "core.fasta", folder / "tree.nwk"
    topology.write_text(phylohpc.tree(sites, starts=1, workers=1).tree)
    one, _ = raxml_ng(folder, sites, f"--bootstrap --model {model} --bs-trees 1")
    settings = {"inputs": sites, "topology": topology, "bootstrap": replicates}
    label = f"Model fit and {replicates} replicates, 53 angiosperms, {kind}"
    yield Case(label, "tree", settings, [Rival("RAxML-NG", replicates * one)])


def one_evaluation(data: Path, folder: Path, group: str) -> float:
    sites = copied(aligned(data, group)["inputs"], folder)
    return peer("RAxML 8", sites.parent, "-f a", RAXML_8, sites)[0]


def select(data: Path, folder: Path) -> Iterator[Case]:
    for group in GROUPS:
        one = Rival("RAxML 8, one evaluation", one_evaluation(data, folder, group))
        settings = {"inputs": data / "genomes" / group}
        yield Case(f"`select` from GenBank, {group}", "select", settings, [one], "evaluations")


def groups(data: Path, folder: Path) -> Iterator[Case]:
    two = Rival("RAxML 8, one each", sum(one_evaluation(data, folder, g) for g in GROUPS[:2]))
    settings = {"inputs": [data / "genomes" / group for group in GROUPS[:2]]}
    yield Case(f"`groups` from GenBank, {' and '.join(GROUPS[:2])}", "groups", settings, [two], "")


def core(data: Path, folder: Path) -> Iterator[Case]:
    for group in "magnolia", "ericales":
        genomes, seconds = data / "genomes" / group, 0.0
        phylohpc.core(genomes, output=folder / group, workers=1)
        for gene in (folder / group / "genes").iterdir():
            gene.write_text(gene.read_text().replace("-", ""))
            seconds += peer("MAFFT", folder, "--quiet", gene)[0]
        rival = Rival("MAFFT", seconds)
        yield Case(f"`core` from GenBank, {group}", "core", {"inputs": genomes}, [rival], "")


def ml_search(data: Path, folder: Path) -> Iterator[Case]:
    for sites in [*(data / f"single/{n}.phy" for n in SINGLES), data / YEAST, data / TURTLE]:
        seconds, output = raxml_ng(folder, sites, "--search --model HKY+FC+G4 --tree pars{1}")
        rivals = [
            Rival("RAxML-NG", seconds, number_after("Final LogLikelihood:", output)),
            Rival("IQ-TREE", iqtree(folder, sites, f"-m {HKY}"), iqtree_score(folder / "iq")),
        ]
        yield Case(f"ML search, {sites.stem}", "tree", {"inputs": sites, "model": HKY}, rivals)


def parsimony(data: Path, folder: Path) -> Iterator[Case]:
    for name in SINGLES:
        sites = data / f"single/{name}.phy"
        seconds, output = peer("MPBoot", folder, f"-seed 1 -pre {name} -s", sites)
        rival = Rival("MPBoot", seconds, number_after("BEST SCORE FOUND :", output))
        settings = {"inputs": sites, "method": "parsimony"}
        yield Case(f"Parsimony search, {name}", "tree", settings, [rival], "parsimony")


def mapping(data: Path, folder: Path) -> Iterator[Case]:
    for name in "rbcL_55", "mtDNA_186":
        sites = data / f"single/{name}.phy"
        seconds = iqtree(folder, sites, f"-m {HKY} -lmap 10000 -n 0")
        resolved = number_after(r"fully resolved.*?:", (folder / "iq.iqtree").read_text())
        rival, settings = Rival("IQ-TREE", seconds, resolved), {"inputs": sites, "model": HKY}
        yield Case(f"Mapping 10,000 quartets, {name}", "lmap", settings, [rival], "resolved")


def puzzling(data: Path, folder: Path) -> Iterator[Case]:
    for name, taxa in ("rbcL_55", 30), ("RDPII_218", 40):
        whole, sites = read_alignment(data / f"single/{name}.phy"), folder / name
        sites.write_text(phylip_text(Alignment(whole.taxa[:taxa], whole.characters[:taxa])))
        rival = Rival("TREE-PUZZLE", peer("TREE-PUZZLE", folder, name, stdin="y\n")[0])
        steps = int(re.findall(r"puzzling steps: (\d+)", Path(f"{sites}.puzzle").read_text())[0])
        settings = {"inputs": sites, "method": "puzzle", "model": "HKY+F", "puzzling_steps": steps}
        yield Case(f"Puzzling, {steps:,} steps, {taxa} taxa of {name}", "tree", settings, [rival])


def topology_tests(data: Path, folder: Path) -> Iterator[Case]:
    scores = copied(data / "expected/consel/mam15.lnf", folder)
    seconds = peer("makermt", scores.parent, "--paml mam15")[0]
    seconds += peer("CONSEL", scores.parent, "mam15")[0]
    settings = {"site_likelihoods": scores}
    yield Case("Topology tests, mam15", "compare", settings, [Rival("CONSEL", seconds)], "")


def tree_tests(data: Path, folder: Path) -> Iterator[Case]:
    for name in "rbcL_55", "RDPII_218":
        sites, trees, rng = data / f"single/{name}.phy", folder / f"{name}.nwk", default_rng(1)
        alignment = read_alignment(sites)
        builder = Parsimony(compress(alignment)[0])
        texts = [newick_text(builder.random_tree(rng), alignment.taxa) for _ in range(10)]
        trees.write_text("\n".join(texts))
        seconds = iqtree(folder, sites, f"-m {HKY} -n 0 -zb 10000 -au -zw -z", trees)
        label = f"Fitting and testing 10 parsimony trees, {name}"
        settings = {"inputs": sites, "trees": trees, "model": HKY}
        yield Case(label, "compare", settings, [Rival("IQ-TREE", seconds)], "")


def on_ml_trees(data: Path, folder: Path) -> Iterator[dict[str, Any]]:
    for sites in data / "single/rbcL_55.phy", data / TURTLE:
        topology = folder / f"{sites.stem}.nwk"
        topology.write_text(phylohpc.tree(sites, model=HKY, starts=1, workers=1).tree)
        yield {"inputs": sites, "topology": topology}


def models(data: Path, folder: Path) -> Iterator[Case]:
    options = f"-m MF -mset {','.join(DNA_MATRICES)} -mrate E,I,G,I+G -te"
    for settings in on_ml_trees(data, folder):
        rival = Rival("IQ-TREE", iqtree(folder, settings["inputs"], options, settings["topology"]))
        yield Case(f"56 models, {settings['inputs'].stem}", "models", settings, [rival], "")


def alrt(data: Path, folder: Path) -> Iterator[Case]:
    for settings in on_ml_trees(data, folder):
        sites = settings["inputs"]
        seconds = iqtree(folder, sites, f"-m {HKY} -alrt 1000 -te", settings["topology"])
        rival = Rival("IQ-TREE", seconds, iqtree_score(folder / "iq"))
        label = f"Fit and SH-aLRT, {sites.stem}"
        yield Case(label, "tree", settings | {"model": HKY, "alrt": 1000}, [rival])


def bionj(data: Path, folder: Path) -> Iterator[Case]:
    for name in "rbcL_55", "ZILLA_500":
        sites = data / f"single/{name}.phy"
        rival = Rival("IQ-TREE", iqtree(folder, sites, f"-m {HKY} -t BIONJ -n 0"))
        settings = {"inputs": sites, "model": HKY, "method": "bionj", "distance": "model"}
        yield Case(f"BIONJ and its fit, {name}", "tree", settings, [rival])


def pareto(data: Path, folder: Path) -> Iterator[Case]:
    sites = data / "single/rbcL_55.phy"
    seconds = peer("MPBoot", folder, "-seed 1 -pre mp -s", sites)[0]
    seconds += iqtree(folder, sites, f"-m {HKY}")
    rival, settings = Rival("MPBoot and IQ-TREE", seconds), {"inputs": sites, "model": HKY}
    yield Case("PhyloMOEA, rbcL_55", "pareto", settings, [rival], "")


def simulate(data: Path, folder: Path) -> Iterator[Case]:
    model = "HKY{4}+F{0.3,0.2,0.2,0.3}+G4{0.3}"
    for taxa, sites in (20, 60_000), (1000, 100_000):
        shape = phylohpc.simulate(taxa=taxa, genes=1, workers=1).tree
        (tree := folder / f"{taxa}.nwk").write_text(shape)
        options = f"--alisim sites -af fasta -m {model} --length {sites} -seed 1 -T 1 -redo -t"
        rival = Rival("IQ-TREE's AliSim", peer("IQ-TREE", folder, options, tree)[0])
        settings = {"inputs": tree, "model": model, "gene_lengths": [sites], "rate_spread": 0}
        yield Case(
            f"Simulating {taxa:,} taxa by {sites:,} sites", "simulate", settings, [rival], ""
        )


def distance_ga(data: Path, folder: Path) -> Iterator[Case]:
    sites = data / "single/rbcL_55.phy"
    fit = Objective(None, power=2, alpha=2).on(compress(read_alignment(sites))[0])
    taxa = [f"t{taxon}" for taxon in range(len(fit.distances))]
    cells = (" ".join(f"{distance:.8f}" for distance in row) for row in fit.distances)
    rows = "".join(f"{taxon:<10}{row}\n" for taxon, row in zip(taxa, cells, strict=True))
    (folder / "infile").write_text(f"{len(taxa)}\n{rows}")
    seconds, _ = peer("PHYLIP", folder, "fitch", stdin="Y\n")
    rival = Rival("PHYLIP fitch", seconds, fit.fit(read_trees(folder / "outtree", taxa)[0])[0])
    settings = {"inputs": sites, "method": "ga", "model": HKY}
    yield Case("Distance GA, rbcL_55", "tree", settings, [rival], "fit_error")


JOBS = {
    "bootstrap": bootstrap,
    "angiosperms_dna": partial(angiosperms, "DNA", "GTR+FC+G4", 5),
    "angiosperms_protein": partial(angiosperms, "protein", "LG+G4", 2),
    "select": select,
    "groups": groups,
    "core": core,
    "ml_search": ml_search,
    "parsimony": parsimony,
    "bionj": bionj,
    "distance_ga": distance_ga,
    "pareto": pareto,
    "mapping": mapping,
    "puzzling": puzzling,
    "topology_tests": topology_tests,
    "tree_tests": tree_tests,
    "alrt": alrt,
    "models": models,
    "simulate": simulate,
}
