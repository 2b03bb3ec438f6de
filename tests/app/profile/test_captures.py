"""The ledger on events that capture_events saved on an H100, against what those programs do."""

import functools
import lzma
import subprocess
from pathlib import Path

from harness import BUILD, ProgramTest, named, parse_lines

CAPTURES = Path(__file__).parent / "captures"

# Milliseconds of examples/faults' loop on that card with no profiler, and the periods that it ran.
HEALTHY, HEALTHY_PERIODS = 37.930, 50
FAULTS = {
    "parallelism": (183.715, 50),
    "launches": (46.529, 10),
    "pageable": (131.917, 50),
    "tiny_copies": (22.424, 10),
    "repeated_copies": (125.501, 50),
    "paging": (166.366, 50),
    "waits": (62.375, 50),
    "host": (128.949, 50),
    "roof": (316.560, 50),
}


@functools.cache
def replay(name):
    command = [BUILD / "tests" / "replay_events", *["--counters"] * name.endswith("counters")]
    events = lzma.decompress((CAPTURES / f"{name}.xz").read_bytes())
    return parse_lines(
        subprocess.run(command, input=events, capture_output=True, check=True).stdout
    )


def with_fault(fault):
    return replay("roof_counters" if fault == "roof" else fault)


def only(lines, name, /, **params):
    (found,) = (r for r in named(lines, name) if params.items() <= r["params"].items())
    return found


class Faults(ProgramTest):
    def test_the_healthy_run_has_no_loss_and_its_loop_is_the_steady_state(self):
        for name in ["healthy", "healthy_counters"]:
            self.assertEqual(named(replay(name), "profile.loss"), [], name)
            steady = only(replay(name), "profile.time", phase="steady")["value"]
            self.assertAlmostEqual(1e3 * steady / HEALTHY, 1, delta=0.03, msg=name)

    def test_each_fault_is_first_and_its_saving_is_within_30_percent(self):
        for fault, (loop, periods) in FAULTS.items():
            with self.subTest(fault):
                first = max(named(with_fault(fault), "profile.loss"), key=lambda r: r["value"])
                real = loop - HEALTHY * periods / HEALTHY_PERIODS
                self.assertEqual(first["params"]["cause"], fault)
                self.assertAlmostEqual(1e3 * first["value"] / real, 1, delta=0.3)
                self.assertRegex(first["details"]["site"], r"\((on_gpu\.cu|faults\.c):\d+\)")

    def test_no_fault_is_told_when_it_is_off(self):
        for fault in FAULTS:
            told = {r["params"]["cause"] for r in named(with_fault(fault), "profile.loss")}
            self.assertEqual(told & FAULTS.keys(), {fault})

    def test_no_work_is_held_back_on_a_card_that_is_not_shared(self):
        for fault in FAULTS:
            steady = only(with_fault(fault), "profile.time", phase="steady")
            self.assertLess(steady["details"].get("held_back", 0), 0.03 * steady["value"], fault)

    def test_counts_are_exact(self):
        self.assertEqual(only(replay("launches"), "profile.kernel")["details"]["count"], 100 * 128)
        frames = only(replay("tiny_copies"), "profile.copy", direction="to_device", memory="pinned")
        self.assertEqual(frames["details"]["count"], 11 * 512 + 1)
        self.assertEqual(frames["details"]["bytes"], 11 * 2**24 + 2**26)
        self.assertEqual(
            only(replay("healthy"), "profile.memory", kind="device")["value"], 10 << 24
        )

    def test_the_counted_kernel_stands_at_its_roof(self):
        kernel = only(replay("healthy_counters"), "profile.kernel")
        self.assertEqual(kernel["details"]["count"], 500)
        self.assertEqual(kernel["details"]["bound_by"], "dram")
        self.assertAlmostEqual(kernel["counted"]["bytes"] / (13 << 24), 1, delta=0.05)
        self.assertEqual(kernel["counted"]["operations"], 9 << 22)

    def test_the_lines_follow_the_schema(self):
        self.check_schema(replay("roof_counters") + replay("paging")[1:] + replay("cupy"))


class Scripts(ProgramTest):
    def test_importing_and_compiling_are_start_up(self):
        lines = replay("jax")
        steady = only(lines, "profile.time", phase="steady")
        self.assertGreater(steady["details"]["gpu_busy"], 0.95 * steady["value"])
        kernels = [r["details"] for r in named(lines, "profile.kernel")]
        in_steady = sum(k.get("steady_count", 0) for k in kernels)
        self.assertGreater(in_steady, 0.98 * sum(k["count"] for k in kernels))
        self.assertEqual(named(lines, "profile.loss"), [])

    def test_a_script_that_keeps_each_result_loses_most_by_allocating(self):
        lines = replay("cupy")
        first = max(named(lines, "profile.loss"), key=lambda r: r["value"])
        self.assertEqual(first["params"], {"cause": "allocations", "subject": "cuMemAlloc"})
        self.assertEqual(only(lines, "profile.kernel", name="square")["details"]["count"], 300)
