"""The genotype workload, against scores worked out here from their definition."""

import gzip
import itertools
import random
import re
import shutil
import signal
import subprocess
import time
from fractions import Fraction
from pathlib import Path

from harness import HEADROOM, ProgramTest, has_gpu, libraries_from, mpirun, named

MOUSE = Path("/usr/share/doc/gemma/example")
CODES = {0: 0, None: 1, 1: 2, 2: 3}  # by copies of the second allele
HEADER = "variant1\tallele1\tvariant2\tallele2\tscore"


def random_calls(variants, samples, missing, seed=1):
    dice = random.Random(seed)

    def row(frequency):
        return [
            None if dice.random() < missing else sum(dice.random() < frequency for _ in "ab")
            for _ in range(samples)
        ]

    return [row(dice.random()) for _ in range(variants)]


def counts(call, metric):
    if call is None:
        return (0, 0)
    return (2 - call, call) if metric == "ccc" else (int(call == 0), int(call > 0))


def score(one, other, a, b, metric):
    x, y = ([counts(call, metric) for call in row] for row in (one, other))
    total = sum(sum(p) * sum(q) for p, q in zip(x, y, strict=True))
    if total == 0:
        return 0.0
    value = Fraction(sum(p[a] * q[b] for p, q in zip(x, y, strict=True)), total)
    for row, allele in (x, a), (y, b):
        value *= 1 - Fraction(2 * sum(p[allele] for p in row), 3 * sum(map(sum, row)))
    return float(value * (Fraction(9, 2) if metric == "ccc" else 4))


def all_edges(calls, metric):
    return [
        (f"rs{i}", "AG"[a], f"rs{j}", "AG"[b], score(calls[i], calls[j], a, b, metric))
        for i, j in itertools.combinations(range(len(calls)), 2)
        for a, b in itertools.product((0, 1), repeat=2)
    ]


class GenotypeTest(ProgramTest):
    def devices(self):
        return ["cpu", "debug"] + ["cuda:0"] * has_gpu()

    def save(self, calls):
        rows = [
            sum(CODES[call] << 2 * i for i, call in enumerate(row)).to_bytes(
                (len(row) + 3) // 4, "little"
            )
            for row in calls
        ]
        self.file("bed").write_bytes(b"\x6c\x1b\x01" + b"".join(rows))
        self.file("bim").write_text(
            "".join(f"1\trs{i}\t0\t{i + 1}\tA\tG\n" for i in range(len(calls)))
        )
        self.file("fam").write_text("".join(f"f i{i} 0 0 1 -9\n" for i in range(len(calls[0]))))

    def file(self, ending):
        return self.folder / f"set.{ending}"

    def run_on(self, device, *options, **more):
        return self.measure("workload", "genotype", "--quick", "--device", device, *options, **more)

    def text(self, device, *options, **more):
        self.lines = self.run_on(device, "--edges", "out.tsv", *options, **more)
        return (self.folder / "out.tsv").read_text()

    def edges(self, device, *options, **more):
        header, *rows = self.text(device, *options, **more).splitlines()
        self.assertEqual(header, HEADER)
        return [(*row[:4], float(row[4])) for row in (line.split("\t") for line in rows)]

    def same(self, found, expected):
        self.assertEqual([edge[:4] for edge in found], [edge[:4] for edge in expected])
        for one, other in zip(found, expected, strict=True):
            self.assertAlmostEqual(one[4], other[4], places=8)

    def plink(self, *options):
        if not shutil.which("plink1.9"):
            self.skipTest("plink1.9 is not installed")
        command = ["plink1.9", "--memory", "256", "--threads", "1", *options]
        subprocess.run(command, cwd=self.folder, capture_output=True, check=True)


class Scores(GenotypeTest):
    def test_comets_published_example(self):
        self.save([[0, 1], [1, 2], [1, 0]])
        scores = [edge[4] for edge in self.edges("cpu", "--bed", "set.bed", "--threshold", -1)]
        self.assertEqual(scores[:4], [0.46875, 0.5625, 0, 0.46875])
        self.assertEqual(scores[8:], [0.234375, 0.390625, 0.703125, 0.234375])

    def test_every_score_and_a_threshold(self):
        for metric, missing in itertools.product(("ccc", "duo"), (0, 0.2)):
            calls = random_calls(11, 37, missing) + [[0] * 37, [2] * 37]
            self.save(calls + [[None] * 37] * (missing > 0))
            expected = all_edges(calls + [[None] * 37] * (missing > 0), metric)
            for device, threshold in [(name, 0.50001) for name in self.devices()] + [("cpu", -1)]:
                with self.subTest(metric=metric, missing=missing, device=device):
                    options = "--bed", "set.bed", "--metric", metric, "--threshold", threshold
                    above = [edge for edge in expected if edge[4] > threshold]
                    self.assertGreater(len(above), 10)
                    self.same(self.edges(device, *options), above)

    def test_a_score_that_equals_the_threshold_is_no_edge(self):
        calls = random_calls(20, 6, 0.1) + [[0, 1, 1, 2, None, None]] * 2
        self.save(calls)
        scores = all_edges(calls, "ccc")
        for device, threshold in itertools.product(self.devices(), (0.5, 0.75)):
            self.assertIn(threshold, [edge[4] for edge in scores])
            found = self.edges(device, "--bed", "set.bed", "--threshold", threshold)
            self.same(found, [edge for edge in scores if edge[4] > threshold])

    def test_exactly_the_planted_pairs_pass(self):
        found = self.edges("cpu", "--variants", 530, "--samples", 3000, "--threshold", 0.65)
        planted = [(f"v{2 * k + 1}", x, f"v{16 * k + 16}", x) for k in range(33) for x in "AB"]
        self.assertEqual([edge[:4] for edge in found], planted)

    def test_cpu_variants_and_shared_devices_give_the_same_bytes(self):
        case = "--variants", 600, "--samples", 900, "--missing", 0.1, "--threshold", 0.55
        expected = self.text("cpu", *case)
        self.assertGreater(expected.count("\n"), 100)
        for isa in "baseline", "avx2":
            self.assertEqual(self.text("cpu", *case, env={"HEADROOM_CPU_ISA": isa}), expected)
        for devices in ["cpu,cpu"] + ["cuda:0", "cuda:0,cpu", "cuda:0,cuda:0"] * has_gpu():
            self.assertEqual(self.text(devices, *case), expected)
        self.lines = self.run_on("cpu,debug", "--variants", 40, "--samples", 50)
        self.assertAlmostEqual(sum(r["value"] for r in named(self.lines, "genotype.share")), 1)

    def test_ranks_give_the_same_bytes(self):
        case = "--variants", 300, "--samples", 500, "--missing", 0.05, "--threshold", 0.56
        expected = self.text("cpu", *case)
        checksum = named(self.lines, "genotype.edges")[0]["checksum"]
        for ranks in 2, 3, 4:
            device = "cuda:0" if ranks == 3 and has_gpu() else "cpu"
            more = {"launcher": mpirun(ranks), "env": {"OMP_NUM_THREADS": "1"}}
            self.assertEqual(self.text(device, *case, **more), expected)
            (edges,) = named(self.lines, "genotype.edges", ranks=ranks)
            self.assertEqual(edges["checksum"], checksum)

    def test_records(self):
        case = "--variants", 300, "--samples", 2000, "--missing", 0.05, "--metric", "duo"
        lines = self.run_on("cpu", *case)
        (roof,) = named(lines, "genotype.roof")
        rates = named(lines, "genotype.rate")
        self.assertEqual([r["params"]["kernel"] for r in rates], ["tuned", "portable"])
        self.assertEqual(rates[0]["counted"]["operations"], 8 * 300 * 299 // 2 * 2000)
        self.assertAlmostEqual(rates[0]["limit"]["value"] * 8 / roof["value"], 1)
        self.check_schema(lines)

    def test_the_built_in_case_has_missing_calls_and_none(self):
        rates = named(self.run_on("debug"), "genotype.rate")
        self.assertEqual([r["params"]["missing"] for r in rates], [0, 0.05])
        self.assertEqual([(len(r["samples"]), "spread" in r) for r in rates], [(1, False)] * 2)

    def test_a_gpu_without_wgmma_or_cublas_runs_the_portable_kernel(self):
        self.need_gpu()
        for version in 12, 13:
            (self.folder / f"libcublasLt.so.{version}").write_text("not a library")
        env = {**libraries_from(self.folder), "CUDA_FORCE_PTX_JIT": "1"}  # the PTX has no wgmma
        case = "--variants", 300, "--samples", 500, "--threshold", 0.56
        expected = self.text("cpu", *case)
        self.assertEqual(self.text("cuda:0", *case, env=env), expected)
        self.assertEqual(named(self.lines, "genotype.rate", kernel="portable")[0]["status"], "ok")
        self.assertIn("no cuBLAS", named(self.lines, "genotype.rate", kernel="tuned")[0]["reason"])


class Files(GenotypeTest):
    def test_files_that_plink_wrote(self):
        calls = random_calls(6, 23, 0.15, seed=3)
        letters = {0: "A A", 1: "A G", 2: "G G", None: "0 0"}
        self.file("map").write_text("".join(f"1 rs{i} 0 {i + 1}\n" for i in range(6)))
        self.file("ped").write_text(
            "".join(
                f"f i{i} 0 0 1 1 {' '.join(letters[row[i]] for row in calls)}\n" for i in range(23)
            )
        )
        self.plink("--file", "set", "--make-bed", "--out", "set")
        found = self.edges("cpu", "--bed", "set.bed", "--threshold", -1)
        self.same(sorted(found), sorted(all_edges(calls, "ccc")))

    def test_the_mouse_panel_as_plink_reads_it(self):
        if not (MOUSE / "mouse_hs1940.bed.gz").exists():
            self.skipTest("gemma-doc is not installed")
        for ending in "bed", "bim", "fam":
            data = gzip.decompress((MOUSE / f"mouse_hs1940.{ending}.gz").read_bytes())
            first = b"".join(data.splitlines(True)[:300]) if ending == "bim" else data
            self.file(ending).write_bytes(first[: 3 + 300 * 485] if ending == "bed" else first)
        self.plink("--bfile", "set", "--keep-allele-order", "--recode", "A-transpose")
        rows = [line.split() for line in (self.folder / "plink.traw").read_text().splitlines()[1:]]
        calls = {r[1]: [None if x == "NA" else 2 - int(x) for x in r[6:]] for r in rows}
        alleles = {r[1]: r[4:6] for r in rows if r[4] != r[5]}
        for metric in "ccc", "duo":
            found = self.edges("cpu", "--bed", "set.bed", "--metric", metric, "--threshold", 0.55)
            known = [edge for edge in found if edge[0] in alleles and edge[2] in alleles]
            for one, a, other, b, value in random.Random(1).sample(known, 20):
                which = alleles[one].index(a), alleles[other].index(b)
                self.assertAlmostEqual(value, score(calls[one], calls[other], *which, metric))

    def test_text_as_users_save_it(self):
        self.save(random_calls(5, 9, 0.1))
        options = "--bed", "set.bed", "--threshold", 0.3
        expected = self.text("cpu", *options)
        clean = {ending: self.file(ending).read_text() for ending in ("bim", "fam")}
        for change in (
            lambda text: "\ufeff" + text.replace("\n", "\r\n"),
            lambda text: text.replace("\n", "\r").rstrip(),
            lambda text: "\n# note\n" + text.replace("\t", "  ").replace("\n", " \t\n\n"),
        ):
            for ending, text in clean.items():
                self.file(ending).write_bytes(change(text).encode())
            self.assertEqual(self.text("cpu", *options), expected)

    def test_bits_after_the_last_sample_are_left_out_with_a_warning(self):
        self.save([[0, 1, 2], [1, 1, 2]])
        expected = self.text("cpu", "--bed", "set.bed", "--threshold", 0)
        self.assertNotIn("warnings", named(self.lines, "genotype.edges")[0])
        bed = self.file("bed").read_bytes()
        self.file("bed").write_bytes(bed[:-1] + bytes([bed[-1] | 0xC0]))
        self.assertEqual(self.text("cpu", "--bed", "set.bed", "--threshold", 0), expected)
        self.assertIn(".fam", named(self.lines, "genotype.edges")[0]["warnings"][0])

    def test_variants_that_share_a_name_get_a_warning(self):
        self.save(random_calls(5, 9, 0))
        self.file("bim").write_text(re.sub("rs[14]", ".", self.file("bim").read_text()))
        self.text("cpu", "--bed", "set.bed")
        self.assertIn("named '.'", named(self.lines, "genotype.edges")[0]["warnings"][0])

    def test_a_signal_leaves_no_file_and_nohup_is_heeded(self):
        command = [HEADROOM, "workload", "genotype", "--device=cpu", "--edges=out.tsv"]
        for hangup, cause in (signal.SIG_DFL, signal.SIGHUP), (signal.SIG_IGN, signal.SIGTERM):
            inherited = signal.signal(signal.SIGHUP, hangup)
            self.addCleanup(signal.signal, signal.SIGHUP, inherited)
            with subprocess.Popen(
                [*command, "--variants=200000", "--samples=1000"],
                cwd=self.folder,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            ) as child:
                while child.poll() is None and not any(self.folder.iterdir()):
                    time.sleep(0.01)
                status = Path(f"/proc/{child.pid}/status").read_text()
                child.send_signal(cause)
            ignored = int(re.search(r"SigIgn:\s*(\w+)", status)[1], 16) >> signal.SIGHUP - 1 & 1
            self.assertEqual(ignored, hangup == signal.SIG_IGN)
            self.assertEqual((child.returncode, list(self.folder.iterdir())), (-cause, []))


class BadInput(GenotypeTest):
    def error(self, *options):
        return self.refused("workload", "genotype", "--device", "cpu", *options)

    def test_files(self):
        for ending, change, message in [
            ("bed", lambda data: b"PK" + data[2:], "set.bed does not begin .* magic"),
            ("bed", lambda data: data[:2] + b"\0" + data[3:], "by sample"),
            ("bed", gzip.compress, "gunzip"),
            ("bed", lambda data: b"", "too short"),
            ("bed", lambda data: data[:-1], "length of set.bed, 10 .* set.bim .* set.fam.* 11"),
            ("bim", lambda data: data + b"1 x 0 9 A C\n", "disagrees with the 5 variants"),
            ("bim", lambda data: data.replace(b"rs2\t", b""), "set.bim:3: 5 columns"),
            ("bim", lambda data: data.replace(b"rs1", b"r\x1bs"), "set.bim:2: .* control"),
            ("bim", lambda data: b"CHR SNP CM BP A1 A2\n" + data, "set.bim:1: the position"),
            ("bim", lambda data: data.decode().encode("utf-16"), "set.bim is binary"),
            ("bim", lambda data: data.splitlines()[0], "a pair needs two"),
            ("fam", lambda data: data * 2, "the 12 samples of set.fam"),
            ("fam", lambda data: data.replace(b" ", b","), "set.fam:1: 1 column"),
            ("fam", lambda data: b"FID IID PAT MAT SEX Y\n" + data, "set.fam:1: .* header"),
            ("fam", lambda data: b"", "set.fam is empty"),
        ]:
            self.save(random_calls(4, 6, 0))
            self.file(ending).write_bytes(change(self.file(ending).read_bytes()))
            self.assertRegex(self.error("--bed", "set.bed", "--edges", "out.tsv"), message)
        for option in ["--edges", "--json"]:
            self.assertIn("the input both name", self.error("--bed", "set.bed", option, "set.bim"))
        self.file("fam").unlink()
        self.assertIn("cannot read set.fam", self.error("--bed", "set.bed"))
        self.assertEqual(list(self.folder.glob("out*")), [])

    def test_options(self):
        for options, message in [
            ("--bed set", "FILE.bed"),
            ("--bed set.bed --samples 5", "generated"),
            ("--variants 1", "--variants"),
            ("--missing 5", "from 0 to 1"),
            ("--threshold nan", "--threshold"),
            ("--metric r2", "ccc or duo"),
            ("--edges -", "needs a file's name"),
            ("--edges out --json out", "--json and --edges both name out"),
            ("--variants 100000000 --samples 100000000", "free: take fewer variants"),
        ]:
            self.assertIn(message, self.error(*options.split()))

    def test_too_many_edges_leave_the_old_file_and_give_advice(self):
        (self.folder / "out.tsv").write_text("old")
        case = "--variants", 2300, "--samples", 100, "--metric", "duo"
        message = self.error(*case, "--threshold", 0, "--edges", "out.tsv")
        self.assertIn("at most 10000000", message)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["old"])
        advised = float(re.search(r"--threshold ([\d.]+),", message)[1])
        # Half of all DUO scores are those of a high allele with a low one, near 5/16.
        self.assertAlmostEqual(advised, 5 / 16, delta=0.05)
