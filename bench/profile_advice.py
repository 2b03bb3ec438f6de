#!/usr/bin/env python3
"""Sets the saving that a profile predicts for each switch of examples/faults beside the real one.

The real saving is the loop's time with the fault less its time without, neither under the profiler.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from common import BUILD, Record, output_of

ON_GPU = "parallelism launches pageable tiny_copies repeated_copies paging waits host roof"
TOLERANCE = 0.3


def loop_seconds(command: list[str], repeats: int) -> float:
    return statistics.median(float(output_of(*command).split()[2]) for _ in range(repeats))


def losses(command: list[str], options: list[str]) -> list[Record]:
    """Largest first, without the bounds on porting, which are no fault."""
    with tempfile.TemporaryDirectory() as folder:
        profile = [str(BUILD / "bin" / "headroom"), "profile", "--out", folder, *options, "--"]
        subprocess.run([*profile, *command], capture_output=True, check=True)
        lines = map(json.loads, (Path(folder) / "results.jsonl").read_text().splitlines())
    found = [line for line in lines if line.get("name") == "profile.loss"]
    for line in found:
        if line["status"] != "ok":
            sys.exit(f"{shlex.join(command)}: {line['reason']}")
    found = [line for line in found if line["params"]["cause"] != "unported"]
    return sorted(found, key=lambda line: -line["value"])


def compare(program: list[str], faults: list[str], options: list[str], repeats: int) -> bool:
    healthy = loop_seconds(program, repeats)
    told = [line["params"]["cause"] for line in losses(program, options)]
    print(f"{'healthy':16} {1e3 * healthy:9.1f} {'':27}  {', '.join(told) or 'no loss'}")
    met = not told
    for fault in faults:
        real = loop_seconds([*program, fault], repeats) - healthy
        found = losses([*program, fault], options + ["--counters"] * (fault == "roof"))
        predicted = sum(line["value"] for line in found if line["params"]["cause"] == fault)
        first = found[0]["params"]["cause"] if found else "no loss"
        error = predicted / real - 1
        print(
            f"{fault:16} {1e3 * (healthy + real):9.1f} {1e3 * real:9.1f} {1e3 * predicted:9.1f} "
            f"{error:+7.0%}  {first}"
        )
        met = met and first == fault and abs(error) <= TOLERANCE
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", default=[*ON_GPU.split(), "imbalance"])
    parser.add_argument("--roofs", help="a survey's results")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--launcher", default="mpirun -n 2", help="for the imbalance")
    given = parser.parse_args()
    program = str(BUILD / "bin" / "faults")
    options = ["--roofs", given.roofs] if given.roofs else []
    on_gpu = [fault for fault in given.faults if fault != "imbalance"]
    print(f"{'ms':16} {'loop':>9} {'real':>9} {'predicted':>9} {'error':>7}  ranked first")
    met = not on_gpu or compare([program], on_gpu, options, given.repeats)
    if "imbalance" in given.faults:
        ranks = [*shlex.split(given.launcher), program, "--cpu"]
        met = compare(ranks, ["imbalance"], options, given.repeats) and met
    sys.exit(0 if met else "a target was missed")


if __name__ == "__main__":
    main()
