"""CPU time beside the peers, in one run. Run it when nothing else does.

Ours is the warm API on one worker without the report, as the median over the seeds. The seed of
that median is run again with the kernels compiled for AVX2 alone, and as a whole command-line
process. Peers are found on PATH, and run once.
"""

import argparse
import compileall
import json
import logging
import shutil
import statistics
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmark_jobs import JOBS, Case
from peers import MissingPeerError, scratch
from studies import AVX2, PHYLOHPC, parser_for, print_header, print_row, run, timed

import phylohpc
from phylohpc.settings import COMMANDS

CONFIGS = Path(__file__).parent.parent / "configs"


def settings_of(case: Case, seed: int) -> dict:
    no_report = {"report": False} if "report" in COMMANDS[case.command].model_fields else {}
    return case.settings | no_report | {"seed": seed, "workers": 1}


def serve(calls: list[tuple[str, dict, str]]) -> Iterator[tuple[float, float]]:
    for command, settings, score in calls:
        seconds, result = timed(partial(getattr(phylohpc, command), **settings))
        yield seconds, getattr(result, score) if score else 0


def through_api(warm_up: Case, case: Case, seeds: list[int], *environment: str) -> list[list]:
    """The time and the score for each seed, in a new process."""
    runs = [(warm_up, 1), *((case, seed) for seed in seeds)]
    calls = [(each.command, settings_of(each, seed), each.score) for each, seed in runs]
    request = json.dumps(calls, default=str)
    return json.loads(run(*environment, sys.executable, __file__, "--serve", request))[1:]


def through_cli(case: Case, seed: int) -> float:
    with scratch() as folder:
        settings = settings_of(case, seed) | {"command": case.command, "output": folder / "out"}
        (config := folder / "run.yaml").write_text(json.dumps(settings, default=str))
        return timed(lambda: run(*PHYLOHPC, "run", config))[0]


def measure(warm_up: Case, case: Case, seeds: list[int]) -> None:
    times, scores = zip(*through_api(warm_up, case, seeds), strict=True)
    api, score = statistics.median_high(times), statistics.median(scores)
    seed = seeds[times.index(api)]
    ((narrow, narrow_score),) = through_api(warm_up, case, [seed], *AVX2)
    details = f"seconds {times}, {case.score} {scores}; seed {seed} with AVX2: {narrow_score}"
    print(f"{case.label}: {details}", file=sys.stderr)
    ours = case.label, f"{api:.2f}", f"{through_cli(case, seed):.1f}"
    for rival in case.rivals:
        ratios = (f"{rival.seconds / seconds:.3g}" for seconds in (api, narrow))
        shown = [] if rival.score is None else [score, rival.score]
        both = " / ".join(f"{value:.2f}".removesuffix(".00") for value in shown)
        print_row(*ours, rival.name, f"{rival.seconds:.1f}", *ratios, both)
        ours = "", "", ""


def run_job(job: str, data: Path, seeds: list[int]) -> None:
    """A job's first case is its smallest, and warms up the process for the others."""
    with scratch() as folder:
        first = None
        for case in JOBS[job](data, folder):
            first = first or case
            measure(first, case, seeds)


def startup(data: Path) -> None:
    def median(*command: object) -> float:
        return statistics.median(timed(lambda: run(*command))[0] for _ in range(5))

    compileall.compile_dir(Path(phylohpc.__file__).parent, quiet=1)
    with scratch() as folder:
        options = "-o", folder / "tiny", "--overwrite", "--no-report", "--workers=1"
        uncached = "env", f"PHYLOHPC_CACHE={folder}", *PHYLOHPC, "run"
        # Results go beside the configs, where a finished run would only be resumed.
        configs = shutil.copytree(CONFIGS, folder / "configs")
        examples = (configs / f"{name}.yaml" for name in ("example-simulate", "example"))
        times = {
            "`--help`": median(*PHYLOHPC, "--help"),
            "`tree` on rbcL_12": median(*PHYLOHPC, "tree", data / "single/rbcL_12.phy", *options),
            "The example, compiling included": timed(
                lambda: [run(*uncached, e, "--workers=1", folder=folder) for e in examples]
            )[0],
        }
    numba = median(sys.executable, "-c", "import numba")
    print()
    print_header("Start-up", "CLI (s)", "Multiple of `import numba`")
    for label, seconds in times.items():
        print_row(label, f"{seconds:.2f}", f"{seconds / numba:.3g}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"of {', '.join(JOBS)}, startup")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--serve", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    logging.disable()
    if options.serve:
        print(json.dumps(list(serve(options.serve))))
        return
    print_header(
        "Job", "API (s)", "CLI (s)", "Peer", "Peer (s)", "Ratio", "AVX2", "Our score / theirs"
    )
    for job in options.jobs or [*JOBS, "startup"]:
        if job == "startup":
            startup(options.data)
            continue
        try:
            run_job(job, options.data, list(range(1, options.seeds + 1)))
        except MissingPeerError as missing:
            print(f"Skipped {job}: {missing}.", file=sys.stderr)


if __name__ == "__main__":
    main()
