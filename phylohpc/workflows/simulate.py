"""`simulate`: genes evolved along a known tree."""

import numpy as np

from phylohpc import limits
from phylohpc.alignment import Alignment
from phylohpc.errors import InputError
from phylohpc.formats.alignments import fasta_text
from phylohpc.formats.newick import newick_text, parse_newick
from phylohpc.formats.text import read_text
from phylohpc.inference.model_names import parse_model
from phylohpc.inference.simulation import evolve, random_tree, typical_model
from phylohpc.phylogeny import Tree
from phylohpc.results import SimulateResult
from phylohpc.runtime.jobs import Job, gather
from phylohpc.seeds import Stream, generator
from phylohpc.settings import SimulateSettings

OUTPUTS = ["genes/*", "tree.nwk"]
DEFAULT_GENES = 75


def _species_tree(
    settings: SimulateSettings, rng: np.random.Generator
) -> tuple[Tree, tuple[str, ...]]:
    if len(settings.inputs) > 1:
        raise InputError("simulate takes one tree file, or none for a random tree.")
    if not settings.inputs:
        width = len(str(settings.taxa))
        names = tuple(f"Simulated_{taxon + 1:0{width}}" for taxon in range(settings.taxa))
        return random_tree(settings.taxa, settings.branch_length, rng), names
    tree, taxa = parse_newick(read_text(settings.inputs[0]), source=str(settings.inputs[0]))
    if not any(tree.lengths):
        raise InputError(f"{settings.inputs[0]}: the tree needs branch lengths.")
    return tree, taxa


def _gene_lengths(settings: SimulateSettings, rng: np.random.Generator) -> list[int]:
    count = settings.genes or len(settings.gene_lengths) or DEFAULT_GENES
    codons = np.exp(rng.normal(5.2, 0.9, count)).clip(30, 2000).astype(int)
    return list(map(int, np.resize(settings.gene_lengths or 3 * codons, count)))


def _discordant_tree(
    settings: SimulateSettings, tree: Tree, taxa: tuple[str, ...], outweighed: float
) -> Tree:
    """`outweighed` is how many times more change the other genes have."""
    if path := settings.discordant_tree:
        return parse_newick(read_text(path), taxa, str(path))[0]
    if not tree.inner_splits:
        raise InputError("The tree has no inner branch to contradict. Give --discordant-tree.")
    weakest = min(tree.inner_splits, key=tree.split_lengths.__getitem__)
    length = settings.discordant_length or tree.split_lengths[weakest] * outweighed
    return tree.with_split(tree.rivals_of(weakest)[0], length)


def work(settings: SimulateSettings) -> Job[SimulateResult]:
    yield from gather([])
    model = typical_model(parse_model(settings.model))
    rng = generator(settings.seed, Stream.SIMULATION)
    tree, taxa = _species_tree(settings, rng)
    lengths = _gene_lengths(settings, rng)
    limits.require_at_most(sum(lengths), limits.MAX_SITES, "sites", "The genes together")
    limits.require_memory(len(taxa) * (2 * sum(lengths) + 5 * max(lengths)), "the simulation")
    if settings.discordant >= len(lengths) > 0 < settings.discordant:
        raise InputError(f"--discordant must be less than the number of genes, {len(lengths)}.")
    rates = np.exp(rng.normal(0, settings.rate_spread, len(lengths)))
    change = rates * lengths
    # The smallest genes could not outweigh the others with any believable branch.
    larger = np.argsort(-change)[: max(len(lengths) // 3, settings.discordant)]
    discordant = sorted(rng.choice(larger, settings.discordant, replace=False))
    rival = None
    if discordant:
        rival = _discordant_tree(settings, tree, taxa, change.sum() / change[discordant].sum() - 1)
    names = [f"simulated{gene + 1:0{len(str(len(lengths)))}}" for gene in range(len(lengths))]
    files: dict[str, str | bytes] = {"tree.nwk": newick_text(tree, taxa) + "\n"}
    letters = np.frombuffer(model.spec.alphabet.states.encode(), np.uint8)
    for gene, name in enumerate(names):
        history = rival if rival and gene in discordant else tree
        states = evolve(history.scaled(rates[gene]), model, lengths[gene], rng)
        files[f"genes/{name}.fasta"] = fasta_text(Alignment(taxa, letters[states]))
    return SimulateResult(
        tree=newick_text(tree, taxa),
        discordant=[names[gene] for gene in discordant],
        discordant_tree=newick_text(rival, taxa) if rival else None,
        model=model.text,
        genes=names,
        files=files,
    )
