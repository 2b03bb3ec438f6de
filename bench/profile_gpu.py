#!/usr/bin/env python3
"""What a profile costs on a GPU, beside bare CUPTI, and its counts beside Nsight Compute's.

Needs a build with the tests, and for some parts PyTorch and ncu.
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

from common import BUILD, Record, output_of

KNOWN_WORK = BUILD / "tests" / "bin" / "known_work"
TRAINING = Path(__file__).resolve().parents[1] / "tests/app/profile/gpu/training.py"
BARE = ["env", f"CUDA_INJECTION64_PATH={BUILD / 'tests' / 'lib' / 'libbare_cupti.so'}"]

INSTRUCTIONS = "smsp__sass_thread_inst_executed_op_{}_pred_on.sum"
OPERATIONS = {
    precision: {
        INSTRUCTIONS.format(letter + kind): lanes * weight
        for kind, weight in [("add", 1), ("mul", 1), ("fma", 2)]
    }
    for precision, letter, lanes in [("fp64", "d", 1), ("fp32", "f", 1), ("fp16", "h", 2)]
} | {"matrix_fp16": {"sm__ops_path_tensor_src_fp16.sum": 1}}
DRAM = {"dram__bytes_read.sum": 1, "dram__bytes_write.sum": 1}


def profiler(folder: Path, *options: str) -> list[object]:
    return [BUILD / "bin" / "headroom", "profile", "--out", folder, *options, "--"]


def printed_by(command: Sequence[object]) -> float:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    return float(done.stdout)


def take_turns(
    ways: dict[str, Sequence[object]], command: Sequence[object], rounds: int
) -> dict[str, float]:
    """The median of what the command prints, under each wrapper."""
    times = [{n: printed_by([*way, *command]) for n, way in ways.items()} for _ in range(rounds)]
    for name in ways:
        print(f"  {name:16}", *(f"{one[name]:.4g}" for one in times))
    return {name: statistics.median(one[name] for one in times) for name in ways}


def launches(folder: Path, rounds: int) -> None:
    ways: dict[str, Sequence[object]] = {"alone": [], "bare CUPTI": BARE}
    ways |= {"with its calls": [*BARE, "BARE_CUPTI_CALLS=1"], "headroom": profiler(folder)}
    median = take_turns(ways, [KNOWN_WORK, "launches", 5], rounds)
    for name in list(ways)[:-1]:
        print(f"a launch: {median['headroom'] - median[name]:+.2f} us over {name}")


def training_in_turns(ways: Sequence[Sequence[object]], width: int, rounds: int) -> list[float]:
    """The median step under each wrapper. All are started, and then run ten steps each in turn."""
    command = [sys.executable, TRAINING, 10 * (rounds + 1), width, "turns"]
    pipes: dict[str, Any] = {"stdin": PIPE, "stdout": PIPE, "stderr": DEVNULL, "text": True}
    running = [subprocess.Popen(list(map(str, [*way, *command])), **pipes) for way in ways]

    def answer(process: subprocess.Popen[str], prompt: str) -> float:
        assert process.stdin and process.stdout
        print(prompt, end="", file=process.stdin, flush=True)
        return float(process.stdout.readline())

    for process in running:
        answer(process, "")
    times = [[answer(process, "\n") for process in running] for _ in range(rounds)]
    for process in running:
        process.communicate("\n")
    return [statistics.median(column) for column in zip(*times)]


def training(folder: Path, rounds: int) -> None:
    """At width 1536 the GPU sets the pace, and at 768 Python can. Each way has two processes."""
    for width in 1536, 768:
        ways = [way for n in "ab" for way in ([], BARE, profiler(folder / n))]
        steps = training_in_turns(ways, width, rounds)
        for first, name in enumerate(["alone", "bare CUPTI", "headroom"]):
            over = statistics.median(steps[first::3]) / statistics.median(steps[::3]) - 1
            each = " ".join(f"{1e3 * step:.2f}" for step in steps[first::3])
            print(f"training at width {width}, {name:10} {each} ms a step, {over:+.1%}")


def nsight(metrics: Sequence[str], caches: str) -> list[dict[str, float]]:
    """For each of the eight kernels, in their third round."""
    options = f"--clock-control none --cache-control {caches} -s 16 -c 8 --csv --print-units base"
    text = output_of(
        "ncu", *options.split(), "--metrics", ",".join(metrics), KNOWN_WORK, "operations"
    )
    kernels: dict[str, dict[str, float]] = {}
    for row in csv.DictReader(line for line in text.splitlines() if line.startswith('"')):
        value = float(row["Metric Value"].replace(",", ""))
        kernels.setdefault(row["ID"], {})[row["Metric Name"]] = value
    return list(kernels.values())


def compare(kernel: str, what: str, ours: float, theirs: float) -> None:
    print(f"{kernel:16} {what:18} {ours:12.5g} {theirs:12.5g} {ours / max(theirs, 1) - 1:+8.1%}")


def counters(folder: Path, _: int) -> None:
    printed_by([*profiler(folder, "--counters"), KNOWN_WORK, "operations"])
    lines: list[Record] = list(map(json.loads, (folder / "results.jsonl").open()))
    counts = {r["params"]["name"]: r["details"] for r in lines if r.get("name") == "profile.counts"}
    cold = nsight([metric for group in [*OPERATIONS.values(), DRAM] for metric in group], "all")
    in_place = nsight(list(DRAM), "none")
    kernels = ["triad", "chain<double>", "chain<float>", "chain<__half2>", "tiles", "add<1>"]
    kernels += ["stencil", "gather"]
    print(f"{'':35} {'headroom':>12} {'ncu':>12}")
    for kernel, flushed, kept in zip(kernels, cold, in_place):
        ours = next(details for name, details in counts.items() if kernel in name)
        for key, weights in OPERATIONS.items():
            theirs = sum(weight * flushed[metric] for metric, weight in weights.items())
            if theirs or key in ours:
                compare(kernel, key, ours.get(key, 0), theirs)
        dram = ours.get("dram_read_bytes", 0) + ours.get("dram_write_bytes", 0)
        compare(kernel, "DRAM, caches kept", dram, sum(kept[metric] for metric in DRAM))
        compare(kernel, "DRAM, ncu flushes", dram, sum(flushed[metric] for metric in DRAM))


def main() -> None:
    parts = {"launches": launches, "training": training, "counters": counters}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    for name in given.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder), given.rounds)


if __name__ == "__main__":
    main()
