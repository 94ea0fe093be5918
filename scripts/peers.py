"""Running the other programs, on one thread and in their fastest builds."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studies import iqtree_score, run, timed

PROGRAMS = {
    "RAxML 8": ["raxmlHPC-AVX2"],  # Debian's threaded build is no baseline for speed.
    "RAxML-NG": ["raxml-ng"],
    "IQ-TREE": ["iqtree3", "iqtree2"],
    "MPBoot": ["mpboot-avx", "mpboot"],
    "TREE-PUZZLE": ["tree-puzzle"],
    "PHYLIP": ["phylip"],
    "MAFFT": ["mafft"],
    "makermt": ["makermt"],
    "CONSEL": ["consel"],
}


class MissingPeerError(Exception):
    pass


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def peer(name: str, folder: Path, *arguments: object, stdin: str = "") -> tuple[float, str]:
    """The CPU time and the output. Text arguments are split at spaces; paths are not."""
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[name])), None)):
        raise MissingPeerError(f"{' or '.join(PROGRAMS[name])} is not on PATH")
    words = [w for a in arguments for w in (a.split() if isinstance(a, str) else [a])]
    return timed(lambda: run(program, *words, folder=folder, stdin=stdin))


def iqtree(folder: Path, sites: Path, *arguments: object) -> float:
    """The CPU time. Its files have the prefix `folder / "iq"`."""
    common = "-T 1 -seed 1 -keep-ident -redo -pre iq -s"
    return peer("IQ-TREE", folder, *arguments, common, sites)[0]


def raxml_ng(folder: Path, sites: Path, *arguments: object) -> tuple[float, str]:
    common = "--threads 1 --seed 1 --redo --prefix ng --msa"
    return peer("RAxML-NG", folder, *arguments, common, sites)


def iqtree_rescoring(sites: Path, newick: str, model: str) -> float:
    """On the tree's own lengths: refitting them, IQ-TREE can slip to a lower local optimum."""
    with scratch() as folder:
        (folder / "tree.nwk").write_text(newick)
        iqtree(folder, sites, f"-m {model} -blfix -te tree.nwk")
        return iqtree_score(folder / "iq")


def number_after(label: str, output: str) -> float:
    return float(re.findall(rf"{label}\s*(-?[\d.]+)", output)[-1])
