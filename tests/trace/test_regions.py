"""headroom/region.h and the tallies beneath it, against programs with known regions."""

import re
import signal
import subprocess
import unittest

from harness import BUILD, SOURCE, built_with, fake_driver, named, parse_lines
from traced import ON_HOST, REGION, STREAM_REGION, Total, TracedTest, program

REGIONS = program("regions")
FILL_BYTES = 32 << 20
COUNT_KEYS = re.findall(r'X\(COUNT_\w+, "(\w+)"', (SOURCE / "trace" / "counts.h").read_text())
IN_PROFILER = 3


class RegionTest(TracedTest):
    def operations(self, name):
        sums = {}
        for tally in self.tallies(name=name):
            if tally.get("operations"):
                key = COUNT_KEYS[tally["correlation"]]
                sums[key] = sums.get(key, 0) + tally["operations"]
        return sums


class OnTheHost(RegionTest):
    def test_counts_work_and_time_with_either_library(self):
        for built in [REGIONS, program("regions_static")]:
            self.watch(built, "nested")
            totals = self.totals(type=REGION)
            self.assertEqual(self.marks["profiling"], [1])
            self.assertEqual(
                {name: (total.count, total.bytes) for name, total in totals.items()},
                {
                    "step": (1, 0),
                    "step/triad": (3_000_000, 72_000_000),
                    "step/mixed": (1, 30),
                    "step/mixed/triad": (1, 0),
                    "step/nap": (1, 0),
                },
            )
            self.assertEqual(self.operations("step/triad"), {"fp32": 6_000_000})
            self.assertEqual(self.operations("step/mixed"), {"fp64": 5, "matrix_bf16": 2})
            self.assert_marked(totals["step/nap"].nanoseconds)
            self.assertEqual(self.warnings(), [])

    def test_spans_keep_to_a_budget_and_the_rest_are_counted(self):
        self.watch(REGIONS, "nested")
        self.assertEqual(len(self.seen["span"]) + self.dropped("spans"), 3_000_004)
        short = [span for span in self.seen["span"] if span["end"] - span["start"] < 90_000]
        seconds = 1e-9 * self.totals()["step"].nanoseconds
        self.assertTrue(4000 < len(short) < 4200 + 5500 * seconds, len(short))
        (nap,) = self.spans("step/nap")
        self.assertEqual(nap["range"], "step")
        for edge, early, late in [("start", "before", "first"), ("end", "last", "after")]:
            self.assertTrue(self.marks[early][0] - 5000 < nap[edge] < self.marks[late][0] + 5000)

    def test_the_cost_of_regions_is_the_profilers_and_not_the_programs(self):
        self.watch(REGIONS, "nested")
        ours = [s for s in self.seen["sample"] if s["module"] == "libheadroom_trace.so"]
        self.assertEqual({sample["type"] for sample in ours}, {IN_PROFILER})

    def test_without_a_profiler_nothing_happens(self):
        for scene in ["nested", "stray_end", "too_deep", "on_stream"]:
            done = subprocess.run([REGIONS, scene, "debug"], capture_output=True, check=True)
            self.assertEqual(done.stderr, b"")
            self.assertEqual(b"profiling 0" in done.stdout, scene == "nested")

    def test_names_in_one_buffer_are_told_apart(self):
        self.watch(REGIONS, "names")
        names = ["a" * i + "b" + "a" * (n - i - 1) for n in range(1, 41) for i in range(n)]
        self.assertEqual(self.counts(), dict.fromkeys([*names, "(unnamed)", '<b>"%s"\n'], 1))

    def test_threads_lose_nothing_and_new_ones_take_over_old_slots(self):
        self.watch(REGIONS, "threads")
        self.assertEqual(self.counts(), {"on a thread": 2_006_000})
        per_reading = {}
        for tally in self.tallies():
            per_reading[tally["end"]] = per_reading.get(tally["end"], 0) + 1
        self.assertLessEqual(max(per_reading.values()), 4)

    def expect_each_name(self, names, count):
        found = {
            n: (t.count, t.bytes, t.operations) for n, t in self.totals().items() if n != "nap"
        }
        self.assertEqual(found, {f"name {i}": (count, 8 * count, 3 * count) for i in range(names)})

    def test_totals_stay_exact_when_a_threads_table_is_full(self):
        self.watch(REGIONS, "many_names")
        self.expect_each_name(6000, 2)
        self.assert_marked(self.totals()["nap"].nanoseconds)
        self.assertEqual(len(self.seen["span"]) + self.dropped("spans"), 12_001)

    def test_totals_stay_exact_when_the_room_is_full(self):
        self.watch(REGIONS, "full_room")
        self.expect_each_name(4000, 18)

    def test_a_kill_loses_nothing_and_an_open_region_has_its_time(self):
        self.watch(REGIONS, "killed", status=signal.SIGKILL)
        self.assertEqual(self.counts(), {"open": 1, "open/on a thread": 123_456})
        self.marks["after"] = [self.seen["ended"][0]["end"]]
        self.assert_marked(self.totals()["open"].nanoseconds)
        self.assert_marked(self.spans("open")[0]["nanoseconds"])
        self.assertEqual(self.warnings(), [])

    def test_a_child_may_end_what_its_parent_began(self):
        self.watch(REGIONS, "forks")
        self.assertEqual(self.counts(process=0), {"parent": 1, "parent/both": 2})
        self.assertEqual(self.counts(process=1), {"parent/both": 1})
        self.assertEqual(self.warnings(), [])

    @unittest.skipUnless(program("regions_fortran").exists(), "Fortran is not built")
    def test_from_fortran(self):
        self.watch(program("regions_fortran"))
        self.assertEqual(self.marks["profiling"], [1])
        self.assertEqual(
            self.counts(type=REGION), {"step": 1, "step/level 0": 500, "step/level 1": 500}
        )
        self.assertEqual(self.totals()["step/level 1"].bytes, 8000)
        self.assertEqual(self.operations("step/level 1"), {"matrix_int8": 1500})
        self.assertEqual(self.counts(type=STREAM_REGION), {"queued": 1})
        self.assertEqual(self.warnings(), [])
        alone = subprocess.run([program("regions_fortran")], capture_output=True, check=True)
        self.assertEqual(alone.stdout.split(), [b"profiling", b"0"])

    def test_a_program_of_the_first_release_is_still_understood(self):
        self.watch(REGIONS, "first_release")
        self.assertEqual(self.counts(), {"host": 1, "host/gpu": 1})
        self.assertEqual(self.totals(device=1), {"host/gpu": Total(1, 2 * 10**9, 6, 7)})
        self.assertEqual(self.operations("host/gpu"), {"matrix_tf32": 7})

    def test_the_example_reaches_the_results(self):
        self.headroom("profile", "--out", "out", "--", BUILD / "bin" / "regions")
        lines = parse_lines((self.folder / "out" / "results.jsonl").read_text())
        (dot,) = named(lines, "profile.range", name="step/dot", kind="region")
        self.assertEqual(dot["details"]["count"], 20)
        self.assertEqual((dot["counted"]["bytes"], dot["counted"]["operations"]), (2**26, 2**23))


class Windows(RegionTest):
    def test_a_range_opens_the_window_for_every_thread(self):
        self.watch(REGIONS, "windows", options=["--range", "chosen"])
        self.assertEqual(
            self.counts(), {"all": 0, "all/chosen": 2, "all/chosen/chosen": 2, "backward": 2}
        )
        self.assert_marked(self.totals()["all/chosen"].nanoseconds)
        self.assert_marked(self.totals()["all"].nanoseconds)
        self.assertEqual([event["type"] for event in self.seen["window"]], [1, 0, 1, 0])
        self.assertEqual(len(self.spans("backward")), 2)

    def test_delay_and_duration_cut_time_and_work_alike(self):
        self.watch(REGIONS, "long_running", options=["--delay", "0.5", "--duration", "0.3"])
        opens = self.seen["begin"][0]["start"] + 500_000_000
        closes = opens + 300_000_000
        if self.marks["first"][0] > opens:
            self.skipTest("the program started too late")
        whole = self.totals()["all"]
        self.assertEqual(whole.count, 0)
        self.assertAlmostEqual(whole.nanoseconds, 300_000_000, delta=2)
        self.assert_marked(whole.nanoseconds * 1e9 / whole.bytes)
        ticks = list(zip(self.marks["tick"], self.marks["tock"]))
        surely = sum(opens <= early and late < closes for early, late in ticks)
        perhaps = sum(opens <= late and early < closes for early, late in ticks)
        self.assertIn(self.counts().get("all/tick", 0), range(surely, perhaps + 1))


class Faults(RegionTest):
    def expect(self, scene, notice, counts):
        self.watch(REGIONS, scene)
        self.assertEqual(len(self.warnings()), 1, self.warnings())
        self.assertRegex(self.warnings()[0], notice)
        self.assertEqual(self.counts(), {"sound": 1, **counts})

    def test_an_end_without_a_begin(self):
        self.expect("stray_end", r"\('stray'\) was ignored: no region", {"sound": 3})

    def test_the_wrong_name(self):
        self.expect("wrong_name", "'slove'.* the open region was 'solve'", {"solve": 1})

    def test_a_missing_end(self):
        self.expect(
            "missing_end", "'inner' was still open.*'outer'", {"outer": 1, "outer/inner": 1}
        )

    def test_left_open_at_exit(self):
        self.expect("left_open", "'open' was still open when its process ended", {"open": 1})
        self.assertGreater(self.totals()["open"].nanoseconds, 19_900_000)

    def test_left_open_by_a_thread(self):
        self.expect("left_open_by_thread", "'open'.* its thread", {"open": 1, "on a thread": 1})

    def test_too_deep(self):
        paths = {"/".join("r" * depth): 1 for depth in range(1, 129)}
        self.expect("too_deep", "more than 128 deep", paths)

    def test_the_outer_end_recovers_from_an_end_that_a_loop_lacks(self):
        paths = {"outer" + "/r" * depth: 1 for depth in range(128)}
        self.expect("missing_end_in_loop", "Is an end missing", paths)

    def test_work_that_makes_no_sense(self):
        self.expect("bad_work", r"hr_region_work\(nan, 1, 0\) in the region 'sound'", {})
        self.assertEqual((self.totals()["sound"].bytes, self.operations("sound")), (0, {}))


class OnStreams(RegionTest):
    def expect_fills(self, **where):
        totals = self.totals(**where)
        self.assertEqual(
            {
                name: (t.count, t.bytes, t.operations)
                for name, t in totals.items()
                if name != "host"
            },
            {
                "host/all": (1, 0, 0),
                "host/all/fill": (3, 3 * FILL_BYTES, 15),
                "small": (20_000, 160_000, 100_000),
            },
        )
        self.assert_within(
            totals["host/all"].nanoseconds, *self.marks["inner"], *self.marks["outer"]
        )
        self.assertEqual((self.warnings(), self.dropped("streams")), ([], 0))

    def test_a_cpu_stream_keeps_the_hosts_time(self):
        self.watch(REGIONS, "on_stream", "cpu")
        self.expect_fills(type=REGION)

    def test_a_debug_stream_keeps_its_own(self):
        self.watch(REGIONS, "on_stream", "debug")
        self.expect_fills(type=STREAM_REGION, device=ON_HOST)

    def test_a_gpus_stream(self):
        self.need_gpu()
        self.watch(REGIONS, "on_stream", "cuda:0")
        self.expect_fills(type=STREAM_REGION, device=0)

    def test_the_time_is_the_drivers_and_the_device_the_streams(self):
        if not built_with("CUDA"):
            self.skipTest("no CUDA")
        self.watch(REGIONS, "on_stream", "cuda:2", env=fake_driver("four"))
        self.expect_fills(type=STREAM_REGION, device=2)
        self.assertAlmostEqual(self.totals()["small"].nanoseconds, 20_000 * 5e6, delta=20_000)

    def test_nothing_waits_however_many_are_pending(self):
        self.watch(REGIONS, "never_waits", "debug")
        self.assertEqual((self.counts(), self.dropped("streams")), ({"fill": 8192}, 1808))
        self.assertRegex("".join(self.warnings()), "^The region 'fill'.*too many regions[^.]*.$")

    def test_a_graph_is_not_disturbed(self):
        self.watch(REGIONS, "in_graph", "debug")
        self.assertEqual((self.counts(), self.dropped("streams")), ({"launch": 1}, 1))
        self.assertRegex("".join(self.warnings()), "'recorded'.*recording a graph")

    def test_a_capture_of_the_programs_own_is_not_disturbed(self):
        self.need_gpu()
        self.watch(REGIONS, "in_own_capture", "cuda:0")
        self.assertEqual(self.counts(), {"beside": 1, "recorded/beside": 99})
        self.assertRegex("".join(self.warnings()), "'recorded'.*recording a graph")

    def test_a_fork_does_not_count_a_pending_region_twice(self):
        self.watch(REGIONS, "forks_with_stream", "debug")
        self.assertEqual((self.counts(), self.dropped("streams")), ({"fill": 1}, 0))

    def test_a_region_may_outlive_its_stream(self):
        self.watch(REGIONS, "outlives_stream", "debug")
        self.assertEqual((self.counts(), self.dropped("streams")), ({}, 1))
        self.assertRegex("".join(self.warnings()), "'late'.*destroyed")
