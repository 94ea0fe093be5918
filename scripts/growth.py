"""How the time and the memory of select grow with ten times the taxa, genes or sites.

The data is simulated with no weak branch, so each run does the same jobs: the ML search, 300
replicates, the outlier test and the concordance factors.
"""

import logging
import multiprocessing
import resource
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from peers import scratch
from studies import print_header, print_row, timed

import phylohpc
from phylohpc.formats.newick import newick_text
from phylohpc.inference.simulation import random_tree
from phylohpc.runtime.jobs import run_here
from phylohpc.settings import SelectSettings
from phylohpc.workflows.data import load

SIZES = (12, 75, 750), (120, 75, 750), (12, 750, 750), (12, 75, 7500)
BRANCH_LENGTH = 0.004


def simulate(folder: Path, taxa: int, genes: int, sites: int) -> Path:
    shape = random_tree(taxa, 1.0, np.random.default_rng(1))
    tree = replace(shape, lengths=(BRANCH_LENGTH,) * len(shape.lengths))
    (folder / "tree.nwk").write_text(newick_text(tree, [f"t{taxon}" for taxon in range(taxa)]))
    options = {"genes": genes, "gene_lengths": [sites], "discordant": 0, "workers": 1}
    output = folder / f"{taxa}-{genes}-{sites}"
    phylohpc.simulate(folder / "tree.nwk", output=output, **options)
    return output / "genes"


def measure(warm_up: Path, genes: Path) -> list[object]:
    logging.disable()
    options = {"final_replicates": 100, "workers": 1, "report": False}
    phylohpc.select(warm_up, **options)
    seconds, result = timed(lambda: phylohpc.select(genes, **options))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    patterns = run_here(load(SelectSettings(inputs=[genes]))).patterns
    return [f"{len(patterns.weights):,}", f"{seconds:.1f}", f"{megabytes:.0f}", result.verdict]


def main() -> None:
    print_header("Taxa", "Genes", "Sites in each", "Patterns", "CPU (s)", "Peak (MB)", "Verdict")
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with scratch() as folder, fresh:
        warm_up = simulate(folder, 6, 4, 600)
        # So many sites need the kernels of double precision, whose compiling is not to be timed.
        fresh.submit(measure, warm_up, simulate(folder, 6, 4, 100_000)).result()
        for size in SIZES:
            genes = fresh.submit(simulate, folder, *size).result()
            print_row(*size, *fresh.submit(measure, warm_up, genes).result())


if __name__ == "__main__":
    main()
