"""Everything that runs on several ranks."""

import math
import os
import random
import re
import struct
import subprocess
import unittest

from harness import (
    BUILD,
    HEADROOM,
    ProgramTest,
    built_with,
    fake_driver,
    has_gpu,
    mpirun,
    named,
    parse_lines,
)

SHORT = ["survey", "--quick", "--only", "launch", "--device", "cpu"]


class Sums(ProgramTest):
    def test_the_library_gives_mpfrs_bits_on_any_number_of_ranks(self):
        for ranks in [1, 2, 3, 5]:
            command = [*mpirun(ranks), BUILD / "tests" / "bin" / "ranks_sum"]
            done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_workload_gives_the_same_bits_even_with_empty_ranks(self):
        seeded = random.Random(1)
        for count in [2, 50001]:
            values = [seeded.gauss(0, 1) * 10 ** seeded.uniform(-30, 30) for _ in range(count)]
            (self.folder / "x.bin").write_bytes(struct.pack(f"<{count}d", *values))
            for device in ["cpu"] + ["gpu"] * has_gpu():
                arguments = ["workload", "sum", "--input", "x.bin", "--quick", "--device", device]
                lines = self.measure(*arguments, launcher=mpirun(3), env={"OMP_NUM_THREADS": "1"})
                self.assertEqual(
                    [r["value"] for r in named(lines, "sum.value")], [math.fsum(values)]
                )
                self.assertEqual(named(lines, "sum.exact_rate")[0]["counted"]["bytes"], 8 * count)


class Halos(ProgramTest):
    def transports_that_ran(self, ranks, device, ranks_a_node):
        command = [
            *mpirun(ranks),
            BUILD / "tests" / "bin" / "ranks_halo",
            device,
            str(ranks_a_node),
        ]
        env = {**os.environ, "OMP_NUM_THREADS": "1"}
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=300, check=False, env=env
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return set(re.search(r"ran: (.*)", done.stdout)[1].split())

    def test_the_cpu_on_one_node_and_on_several(self):
        for ranks, ranks_a_node in [(1, 1), (2, 2), (2, 1), (3, 3), (4, 2)]:
            self.assertLessEqual(
                {"mpi", "auto"}, self.transports_that_ran(ranks, "cpu", ranks_a_node)
            )

    def test_the_debug_device(self):
        for ranks, ranks_a_node in [(2, 2), (3, 2)]:
            ran = self.transports_that_ran(ranks, "debug", ranks_a_node)
            self.assertLessEqual({"shared", "pinned", "mapped", "pageable"}, ran)

    def test_a_gpu(self):
        self.need_gpu()
        for ranks, ranks_a_node in [(2, 2), (3, 2)]:
            ran = self.transports_that_ran(ranks, "cuda:0", ranks_a_node)
            self.assertLessEqual({"shared", "pinned", "mapped", "ipc", "pageable"}, ran)


class UnlikeRanks(ProgramTest):
    """Entries that the ranks run together, where rank 0 has other options than rank 1."""

    def setUp(self):
        super().setUp()
        (self.folder / "x.bin").write_bytes(struct.pack("<3d", 1, 2, 4))
        self.entries = {
            "halo.exchange": ["probe", "halo", "--quick", "--levels", "2"],
            "atmosphere.rate": ["workload", "atmosphere", "--quick", "--cells=162", "--levels=8"],
            "sum.value": ["workload", "sum", "--quick", "--input", "x.bin"],
        }

    def records(self, name, first_options, status=0):
        entry = self.entries[name]
        first = ["-n", "1", HEADROOM, *entry, "--json", "-", *first_options, ":", "-n", "1"]
        launcher = ["timeout", "60", *mpirun(2)[:-2], *first]
        env = {"OMP_NUM_THREADS": "1"}
        lines = self.measure(*entry, "--device", "cpu", launcher=launcher, env=env, status=status)
        return named(lines, name)

    def test_a_device_with_no_partner_is_skipped(self):
        for name in self.entries:
            records = self.records(name, ["--device", "debug,cpu"])
            (skipped,) = [r for r in records if r["device"] == "debug"]
            self.assertIn("none to pair", skipped["reason"])
            self.assertEqual({r["device"] for r in records if r["status"] == "ok"}, {"cpu"})

    def test_one_rank_out_of_time_leaves_none_waiting(self):
        for name in self.entries:
            records = self.records(name, ["--device", "cpu", "--time-limit", "1e-9"], status=1)
            self.assertEqual(
                {r["rank"]: r["reason"] for r in records},
                {0: "stopped by --time-limit", 1: "another rank stopped"},
            )


class Survey(ProgramTest):
    def test_ranks_merge_into_one_file_and_one_table(self):
        env = {"OMP_NUM_THREADS": "1"}
        done = self.headroom(*SHORT, "--out", "o", "--json", "r%r", launcher=mpirun(3), env=env)
        self.assertEqual(done.stdout.count("The report is"), 1)
        self.assertEqual(
            sorted(p.name for p in (self.folder / "o").iterdir()), ["report.html", "results.jsonl"]
        )
        lines = parse_lines((self.folder / "o" / "results.jsonl").read_text())
        self.assertEqual([r["rank"] for r in named(lines, "launch.fork")], [0, 1, 2])
        self.assertEqual(
            {r["rank"] for r in parse_lines((self.folder / "r0").read_text())[1:]}, {0}
        )

    @unittest.skipUnless(built_with("CUDA"), "CUDA is not built")
    def test_ranks_on_a_node_share_out_its_gpus(self):
        for ranks, hands in [(2, ["02", "13"]), (5, ["0", "1", "2", "3", "0"])]:
            # Set after the launcher, which may put folders of its own before ours.
            settings = [f"{name}={value}" for name, value in fake_driver("four").items()]
            lines = self.measure("devices", launcher=[*mpirun(ranks), "env", *settings])
            gpus = [[d["name"][-1] for d in line["context"]["devices"][:-1]] for line in lines]
            self.assertEqual(["".join(own) for own in gpus], hands)

    def test_an_error_on_every_rank_is_said_once(self):
        done = self.headroom(*SHORT[:-1], "hip:0", launcher=mpirun(2), status=5)
        self.assertEqual(done.stderr.count("not built"), 1)
        self.assertIn("rank 0 on", done.stderr)

    def test_ranks_without_mpi_keep_their_own_files(self):
        for rank in range(2):
            env = {"SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": "2", "SLURM_LOCALID": "0"}
            self.headroom(*SHORT, "--out", "o", env=env)
        names = sorted(p.name for p in (self.folder / "o").glob("*.jsonl*"))
        self.assertEqual(names, ["results.jsonl", "results.rank1.jsonl"])
