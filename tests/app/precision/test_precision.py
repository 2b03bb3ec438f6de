"""headroom workload precision, against exact fractions."""

import json
import math
import random
import struct
from fractions import Fraction

from harness import SOURCE, ProgramTest, has_gpu, libraries_from, named, parse_lines

FORMS = (
    "fp64 fp32 tf32x3 bf16x6 fp16x3 bf16x3 tf32 fp16 fp16-scaled bf16 e4m3 e4m3-scaled e5m2-e4m3 "
    "int8 int8-scaled"
).split()

# Significant bits, and the exponent of the smallest normal number.
FORMATS = {
    "fp32": (24, -126),
    "tf32": (11, -126),
    "bf16": (8, -126),
    "fp16": (11, -14),
    "e4m3": (4, -6),
    "e5m2": (3, -14),
    "int8": (7, 6),
}
LARGEST = {"fp16": 65504, "e4m3": 448, "int8": 127}


def npy_header(shape, descr="<f8", fortran=False):
    text = f"{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text


def npy(matrix, descr="<f8", fortran=False):
    values = [x for line in (zip(*matrix) if fortran else matrix) for x in line]
    layout = f"{descr[0]}{len(values)}{dict(f8='d', f4='f', f2='e')[descr[1:]]}"
    return npy_header((len(matrix), len(matrix[0])), descr, fortran) + struct.pack(layout, *values)


def normal(seed, rows, columns, scale=1.0):
    draw = random.Random(seed)
    return [[scale * draw.gauss(0, 1) for _ in range(columns)] for _ in range(rows)]


def each(function, matrix):
    return [[function(x) for x in row] for row in matrix]


def product(a, b):
    return [[sum(x * y for x, y in zip(row, column)) for column in zip(*b)] for row in a]


def rounded(value, name):
    bits, lowest = FORMATS[name]
    step = Fraction(2) ** (max(math.frexp(value)[1] - 1, lowest) - bits + 1)
    return round(Fraction(value) / step) * step


def converted(matrix, name, scaled):
    scale = LARGEST[name] / max(abs(x) for row in matrix for x in row) if scaled else 1
    return each(lambda x: rounded(x * scale, name) / Fraction(scale), matrix)


def errors(got, exact):
    """In the Frobenius norm, and of the worst element."""
    wrong = [abs(x - y) for rows in zip(got, exact) for x, y in zip(*rows)]
    right = [abs(x) for row in exact for x in row]
    squares = sum(x * x for x in wrong) / sum(x * x for x in right)
    return math.sqrt(squares), float(max(wrong) / max(right))


class PrecisionTest(ProgramTest):
    FILES = ("workload", "precision", "--a", "a.npy", "--b", "b.npy")

    def save(self, a, b, **layout):
        (self.folder / "a.npy").write_bytes(npy(a, **layout))
        (self.folder / "b.npy").write_bytes(npy(b, **layout))

    def compare(self, *more, device="cpu"):
        return self.measure(*self.FILES, "--device", device, *more)

    def by_form(self, lines, card="H100"):
        """The errors measured, or else those predicted for the card."""
        found = named(lines, "precision.error")
        return {
            r["params"]["form"]: r for r in found if r["params"].get("predicted_for", card) == card
        }

    def on_each_device(self, *more):
        """For each device, the errors of the forms that it has, and those it finds good enough."""
        for device in ["cpu"] + ["cuda:0"] * has_gpu():
            lines = self.compare("--quick", *more, device=device)
            forms = self.by_form(lines)
            self.assertEqual(list(forms), FORMS)
            held = {f: r for f, r in forms.items() if " or later" not in r.get("reason", "")}
            yield held, named(lines, "precision.choice")[-1]["details"]["within"].split(", ")

    def assert_close(self, got, want, share, what=None):
        self.assertAlmostEqual(got / want, 1, delta=share, msg=what)


class Errors(PrecisionTest):
    def test_a_coarse_format_has_the_error_of_its_rounded_inputs(self):
        a, b = normal(1, 7, 19), normal(2, 19, 5)
        exact = product(each(Fraction, a), each(Fraction, b))
        self.save(a, b)
        for forms, _ in self.on_each_device():
            for form in forms.keys() & FORMS[6:]:
                names = form.removesuffix("-scaled").split("-")
                scaled = form.endswith("-scaled")
                got = product(converted(a, names[0], scaled), converted(b, names[-1], scaled))
                norm, worst = errors(got, exact)
                self.assert_close(forms[form]["value"], norm, 0.005, form)
                self.assert_close(forms[form]["details"]["largest_error"], worst, 0.005, form)
                self.assertEqual(forms[form]["details"]["elements"], 35)

    def test_the_exact_product_is_finer_than_a_double(self):
        a, b = normal(3, 9, 1), normal(4, 1, 4)
        exact = product(each(Fraction, a), each(Fraction, b))
        self.save(a, b)
        for forms, _ in self.on_each_device():
            want = errors(each(Fraction, product(a, b)), exact)[0]
            self.assert_close(forms["fp64"]["value"], want, 1e-9)

    def test_a_split_loses_only_the_products_that_it_leaves_out(self):
        low = {"tf32x3": 2**-12, "fp16x3": 2**-12, "bf16x3": 2**-9}
        for form, part in low.items():
            self.save([[1 + part]], [[2 + 2 * part]])
            for forms, _ in self.on_each_device():
                self.assert_close(forms[form]["value"], (part / (1 + part)) ** 2, 1e-9, form)

    def test_splits_come_close_to_single_precision(self):
        self.save(normal(5, 17, 33, 0.01), normal(6, 33, 18))
        for forms, within in self.on_each_device("--tolerance", "1e-6"):
            self.assertEqual(within, [form for form in FORMS[:5] if form in forms])

    def test_small_integers_are_exact_unless_scaled(self):
        self.save([[1, -7, 3], [0, 5, 2]], [[2], [-3], [9]])
        for forms, _ in self.on_each_device():
            for form in forms:
                self.assertEqual(forms[form]["value"] == 0, form not in FORMS[8::3], form)

    def test_each_card_has_its_own_arithmetic(self):
        """A term survives alignment to 1 only within the 23, 24 or 25 bits that the card keeps."""
        for bits, keeping in [(24, ["A100", "H100"]), (25, ["H100"])]:
            self.save([[1, -1, 2**-12]], [[1], [1], [2.0 ** (12 - bits)]])
            lines = self.compare()
            for card in ["V100", "A100", "H100"]:
                self.assertEqual(self.by_form(lines, card)["fp16"]["value"], card not in keeping)

    def test_a_sample_finds_a_few_large_rows_and_the_diagonal(self):
        size, lossy = 1500, 1 + 2**-10
        column = [[1000 * lossy if i in (77, 1201) else 1] for i in range(size)]
        self.save(column, [[1] * size])
        want = errors(converted(column, "bf16", False), each(Fraction, column))[0]
        found = self.by_form(self.compare("--quick"))["bf16"]
        self.assertLess(found["details"]["elements"], size * size)
        self.assertIn("sample", found["counted"]["method"])
        self.assert_close(found["value"], want, 0.001)

        size = 200
        identity = [[i == j for j in range(size)] for i in range(size)]
        self.save(identity, each(lambda on: lossy if on else 2**-4, identity))
        found = self.by_form(self.compare("--quick"))["bf16"]
        self.assertLess(found["details"]["elements"], size * size)
        self.assert_close(found["value"], 2**-10 / math.sqrt(lossy**2 + (size - 1) / 256), 0.1)

    def test_hopper_does_as_predicted(self):
        self.need_gpu()
        self.save(normal(10, 20, 256), normal(11, 256, 30))
        lines = self.compare("--quick", device="cuda:0")
        if lines[0]["context"]["devices"][0]["architecture"] != "sm_90":
            self.skipTest("not Hopper")
        measured, predicted = self.by_form(lines), self.by_form(self.compare())
        for form in FORMS[3:]:
            self.assert_close(measured[form]["value"], predicted[form]["value"], 0.1, form)

    def test_the_layout_of_a_file_changes_nothing(self):
        a, b = (each(lambda x: float(rounded(x, "fp16")), normal(7, *n)) for n in [(6, 9), (9, 4)])
        results = []
        for descr, fortran in [("<f8", False), (">f8", False), ("<f4", True), (">f2", True)]:
            self.save(a, b, descr=descr, fortran=fortran)
            results.append(named(self.compare(), "precision.error"))
            self.assertEqual(results[-1], results[0])
        self.assertEqual([results[0][0]["params"][size] for size in "mnk"], [6, 4, 9])


class Range(PrecisionTest):
    def test_an_input_out_of_range_is_overflow_and_never_chosen(self):
        self.save([[1, 2, 3]], [[1, 1], [1, 1], [1, -65520]])
        for forms, within in self.on_each_device("--tolerance", "1e9"):
            for form in forms:
                overflows = form in ["fp16", "fp16x3", "e4m3", "e5m2-e4m3", "int8"]
                self.assertEqual(form not in within, overflows, form)
                if overflows:
                    self.assertIn("overflow: B[2, 1] is -65520", forms[form]["reason"])
                    self.assertNotIn("value", forms[form])

    def test_the_ends_of_a_range_are_inside_it(self):
        self.save([[-128, 127]], [[1], [2]])
        for forms, _ in self.on_each_device():
            self.assertEqual(forms["int8"]["value"], 0)
        self.save([[65519]], [[1]])
        for forms, _ in self.on_each_device():
            self.assert_close(forms["fp16"]["value"], 15 / 65519, 1e-9)

    def test_a_product_out_of_range_is_overflow(self):
        self.save([[1e25, 1]], [[1e25], [1]])
        for forms, within in self.on_each_device():
            self.assertIn("overflow: the product", forms["fp32"]["reason"])
            self.assertEqual(within, [form for form in ["fp64", *FORMS[8::3]] if form in forms])
        self.save([[1e200]], [[1e200]])
        for forms, within in self.on_each_device():
            self.assertTrue(all(r["reason"].startswith("overflow") for r in forms.values()))
            self.assertEqual(within, ["none"])

    def test_a_long_integer_sum_is_overflow(self):
        self.save([[1] * 140000], [[1]] * 140000)
        for forms, _ in self.on_each_device():
            self.assertEqual(forms["int8"]["value"], 0)
            self.assertIn("int32", forms["int8-scaled"]["reason"])

    def test_underflow_is_counted(self):
        self.save([[2**-25, 1.01 * 2**-25, 0, 1e-30]], [[1]] * 4)
        for forms, _ in self.on_each_device():
            lost = [forms[f]["details"]["input_underflows"] for f in ["fp32", "fp16", "int8"]]
            self.assertEqual(lost, [0, 2, 3])
        self.assertRegex(self.headroom(*self.FILES).stdout, r"fp16 .* 2 inputs underflow to 0")
        self.save([[1e-30]], [[1e-30, 1e-30]])
        for forms, _ in self.on_each_device():
            self.assertEqual(forms["fp32"]["value"], 1)
            self.assertEqual(forms["fp32"]["details"]["result_underflows"], 2)

    def test_a_product_of_zero(self):
        self.save([[0, 0]], [[1], [2]])
        for forms, within in self.on_each_device():
            self.assertEqual(within, list(forms))
        self.save([[1 + 2**-20, -1, -(2**-20)]], [[1]] * 3)
        for forms, _ in self.on_each_device():
            self.assertIn("exact product is zero", forms["fp16"]["reason"])


class Shown(PrecisionTest):
    def test_predictions_are_marked_and_have_no_speed(self):
        command = ["workload", "precision", "--quick", "--device", "cpu", "--json", "r.jsonl"]
        shown = self.headroom(*command).stdout
        lines = parse_lines((self.folder / "r.jsonl").read_text())
        self.assertEqual(named(lines, "precision.rate"), [])
        self.assertTrue(all("predicted_for" in r["params"] for r in lines[1:-1]))
        self.assertEqual(self.by_form(lines, "A100")["e4m3"]["reason"], "fp8 needs Ada or later")
        self.assertRegex(shown, r"tf32x3 +skipped +\* \S+ +\* \S+ +tf32 needs Ampere or later\n")
        self.assertIn("Predicted within 1e-05 on V100: fp64, fp32, fp16x3.", shown)
        self.assertEqual(self.headroom("report", "r.jsonl").stdout, shown)
        self.headroom("report", "r.jsonl", "--html", "r.html")
        self.assertIn("within 1e-05 on V100", (self.folder / "r.html").read_text())

    def test_a_gpu_names_its_fastest_form_within_the_tolerance(self):
        self.need_gpu()
        self.save(normal(8, 70, 300), normal(9, 300, 33))
        shown = self.headroom(*self.FILES, "--quick", "--tolerance", "1e-3", "--json", "r.jsonl")
        lines = parse_lines((self.folder / "r.jsonl").read_text())
        good = [f for f, r in self.by_form(lines).items() if r.get("value", 1) <= 1e-3]
        best = max(
            (named(lines, "precision.rate", form=f)[0] for f in good), key=lambda r: r["value"]
        )
        products = int(best["params"]["form"].partition("x")[2] or 1)
        self.assertEqual(best["counted"]["operations"], products * 2 * 70 * 300 * 33)
        self.assertIn(f"fastest form within 0.001 is {best['params']['form']}", shown.stdout)
        shown = self.headroom(*self.FILES, "--quick", "--tolerance", "1e-30")
        self.assertIn("No form is within 1e-30.", shown.stdout)

    def test_a_survey_runs_it_when_named(self):
        self.assertRegex(self.headroom("survey", "--help").stdout, "unless --only .*\n.* precision")
        shown = self.headroom("survey", "--quick", "--only", "precision", "--device", "cpu").stdout
        self.assertIn("Predicted within 1e-05 on H100", shown)

    def test_a_speed_stands_beside_its_peak(self):
        lines = parse_lines((SOURCE / "tests/fuzz/results/precision.jsonl").read_text())
        rate = named(lines, "precision.rate", form="bf16x3")[0]
        rate["limit"] = {"value": 4 * rate["value"], "kind": "hardware"}
        (self.folder / "r.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        shown = self.headroom("report", "r.jsonl").stdout
        self.assertRegex(shown, r"bf16x3 .*TFLOP/s +25% of peak\n")
        self.assertNotRegex(shown, r"fp64 .*% of peak")

    def test_a_gpu_without_cublas_gets_the_reason_and_predictions(self):
        self.need_gpu()
        self.save([[1.1]], [[2.2]])
        for version in [12, 13]:
            (self.folder / f"libcublasLt.so.{version}").write_text("not a library")
        lines = self.measure(*self.FILES, env=libraries_from(self.folder))
        self.assertIn("no cuBLAS", named(lines, "precision.rate")[0]["reason"])
        self.assertEqual(len(named(lines, "precision.choice", predicted_for="H100")), 1)


class BadInput(PrecisionTest):
    def test_a_bad_file_is_named_with_its_fault(self):
        for content, words in [
            (npy([[1, 2]])[:-1], "length"),
            (npy_header((1, 2), "<i8") + bytes(16), "type"),
            (npy_header((2,)) + bytes(16), "1 dimension,"),
            (npy_header((1, 2, 1)) + bytes(16), "3 dimensions"),
            (npy_header((0, 2)), "empty"),
            (npy([[1, 2, 3]]), "(1, 3) and b.npy is (2, 1)"),
            (npy([[1, 2], [3, 4], [math.nan, 5]]), "A[2, 0] is NaN"),
            (npy([[1, -math.inf], [3, 4], [5, 6]], fortran=True), "A[0, 1] is infinite"),
            (b"1,2\n", "not a .npy file"),
        ]:
            self.save([[1, 2]], [[1], [2]])
            (self.folder / "a.npy").write_bytes(content)
            error = self.refused(*self.FILES, "--json", "r.jsonl")
            self.assertIn("a.npy", error)
            self.assertIn(words, error)
            self.assertFalse((self.folder / "r.jsonl").exists())

    def test_bad_requests(self):
        self.save([[1, 2]], [[1, 2, 3], [4, 5, math.nan]])
        self.assertIn("b.npy: B[1, 2] is NaN", self.refused(*self.FILES))
        self.assertIn("--a needs --b", self.refused(*self.FILES[:4]))
        self.assertIn("--b needs --a", self.refused("workload", "precision", "--b", "b.npy"))
        self.assertIn("above 0", self.refused("workload", "precision", "--tolerance", "0"))
        self.save([[1e-200]], [[1e-200]])
        self.assertIn("underflow", self.refused(*self.FILES))

    def test_the_inputs_may_be_one_file_but_not_the_results(self):
        self.save([[1, 2], [3, 4]], [[1, 2], [3, 4]])
        self.headroom(*self.FILES[:5], "a.npy", "--device", "cpu")
        self.assertIn(
            "--json and --b both name b.npy", self.refused(*self.FILES, "--json", "b.npy")
        )

    def test_matrices_too_large_for_the_host(self):
        self.save([[1]], [[1]])
        with open(self.folder / "a.npy", "wb") as sparse:
            sparse.write(npy_header((2**38, 1), "<f2"))
            sparse.truncate(sparse.tell() + 2**39)
        self.assertIn("of host memory", self.refused(*self.FILES))

    def test_a_product_too_large_for_the_gpu(self):
        self.need_gpu()
        self.save([[1]] * 10**6, [[1] * 10**6])
        self.assertIn("cuda:0 has", self.refused(*self.FILES, "--device", "cuda:0"))
