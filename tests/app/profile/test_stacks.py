"""Samples and call sites, on programs whose time and lines are known by construction."""

import collections
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from harness import BUILD, SOURCE, ProgramTest, parse_lines

PROGRAMS = Path(__file__).parent / "sampled"
WATCH = BUILD / "tests" / "watch_events"
COMPILERS = {".c": "cc", ".cpp": "c++", ".f90": "gfortran", ".cu": "nvcc"}
UNSAMPLED = "seconds of CPU time"


def place(source, mark):
    """The "(file:line)" of the line that ends in that mark."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = (k + 1 for k, line in enumerate(lines) if re.search(rf"line: {mark}\b", line))
    return f"({source}:{number})"


class StackTest(ProgramTest):
    def tool(self, name, *arguments):
        if not shutil.which(name):
            self.skipTest(f"no {name}")
        words = [name, *map(str, arguments)]
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def build(self, source, *flags, name="program", compiler=None):
        path = PROGRAMS / source
        common = ["-O2", "-D_GNU_SOURCE", "-o", name, path]
        self.tool(compiler or COMPILERS[path.suffix], *common, *flags)
        return self.folder / name

    def build_shares(self, *flags, **more):
        return self.build("shares.c", "-fopenmp", "-pthread", "-lm", "-ldl", *flags, **more)

    def watch(self, *command, options=(), status=0, env=None):
        path = self.folder / "events"
        words = [WATCH, path, *options, "--", *command]
        subprocess.run(words, env={**os.environ, **(env or {})}, timeout=300, check=False)
        self.events = parse_lines(path.read_text())
        self.assertEqual(self.events[-1]["status"], status)

    def of_kind(self, kind):
        return [event for event in self.events if event["kind"] == kind]

    def seconds(self, key):
        sums = collections.Counter()
        for sample in self.of_kind("sample"):
            sums[sample[key]] += sample["nanoseconds"] * 1e-9
        return sums

    def assert_seconds(self, key, expected):
        """To within a few samples."""
        sums = self.seconds(key)
        for name, seconds in expected.items():
            self.assertAlmostEqual(sums[name], seconds, delta=0.06, msg=f"{name} in {sums}")

    def unsampled(self):
        return sum(e["amount"] for e in self.of_kind("notice") if e["name"].startswith(UNSAMPLED))


class Shares(StackTest):
    def check_functions_and_lines(self, program):
        self.watch(program, "alone")
        self.assert_seconds("owner", {"major": 0.4, "minor": 0.2, "folded": 0.2, "sines": 0.2})
        lines = {"major": 0.4, "folded": 0.2, "sines": 0.2}
        self.assert_seconds("site", {f"{f} {place('shares.c', f)}": s for f, s in lines.items()})
        self.assert_seconds("module", {"program": 0.8, "libm.so.6": 0.2})
        self.assert_seconds("name", {"major": 0.4, "sines": 0})
        self.assertEqual(self.unsampled(), 0)

    def test_functions_and_lines(self):
        self.check_functions_and_lines(self.build_shares("-g"))

    def test_clang_at_a_fixed_address(self):
        flags = ("-g", "-fno-openmp", "-no-pie")
        self.check_functions_and_lines(self.build_shares(*flags, compiler="clang"))

    def test_separate_debug_file(self):
        program = self.build_shares("-g", "-Wl,--build-id")
        self.tool("objcopy", "--only-keep-debug", program, "program.debug")
        self.tool("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", program)
        self.check_functions_and_lines(program)

    def test_stripped_program_with_a_stale_debug_file(self):
        program = self.build_shares("-rdynamic", "-Wl,--build-id")
        start = re.search(r"0*(\w+) t minor", self.tool("nm", program))[1]
        self.build_shares("-g", "-O0", "-Wl,--build-id", name="program.debug")
        self.tool("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", program)
        self.watch(program, "threads")
        self.assert_seconds("name", {"major": 0.4, f"program+0x{start}": 0.2})

    def test_threads_and_forks(self):
        program = self.build_shares()
        for case in ("threads", "forks"):
            self.watch(program, case)
            self.assert_seconds("site", {"major": 0.4, "minor": 0.2})
            lanes = {(s["name"], s["lane"]) for s in self.of_kind("sample")}
            self.assertEqual(len({lane for name, lane in lanes if name in ("major", "minor")}), 2)

    def test_nothing_outside_the_window(self):
        self.watch(self.build_shares(), "threads", options=("--delay", "200"))
        self.assertEqual((self.of_kind("sample"), self.unsampled()), ([], 0))

    def test_openmp(self):
        self.watch(self.build_shares("-g"), "regions", env={"OMP_WAIT_POLICY": "active"})
        self.assert_seconds("site", {f"regions {place('shares.c', 'regions')}": 0.4})
        if len(os.sched_getaffinity(0)) > 1:
            self.assertGreater(self.seconds("name")["(waiting in OpenMP)"], 0.02)
        self.assert_seconds("owner", {"regions": 0.4, "minor": 0.2})

    def build_plugins(self):
        first, second = (
            self.build("plugin.c", "-shared", "-fPIC", f"-DWORK={name}", name=f"{name}.so")
            for name in ("first", "second")
        )
        return first, second, first

    def test_libraries_that_come_and_go(self):
        program, plugins = self.build_shares(), self.build_plugins()
        for case, status in (("plugins", 0), ("killed", signal.SIGKILL)):
            self.watch(program, case, *plugins, status=status)
            self.assert_seconds("name", {"first": 0.4, "second": 0.2})

    def test_process_that_is_gone_before_it_is_read(self):
        command = ["sh", "-c", 'echo; read go; "$@"; echo', "sh", self.build_shares(), "plugins"]
        words = [WATCH, self.folder / "events", "--", *command, *self.build_plugins()]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as watch:
            watch.stdout.readline()
            recorder = int(self.tool("pgrep", "-P", watch.pid, "-x", WATCH.name))
            os.kill(recorder, signal.SIGSTOP)
            watch.stdin.close()
            watch.stdout.readline()
            os.kill(recorder, signal.SIGCONT)
        self.events = parse_lines((self.folder / "events").read_text())
        self.assert_seconds("name", {"first": 0.4, "second": 0.2})

    def test_library_that_is_overwritten_between_processes(self):
        first, second, _ = self.build_plugins()
        script = '"$1" plugins "$2"; sleep 1; cat "$3" > "$2"; "$1" plugins "$2"'
        self.watch("sh", "-c", script, "sh", self.build_shares(), first, second)
        self.assert_seconds("name", {"first": 0.2, "second": 0.2})

    def test_cxx(self):
        for flags in ((), ("-g",)):
            self.watch(self.build("shares.cpp", *flags))
            relax = "physics::Solver<double>::relax(int)"
            self.assert_seconds("owner", {relax: 0.3, "order()": 0.2, "stumble()": 0.2})

    def test_fortran(self):
        self.watch(self.build("shares.f90", "-g", "-fopenmp"))
        self.assert_seconds("owner", {"flow::advect": 0.4, "diffuse": 0.2})


class Awkward(StackTest):
    def build_awkward(self, *flags):
        return self.build("awkward.c", "-pthread", "-ldl", *flags)

    def test_programs_run_as_they_do_alone(self):
        program = self.build_awkward()
        self.watch(program, "keeps_errno")
        for case in "own_profiler resets_signals coroutine loads generated spawns replaces".split():
            with self.subTest(case):
                self.watch(program, case)
                self.assert_seconds("name", {"work": 0.2})

    def test_no_call_is_interrupted(self):
        program = self.build_awkward()
        self.watch(program, "naps")
        self.assertGreater(len(self.of_kind("sample")), 0)
        self.tool("setarch", "--uname-2.6", "true")
        self.watch("setarch", "--uname-2.6", program, "naps")
        self.watch("setarch", "--uname-2.6", program, "resets_signals")
        self.assertGreater(self.seconds("name")["work"], 0.05)

    def test_time_that_cannot_be_sampled_is_reported(self):
        program = self.build_awkward()
        for case in ("blocks", "small_alternate", "own_signal"):
            with self.subTest(case):
                self.watch(program, case)
                self.assertAlmostEqual(sum(self.seconds("name").values()), 0.2, delta=0.06)
                self.assertAlmostEqual(self.unsampled(), 0.3, delta=0.06)
        self.assertTrue(any("SIGURG" in notice["name"] for notice in self.of_kind("notice")))

    def test_address_sanitizer(self):
        program = self.build_shares("-fsanitize=address")
        self.watch(program, "threads", env={"ASAN_OPTIONS": "verify_asan_link_order=0"})
        self.assert_seconds("owner", {"major": 0.4, "minor": 0.2})


class Sites(StackTest):
    def setUp(self):
        super().setUp()
        lib = BUILD / "lib"
        flags = (f"-I{SOURCE}/trace", f"-L{lib}", f"-Wl,-rpath,{lib}", "-lheadroom_trace")
        self.driver = self.build("driver.c", "-shared", "-fPIC", *flags, name="libcuda.0.so")

    def sites(self, *command, **more):
        self.watch(*command, **more)
        return [call["site"] for call in self.of_kind("call")]

    def test_through_libraries(self):
        known = [f"step {place('sites.c', mark)}" for mark in ("deep", "entry")]
        self.assertEqual(self.sites(self.build("sites.c", "-g", self.driver)), [*known, None])

    def test_launches(self):
        marks = ("plain", "generic", "hidden", "nested", "unmangled")
        entries = "cudaLaunchKernel __cudaLaunchKernel __cudaPushCallConfiguration"
        wraps = [
            f"-Xlinker=--wrap={name}" for name in (*entries.split(), "__cudaPopCallConfiguration")
        ]
        lines = [f"advance(float*) {place('sites.cu', mark)}" for mark in marks]
        for flags, expected in (
            (("-g",), lines),
            (("-g", "-O0"), lines),
            ((), ["advance(float*)"] * 5),
        ):
            with self.subTest(flags):
                program = self.build("sites.cu", *flags, *wraps, f"-Xlinker={self.driver}")
                self.assertEqual(self.sites(program), expected)

    def test_python(self):
        package = self.folder / "site-packages"
        package.mkdir()
        (package / "layers.py").write_text(
            f"import ctypes\ndef forward():\n    ctypes.CDLL('{self.driver}').descend(500)\n"
        )
        script = self.folder / "train.py"
        script.write_text("import layers\ndef step():\n    layers.forward()\nstep()\n")
        sites = self.sites(sys.executable, script, env={"PYTHONPATH": str(package)})
        if sys.version_info >= (3, 13) and sites == [None]:
            self.assertIn("Python", self.of_kind("notice")[0]["name"])
        else:
            self.assertEqual(sites, ["step (train.py:3)"])
