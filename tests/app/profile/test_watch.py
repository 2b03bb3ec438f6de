"""From a process's ring to the observer: nothing is lost, whatever the process does."""

import collections
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from harness import BUILD, ProgramTest, parse_lines

WATCH = BUILD / "tests" / "watch_events"
WATCHED = BUILD / "tests" / "bin" / "watched"
LAP = 50_000  # more events than a ring holds
NO_GPU_TRACE = 1


def children_of(pid):
    return [int(p) for p in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


class Watch(ProgramTest):
    def setUp(self):
        super().setUp()
        self.spool = self.folder / "spool"
        self.spool.mkdir()
        self.env = {**os.environ, "HEADROOM_TMPDIR": str(self.spool)}
        if os.path.isdir("/dev/shm") and not self.id().endswith("_in_any_folder"):
            del self.env["HEADROOM_TMPDIR"]

    def watch(self, *command, options=(), status=0, **more):
        done = subprocess.run(
            [WATCH, "events", *options, "--", *map(str, command)],
            cwd=self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
            **more,
        )
        self.assertEqual((done.returncode, done.stderr), (status, ""))
        self.seen = collections.defaultdict(list)
        for line in parse_lines((self.folder / "events").read_text()):
            self.seen[line["kind"]].append(line)
        return done.stdout

    def serials(self):
        lanes = collections.defaultdict(list)
        for event in self.seen["call"]:
            lanes[event["lane"]].append(event["correlation"])
        return dict(lanes)

    def notices(self):
        return "\n".join(notice["name"] for notice in self.seen["notice"])

    def compile(self, *flags):
        (self.folder / "a.c").write_text('#include <stdio.h>\nint main(void) { puts("ran"); }\n')
        built = subprocess.run(["cc", *flags, "a.c"], cwd=self.folder, check=False)
        if built.returncode:
            self.skipTest(f"cc cannot build with {flags}")
        return self.folder / "a.out"

    def test_each_threads_events_come_once_and_in_order_in_any_folder(self):
        threads = self.watch(WATCHED, "threads", LAP).split()
        self.assertEqual(len(set(threads)), 3)
        self.assertTrue(self.serials() == {int(id): list(range(LAP)) for id in threads})
        self.assertEqual(list(self.spool.iterdir()), [])

    def test_a_kill_loses_nothing_that_was_sent(self):
        self.watch(WATCHED, "killed", 1000, status=-signal.SIGKILL)
        self.assertEqual(list(self.serials().values()), [list(range(1000))])
        self.assertEqual([p["cleanly"] for p in self.seen["ended"]], [False])

    def test_a_record_left_half_written_is_passed_over(self):
        for after in [10, LAP]:
            self.watch(WATCHED, "abandon", after)
            self.assertTrue(list(self.serials().values()) == [list(range(after))])
            (lost,) = [n for n in self.seen["notice"] if "unfinished" in n["name"]]
            self.assertEqual(lost["amount"], 1)

    def test_forks_spawns_and_execs_are_each_a_process(self):
        self.watch(WATCHED, "family")
        images = sorted(self.seen["ended"], key=lambda p: p["start"])
        said = [
            [e["name"] for e in self.seen["call"] if e["process"] == p["process"]] for p in images
        ]
        self.assertEqual(
            said,
            [["parent's own", "outer/inner"], ["child's own", "outer/inner"]]
            + [["counted"] * n for n in (1, 2, 3)],
        )
        first, *children, last = images
        self.assertEqual({p["parent"] for p in children}, {first["pid"]})
        self.assertEqual(last["pid"], first["pid"])
        self.assertGreater(first["end"], children[-1]["end"])
        self.assertTrue(all(p["cleanly"] for p in images))
        self.assertNotIn("could not be traced", self.notices())

    def test_thousands_of_children_need_few_descriptors(self):
        def few_files():
            resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

        self.watch(WATCHED, "children", 2000, preexec_fn=few_files)
        self.assertEqual(len({e["process"] for e in self.seen["call"]}), 2000)
        self.assertEqual(len(self.seen["ended"]), 2001)

    def test_names_past_the_limit_share_one(self):
        self.watch(WATCHED, "names", 70_000)
        names = [event["name"] for event in self.seen["call"]]
        kept = names.index("(others)")
        self.assertGreater(kept, 60_000)
        self.assertTrue(
            names == [f"name {i}" for i in range(kept)] + ["(others)"] * (70_000 - kept)
        )
        self.assertIn("more names", self.notices())

    def test_peak_memory_outlasts_its_freeing(self):
        peaks = []
        for mebibytes in [100, 300]:
            self.watch(WATCHED, "memory", mebibytes)
            peaks.append(self.seen["ended"][0]["peak"])
        self.assertAlmostEqual((peaks[1] - peaks[0]) / 2**20, 200, delta=4)

    def test_the_window_follows_delay_and_duration(self):
        self.watch(WATCHED, "window", 500, options=["--delay", "0.2", "--duration", "0.1"])
        times = [event["start"] - self.seen["begin"][0]["start"] for event in self.seen["call"]]
        self.assertEqual(len(times), 500)
        self.assertEqual(
            [event["correlation"] for event in self.seen["call"]],
            [int(2e8 <= time <= 3e8) for time in times],
        )

    def test_devices_and_demangled_names_arrive(self):
        self.watch(WATCHED, "gpu")
        self.assertEqual(self.seen["call"][0]["name"], "kernel(float*, int)")
        self.assertEqual(self.seen["ended"][0]["devices"], 1)

    def test_a_ring_that_cannot_grow_still_carries_everything(self):
        limited = 'ulimit -f "$1"; shift; exec "$@"'
        self.watch("bash", "-c", limited, "-", 1024, WATCHED, "count", LAP)
        self.assertTrue(list(self.serials().values()) == [list(range(LAP))])
        self.assertRegex(self.watch("bash", "-c", limited, "-", 1, WATCHED, "count", 5), r"^\d+$")
        self.assertEqual(self.serials(), {})
        self.assertIn("1 program went unrecorded", self.notices())
        self.assertNotIn("could not be traced", self.notices())

    def test_a_program_runs_on_when_the_recorder_dies_in_any_folder(self):
        command = [WATCH, "events", "--", WATCHED, "on_cue", str(4 * LAP)]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, **pipes) as job:
            self.assertEqual(job.stdout.readline(), "ready\n")
            os.kill(children_of(job.pid)[0], signal.SIGKILL)
            output, errors = job.communicate("go\n", timeout=120)
        self.assertEqual(job.returncode, 0)
        self.assertRegex(output, r"^\d+$")
        self.assertIn("the recording ended early", errors)
        self.assertEqual(list(self.spool.iterdir()), [])

    def test_a_killed_profilers_files_are_swept_in_any_folder(self):
        for name in ["headroom-spool-killed", "headroom-spool-recent", "another"]:
            (self.spool / name).mkdir()
            (self.spool / name / "session").touch()
            if "recent" not in name:
                os.utime(self.spool / name, (0, 0))
        # A live one may be as old.
        age = 'touch -d 2001-01-01 "$HEADROOM_TRACE_SPOOL"'
        self.watch("sh", "-c", f'{age}; "{WATCH}" inner -- true; "{WATCHED}" count 7')
        self.assertEqual(list(self.serials().values()), [list(range(7))])
        self.assertEqual(
            {p.name for p in self.spool.iterdir()}, {"headroom-spool-recent", "another"}
        )
        self.assertIn("inside another 'headroom profile'", (self.folder / "inner").read_text())

    def test_a_static_program_runs_and_is_said_to_be_untraced(self):
        program = self.compile("-static")
        for command in [[program], ["env", program], ["env", "-i", shutil.which("echo"), "ran"]]:
            self.assertEqual(self.watch(*command), "ran\n")
            self.assertIn("1 program could not be traced", self.notices())

    def test_a_program_with_address_sanitizer_is_traced(self):
        self.assertEqual(self.watch(self.compile("-fsanitize=address")), "ran\n")
        self.assertGreater(self.seen["ended"][0]["peak"], 0)

    def test_a_child_may_outlive_the_command(self):
        os.mkfifo(self.folder / "cue")
        os.mkfifo(self.folder / "output")
        cue = os.open(self.folder / "cue", os.O_RDWR)
        self.addCleanup(os.close, cue)
        script = f'"{WATCHED}" on_cue {2 * LAP} <cue >output 2>&1 & read line <output'
        output = os.open(self.folder / "output", os.O_RDONLY | os.O_NONBLOCK)
        self.watch("sh", "-c", script)
        self.assertIn("1 program outlived the command", self.notices())
        os.write(cue, b"go\n")
        os.set_blocking(output, True)
        with open(output) as rest:
            self.assertRegex(rest.read(), r"^\d+$")

    def test_another_profiler_keeps_its_place(self):
        self.env["CUDA_INJECTION64_PATH"] = "/opt/other.so"
        self.assertEqual(self.watch("printenv", "CUDA_INJECTION64_PATH"), "/opt/other.so\n")
        self.assertIn("Another profiler is attached (CUDA_INJECTION64_PATH", self.notices())
        # Only a process with the driver in it may have used a GPU unseen.
        driver = f"LD_PRELOAD={BUILD}/lib/libheadroom_trace.so:{BUILD}/tests/fake/libcuda.so.1"
        busy = "import os, time\nwhile time.process_time() < 0.3: pass\nprint(os.getpid())"
        pid = int(self.watch("env", driver, sys.executable, "-c", busy))
        unseen = [n["process"] for n in self.seen["notice"] if n["type"] == NO_GPU_TRACE]
        self.assertEqual(unseen, [max(p["process"] for p in self.seen["ended"] if p["pid"] == pid)])

    def test_ranks_that_ran_elsewhere_are_missed(self):
        place = "PMI_RANK={} PMI_SIZE=3 PMI_LOCAL_RANK=0 env true"
        self.watch("sh", "-c", f"{place.format(0)}; {place.format(2)}; exit")
        self.assertEqual({p["rank"] for p in self.seen["ended"]}, {-1, 0, 2})
        self.assertIn("Only 2 of 3 ranks", self.notices())

    def test_the_core_needs_only_libc(self):
        command = ["readelf", "-d", BUILD / "lib" / "libheadroom_trace.so"]
        needed = set(re.findall(r"NEEDED.*\[(\w+)", subprocess.check_output(command, text=True)))
        self.assertEqual(needed - {"libdl", "libpthread", "librt", "ld"}, {"libc"})
