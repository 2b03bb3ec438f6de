#!/usr/bin/env python3
"""Runs two surveys and a quick one, and sets the first GPU's figures beside plain CUDA's.

Needs a build with -DHEADROOM_BENCH=ON. The surveys are saved under the folder given.
"""

import argparse
import statistics
import time
from pathlib import Path

from common import BUILD, Record, headline, measure, output_of

ROOFS = "memory.read memory.write memory.copy memory.triad compute.fp64 compute.fp32 compute.fp16"
ROOFS += " matrix.fp64 matrix.tf32 matrix.bf16 matrix.fp16 matrix.fp8 matrix.int8"


def survey(folder: Path, *options: str) -> list[Record]:
    start = time.monotonic()
    lines = measure("survey", "--out", folder, *options)
    print(f"{' '.join(['survey', *options])}: {time.monotonic() - start:.1f} s")
    return [line for line in lines if line.get("device") == "cuda:0"]


def compare_surveys(first: list[Record], second: list[Record]) -> None:
    print(f"{'G/s':14} {'median':>9} {'fastest':>9} {'again':>9} {'differ by':>9}")
    for name in ROOFS.split():
        one, two = headline(first, name), headline(second, name)
        speeds = [one["value"], max(one["samples"]), two["value"]]
        columns = " ".join(f"{speed / 1e9:9.0f}" for speed in speeds)
        print(f"{name:14} {columns} {abs(two['value'] / one['value'] - 1):9.2%}")
    for name in ["orbital.rate", "orbital.rate_to_host"]:
        print(f"{name}: {1e3 * headline(first, name)['counted']['seconds']:.3f} ms")


def compare_with_cuda(rounds: int) -> None:
    """The two take turns, since the speed of the host's link drifts."""
    ours, theirs = [], []
    for _ in range(rounds):
        ours.append(measure("probe", "transfer", "--device", "cuda:0"))
        text = output_of(BUILD / "bin" / "cuda_peers")
        theirs.append({name: float(value) for name, value in map(str.split, text.splitlines())})
    plain = {name: statistics.median(one[name] for one in theirs) for name in theirs[0]}
    for name in ["transfer.to_device", "transfer.to_host"]:
        speed = statistics.median(headline(one, name, memory="pinned")["value"] for one in ours)
        print(f"{name}: {speed / 1e9:.1f} GB/s, {speed / plain[name]:.1%} of cudaMemcpyAsync")
    for name in ["launch.library", "launch.library_no_context"]:
        over = plain[name] - plain["launch.driver"]
        print(f"{name}: {1e6 * over:+.2f} us over the driver's {1e6 * plain['launch.driver']:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="of the transfers and launches")
    given = parser.parse_args()
    compare_surveys(survey(given.folder / "first"), survey(given.folder / "second"))
    survey(given.folder / "quick", "--quick")
    compare_with_cuda(given.rounds)


if __name__ == "__main__":
    main()
