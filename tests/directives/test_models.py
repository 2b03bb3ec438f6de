"""headroom probe models: its figures, its checks, and what it says when a model cannot run."""

import json
import signal
import subprocess
import time
import unittest

from harness import BUILD, HEADROOM, ProgramTest, named
from runtimes import ON_FAKE, WHOLLY_ON_FAKE, need_offload

LOOPS = ["triad", "reduction", "stencil", "launch"]
PROBE = ["probe", "models", "--quick", "--device"]
HAS_OPENACC = (BUILD / "libexec" / "headroom" / "headroom-openacc").exists()


def of_model(lines, model):
    return [named(lines, f"models.{loop}", model=model)[0] for loop in LOOPS]


class Models(ProgramTest):
    def expect(self, lines, model, statuses, reason=""):
        records = of_model(lines, model)
        said = [record.get("reason") for record in records]
        self.assertEqual([record["status"] for record in records], statuses, (model, said))
        for record in records:
            self.assertEqual("value" in record, record["status"] == "ok")
        self.assertIn(reason, next(filter(None, said), ""))

    def expect_the_same_work(self, lines, models):
        for model in models:
            with self.subTest(model=model):
                self.expect(lines, model, ["ok"] * 4)
                sizes = [record["params"].get("bytes") for record in of_model(lines, model)]
                elements = of_model(lines, models[0])[1]["params"]["bytes"] // 8
                self.assertEqual(sizes, [24 * elements, 8 * elements, 16 * elements, None])


class Figures(Models):
    def test_on_the_cpu(self):
        lines = self.measure(*PROBE, "cpu")
        self.expect_the_same_work(
            lines, ["tuned", "portable", "openmp", *["openacc"] * HAS_OPENACC]
        )
        self.assertRegex(of_model(lines, "openmp")[0]["details"]["compiler"], r"\d+\.\d+")
        self.check_schema(lines)

    def test_on_a_gpu(self):
        self.need_gpu()
        need_offload()
        lines = self.measure(*PROBE, "cuda:0")
        self.expect_the_same_work(lines, ["tuned", "portable", "openmp", "openacc"])
        for record in of_model(lines, "tuned")[:3]:
            self.assertLess(record["value"], record["limit"]["value"], record["name"])

    def test_with_the_real_plug_in_on_a_stand_in_driver(self):
        need_offload()
        lines = self.measure(*PROBE, "cuda:0", env=WHOLLY_ON_FAKE)
        self.expect_the_same_work(lines, ["portable", "openmp"])

    def test_a_host_fallback_is_reported_and_not_timed(self):
        """The runtime finds a GPU and its regions run on the host, or it finds none."""
        need_offload()
        for more in [{}, {"OMP_TARGET_OFFLOAD": "disabled"}]:
            lines = self.measure(*PROBE, "cuda:0", env={**ON_FAKE, **more})
            for model in ["openmp", "openacc"]:
                self.expect(lines, model, ["skipped"] * 4, "fell back on the host")


class Faults(Models):
    """faulty_model.c takes the place of OpenMP, and OpenACC's helper is missing."""

    def setUp(self):
        super().setUp()
        (self.folder / "headroom-openmp").symlink_to(BUILD / "tests" / "bin" / "faulty_helper")
        self.command = [*PROBE, "cpu", "--helpers", "."]

    def with_fault(self, fault, status):
        return self.measure(*self.command, env={"FAULT": fault}, status=status)

    def test_a_wrong_answer_gets_no_speed(self):
        for wrong, reason in [("triad launch", "checksum"), ("reduction stencil", "the sum is")]:
            statuses = ["failed" if loop in wrong else "ok" for loop in LOOPS]
            self.expect(self.with_fault(wrong, 3), "openmp", statuses, reason)

    def test_a_helper_that_dies_is_quoted_and_the_probe_goes_on(self):
        lines = self.with_fault("crash", 1)
        said = "headroom-openmp ended (status 1): libgomp: made-up error"
        self.expect(lines, "openmp", ["ok", "ok", "failed", "skipped"], said)
        self.expect(lines, "openacc", ["skipped"] * 4, "there is no ./headroom-openacc")

    def test_a_gpu_is_not_timed_as_the_cpu(self):
        statuses = ["failed", *["skipped"] * 3]
        self.expect(self.with_fault("gpu", 3), "openmp", statuses, "did not run on the device")

    def test_a_program_that_is_no_helper(self):
        (self.folder / "headroom-openmp").unlink()
        (self.folder / "headroom-openmp").write_text("#!/bin/sh\necho hello >&0\nsleep 1\n")
        (self.folder / "headroom-openmp").chmod(0o755)
        (self.folder / "headroom-openacc").write_text("")
        lines = self.with_fault("", 1)
        self.expect(lines, "openmp", ["failed", *["skipped"] * 3], "another version")
        self.expect(lines, "openacc", ["failed", *["skipped"] * 3], "Permission denied")

    def test_a_signal_ends_a_helper_that_hangs(self):
        command = ["env", "FAULT=hang", HEADROOM, *self.command, "--json", "-"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True) as probe:
            for line in probe.stdout:
                if named([json.loads(line)], "models.reduction", model="openmp"):
                    break
            time.sleep(0.3)
            probe.send_signal(signal.SIGTERM)
            rest = probe.communicate(timeout=60)[0]
        self.assertIn("interrupted by a signal", rest)
        self.assertNotIn("models.stencil", rest)

    def test_a_folder_that_is_none_is_refused(self):
        self.assertIn(
            "'nowhere' is not a folder", self.refused(*PROBE, "cpu", "--helpers", "nowhere")
        )

    @unittest.skipUnless(HAS_OPENACC, "OpenACC is not built")
    def test_a_helper_run_by_hand_says_what_it_is(self):
        done = subprocess.run(
            [BUILD / "libexec" / "headroom" / "headroom-openacc"],
            input="",
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 2)
        self.assertIn("headroom probe models", done.stderr)


class Table(ProgramTest):
    def test_the_costs_are_ratios_of_times_in_the_terminal_and_the_page(self):
        lines = self.measure(*PROBE, "cpu", "--helpers", ".")
        values = {"tuned": [3e12, 2e12, 1e12, 5e-6], "portable": [2.5e12, 5e11, 1e12, 4e-5]}
        for model, figures in values.items():
            for record, value in zip(of_model(lines, model), figures):
                record.update(value=value, samples=[value], details={"compiler": "<b>cc"})
        (self.folder / "saved.jsonl").write_text("".join(json.dumps(x) + "\n" for x in lines))
        terminal = " ".join(self.headroom("report", "saved.jsonl").stdout.split())
        self.headroom("report", "saved.jsonl", "--html", "page.html")
        page = (self.folder / "page.html").read_text()
        costs = "1.00× for the stencil, 8.0× for a launch."
        self.assertIn("Portable 2.50 TB/s 500 GB/s 1.00 TB/s 40.0 µs <b>cc", terminal)
        self.assertIn("takes 1.20× the tuned form's time for the triad, 4.0× for the", terminal)
        for text in [terminal, page]:
            self.assertIn(costs, text)
            self.assertIn("OpenMP target was not timed: there is no ./headroom-openmp.", text)
        self.assertNotIn("<b>cc", page)
        self.assertRegex(
            self.headroom("compare", "saved.jsonl", "saved.jsonl").stdout, r"2\.50 TB/s +2\.50 TB/s"
        )
