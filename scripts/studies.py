"""What the studies and benchmarks share."""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from phylohpc.runtime.launch import SINGLE_THREADED

# Before numpy loads, so that CPU times are those of one thread.
os.environ.update(SINGLE_THREADED)

T = TypeVar("T")
GROUPS = ["erigeron", "magnolia", "lonicera", "nymphaea", "rosales"]
SINGLES = ["rbcL_55", "mtDNA_186", "RDPII_218", "ZILLA_500"]
HKY = "HKY+F+G4"
AVX2_FEATURES = "+avx,+avx2,+bmi,+bmi2,+cx16,+f16c,+fma,+lzcnt,+movbe,+popcnt,+sse4.2"
AVX2 = ["env", "NUMBA_CPU_NAME=haswell", f"NUMBA_CPU_FEATURES={AVX2_FEATURES}"]
PHYLOHPC = [sys.executable, "-m", "phylohpc"]
MPIEXEC = shutil.which("mpiexec", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    data = os.environ.get("PHYLOHPC_TEST_DATA")
    parser.add_argument("--data", type=lambda text: Path(text).resolve(), default=data)
    return parser


def aligned(data: Path, group: str) -> dict[str, Any]:
    """The settings that read one of the aligned groups."""
    folder = data / "aligned" / group
    return {"inputs": folder / "core.fasta", "partitions": folder / "core.partitions"}


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(call: Callable[[], T]) -> tuple[float, T]:
    """The CPU time of the call, with that of the processes it waits for."""
    start = cpu_seconds()
    result = call()
    return cpu_seconds() - start, result


def run(*command: object, folder: Path | str | None = None, stdin: str = "") -> str:
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, input=stdin, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def iqtree_score(prefix: Path) -> float:
    report = Path(f"{prefix}.iqtree").read_text()
    return float(re.findall(r"Log-likelihood of the tree: (\S+)", report)[0])


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print("|" + "---|" * len(cells))
