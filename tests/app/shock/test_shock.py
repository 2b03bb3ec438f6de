"""The shock workload, as a user runs it."""

import csv
import json
import math
import re
from time import monotonic

from harness import SOURCE, ProgramTest, has_gpu, mpirun, named

ONE_THREAD = {"OMP_NUM_THREADS": "1"}

# Toro's problems: the states, a time, and between the waves p, u and the two densities.
PROBLEMS = [
    ("1,0,1", "0.125,0,0.1", 0.25, 0.303130178, 0.927452620, 0.426319428, 0.265573712),
    ("1,-2,0.4", "1,2,0.4", 0.12, 0.00189387342, 0, 0.0218521182, 0.0218521182),
    ("1,0,1000", "1,0,0.01", 0.012, 460.893787, 19.5974514, 0.575062298, 5.99924070),
    ("1,0,0.01", "1,0,100", 0.035, 46.0950442, -6.19632825, 5.99241686, 0.575112790),
    (
        "5.99924,19.5975,460.894",
        "5.99242,-6.19633,46.0950",
        0.016,
        1691.64696,
        8.68977441,
        14.2823500,
        31.0426016,
    ),
]
# From a separate program with the same scheme: cells, steps and the mean error of the density.
SOD_ERRORS = [(64, 99, 8.725e-3), (256, 250, 2.532e-3), (512, 451, 1.403e-3)]
FAILING = "--cells 50 --left 2.19e-05,-597,0.39 --right 3.67e6,176,2.46e5 --end-time 0.0026"


def fast_devices():
    return ["cpu"] + ["cuda:0"] * has_gpu()


def left_density(state, pressure, velocity, star_density, speed):
    """Left of the contact, at x / t = speed."""
    density, u, p = state
    c = math.sqrt(1.4 * p / density)
    if pressure > p:
        shock = (star_density * velocity - density * u) / (star_density - density)
        return density if speed < shock else star_density
    in_fan = max(5 * c + u - speed, 0) / 6
    return min(density, max(star_density, density * (in_fan / c) ** 5))


def exact_density(problem, x):
    left, right = ([float(v) for v in side.split(",")] for side in problem[:2])
    time, pressure, velocity, star_left, star_right = problem[2:]
    speed = (x - 0.5) / time
    if speed < velocity:
        return left_density(left, pressure, velocity, star_left, speed)
    return left_density((right[0], -right[1], right[2]), pressure, -velocity, star_right, -speed)


class ShockTest(ProgramTest):
    def run_case(self, options, device="cpu", env=ONE_THREAD, **more):
        command = f"workload shock --quick --device {device} --lineout line.csv {options}"
        return self.measure(*command.split(), env=env, **more)

    def lineout(self):
        with (self.folder / "line.csv").open() as file:
            header, *rows = csv.reader(file)
        self.assertEqual(header, ["x", "density", "velocity", "pressure"])
        return [[float(value) for value in row] for row in rows]

    def answer(self, options, device="cpu", **more):
        """All that must not depend on how the work is divided."""
        (drift,) = named(self.run_case(options, device, **more), "shock.drift")
        return drift["checksum"], drift["details"], self.lineout()


class Accuracy(ShockTest):
    def test_sods_tube_has_the_known_errors(self):
        for device in fast_devices():
            for cells, steps, known in SOD_ERRORS:
                lines = self.run_case(f"--cells {cells}", device)
                (error,), (drift,) = named(lines, "shock.error"), named(lines, "shock.drift")
                rows = self.lineout()
                own = sum(abs(row[1] - exact_density(PROBLEMS[0], row[0])) for row in rows) / cells
                self.assertAlmostEqual(own, known, delta=5e-7)
                self.assertAlmostEqual(error["value"], own, delta=1e-8)
                self.assertEqual(drift["details"]["steps"], steps)
                self.assertAlmostEqual(sum(row[1] * row[2] for row in rows) / cells, 0.225, 3)
                self.assertAlmostEqual(drift["details"]["energy"], 1.375, 14)
                self.assertLess(drift["value"], 1e-15)

    def test_five_problems_along_each_axis_follow_the_exact_solution(self):
        grids = {"x": "400x1x1", "y": "1x400x1", "z": "1x1x400"}
        for device in fast_devices():
            for problem in PROBLEMS:
                states = "--left {} --right {} --end-time {}".format(*problem)
                found = []
                for plane, grid in grids.items():
                    lines = self.run_case(f"{states} --cells {grid} --plane {plane}", device)
                    found.append(self.lineout())
                    (error,) = named(lines, "shock.error", grid=grid)
                    self.assertLess(error["value"], 0.06 * sum(r[1] for r in found[0]) / 400)
                with self.subTest(device=device, problem=problem):
                    self.check_against_exact(problem, found[0])
                    self.check_alike(found, 1e-10)

    def check_alike(self, lineouts, tolerance):
        """Each column, relative to its largest value. Fluxes are added in the order x, y, z, so
        the axes round differently, and one unit in a tube's last place can grow to 2e-12."""
        first, *others = (list(zip(*rows, strict=True)) for rows in lineouts)
        for other in others:
            for want, found in zip(first, other, strict=True):
                gap = max(abs(a - b) for a, b in zip(want, found, strict=True))
                self.assertLess(gap, tolerance * max(map(abs, want)))

    def check_against_exact(self, problem, rows):
        """Where a gas moves, the waves from its wall are left out."""
        moving = float(problem[0].split(",")[1]) != 0
        first, last = (0.12, 0.88) if problem is PROBLEMS[1] else (0.5, 0.9) if moving else (0, 1)
        pairs = [(row[1], exact_density(problem, row[0])) for row in rows if first < row[0] < last]
        self.assertLess(sum(abs(a - b) for a, b in pairs), 0.06 * sum(b for _, b in pairs))
        time, pressure, velocity = problem[2:5]
        contact = rows[int((0.5 + velocity * time) * len(rows))]
        self.assertAlmostEqual(contact[3], pressure, delta=0.01 * pressure + 2e-3)
        self.assertAlmostEqual(contact[2], velocity, delta=0.01 * abs(velocity) + 0.02)

    def test_the_square_takes_the_steps_in_genasis_log(self):
        """Its third step ends at 1.976344e-5. Steps on 32 x 32 cells are 32 times as long."""
        for cells, time, steps in [(32, 32 * 1.976345e-5, 4), (1024, 1.976343e-5, 3)]:
            lines = self.run_case(f"--cells {cells}x{cells} --end-time {time}")
            details = named(lines, "shock.drift")[0]["details"]
            self.assertEqual(details["steps"], steps)
        self.assertEqual(details["mass"], 0.234588623046875)
        self.assertAlmostEqual(details["energy"], 0.53179931640625, 15)

    def test_the_oblique_case_is_the_same_with_its_axes_swapped(self):
        states = "--left 1,0.3,1 --right 0.125,-0.2,0.1 --end-time 0.4"
        for device in fast_devices():
            grids = ("20x12x7", "7x20x12", "12x7x20")
            found = [self.answer(f"{states} --cells {grid}", device)[2] for grid in grids]
            self.assertEqual(len(found[0]), 20)
            self.check_alike(found, 1e-11)

    def test_speeds_point_along_the_oblique_normal(self):
        self.run_case("--cells 16x16x16 --left 2,0.5,3 --right 1,-0.25,4 --end-time 1e-12")
        rows = self.lineout()
        self.assertLess(math.dist(rows[1], [1.5 / 16, 2, 0.5, 3]), 1e-9)
        self.assertLess(math.dist(rows[3], [3.5 / 16, 1, -0.25, 4]), 1e-9)


class SameBits(ShockTest):
    def test_vector_widths_threads_and_the_debug_device_make_no_difference(self):
        case = "--cells 9x4x3 --left 1,0.5,1 --end-time 0.05"
        whole = self.answer(case)
        self.assertEqual(self.answer(case, "debug"), whole)
        self.assertEqual(self.answer(case, env={"OMP_NUM_THREADS": "3"}), whole)
        self.assertEqual(
            self.answer(case, env={**ONE_THREAD, "HEADROOM_CPU_ISA": "baseline"}), whole
        )
        self.assertNotEqual(self.answer(case + "1")[0], whole[0])

    def test_ranks_make_no_difference(self):
        """No size is a multiple of the ranks, and the last two make bricks one cell thick."""
        cases = [("35x19x13", 2), ("34x19x13", 3), ("34x37x5", 4), ("23x17", 4), ("5", 4), ("4", 3)]
        for device in fast_devices():
            for grid, ranks in cases:
                case = f"--cells {grid} --left 1,0.5,1 --end-time 0.06"
                with self.subTest(device=device, grid=grid):
                    shared = self.answer(case, device, launcher=mpirun(ranks))
                    self.assertEqual(shared, self.answer(case, device))

    def test_ranks_on_the_debug_device_miss_no_copy_or_wait(self):
        case = "--cells 5x4x3 --end-time 0.02"
        self.assertEqual(self.answer(case, "debug", launcher=mpirun(2)), self.answer(case))


class Records(ShockTest):
    def test_both_kernels_are_counted_alike(self):
        for grid, cells, size, operations in [("40", 40, 120, 176), ("8x9x10", 720, 200, 680)]:
            lines = self.run_case(f"--cells {grid}")
            rates = named(lines, "shock.rate", grid=grid)
            self.assertEqual([r["params"]["kernel"] for r in rates], ["tuned", "portable"])
            for rate in rates:
                self.assertEqual(rate["counted"]["bytes"], size * cells)
                self.assertEqual(rate["counted"]["operations"], operations * cells)
        self.check_schema(lines)

    def test_the_seconds_are_of_one_step_however_many_a_sample_has(self):
        """All the samples' steps must then fit in the time that the command took."""
        start = monotonic()
        lines = self.measure(*"workload shock --device cpu --cells 5000".split(), env=ONE_THREAD)
        took, timed = monotonic() - start, 0
        rates = named(lines, "shock.rate")
        self.assertEqual([r["details"]["timed_steps"] for r in rates], [200, 50])
        for rate in rates:
            steps = [5000 / sample for sample in rate["samples"]]
            self.assertAlmostEqual(rate["counted"]["seconds"] * rate["value"], 5000)
            timed += sum(steps) * rate["details"]["timed_steps"]
        self.assertLess(timed, took)

    def test_a_run_of_one_step_times_that_step(self):
        lines = self.run_case("--cells 300 --end-time 1e-9")
        self.assertEqual({r["details"]["timed_steps"] for r in named(lines, "shock.rate")}, {1})

    def test_there_is_no_exact_solution_once_a_wave_has_met_a_wall(self):
        lines = self.run_case("--cells 40 --end-time 0.29")
        self.assertEqual([r["params"]["case"] for r in named(lines, "shock.error")], ["check"])
        (line,) = named(lines, "shock.lineout", grid="40")
        self.assertIn("ends at time 0.285", line["details"]["caption"])

    def page_of(self, lines):
        (self.folder / "saved.jsonl").write_text("".join(json.dumps(r) + "\n" for r in lines))
        return self.headroom("report", "saved.jsonl", "--html", "-").stdout

    def test_the_report_draws_the_line_out_over_the_exact_solution(self):
        page = self.page_of(self.run_case("--cells 100 --left 0.125,0,0.1 --right 1,0,1"))
        charts = re.findall(r"<figure><svg.*?</svg>", page[page.index("'lineouts'") :], re.DOTALL)
        self.assertEqual(len(charts), 3)
        self.assertIn(">-0.8<", charts[1])
        for chart in charts:
            points = re.search(r"<polyline[^>]*points='([^']*)", chart)[1].split()
            curve = [[float(v) for v in point.split(",")] for point in points]
            rings = re.findall(r"cx='([\d.]+)' cy='([\d.]+)'", chart)
            gaps = sorted(min(math.dist(map(float, r), p) for p in curve) for r in rings)
            self.assertEqual(len(gaps), 100)
            self.assertLess(gaps[75], 2)

    def test_a_damaged_picture_does_not_spoil_the_report(self):
        lines = self.run_case("--cells 20")
        details = named(lines, "shock.lineout")[0]["details"]
        details.update(picture="0.5,nan,inf,-1e300 1,2", exact="<b>", title="<script>")
        page = self.page_of(lines)
        self.assertNotIn("<script>", page)
        self.assertNotRegex(page, r"='-?(nan|inf)")


class BadInput(ShockTest):
    def refusal(self, options, **more):
        command = f"workload shock --quick --device cpu --lineout line.csv {options}"
        message = self.refused(*command.split(), **more)
        self.assertEqual(list(self.folder.iterdir()), [])
        return message

    def test_each_is_refused_with_its_cause(self):
        for options, words in [
            ("--cells 9 --left -1,0,1", "negative density in cell 0 at time 0"),
            ("--cells 9x8 --right 1,0,-1", "negative pressure in cell (8, 7) at time 0"),
            ("--right 0,0,1", "a vacuum, with no density in the cell at (1, 1, 1) at time 0"),
            ("--cells 10 --left 1,-6,1 --right 1,6,1", "vacuum opens in cell 5 at time 0"),
            ("--cells 10 --left 1,6,1", "cell 0 at time 0: the left gas leaves its wall"),
            ("--cells 10 --right 1,-6,1", "cell 9 at time 0: the right gas leaves its wall"),
            ("--left 1,nan,1", "3 numbers"),
            ("--left 1e200,0,1", "density of 1e+200"),
            ("--cells 4x4 --plane z", "no such axis"),
            ("--cells 4x0", "whole numbers"),
            ("--cells 4.5", "whole numbers"),
            ("--cells 2x2x2x2", "N[xN[xN]]"),
            ("--end-time 0", "above 0"),
            ("--cells 10 --end-time 1e12", "an earlier --end-time"),
            ("--cells 99999x99999x99999", "give fewer"),
            ("--lineout -", "standard output"),
            ("--json ./line.csv", "--json and --lineout both name ./line.csv"),
        ]:
            with self.subTest(options):
                self.assertIn(words, self.refusal(options))

    def test_the_guides_examples_stop_as_it_says(self):
        guide = (SOURCE / "docs" / "shock.md").read_text()
        section = guide.split("## Problems that stop")[1].split("##")[0]
        examples = re.findall(r"\| `(--.*)` \|", section)
        self.assertEqual(len(examples), 4)
        for options in examples:
            with self.subTest(options):
                self.assertRegex(self.refusal(options), r"cell.* at time \d")

    def test_a_run_that_is_cut_short_leaves_the_old_line_out(self):
        (self.folder / "line.csv").write_text("old")
        lines = self.run_case("--cells 2000 --end-time 1000 --time-limit 0.5")
        self.assertEqual([r["status"] for r in named(lines, "shock.rate")], ["skipped"])
        self.assertEqual((self.folder / "line.csv").read_text(), "old")
        self.assertEqual(list(self.folder.glob("*line*")), [self.folder / "line.csv"])

    def test_lost_positivity_stops_with_the_cell_and_the_time(self):
        for device in fast_devices():
            message = self.refusal(f"{FAILING} --device {device}")
            self.assertRegex(message, r"positivity was lost in cell 24 at time 0\.00036\d+,")

    def test_every_rank_stops_for_a_cell_that_one_holds(self):
        command = f"workload shock --quick --device cpu {FAILING} --json -".split()
        alone = self.headroom(*command, status=2, env=ONE_THREAD)
        shared = self.headroom(*command, status=2, env=ONE_THREAD, launcher=mpirun(3))
        self.assertIn(alone.stderr[alone.stderr.index("positivity") :], shared.stderr)
        self.assertNotIn("nan", shared.stdout.lower())

    def test_more_ranks_than_cells_are_refused(self):
        command = ["workload", "shock", "--device", "cpu", "--cells", "2"]
        self.assertIn("--cells 2", self.headroom(*command, status=2, launcher=mpirun(3)).stderr)
