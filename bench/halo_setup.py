#!/usr/bin/env python3
"""How a halo's set-up time and peak memory grow with the mesh.

usage: bench/halo_setup.py [LAUNCHER...], as in bench/halo_setup.py mpirun -n 2

Each figure is the median of five new processes. Memory is the largest rise on any rank.
"""

import json
import statistics
import sys

from common import BUILD, output_of

RUNS = 5


def median_run(source: str, cells: float) -> dict[str, float]:
    command = [*sys.argv[1:], BUILD / "bin" / "halo_setup", source, cells]
    runs = [json.loads(output_of(*command)) for _ in range(RUNS)]
    for run in runs:
        run["seconds"] = run["pattern"] + run["plan"]
    return {key: statistics.median(run[key] for run in runs) for key in runs[0]}


def growth(now: dict[str, float], before: dict[str, float], key: str) -> str:
    return f"{now[key] / before[key]:.1f}x" if before.get(key) else ""


def main() -> None:
    print("from                 cells  pattern, ms  plan, ms  growth  peak, MB  growth")
    for source in ["ids", "owners", "graph", "shuffled-graph"]:
        before: dict[str, float] = {}
        for cells in [1e5, 1e6, 1e7]:
            now = median_run(source, cells)
            print(
                f"{source:15} {now['cells']:10.0f} {now['pattern'] * 1e3:12.2f}"
                f" {now['plan'] * 1e3:9.2f} {growth(now, before, 'seconds'):>7}"
                f" {now['bytes'] / 1e6:9.1f} {growth(now, before, 'bytes'):>7}",
                flush=True,
            )
            before = now


if __name__ == "__main__":
    main()
