"""examples/faults gives one answer with any switch, and a profile of it finds the switch."""

import subprocess

from harness import BUILD, ProgramTest, mpirun, named, parse_lines

FAULTS = BUILD / "bin" / "faults"
ON_GPU = "parallelism launches pageable tiny_copies repeated_copies paging waits host roof"


class Faults(ProgramTest):
    def checksum(self, *words, launcher=()):
        command = [*launcher, FAULTS, "--periods", "4", *words]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
        return done.stdout.split("checksum ")[1]

    def test_ranks_give_one_answer_however_the_work_is_divided(self):
        alone = self.checksum("--cpu")
        for fault in ["healthy", "imbalance"]:
            self.assertEqual(self.checksum("--cpu", fault, launcher=mpirun(3)), alone)

    def test_every_switch_gives_one_answer_on_a_gpu(self):
        self.need_gpu()
        healthy = self.checksum()
        for fault in ON_GPU.split():
            self.assertEqual(self.checksum(fault), healthy, fault)

    def test_a_switch_that_cannot_act_is_refused(self):
        for words in [["slow"], ["--cpu", "waits"], ["--cpu", "imbalance"], ["--periods", "0"]]:
            done = subprocess.run([FAULTS, *words], capture_output=True, text=True, check=False)
            self.assertEqual((done.returncode, len(done.stderr.splitlines())), (2, 1), words)

    def test_a_profile_finds_the_rank_with_the_most_work(self):
        self.headroom("profile", "--out", "out", "--", *mpirun(2), FAULTS, "--cpu", "imbalance")
        lines = parse_lines((self.folder / "out" / "results.jsonl").read_text())
        (loss,) = named(lines, "profile.loss", cause="imbalance")
        self.assertEqual((loss["rank"], loss["details"]["ranks"]), (0, 2))
        porting = max(named(lines, "profile.loss", cause="unported"), key=lambda r: r["value"])
        self.assertEqual(porting["params"]["subject"], "advance_on_cpu")
        self.check_schema(lines)
