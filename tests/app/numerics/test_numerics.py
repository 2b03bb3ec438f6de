"""`headroom probe numerics`, as a user meets it."""

import json

from harness import ProgramTest, built_with, fake_driver, named

PROBE = ["probe", "numerics", "--quick", "--device"]
FORMATS = ["fp16", "bf16", "tf32", "e4m3", "e5m2", "fp64"]

# Block, alignment bits and result bits, from Khattak and Mikaitis.
PUBLISHED = {
    "sm_80": {"fp16": [8, 24, 24], "bf16": [8, 24, 24], "tf32": [4, 24, 24]},
    "sm_90": {
        "fp16": [16, 25, 24],
        "bf16": [16, 25, 24],
        "tf32": [8, 25, 24],
        "e4m3": [32, 13, 14],
        "e5m2": [32, 13, 14],
    },
}


def numerics(lines):
    return [r for r in lines if r.get("name", "").startswith("numerics.")]


class Numerics(ProgramTest):
    def on_fake_gpu(self, fault, status):
        if not built_with("CUDA"):
            self.skipTest("built without CUDA")
        records = numerics(self.measure(*PROBE, "cuda:0", env=fake_driver(fault), status=status))
        self.assertEqual([r["params"]["format"] for r in records], FORMATS)
        return records

    def test_the_cpu_is_one_skip(self):
        [record] = numerics(self.measure(*PROBE, "cpu"))
        self.assertEqual(record["status"], "skipped")
        self.assertIn("GPU", record["reason"])

    def test_a_gpu_that_computes_nothing_gets_no_figure(self):
        for record in self.on_fake_gpu("wrong", status=3):
            self.assertEqual(record["status"], "failed")
            self.assertNotIn("value", record)

    def test_a_format_that_the_card_lacks_is_skipped(self):
        records = self.on_fake_gpu("no_fp8", status=3)
        skipped = [r for r in records if r["status"] == "skipped"]
        self.assertEqual([r["params"]["format"] for r in skipped], ["e4m3", "e5m2"])
        self.assertIn("has no FP8 matrix instruction", skipped[0]["reason"])

    def test_the_table_and_the_page_state_the_findings(self):
        lines = self.measure(*PROBE, "cpu")
        [record] = numerics(lines)
        del record["reason"]
        record.update(status="ok", value=25, details={"summary": "exact <all>", "matches": 40000})
        results = "\n".join(map(json.dumps, lines))
        table = self.headroom("report", "-", input=results).stdout
        self.assertRegex(table, r"25 +all 40,000 cases match\n +exact <all>\n")
        page = self.headroom("report", "-", "--html", "-", input=results).stdout
        self.assertIn("all 40,000 cases match; exact &#60;all&#62;", page)

    def test_a_known_card_gives_the_published_parameters(self):
        self.need_gpu()
        lines = self.measure(*PROBE, "cuda:0")
        architecture = lines[0]["context"]["devices"][0]["architecture"]
        if architecture not in PUBLISHED:
            self.skipTest(f"nothing is published for {architecture}")
        for name, published in PUBLISHED[architecture].items():
            records = [
                named(lines, f"numerics.{quantity}", format=name)[0]
                for quantity in ["block", "alignment_bits", "result_bits"]
            ]
            self.assertEqual([r["value"] for r in records], published, name)
            self.assertEqual(records[1]["details"]["matches"], 40000)
        self.assertEqual(named(lines, "numerics.result_bits", format="fp64")[0]["status"], "ok")
