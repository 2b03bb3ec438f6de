"""`headroom workload orbital`, as a user runs it."""

import itertools
import math
import resource
import signal
import statistics
import subprocess
import time
from dataclasses import dataclass

from harness import HEADROOM, SOURCE, ProgramTest, named, needs_no_sanitizer

H2 = SOURCE / "tests" / "fuzz" / "molden" / "h2.molden"
C60 = SOURCE / "data" / "c60.molden"
ORBITAL = ("workload", "orbital", "--quick")


@dataclass
class Cube:
    origin: list
    points: list
    spacing: float
    atoms: list
    values: list

    def positions(self):
        for index in itertools.product(*map(range, self.points)):
            yield [o + i * self.spacing for o, i in zip(self.origin, index)]


def read_cube(path):
    rows = [[float(word) for word in line.split()] for line in path.read_text().splitlines()[2:]]
    end = 4 + int(rows[0][0])
    values = [value for row in rows[end:] for value in row]
    return Cube(rows[0][1:], [int(row[0]) for row in rows[1:4]], rows[1][1], rows[4:end], values)


def expected_rows(path):
    rows = [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]
    return [(row[0], row[1], [float(x) for x in row[2:5]], float(row[5])) for row in rows]


def h2_bonding(at):
    gaussians = sum(math.exp(-0.5 * math.dist(at, (0, 0, z)) ** 2) for z in (-0.7, 0.7))
    return gaussians * math.pi**-0.75 / math.sqrt(2 + 2 * math.exp(-0.49))


class OrbitalTest(ProgramTest):
    def cube(self, *arguments, device="cpu"):
        self.headroom(*ORBITAL, *arguments, "--device", device, "--cube", "out.cube")
        return read_cube(self.folder / "out.cube")

    def refusal(self, *arguments, **more):
        return self.refused(*ORBITAL, *arguments, "--device", "cpu", **more)

    def check_rows(self, source, rows, device="cpu", relative=0.0):
        """Each row's point is put at index (1, 2, 3) of a small grid."""
        for orbital, spin, at, value in rows:
            origin = ",".join(f"{x - 0.25 * i:.6f}" for i, x in enumerate(at, 1))
            grid = ("--grid", "2x4x5", f"--origin={origin}", "--spacing", 0.25)
            cube = self.cube(*source, "--orbital", orbital, "--spin", spin, *grid, device=device)
            self.assertAlmostEqual(cube.values[33], value, delta=1.2e-6 + relative * abs(value))


class Values(OrbitalTest):
    def test_c60_matches_its_expected_values(self):
        self.check_rows([], expected_rows(SOURCE / "tests" / "data" / "c60.expected.tsv"))

    def test_c60_matches_them_on_a_gpu(self):
        self.need_gpu()
        rows = expected_rows(SOURCE / "tests" / "data" / "c60.expected.tsv")
        self.check_rows([C60], rows[::6], "cuda:0")

    def test_a_cube_holds_the_values_at_the_points_that_it_states(self):
        for device in ("cpu", "debug"):
            grid = ("--grid", "3x4x45", "--spacing", 0.1234564, "--origin", "0.1000004,-0.3,-2")
            cube = self.cube(H2, *grid, device=device)
            self.assertEqual(cube.atoms, [[1, 1, 0, 0, -0.7], [1, 1, 0, 0, 0.7]])
            self.assertEqual(len(cube.values), 3 * 4 * 45)
            for at, value in zip(cube.positions(), cube.values):
                self.assertAlmostEqual(value, h2_bonding(at), delta=7e-7)

    def test_the_default_box_holds_the_whole_highest_occupied_orbital(self):
        cube = self.cube(H2)
        self.assertAlmostEqual(sum(v * v for v in cube.values) * cube.spacing**3, 1, delta=1e-4)
        self.assertGreaterEqual(min(cube.values), 0)

    def test_any_subset_of_the_grid_options_works(self):
        given = {"--grid": "5x1x7", "--origin": "-1,0.5,2", "--spacing": "0.5"}
        for names in itertools.chain(*(itertools.combinations(given, n) for n in (1, 2, 3))):
            cube = self.cube(H2, *(word for name in names for word in (name, given[name])))
            self.assertEqual(cube.points == [5, 1, 7], "--grid" in names)
            self.assertEqual(cube.origin == [-1, 0.5, 2], "--origin" in names)
            self.assertEqual(cube.spacing == 0.5, "--spacing" in names)
            self.assertEqual(len(cube.values), math.prod(cube.points))
        self.assertAlmostEqual(self.cube(H2, "--grid", "1x1x1").values[0], h2_bonding([0] * 3), 5)


class Records(OrbitalTest):
    def test_the_built_in_case_gives_one_verified_rate(self):
        for device, grid in (("cpu", "258x260x254"), ("debug", "17x17x16")):
            (rate,) = named(self.measure(*ORBITAL, "--device", device), "orbital.rate")
            points = math.prod(map(int, grid.split("x")))
            self.assertEqual((rate["params"]["grid"], rate["params"]["orbital"]), (grid, 5))
            self.assertEqual(rate["bound"], {"bytes": "memory.write", "operations": "compute.fp32"})
            self.assertEqual(rate["counted"]["bytes"], 4 * points)
            seconds = points / statistics.median(rate["samples"])
            self.assertAlmostEqual(seconds / rate["counted"]["seconds"], 1, places=9)
            self.assertTrue(2 * 20 < rate["counted"]["operations"] / points < 2 * 1020)
            self.assertIn("double-precision", rate["verified"])

    @needs_no_sanitizer
    def test_a_survey_shrinks_the_grid_that_the_workload_alone_refuses(self):
        def limit_memory():
            resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))

        limited = {"preexec_fn": limit_memory, "env": {"OMP_NUM_THREADS": "2"}}
        self.assertIn("free", self.refused("workload", "orbital", "--device=cpu", **limited))
        lines = self.measure("survey", "--only=orbital", "--device=cpu", **limited)
        (rate,) = named(lines, "orbital.rate", grid="258x260x254")
        self.assertIn("smaller", rate["warnings"][0])

    def test_a_gpu_also_delivers_to_the_host(self):
        self.need_gpu()
        lines = self.measure(*ORBITAL, "--device", "cuda:0")
        (rate,), (to_host,) = named(lines, "orbital.rate"), named(lines, "orbital.rate_to_host")
        self.assertEqual(rate["params"]["grid"], "516x519x507")
        self.assertEqual(to_host["bound"], {"bytes": "transfer.to_host"})
        self.assertLess(to_host["value"], rate["value"])


class BadInput(OrbitalTest):
    def test_bad_options_name_their_cause(self):
        for arguments, cause in (
            (["--grid", "0x5x5"], "whole number"),
            (["--grid", "2.5x5x5"], "whole number"),
            (["--grid", "5x5"], "--grid"),
            (["--grid", "100000x1x1"], "99999"),
            (["--origin", "1e300,0,0"], "--origin"),
            (["--spacing", "1e-5"], "larger --spacing"),
            (["--orbital", "9"], "8 alpha and 0 beta"),
            (["--spin", "beta"], "no beta orbital"),
            (["absent.molden"], "cannot read absent.molden"),
            (["."], "cannot read ."),
            ([H2, H2], "one file"),
            (["--cube", "-"], "--cube"),
        ):
            self.assertIn(cause, self.refusal(*arguments))

    def test_a_grid_that_cannot_fit_is_refused(self):
        self.assertIn("free", self.refusal("--grid", "99999x99999x99999", "--cube", "out.cube"))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_truncated_file_names_its_last_line(self):
        text = C60.read_text()
        for length in (500, 9000, len(text) // 2, len(text) - 100, len(text) - 12):
            (self.folder / "cut.molden").write_text(text[:length])
            line = len(text[:length].splitlines())
            self.assertIn(f"cut.molden:{line}:", self.refusal("cut.molden"))

    def test_the_input_is_not_overwritten(self):
        (self.folder / "in").write_text(H2.read_text())
        for option in ["--cube", "--json"]:
            self.assertIn(f"{option} and the input both name", self.refusal("in", option, "./in"))

    def test_a_cube_that_cannot_be_written_leaves_nothing(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

        self.assertIn("cannot write no/out", self.refusal(H2, "--cube", "no/out", status=1))
        error = self.refusal(H2, "--cube", "out", status=1, preexec_fn=limit_files)
        self.assertIn("cannot write out", error)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_an_interrupted_cube_leaves_nothing(self):
        command = [HEADROOM, *ORBITAL, H2, "--device=cpu", "--grid=300x300x300", "--cube=out"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL) as running:
            while running.poll() is None and not any(
                path.stat().st_size for path in self.folder.iterdir()
            ):
                time.sleep(0.002)
            running.terminate()
        self.assertNotEqual(running.returncode, 0)
        self.assertEqual(list(self.folder.iterdir()), [])
