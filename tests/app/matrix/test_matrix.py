"""`headroom probe matrix` from end to end."""

import re
import unittest
from pathlib import Path

from harness import ProgramTest, built_with, fake_driver, named

FORMATS = ["fp64", "tf32", "bf16", "fp16", "fp8", "int8"]


def cpu_flags():
    return set(re.findall(r"\w+", Path("/proc/cpuinfo").read_text()))


def headline(lines, name):
    (record,) = [r for r in named(lines, f"matrix.{name}") if "headline" in r]
    return record


class Matrix(ProgramTest):
    def probe(self, device, **more):
        return self.measure("probe", "matrix", "--quick", "--device", device, **more)

    def test_the_cpu_measures_what_linux_says_it_has(self):
        lines = self.probe("cpu")
        variant = lines[0]["context"]["devices"][0]["architecture"]
        for name, flag, unit in [
            ("bf16", "avx512_bf16", "FLOP/s"),
            ("int8", "avx512_vnni", "OP/s"),
        ]:
            record = headline(lines, name)
            self.assertEqual(record["unit"], unit)
            if flag in cpu_flags() and variant == "avx512":
                self.assertEqual((record["status"], record["params"]["data"]), ("ok", "random"))
                m, n, k = map(int, re.findall(r"\d+", record["params"]["shape"]))
                self.assertEqual(record["counted"]["operations"] % (2 * m * n * k), 0)
            else:
                self.assertRegex(record["reason"], "AVX-512|avx512")

    def test_a_lesser_cpu_variant_is_skipped_with_the_reason(self):
        lines = self.probe("cpu", env={"HEADROOM_CPU_ISA": "baseline"})
        for name in ["bf16", "int8"]:
            self.assertRegex(headline(lines, name)["reason"], "avx512 variant|has no AVX-512")

    @unittest.skipUnless(built_with("CUDA"), "CUDA is not built")
    def test_a_gpu_that_does_nothing_gets_no_speed(self):
        lines = self.probe("cuda:0", env=fake_driver("hopper"), status=3)
        records = [r for r in lines if r.get("name", "").startswith("matrix.")]
        self.assertNotIn("ok", {r["status"] for r in records})
        self.assertIn("wrong sums", records[-1]["reason"])

    @unittest.skipUnless(built_with("CUDA"), "CUDA is not built")
    def test_a_format_that_the_card_lacks_is_skipped_with_the_reason(self):
        lines = self.probe("cuda:0", env=fake_driver("idle"))
        for name in FORMATS:
            self.assertIn(f"(sm_55) has no {name.upper()} matrix", headline(lines, name)["reason"])

    def test_a_gpu_gives_one_roof_a_format(self):
        self.need_gpu()
        lines = self.probe("cuda:0")
        for name in FORMATS:
            record = headline(lines, name)
            if record["status"] == "skipped":
                self.assertIn(name.upper(), record["reason"])
                continue
            self.assertEqual((record["params"]["sparse"], record["params"]["data"]), (0, "random"))
            self.assertTrue(record["roof"])
            self.assertLess(record["value"], 1.02 * record["limit"].get("value", float("inf")))
            self.assertTrue(named(lines, "matrix.latency", format=name))
        self.assertEqual(
            {r.get("axis") for r in named(lines, "matrix.fp16")}, {None, "warps", "chains"}
        )
        if lines[0]["context"]["devices"][0]["architecture"] == "sm_90":
            (wide,) = named(lines, "matrix.latency", format="fp16", shape="m64n256k16")
            self.assertGreaterEqual(wide["details"]["cycles"], 2 * 64 * 256 * 16 / 4096)
