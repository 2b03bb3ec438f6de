"""Profiles of CUDA programs whose work is known: on a GPU, and on stand-ins for one."""

import importlib.util
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

from harness import BUILD, ProgramTest, fake_driver, mpirun, named, parse_lines

HERE = Path(__file__).resolve().parent
KNOWN_WORK, PRETEND = BUILD / "tests" / "bin" / "known_work", BUILD / "tests" / "bin" / "pretend"
BARE_CUPTI = BUILD / "tests" / "lib" / "libbare_cupti.so"
MIB = 1 << 20


class CudaProfile(ProgramTest):
    def setUp(self):
        super().setUp()
        if not KNOWN_WORK.exists():
            self.skipTest("built without CUPTI")

    def profile(self, *command, options=(), **more):
        self.done = self.headroom("profile", *options, "--", *command, **more)
        self.lines = parse_lines((self.folder / "headroom-profile" / "results.jsonl").read_text())

    def one(self, record, part="", **params):
        found = named(self.lines, record, **params)
        found = [r for r in found if part in r["params"].get("name", "")]
        self.assertEqual(len(found), 1, (record, part, params, found))
        return found[0]

    def totals(self):
        copies = named(self.lines, "profile.copy")
        copies = [r for r in copies if r["params"]["direction"] != "fill"]
        kernels = named(self.lines, "profile.kernel")
        return tuple(sum(r["details"]["count"] for r in records) for records in (kernels, copies))


class WithStandIns(CudaProfile):
    def pretend(self, *arguments, fault="", **more):
        self.profile(PRETEND, *arguments, env={**fake_driver(""), "FAKE_CUPTI": fault}, **more)
        self.assertEqual(self.done.stdout, "done\n")

    def test_every_kernel_is_counted_under_its_demangled_name(self):
        self.pretend("_ZN4flow6advectILi3EEEvPd", 300000)
        kernel = self.one("profile.kernel", name="void flow::advect<3>(double*)")
        self.assertEqual(
            [kernel["details"][k] for k in ("count", "grid", "block")], [300000, 6, 64]
        )
        self.assertAlmostEqual(kernel["value"], 300000 * 10e-9)
        self.assertEqual(
            self.one("profile.call", name="cuLaunchKernel")["details"]["count"], 300000
        )
        copy = self.one("profile.copy", direction="to_device", memory="pageable")
        self.assertEqual(copy["details"]["bytes"], 2 * MIB)

    def test_forbidden_counters_are_explained_and_all_else_works(self):
        self.pretend("step", 50, options=["--counters"])
        self.assertEqual(self.totals(), (50, 1))
        self.assertIn("NVreg_RestrictProfilingToAdminUsers", self.one("profile.counts")["reason"])
        self.assertIn("NVreg_RestrictProfilingToAdminUsers", self.done.stderr)

    def test_another_subscriber_is_named(self):
        self.pretend("step", 50, fault="taken")
        self.assertIn("another profiler is attached", " ".join(self.done.stderr.split()))
        self.assertNotIn("used no GPU", self.done.stderr)

    def test_records_are_flushed_at_a_bare_exit(self):
        self.pretend("step", 10, "_exit")
        self.assertEqual(self.totals(), (10, 1))

    def test_a_kill_reports_the_launches_whose_records_it_lost(self):
        self.pretend("step", 1000, "kill", status=-signal.SIGKILL)
        lost = [r for r in named(self.lines, "profile.dropped") if "launch" in r["params"]["what"]]
        self.assertGreater(self.totals()[0], 0)
        self.assertEqual(self.totals()[0] + sum(r["value"] for r in lost), 1000)


class OnGpu(CudaProfile):
    def setUp(self):
        super().setUp()
        self.need_gpu()

    def check_known_counts(self):
        self.assertEqual(self.done.stdout, "3 1200\n")
        for part, count in {"add<1>": 1000, "add<2>": 100, "add<3>": 1, "empty": 10000}.items():
            self.assertEqual(self.one("profile.kernel", part)["details"]["count"], count, part)
        self.assertEqual(self.totals(), (11101, 28))

    def test_counts_of_a_c_program_with_threads_and_a_graph(self):
        self.profile(KNOWN_WORK, "counts")
        self.check_known_counts()
        self.assertEqual(self.one("profile.kernel", "add<2>")["details"]["in_graphs"], 100)
        sent = self.one("profile.copy", direction="to_device", memory="pageable")
        self.assertEqual(sent["details"]["bytes"], 14 * MIB)
        for kind, peak in {"device": 64 * MIB, "pinned": 4 * MIB, "managed": 8 * MIB}.items():
            self.assertEqual(self.one("profile.memory", kind=kind)["value"], peak, kind)
        self.assertEqual(self.one("profile.paging", kind="to_device")["details"]["bytes"], 8 * MIB)
        self.assertEqual(self.lines[0]["context"].get("warnings", []), [])

    def test_a_launch_carries_its_line_and_its_range(self):
        self.profile(KNOWN_WORK, "counts")
        source = (HERE / "known_work.cu").read_text().splitlines()
        line = 1 + next(i for i, text in enumerate(source) if "the launch of add<1>" in text)
        details = self.one("profile.kernel", "add<1>")["details"]
        self.assertEqual(details["site"], f"counts (known_work.cu:{line})")
        self.assertEqual(details["range"], '<solve> "&"')

    def test_a_range_leaves_out_the_rest(self):
        self.profile(KNOWN_WORK, "counts", options=["--range", '<solve> "&"'])
        self.assertEqual(self.totals(), (1000, 0))

    def test_a_program_runs_on_when_the_duration_is_over(self):
        self.profile(KNOWN_WORK, "launches", 60, options=["--duration", 2])
        launches = self.one("profile.call", name="cuLaunchKernel")["details"]["count"]
        self.assertEqual(self.totals()[0], launches)
        self.assertTrue(0 < launches < 60 * 20000 and float(self.done.stdout) > 0)

    def test_reading_counters_changes_neither_answers_nor_counts(self):
        self.profile(KNOWN_WORK, "counts", options=["--counters"])
        self.check_known_counts()

    def test_counters_give_the_operations_and_bytes_in_the_source(self):
        self.profile(KNOWN_WORK, "operations", options=["--counters"])
        self.assertEqual((self.done.stdout, self.totals()), ("10\n", (80, 1)))
        expected = [
            ("triad", "fp64", 2 * 64 * MIB),
            ("triad", "dram_read_bytes", 16 * 64 * MIB),
            ("triad", "dram_write_bytes", 8 * 64 * MIB),
            ("triad", "l1_bytes", 24 * 64 * MIB),
            ("chain<double>", "fp64", 2000 * 4 * MIB),
            ("chain<float>", "fp32", 2000 * 4 * MIB),
            ("chain<__half2>", "fp16", 4000 * 4 * MIB),
            ("tiles", "matrix_fp16", 2 * 16**3 * 500 * 1024 * 8),
        ]
        self.assertNotIn("fp64", self.one("profile.counts", "tiles")["details"])
        in_cache = self.one("profile.counts", "chain<__half2>")["details"]
        self.assertLess(in_cache.get("dram_read_bytes", 0), 4 * MIB)
        for kernel, key, count in expected:
            counted = self.one("profile.counts", kernel)["details"][key]
            self.assertAlmostEqual(counted / count, 1, delta=0.05, msg=(kernel, key))
        for kernel, roof in {"triad": "dram", "chain<double>": "fp64", "tiles": "tensor"}.items():
            self.assertEqual(self.one("profile.kernel", kernel)["details"]["bound_by"], roof)

    def test_each_way_of_ending_keeps_the_kernels(self):
        ways = {"kill": -signal.SIGKILL, "_exit": 7, "exec": 0, "fork": 0, "reset": 0}
        for way, status in ways.items():
            with self.subTest(way):
                self.profile(KNOWN_WORK, "end", way, status=status)
                self.assertEqual(self.totals()[0], 200 if way == "reset" else 100)

    def test_ranks_that_share_a_gpu_are_counted_apart(self):
        self.profile(*mpirun(2), KNOWN_WORK, "operations", options=["--counters"])
        self.assertEqual(self.done.stdout, "10\n10\n")
        triads = [r for r in named(self.lines, "profile.kernel") if "triad" in r["params"]["name"]]
        self.assertEqual([(r["rank"], r["details"]["count"]) for r in triads], [(0, 10), (1, 10)])

    def profile_script(self, package, script, *arguments, **more):
        if not importlib.util.find_spec(package):
            self.skipTest(f"no {package}")
        self.profile(sys.executable, HERE / script, *arguments, **more)

    def test_pytorch_with_loaders_against_its_own_profiler(self):
        self.profile_script("torch", "training.py", 20)
        command = [sys.executable, HERE / "training.py", "20", "own"]
        own = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        self.assertIn("\n{} kernels, {} copies".format(*self.totals()), own)
        self.assertEqual(self.one("profile.range", name="step")["details"]["count"], 20)

    def test_pytorch_may_start_its_own_profiler(self):
        self.profile_script("torch", "training.py", 20, 128, "own")
        self.assertIn("copies", self.done.stdout)

    def test_cupy(self):
        self.profile_script("cupy", "with_cupy.py")
        self.assertEqual(self.totals(), (300, 8))
        self.assertIn("with_cupy.py:8", self.one("profile.kernel")["details"]["site"])

    def test_nccl_is_communication_and_is_never_replayed(self):
        self.profile_script("cupy", "with_nccl.py", options=["--counters"])
        self.assertEqual(self.done.stdout.split()[-1], "20")
        details = self.one("profile.kernel", "nccl")["details"]
        self.assertEqual((details["count"], details["communication"]), (20, 1))
        self.assertNotIn("counted_launches", details)
        self.assertGreater(self.one("profile.busy", phase="steady")["details"]["communication"], 0)

    def test_jax_against_bare_cupti(self):
        self.profile_script("jax", "with_jax.py")
        bare = subprocess.run(
            [sys.executable, HERE / "with_jax.py"],
            env={**os.environ, "CUDA_INJECTION64_PATH": str(BARE_CUPTI)},
            capture_output=True,
            text=True,
            check=True,
        )
        counts = re.search(r"(\d+) kernels, (\d+) copies", bare.stderr).groups()
        self.assertEqual(self.totals(), tuple(map(int, counts)))
