"""The orbital workload's choices of orbitals, its densities, its files and its sharing."""

import array
import ast
import filecmp
import math
import os
import re
import resource
import subprocess

from harness import (
    PUBLIC_DATA,
    SOURCE,
    ProgramTest,
    has_gpu,
    mpirun,
    named,
    needs_no_sanitizer,
    needs_public_data,
)

C60 = SOURCE / "data" / "c60.molden"
ORBITAL = ("workload", "orbital")
EXPONENT = 0.7
# One Gaussian's s, px, py and pz are orthonormal. Each is (function, spin, energy, occupation).
RESTRICTED = [(3, "Alpha", 0.3, 0), (1, "Alpha", -2, 2), (4, "Alpha", 0.1, 0), (2, "Alpha", -1, 1)]
UNRESTRICTED = [(1, "Alpha", -2, 1), (2, "Alpha", -1, 1), (4, "Beta", -1, 1), (3, "Beta", 1, 0)]
CENTRE = (0.25, -0.5, 0.125)


def atom_file(orbitals):
    text = "[Molden Format]\n[Atoms] AU\nLi 1 3 {} {} {}\n".format(*CENTRE)
    text += f"[GTO]\n1 0\ns 1\n{EXPONENT} 1\np 1\n{EXPONENT} 1\n\n[MO]\n"
    for function, spin, energy, occupation in orbitals:
        text += f"Sym= f{function}\nEne= {energy}\nSpin= {spin}\nOccup= {occupation}\n"
        text += "".join(f"{i} {float(i == function)}\n" for i in range(1, 5))
    return text


def basis_function(function, at):
    s = (2 * EXPONENT / math.pi) ** 0.75 * math.exp(-EXPONENT * math.dist(at, CENTRE) ** 2)
    if function == 1:
        return s
    return s * 2 * math.sqrt(EXPONENT) * (at[function - 2] - CENTRE[function - 2])


def read_npy(path):
    data = path.read_bytes()
    end = 10 + int.from_bytes(data[8:10], "little")
    header = ast.literal_eval(data[10:end].decode())
    assert data[:8] == b"\x93NUMPY\1\0" and end % 64 == 0 and not header["fortran_order"]
    return header["shape"], array.array({"<f4": "f", "<f8": "d"}[header["descr"]], data[end:])


def grid_options(points, spacing):
    origin = [-spacing * (n // 2) for n in points]
    words = ("--grid", "x".join(map(str, points)), "--origin=" + ",".join(map(str, origin)))
    return origin, (*words, "--spacing", spacing)


class FieldTest(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "r.molden").write_text(atom_file(RESTRICTED))
        (self.folder / "u.molden").write_text(atom_file(UNRESTRICTED))

    def run_on(self, device, *arguments, **more):
        return self.measure(*ORBITAL, *arguments, "--device", device, **more)

    def check_values(self, device, arguments, exact, delta, points=(3, 34, 35), spacing=0.125):
        origin, grid = grid_options(points, spacing)
        lines = self.run_on(device, *arguments, *grid, "--npy", "out.npy")
        shape, values = read_npy(self.folder / "out.npy")
        self.assertEqual((shape, len(values)), (points, math.prod(points)))
        for i in range(len(values) - 1, -1, -(1 + 2 * (len(values) // 9973))):
            index = (i // points[2] // points[1], i // points[2] % points[1], i % points[2])
            at = [o + n * spacing for o, n in zip(origin, index)]
            self.assertAlmostEqual(values[i], exact(at), delta=delta, msg=index)
        return lines


class Choices(FieldTest):
    def chosen(self, *arguments):
        lines = self.run_on("cpu", *arguments, "--grid=2x2x2", "--npy=out.npy")
        return [record["params"]["orbital"] for record in named(lines, "orbital.rate")]

    def test_the_list_names_orbitals_by_energy(self):
        lines = self.headroom(*ORBITAL, "r.molden", "--list").stdout.splitlines()
        self.assertIn("1 atom, 4 basis functions, 3 electrons", lines[0])
        self.assertEqual(lines[3].split(), ["1", "alpha", "lumo+1", "0.300000", "0.000000", "f3"])
        self.assertEqual([line.split()[2] for line in lines[4:]], ["homo-1", "lumo", "homo"])

    def test_names_lists_and_ranges(self):
        for text, numbers in (
            ("HOMO", [4]),
            ("lumo+1", [1]),
            ("homo+1", [3]),
            ("3, 1,3", [1, 3]),
            ("2-4", [2, 3, 4]),
            ("homo-lumo", [3, 4]),
            ("homo-1..homo", [2, 4]),
            ("homo-1-lumo+1", [1, 2, 3, 4]),
        ):
            self.assertEqual(self.chosen("r.molden", "--orbital", text), numbers, text)
        self.assertEqual(self.chosen("u.molden", "--spin=beta", "--orbital=lumo"), [2])

    def test_each_orbital_gets_its_own_files(self):
        origin, grid = grid_options((1, 1, 1), 1)
        self.run_on("cpu", "r.molden", "--orbital=1,4", *grid, "--cube=a.b.cube", "--npy=c")
        for number in (1, 4):
            exact = basis_function(RESTRICTED[number - 1][0], origin)
            text = (self.folder / f"a.b_{number}.cube").read_text()
            self.assertEqual([word[0] for word in text.split("\n")[1].split()[2::3]], list("XYZ"))
            self.assertAlmostEqual(float(text.split()[-1]), exact, 5)
            self.assertAlmostEqual(read_npy(self.folder / f"c_{number}")[1][0], exact, 5)

    def test_bad_choices_name_their_cause_and_write_nothing(self):
        for name, occupation in (("closed", 2), ("natural", 0.4), ("halved", 1), ("empty", 0)):
            (self.folder / name).write_text(atom_file([(1, "Alpha", -1, occupation)]))
        (self.folder / "out_2").write_text(atom_file(RESTRICTED))
        before = set(self.folder.iterdir())
        for arguments, cause in (
            (["r.molden", "--orbital=1,lumo+2"], "1 to 4, or homo-1 to lumo+1"),
            (["r.molden", "--orbital=0"], "no alpha orbital 0"),
            (["r.molden", "--orbital=1-99999999999999999999"], "no alpha orbital 9"),
            (["r.molden", "--orbital=3-2"], "backwards"),
            *((["r.molden", f"--orbital={bad}"], "ranges") for bad in (" ", "1,", "1.5", "homos")),
            (["r.molden", "--density=spin", "--orbital=1"], "leave out"),
            (["r.molden", "--list"], "only prints"),
            (["r.molden", "--npy=out"], "both"),
            (["out_2", "--orbital=1-2"], "and the input both name out_2"),
            (["r.molden", "--orbital=1-2", "--json=out_2"], "and --json both name out_2"),
            (["closed", "--density=spin"], "singly occupied"),
            (["natural", "--density=spin"], "fractional"),
            (["halved", "--density=spin"], "one spin alone"),
            (["empty", "--density=electron"], "no orbital is occupied"),
            (["empty", "--orbital=homo"], "no alpha orbital homo"),
        ):
            self.assertIn(cause, self.refused(*ORBITAL, *arguments, "--device=cpu", "--cube=out"))
        self.assertEqual(set(self.folder.iterdir()), before)

    def test_occupations_that_stand_in_the_place_of_energies_are_used(self):
        natural = [(1, 1.98, 1), (2, 1.9, 1), (3, 0.1, 0), (4, 0.02, 0)]
        for flags in (True, False):
            rows = [(f, "Alpha", n, flag if flags else n) for f, n, flag in natural]
            (self.folder / "n").write_text(atom_file(rows))
            self.assertEqual(self.chosen("n", "--orbital=homo,lumo"), [2, 3])
            lines = self.run_on("cpu", "n", "--density=electron")
            self.assertAlmostEqual(named(lines, "orbital.integral")[0]["value"], 4, delta=1e-4)
            self.assertIn("Ene= read as", named(lines, "orbital.rate")[0]["details"]["summary"])

    def test_a_report_tells_molecules_apart_by_their_names(self):
        for name, file, side in ("a", "r", 4), ("b", "u", 4), ("c", "r", 5):
            case = f"{file}.molden", "--density=electron", f"--grid={side}x4x4", "--npy=out"
            self.headroom(*ORBITAL, *case, "--device=cpu", "--json", name)
        said = self.headroom("report", "a", "b").stdout
        self.assertIn("Electron density (r.molden)", said)
        self.assertIn("Electron density (u.molden)", said)
        said = self.headroom("report", "a", "b", "c").stdout
        self.assertNotIn("(r.molden)", said)
        for words in "(u.molden)", "grid 4x4x4", "grid 5x4x4":
            self.assertIn(words, said)

    def test_only_a_closed_shell_from_cfour_has_its_occupations_doubled(self):
        alpha = [(1, "Alpha", -2, 1), (2, "Alpha", -1, 1)]
        for rows, dialect, electrons in (
            (alpha, "cfour", 4),
            (alpha, "standard", 2),
            ([*alpha, (1, "Beta", -1, 0)], "cfour", 2),
            ([*alpha, (3, "Alpha", -1, 1)], "cfour", 3),
        ):
            (self.folder / "c").write_text(atom_file(rows).replace("Li 1 3", "Be 1 4"))
            said = self.headroom(*ORBITAL, "c", "--list", "--dialect", dialect).stdout
            self.assertIn(f" {electrons} electrons", said)
            self.assertEqual("read as a pair" in said, electrons == 4)


class Values(FieldTest):
    def check_fields(self, device):
        def density(weights):
            return lambda at: sum(w * basis_function(f, at) ** 2 for f, w in weights.items())

        for arguments, exact in (
            (["r.molden", "--orbital=lumo"], lambda at: basis_function(4, at)),
            (["r.molden", "--density=electron"], density({1: 2, 2: 1})),
            (["r.molden", "--density=spin"], density({2: 1})),
            (["u.molden", "--density=electron"], density({1: 1, 2: 1, 4: 1})),
            (["u.molden", "--density=spin"], density({1: 1, 2: 1, 4: -1})),
        ):
            for precision, delta in (("fp32", 1e-6), ("fp64", 1e-12)):
                with self.subTest(arguments=arguments, precision=precision):
                    self.check_values(device, [*arguments, "--precision", precision], exact, delta)

    def test_fields_match_their_formulas_on_the_cpu(self):
        self.check_fields("cpu")

    def test_fields_match_their_formulas_on_debug(self):
        self.check_fields("debug")

    def test_fields_match_their_formulas_on_a_gpu(self):
        self.need_gpu()
        self.check_fields("cuda:0")

    def check_doubles(self, source, table, delta):
        rows = [line.split() for line in table.read_text().splitlines() if line[0] != "#"]
        for number, spin, *at, value in rows[::5]:
            chosen = ("--orbital", number, "--spin", spin, "--origin=" + ",".join(at))
            self.run_on("cpu", source, *chosen, "--grid=1x1x1", "--precision=fp64", "--npy=out")
            self.assertAlmostEqual(read_npy(self.folder / "out")[1][0], float(value), delta=delta)

    def test_c60_in_double_precision(self):
        self.check_doubles(C60, SOURCE / "tests" / "data" / "c60.expected.tsv", 1e-8)

    @needs_public_data
    def test_h_shells_in_double_precision(self):
        source = PUBLIC_DATA / "orbitals" / "public" / "psi4_cuh_h.molden"
        self.check_doubles(source, source.with_suffix(".expected.tsv"), 1e-7)

    def test_a_cube_in_double_precision_holds_the_same_values(self):
        self.run_on("cpu", "r.molden", "--grid=2x2x401", "--precision=fp64", "--cube=c", "--npy=n")
        words = " ".join((self.folder / "c").read_text().splitlines()[7:]).split()
        values = array.array("f", read_npy(self.folder / "n")[1])
        self.assertEqual(words, [f"{value:.5E}" for value in values])

    def test_the_integral_counts_electrons_and_warns_of_a_small_box(self):
        for arguments, exact in (
            (["r.molden"], 1),
            (["r.molden", "--density=electron"], 3),
            (["u.molden", "--density=spin"], 1),
        ):
            (whole,) = named(self.run_on("cpu", *arguments), "orbital.integral")
            self.assertAlmostEqual(whole["value"], exact, delta=1e-5)
            self.assertEqual((whole["details"]["expected"], whole.get("warnings")), (exact, None))
        corner = "--origin=" + ",".join(str(x + 0.1) for x in CENTRE)
        (octant,) = named(self.run_on("cpu", "r.molden", corner), "orbital.integral")
        self.assertAlmostEqual(octant["value"], 1 / 8, delta=1e-5)
        self.assertIn("box", octant["warnings"][0])

    def test_the_box_grows_to_hold_what_is_diffuse_and_no_more(self):
        for exponent in (0.05, 0.002):
            text = atom_file(RESTRICTED).replace(f"p 1\n{EXPONENT}", f"p 1\n{exponent}")
            (self.folder / "d").write_text(text)
            for field in ("--orbital=homo", "--density=spin"):
                (whole,) = named(self.run_on("cpu", "d", field), "orbital.integral")
                self.assertAlmostEqual(whole["value"], 1, delta=1e-3)
                points = int(whole["params"]["grid"].split("x")[0])
                self.assertLess(points, 103)
                self.assertLess(points * whole["params"]["spacing"], 5.5 / math.sqrt(exponent))
            (tight,) = named(self.run_on("cpu", "d", "--orbital=homo-1"), "orbital.integral")
            self.assertEqual(tight["params"]["grid"], "51x51x51")


class Streaming(FieldTest):
    def test_slabs_of_layers_planes_and_rows_join_up(self):
        for points, spacing in (((70, 400, 400), 2**-6), ((9, 1100, 1100), 2**-8)):
            lines = self.check_values(
                "cpu", ["r.molden"], lambda at: basis_function(2, at), 1e-6, points, spacing
            )
            self.assertGreater(named(lines, "orbital.rate")[0]["details"]["slabs"], 1)

    def test_a_long_axis_is_cut_without_a_seam(self):
        """C60's tables allow some thousands of points an axis. Every 100th is a short grid's."""
        for axis in range(3):
            found = []
            for count, spacing in ((9001, 0.001), (91, 0.1)):
                points = "x".join(str(count if i == axis else 1) for i in range(3))
                grid = ("--grid", points, "--origin=-3,-2,-1", "--spacing", spacing)
                lines = self.run_on("cpu", *grid, "--cube=out")
                rows = (self.folder / "out").read_text().splitlines()[66:]
                found.append([float(word) for row in rows for word in row.split()])
                self.assertEqual(len(rows), -(-count // 6) if axis == 2 else count)
                self.assertEqual(
                    named(lines, "orbital.rate")[0]["details"]["slabs"] > 1, count > 91
                )
            self.assertEqual(len(found[0]), 9001)
            for fine, coarse in zip(found[0][::100], found[1]):
                self.assertAlmostEqual(fine, coarse, delta=2e-6)

    @needs_no_sanitizer
    def test_a_grid_larger_than_memory_is_saved(self):
        def limit_memory():
            resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

        os.mkfifo(self.folder / "pipe")
        count = ["wc", "-c", self.folder / "pipe"]
        with subprocess.Popen(count, stdout=subprocess.PIPE, text=True) as reader:
            limited = {"preexec_fn": limit_memory, "env": {"OMP_NUM_THREADS": "2"}}
            try:
                lines = self.run_on(
                    "cpu", "r.molden", "--grid=500x500x500", "--npy=pipe", **limited
                )
                self.assertEqual(int(reader.communicate()[0].split()[0]), 128 + 4 * 500**3)
            finally:
                reader.kill()
        self.assertAlmostEqual(named(lines, "orbital.integral")[0]["value"], 1, delta=1e-5)


class Sharing(FieldTest):
    def check_shares(self, lines, places):
        shares = named(lines, "orbital.share")
        self.assertEqual(sorted((share["rank"], share["device"]) for share in shares), places)
        self.assertAlmostEqual(sum(share["value"] for share in shares), 1)
        for share in shares:
            self.assertGreaterEqual(share["details"]["idle_seconds"], 0)
            self.assertNotIn("warnings", share)
        return shares

    def check_team(self, devices):
        for arguments, exact in (
            (["r.molden"], lambda at: basis_function(2, at)),
            (["r.molden", "--density=spin"], lambda at: basis_function(2, at) ** 2),
        ):
            lines = self.check_values(
                ",".join(devices), arguments, exact, 1e-6, (70, 130, 5), 2**-4
            )
            self.check_shares(lines, [(0, device) for device in sorted(devices)])
            (rate,) = named(lines, "orbital.rate") + named(lines, "orbital.rate_to_host")
            self.assertEqual(rate["params"]["devices"], ",".join(devices))

    def test_devices_share_one_grid(self):
        self.check_team(["debug", "cpu"])

    def test_a_gpu_and_the_cpu_share_one_grid(self):
        self.need_gpu()
        self.check_team(["cuda:0", "cpu"])

    def test_a_density_is_shared_in_runs_of_columns_that_need_not_divide_a_slab(self):
        def exact(at):
            return 2 * basis_function(1, at) ** 2 + basis_function(2, at) ** 2

        for points in ((90, 70, 3), (200, 220, 2), (5, 5, 5)):
            arguments = ["r.molden", "--density=electron"]
            self.check_values("debug,cpu", arguments, exact, 1e-6, points, 2**-5)

    def test_a_device_named_again_is_another_and_changes_no_bit(self):
        for device in ["cpu", "debug"] + ["cuda:0"] * has_gpu():
            grid = "--grid=200x200x70" if device == "cuda:0" else "--grid=70x100x5"
            for field in ("--orbital=5", "--density=electron"):
                self.run_on(device, C60, field, grid, "--npy=one")
                lines = self.run_on(f"{device},{device}", C60, field, grid, "--npy=two")
                shares = self.check_shares(lines, [(0, device), (0, f"{device}#2")])
                self.assertTrue(all(share["value"] > 0 for share in shares))
                self.assertTrue(filecmp.cmp(self.folder / "one", self.folder / "two", False))

    def test_a_survey_still_measures_each_device(self):
        lines = self.measure("survey", "--quick", "--only=orbital", "--device=cpu,debug,cpu")
        self.assertEqual([r["device"] for r in named(lines, "orbital.rate")], ["cpu", "debug"])
        self.assertEqual(named(lines, "orbital.share"), [])

    def test_ranks_write_the_same_bytes_as_one_process(self):
        arguments = (C60, "--density=electron", "--grid=70x33x20", "--cube=c", "--npy=n")
        results = []
        for ranks in (1, 2, 4):
            lines = self.run_on("cpu", *arguments, launcher=mpirun(ranks) if ranks > 1 else ())
            (integral,), (drawn,) = named(lines, "orbital.integral"), named(lines, "orbital.slice")
            files = [(self.folder / name).read_bytes() for name in "cn"]
            results.append((files, round(integral["value"], 9), drawn["details"]))
            self.assertTrue(results[-1] == results[0], ranks)
            if ranks > 1:
                shares = self.check_shares(lines, [(rank, "cpu") for rank in range(ranks)])
                self.assertEqual(sum(share["value"] > 0 for share in shares), min(ranks, 3))

    def test_ranks_time_one_grid_together(self):
        lines = self.run_on("cpu", "r.molden", launcher=mpirun(2))
        (rate,) = named(lines, "orbital.rate", ranks=2)
        self.assertGreaterEqual(len(rate["samples"]), 3)

    def test_ranks_stop_together_when_the_write_fails(self):
        arguments = (*ORBITAL, "r.molden", "--device=cpu", "--cube=/dev/full")
        done = self.headroom(*arguments, launcher=mpirun(2), status=1)
        self.assertIn("cannot write /dev/full", done.stderr)


class Picture(FieldTest):
    def test_the_report_draws_both_lobes_where_they_are(self):
        name = "<b>&.molden"
        (self.folder / name).write_text(atom_file(RESTRICTED))
        for number, axis in ((4, 0), (3, 1)):  # px is positive on the right, and pz at the top
            self.headroom(*ORBITAL, name, "--device=cpu", "--orbital", number, "--json=out.jsonl")
            self.headroom("report", "out.jsonl", "--html=page.html")
            (self.folder / "out.jsonl").unlink()
            page = (self.folder / "page.html").read_text()
            self.assertNotIn(name, page)
            (figure,) = re.findall("<figure class='slice'>.*?</figure>", page)
            self.assertLess(len(figure), 20000)
            lobes = []
            for colour in ("#d9480f", "#1971c2"):
                paths = "".join(re.findall(f"stroke='{colour}'[^>]*", figure))
                lobes.append([int(at[axis]) for at in re.findall(r"M(\d+) (\d+)", paths)])
            later, earlier = lobes if axis == 0 else reversed(lobes)
            self.assertGreater(min(later), max(earlier))
