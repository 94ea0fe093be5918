"""Do kernels for other CPUs give the same log-likelihoods, and the same supports?

Exits with 1 if a log-likelihood differs by 1e-6 of itself, or a support by more than its
resampling error.
"""

import json
import math
import sys
from pathlib import Path

from Bio import Phylo
from peers import scratch
from studies import AVX2, GROUPS, PHYLOHPC, aligned, parser_for, print_header, print_row, run

# SSE2 has no fused multiply-add, so it rounds differently even where AVX2 is the native build.
BUILDS = {"AVX2": AVX2, "SSE2": ["env", "NUMBA_CPU_NAME=x86-64", "NUMBA_CPU_FEATURES="]}
REPLICATES = 1000


def analyse(sites: Path, *environment: str) -> tuple[float, dict[frozenset[str], float]]:
    with scratch() as folder:
        options = f"--bootstrap={REPLICATES}", "--no-report", "--workers=1"
        run(*environment, *PHYLOHPC, "tree", sites, "-o", folder, *options)
        score = json.loads((folder / "result.json").read_text())["log_likelihood"]
        clades = Phylo.read(folder / "tree.nwk", "newick").get_nonterminals()[1:]
    return score, {frozenset(t.name for t in c.get_terminals()): c.confidence for c in clades}


def main() -> int:
    data, failed = parser_for(__doc__).parse_args().data, False
    inputs = {group: aligned(data, group)["inputs"] for group in GROUPS}
    print_header("Data", "Build", "Relative change in log-likelihood", "Largest change in support")
    for name, sites in (inputs | {"turtle": data / "genes/turtle/turtle.fa"}).items():
        score, supports = analyse(sites)
        for build, environment in BUILDS.items():
            other_score, others = analyse(sites, *environment)
            changes = {clade: abs(others.get(clade, 0) - own) for clade, own in supports.items()}
            relative = abs(other_score / score - 1)
            print_row(name, build, f"{relative:.0e}", f"{max(changes.values()):.1f}")
            failed |= relative > 1e-6 or any(
                changes[clade] > math.sqrt(max(own * (100 - own), 100) / REPLICATES)
                for clade, own in supports.items()
            )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
