"""report.html, as Chromium lays it out."""

import html
import itertools
import json
import math
import random
import re
import shutil
import subprocess
import unittest
import urllib.parse
from pathlib import Path
from xml.etree import ElementTree

from harness import SOURCE, ProgramTest, parse_lines
from made_up import as_text, closing, context, record, survey, workload
from made_up_profile import LONG_NAME, faulty, job

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
INSPECTOR = (Path(__file__).parent / "inspect_page.js").read_text()
SAVED = "data:image/svg+xml,"
PREFIXES = {"": 1, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}
EVIL = "<img src=x onerror=alert(1)>'\" onload='a()' &amp;</title></svg><script>"


def overlap(first, second):
    """Two convex shapes overlap unless the direction across some edge separates them."""
    for shape in (first, second):
        for (x0, y0), (x1, y1) in zip(shape, shape[1:3]):
            a, b = ([(y0 - y1) * x + (x1 - x0) * y for x, y in s] for s in (first, second))
            if max(a) <= min(b) or max(b) <= min(a):
                return False
    return True


def read_off(ticks, pixel):
    """The value at a pixel of a logarithmic axis, judged from its labels as a reader would."""

    def logarithm(label):
        number, prefix = re.match(r"([\d.,]+) ?([kMGTP]?)", label).groups()
        return math.log(float(number.replace(",", "")) * PREFIXES[prefix])

    (low, start), (high, end) = ticks[0], ticks[-1]
    along = (pixel - start) / (end - start)
    return math.exp(logarithm(low) + along * (logarithm(high) - logarithm(low)))


def with_evil_text(value, key=None):
    """Adds markup to every text but those that give the results their structure."""
    if isinstance(value, dict):
        return {name: with_evil_text(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [with_evil_text(item) for item in value]
    return (
        EVIL + value if isinstance(value, str) and key not in ("status", "axis", "unit") else value
    )


def crowded():
    """Roofs, workloads and curves that all want the same room."""
    chance = random.Random(2)
    yield context()
    for index in range(8):
        name = f"A roof with a long name {index}"
        yield record(f"peak.{index}", 1e13 * chance.uniform(1, 1.2), "FLOP/s", roof=name)
        yield record(f"slope.{index}", 1e12 * chance.uniform(1, 3), roof=f"Level {index}")
        yield {**workload(chance.uniform(5e-3, 6e-3), 1e12, 1e13), "name": f"work.{index}"}
        for size in range(10, 30):
            value, params = chance.uniform(1, 1.1), {"kind": "WM" * 9 * index, "bytes": 2**size}
            yield record("new.sweep", value, params=params, axis="bytes")
    for size in range(30):
        yield record("steps", 1 + size, "s", {"n": size}, axis="n", level=f"Level {size // 3}")


class PageTest(ProgramTest):
    def page(self, lines):
        return self.headroom("report", "-", "--html", "-", input=as_text(lines)).stdout

    def inspect(self, lines, width=1200):
        frame = f"<iframe id=page width={width} srcdoc='{html.escape(self.page(lines))}'></iframe>"
        wrapper = self.folder / "wrapper.html"
        text = f"<meta charset=utf-8>{frame}<pre id=facts></pre><script>{INSPECTOR}</script>"
        wrapper.write_text(text, encoding="utf-8")
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        command = [CHROMIUM, *flags, f"--user-data-dir={self.folder}/profile", "--dump-dom"]
        dom = subprocess.run(
            [*command, wrapper.as_uri()], capture_output=True, timeout=120, check=True
        ).stdout.decode()
        return json.loads(urllib.parse.unquote(re.search('<pre id="facts">(.*?)</pre>', dom)[1]))

    def assert_legible(self, chart):
        for label in chart["labels"]:
            for x, y in label["corners"]:
                self.assertTrue(0 <= x <= chart["size"][0] and 0 <= y <= chart["size"][1], label)
        for a, b in itertools.combinations(chart["labels"], 2):
            self.assertFalse(overlap(a["corners"], b["corners"]), (chart["title"], a, b))

    def assert_inert(self, facts):
        self.assertFalse({"script", "img", "link", "iframe", "image", "use"} & set(facts["tags"]))
        for name, value in facts["attributes"]:
            self.assertNotRegex(name, "^on|src")
            self.assertTrue("href" not in name or value.startswith(("#", SAVED)), value)

    def test_charts_stand_alone(self):
        page = self.page(survey())
        self.assertNotRegex(page, r"url\(|@import")
        saved = [
            urllib.parse.unquote(svg) for svg in re.findall(f'"{re.escape(SAVED)}([^"#]*)"', page)
        ]
        self.assertEqual(saved, re.findall("<svg.*?</svg>\n", page, re.S))
        self.assertEqual(len(saved), 12)
        for chart in map(ElementTree.fromstring, saved):
            self.assertEqual(chart.tag, "{http://www.w3.org/2000/svg}svg")
            self.assertRegex(" ".join(chart.itertext()), "(?s)Example [CG]PU.*n01.*2026-01-02")

    def test_problems_come_first(self):
        self.assertIn("All clear", self.page(survey()))
        page = self.page([*survey(), record("memory.copy", "bit 3 is stuck", status="failed")])
        self.assertNotIn("All clear", page)
        self.assertLess(page.index("bit 3 is stuck"), page.index("TB/s"))

    def test_odd_values_draw_no_odd_shapes(self):
        values = [0, -1, 5e-324, 1e-30, 1e30, 1.7e308]
        lines = [context(), closing()]
        for index, (x, y) in enumerate(itertools.product(values, values)):
            lines.append(record(f"s{index % 7}", y, params={"n": x}, limit=x, axis="n"))
            lines.append(record(f"r{index}", y, ["B/s", "OP/s"][index % 5 % 2], roof=str(index)))
        self.assertNotRegex(self.page(lines), r"='[^']*\b(nan|inf)\b")

    @unittest.skipUnless(CHROMIUM, "Chromium is not installed")
    def test_a_survey_on_a_narrow_window(self):
        facts = self.inspect(survey(), width=380)
        self.assert_inert(facts)
        self.assertEqual(facts["overflow"], 0)
        self.assertEqual(len(facts["charts"]), 12)
        for chart in facts["charts"]:
            self.assert_legible(chart)
        labels = {label["text"] for chart in facts["charts"] for label in chart["labels"]}
        wanted = {"DRAM: 3.00 TB/s", "FP64: 32.0 TFLOP/s", "L2: 140 ns", "pageable", "triad"}
        self.assertLessEqual(wanted | {"Orbital: 42%"}, labels)

    @unittest.skipUnless(CHROMIUM, "Chromium is not installed")
    def test_the_roofline_agrees_with_the_numbers(self):
        chart = self.inspect(survey())["charts"][0]
        self.assertIn("Roofline: Example GPU", chart["title"])

        def stands_at(pixel, intensity, rate):
            x, y = read_off(chart["x"], pixel[0]), read_off(chart["y"], pixel[1])
            return abs(x / intensity - 1) < 0.01 and abs(y / rate - 1) < 0.01

        [pin] = chart["pins"]
        self.assertTrue(stands_at(pin, 4e10 / 4e8, 4e10 / 1.5e-3))
        ends = [line[-1] for line in chart["lines"]]
        self.assertTrue(any(stands_at(end, 100, 6.4e13) for end in ends), "the stalk meets FP32")
        self.assertTrue(any(stands_at(end, 128 / 3, 1.28e14) for end in ends), "DRAM meets FP16")

    @unittest.skipUnless(CHROMIUM, "Chromium is not installed")
    def test_a_real_roofline_names_every_workload_and_slope(self):
        saved = SOURCE / "tests/released/0.1/h100.survey.jsonl"
        chart = self.inspect(parse_lines(saved.read_text()))["charts"][0]
        self.assert_legible(chart)
        labels = [label["text"] for label in chart["labels"]]
        self.assertEqual(sum(text.endswith("%") for text in labels), len(chart["pins"]))
        self.assertEqual(sum(text.endswith("TB/s") for text in labels), 3)

    @unittest.skipUnless(CHROMIUM, "Chromium is not installed")
    def test_crowded_labels_do_not_overlap(self):
        charts = self.inspect(crowded())["charts"]
        self.assertEqual(len(charts), 4)
        for chart in charts:
            self.assert_legible(chart)

    @unittest.skipUnless(CHROMIUM, "Chromium is not installed")
    def test_names_stay_text(self):
        facts = self.inspect(with_evil_text([*survey(), record("x", "no", status="failed")]))
        self.assert_inert(facts)
        self.assertIn(EVIL + "Memory triad", facts["text"])
        self.assertEqual(facts["overflow"], 0)
        self.assertGreater(len(facts["charts"]), 10)
        for chart in facts["charts"]:
            self.assert_legible(chart)

    @unittest.skipUnless(CHROMIUM, "Chromium is not installed")
    def test_a_profiles_roofline_agrees_with_the_numbers(self):
        facts = self.inspect(faulty(), width=380)
        self.assertEqual(facts["overflow"], 0)
        self.assertIn(LONG_NAME, html.unescape(self.page(faulty())))
        [chart] = facts["charts"]
        self.assert_legible(chart)
        stencil = next(line for line in chart["lines"] if len(line) == 3)
        self.assertEqual(stencil[0], chart["pins"][0])
        for (x, y), intensity in zip(stencil, (0.5, 0.25, 0.1), strict=True):
            self.assertAlmostEqual(read_off(chart["x"], x) / intensity, 1, delta=0.01)
            self.assertAlmostEqual(read_off(chart["y"], y) / 6e11, 1, delta=0.01)

    @unittest.skipUnless(CHROMIUM, "Chromium is not installed")
    def test_a_profiles_names_stay_text(self):
        text = as_text(job(20))
        for name in (
            "stencil",
            "step",
            "solver.cu",
            "./app",
            "Example GPU",
            "MPI_Allreduce",
            "base",
        ):
            text = text.replace(name, json.dumps(EVIL)[1:-1])
        facts = self.inspect(map(json.loads, text.splitlines()))
        self.assert_inert(facts)
        self.assertIn(EVIL, facts["text"])
        self.assertEqual(len(facts["charts"]), 2)
