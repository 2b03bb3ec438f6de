#!/usr/bin/env python3
"""Sets the CPU's triad and FP64 peak beside likwid-bench's best kernels (Debian: likwid).

Every likwid kernel that this CPU can run is tried once. Then the best two and Headroom take turns,
on the same cores and the same amount of memory, and the medians are compared.
"""

import argparse
import re
import statistics
import subprocess

from common import headline, measure, output_of

ROUNDS = 21


def likwid(kernel: str, kilobytes: int, threads: int, unit: str) -> float:
    """Gives 0 for a kernel that this CPU cannot run."""
    command = ["likwid-bench", "-t", kernel, "-w", f"N:{kilobytes}kB:{threads}", "-s", "1"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    found = re.search(rf"^{unit}:\s+([\d.]+)", done.stdout, re.MULTILINE)
    return 1e6 * float(found[1]) if found else 0


def compare(probe: str, name: str, family: str, unit: str, rounds: int) -> None:
    """likwid calls STREAM's triad "stream"; its "triad" has four arrays."""
    lines = measure("probe", probe, "--device", "cpu")
    context = lines[0]["context"]
    threads = min(context["placement"]["cores"], context["devices"][0]["units"])
    kilobytes = headline(lines, name)["params"].get("bytes", 16000 * threads) // 1000
    listed = re.findall(rf"^({family}\w*) - Double", output_of("likwid-bench", "-a"), re.MULTILINE)
    tried = {kernel: likwid(kernel, kilobytes, threads, unit) for kernel in listed}
    theirs: dict[str, list[float]] = {k: [] for k in sorted(tried, key=lambda k: -tried[k])[:2]}
    ours = []
    for _ in range(rounds):
        ours.append(headline(measure("probe", probe, "--device", "cpu"), name)["value"])
        for kernel, speeds in theirs.items():
            speeds.append(likwid(kernel, kilobytes, threads, unit))
    best = max(theirs, key=lambda kernel: statistics.median(theirs[kernel]))
    print(f"{name}, {threads} cores of {context['devices'][0]['model']}, {kilobytes} kB")
    for who, speeds in [("Headroom", ours), (best, theirs[best])]:
        spread = f"{min(speeds) / 1e9:.1f} to {max(speeds) / 1e9:.1f}"
        print(f"  {who:24} {statistics.median(speeds) / 1e9:8.1f} G/s  ({spread})")
    print(f"  {'ratio':24} {statistics.median(ours) / statistics.median(theirs[best]):8.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    rounds = parser.parse_args().rounds
    compare("memory", "memory.triad", "stream", "MByte/s", rounds)
    compare("compute", "compute.fp64", "peakflops", "MFlops/s", rounds)


if __name__ == "__main__":
    main()
