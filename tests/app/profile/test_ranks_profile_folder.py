"""What `headroom profile` refuses, and what it leaves in its folder, alone and under mpirun."""

import json
import os
import shutil
import subprocess

from harness import HEADROOM, ProgramTest, mpirun, named, parse_lines

OUTPUTS = {"results.jsonl", "report.html", "timeline.json"}
RANK = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"


def as_rank(rank, ranks, job="1"):
    """What srun sets."""
    place = {"PROCID": rank, "STEP_NUM_TASKS": ranks, "LOCALID": rank, "JOB_ID": job}
    return {f"SLURM_{name}": str(value) for name, value in place.items()}


class Folder(ProgramTest):
    def listing(self, folder="headroom-profile"):
        return {path.name for path in (self.folder / folder).iterdir()}

    def results(self, folder="headroom-profile"):
        return parse_lines((self.folder / folder / "results.jsonl").read_text())

    def last_words(self, folder="headroom-profile"):
        """The rank of each context, with the last word of its command."""
        contexts = [line["context"] for line in self.results(folder) if "context" in line]
        return [(context["rank"], context["command"][-1]) for context in contexts]

    def assert_whole(self, ranks, errors):
        self.assertEqual(self.listing(), OUTPUTS)
        self.assertEqual(
            [r["rank"] for r in named(self.results(), "run.duration")], [*range(ranks)]
        )
        self.assertEqual(errors.count("the report is"), 1, errors)
        timeline = json.loads((self.folder / "headroom-profile" / "timeline.json").read_text())
        self.assertIn("traceEvents", timeline)

    def test_what_is_refused_runs_nothing_and_leaves_nothing(self):
        (self.folder / "text").write_text("echo ran")
        (self.folder / "script").write_text("#!/no/such/shell\n")
        (self.folder / "script").chmod(0o755)
        for arguments, status, message in [
            ([], 2, "needs a command"),
            (["touch", "ran"], 2, "put -- before"),
            (["touch", "--", "ran"], 2, "put -- before"),
            (["--", "no-such-program"], 127, "no such command"),
            (["--", ""], 127, "no such command"),
            (["--", "./absent"], 127, "No such file"),
            (["--out", "a/b/", "--", "./script"], 127, "No such file"),
            (["--", "./text"], 126, "Permission denied"),
            (["--", "/"], 126, "Is a directory"),
            (["--delay", "-1", "--", "touch", "ran"], 2, "--delay"),
            (["--duration", "0", "--", "touch", "ran"], 2, "--duration"),
            (["--json", "-", "--", "touch", "ran"], 2, "the program's"),
            (["--json", "absent/copy", "--", "touch", "ran"], 1, "absent/copy: No such"),
            (["--json", ".", "--", "touch", "ran"], 1, "Is a directory"),
            (["--roofs", "absent", "--", "touch", "ran"], 2, "absent"),
            (["--out", "text/inside", "--", "touch", "ran"], 1, "text/inside"),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.refused("profile", *arguments, status=status))
                self.assertEqual(self.listing("."), {"text", "script"})
        for name, status in [("HEADROOM_TMPDIR", 1), ("HEADROOM_MPI_LAYER", 2)]:
            errors = self.refused(
                "profile", "--", "touch", "ran", status=status, env={name: "absent"}
            )
            self.assertIn(name, errors)
            self.assertEqual(self.listing("."), {"text", "script"})

    def test_alone_it_writes_three_files_and_keeps_earlier_ones(self):
        done = self.headroom(
            "profile", "--delay", "0", "--json", "copy.jsonl", "--", "true", "first"
        )
        self.assertEqual(done.stdout, "")
        self.assert_whole(1, done.stderr)
        first = self.results()
        self.assertEqual(parse_lines((self.folder / "copy.jsonl").read_text()), first)
        self.headroom("profile", "--", "true", "second")
        earlier = {"results.jsonl.1", "report.1.html", "timeline.1.json"}
        self.assertEqual(self.listing(), OUTPUTS | earlier)
        self.assertEqual(self.last_words(), [(0, "second")])
        kept = self.folder / "headroom-profile" / "results.jsonl.1"
        self.assertEqual(parse_lines(kept.read_text()), first)

    def test_the_copy_never_costs_the_report(self):
        for copy, message in [("headroom-profile/results.jsonl", ""), ("/dev/full", "No space")]:
            errors = self.headroom("profile", "--json", copy, "--", "true").stderr
            self.assert_whole(1, errors)
            self.assertIn(message, errors)
            shutil.rmtree(self.folder / "headroom-profile")

    def test_a_rank_that_never_began_an_earlier_run_does_not_complete_it(self):
        self.headroom("profile", "--", "false", "old", status=1, env=as_rank(0, 2))
        (part,) = self.folder.glob("headroom-profile/parts-*/rank0.jsonl")
        os.utime(part, (part.stat().st_mtime - 60,) * 2)
        for rank in [1, 0]:
            self.headroom("profile", "--", "false", "new", status=1, env=as_rank(rank, 2))
        self.assertEqual(self.last_words(), [(0, "new"), (1, "new")])

    def test_a_folder_for_each_rank(self):
        for rank in range(2):
            self.headroom("profile", "--out", "%j/%r", "--", "true", env=as_rank(rank, 2, job="77"))
            self.assertEqual(self.listing(f"77/{rank}"), OUTPUTS)
            self.assertEqual(self.last_words(f"77/{rank}"), [(rank, "true")])

    def test_the_last_to_finish_merges_and_no_stale_part_gets_in(self):
        # In the first run, rank 2 is lost with its node: it begins, and no more is heard.
        errors = self.headroom("profile", "--", "false", "old", status=1, env=as_rank(0, 3)).stderr
        self.assertIn("2 of 3 ranks are yet to finish", errors)
        self.headroom("profile", "--", "false", "old", status=1, env=as_rank(1, 3))
        (stale,) = (self.folder / "headroom-profile").iterdir()
        (stale / "rank2.began").touch()
        rows = self.headroom("report", "headroom-profile", "--csv", "-").stdout
        self.assertEqual(rows.count("run.duration"), 2)

        for rank in [2, 0, 1]:
            self.assertEqual(self.listing() & OUTPUTS, set())
            self.headroom("profile", "--", "false", "new", status=1, env=as_rank(rank, 3))
        self.assertEqual(self.listing(), OUTPUTS | {stale.name})
        self.assertEqual(self.last_words(), [(0, "new"), (1, "new"), (2, "new")])
        self.assertEqual(list(stale.glob("*.jsonl")), [])
        self.assertEqual(len(list(stale.glob("*.jsonl.1"))), 2)

    def test_launchers_that_finish_together_merge_once(self):
        jobs = [
            subprocess.Popen(
                [HEADROOM, "profile", "--", "cat"],
                cwd=self.folder,
                env={**os.environ, **as_rank(rank, 12)},
                stdin=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
            for rank in range(12)
        ]
        for job in jobs:
            job.stdin.close()
            self.addCleanup(job.stderr.close)
        errors = "".join(job.stderr.read() for job in jobs)
        self.assertEqual([job.wait() for job in jobs], [0] * 12)
        self.assert_whole(12, errors)

    def test_under_mpirun_the_program_gets_mpi_to_itself(self):
        work = ["workload", "sum", "--device", "cpu", "--quick", "--json", "inner.jsonl"]
        done = self.headroom("profile", "--", HEADROOM, *work, launcher=mpirun(2))
        self.assert_whole(2, done.stderr)
        inner = parse_lines((self.folder / "inner.jsonl").read_text())
        self.assertEqual({line["rank"] for line in named(inner, "run.duration")}, {0, 1})

    def test_around_mpirun(self):
        done = self.headroom("profile", "--", *mpirun(2), "sleep", "0.1")
        self.assert_whole(2, done.stderr)

    def test_a_job_that_mpirun_ends_still_gets_its_report(self):
        os.mkfifo(self.folder / "both")
        script = f"if [ {RANK} = 1 ]; then cat both; kill -SEGV $$; fi; : >both; exec sleep 600"
        # The pipe is closed when the last recorder has gone, which may be after mpirun has.
        os.mkfifo(self.folder / "errors")
        profile = ["sh", "-c", 'exec "$@" 2>errors', "-", HEADROOM, "profile", "--"]
        command = [*mpirun(2), *profile, "sh", "-c", script]
        quiet = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
        with subprocess.Popen(command, cwd=self.folder, **quiet) as job:
            errors = (self.folder / "errors").read_text()
        self.assertNotEqual(job.returncode, 0)
        self.assert_whole(2, errors)
