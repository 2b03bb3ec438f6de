"""The energy probe, and the workloads' joules, as a user meets them."""

import contextlib
import os
import threading
import time

from harness import (
    BUILD,
    ProgramTest,
    built_with,
    fake_driver,
    libraries_from,
    mpirun,
    named,
    parse_lines,
)

SMALL_ORBITAL = ["workload", "orbital", "--device", "cpu", "--grid", "40x40x40"]
RANGE = 90_000_000


def fake_gpu(fault):
    fakes = libraries_from(BUILD / "tests" / "fake", BUILD / "tests" / "fake_nvml")
    return {**fake_driver("hopper"), **fakes, "FAKE_NVML": fault}


def only(lines, name, /, **params):
    (found,) = [r for r in lines if r.get("name") == name and params.items() <= r["params"].items()]
    return found


class EnergyTest(ProgramTest):
    def assert_close(self, found, expected, share):
        self.assertAlmostEqual(found / expected, 1, delta=share)

    @contextlib.contextmanager
    def rapl(self, watts):
        """An environment with one package that draws watts(), and wraps round every 90 J."""
        zone = self.folder / "powercap" / "intel-rapl:0"
        zone.mkdir(parents=True)
        (zone / "name").write_text("package-0\n")
        (zone / "max_energy_range_uj").write_text(f"{RANGE}\n")
        (zone / "energy_uj").write_text("0\n")
        done = threading.Event()

        def count():
            joules, last = 0.0, time.monotonic()
            while not done.wait(0.004):
                power, now = watts(), time.monotonic()
                joules, last = joules + power * (now - last), now
                (zone / "draft").write_text(f"{round(joules * 1e6) % RANGE}\n")
                os.replace(zone / "draft", zone / "energy_uj")

        counter = threading.Thread(target=count)
        counter.start()
        try:
            yield {"HEADROOM_POWERCAP": str(zone.parent)}
        finally:
            done.set()
            counter.join()


class ProbeOnCpu(EnergyTest):
    def test_without_rapl_it_is_skipped_with_the_reason(self):
        env = {"HEADROOM_POWERCAP": str(self.folder)}
        lines = self.measure("probe", "energy", "--device", "cpu", env=env)
        self.assertEqual([r["name"] for r in lines[1:]], ["energy.idle_power", "run.duration"])
        self.assertEqual(lines[1]["status"], "skipped")
        self.assertIn(f"{self.folder} has no RAPL zones", lines[1]["reason"])

    def test_costs_are_the_power_beyond_the_base_over_the_rate(self):
        path = self.folder / "out.jsonl"

        def watts():
            """By the loads that have finished: idle, then waiting, and then all the others."""
            finished = path.read_text().count('"energy.load"') if path.exists() else 0
            return [20, 40, 100][min(finished, 2)]

        with self.rapl(watts) as env:
            table = self.headroom("probe", "energy", "--device", "cpu", "--json", path, env=env)
        lines = parse_lines(path.read_text())
        if any("too busy" in r.get("reason", "") for r in lines):
            self.skipTest("this machine is too busy to time a counter's steps")
        self.assert_close(only(lines, "energy.idle_power")["value"], 20, 0.15)
        active = only(lines, "energy.active_power")
        self.assert_close(active["value"], 40, 0.15)
        self.assertIn("after the other loads", active["warnings"][0])
        for name, unit, each in [("fp64", "J/FLOP", 2), ("l1", "J/B", 1), ("dram_write", "J/B", 1)]:
            load, cost = (
                only(lines, "energy.load", name=name),
                only(lines, "energy.cost", name=name),
            )
            rate = each * load["details"]["amount"] / load["details"]["seconds"]
            self.assert_close(load["value"], 100, 0.15)
            self.assert_close(cost["value"] * rate, load["value"] - active["value"], 1e-9)
            self.assertEqual(cost["unit"], unit)
        self.assertIn("needs a GPU", only(lines, "energy.model_error")["reason"])
        self.assertRegex(table.stdout, r"FP64 multiply-add energy +[\d.]+ .J/FLOP *\n")

    def test_it_is_opt_in(self):
        self.assertRegex(self.headroom("probe", "--help").stdout, r"names them:\n.* energy,")


class ProbeOnFakeGpu(EnergyTest):
    def probe(self, fault, seconds, status=0):
        if not built_with("CUDA"):
            self.skipTest("no CUDA back end")
        arguments = ["probe", "energy", "--device", "cuda:0", "--time-limit", seconds]
        lines = self.measure(*arguments, env=fake_gpu(fault), status=status)
        if any("too busy" in r.get("reason", "") for r in lines):
            self.skipTest("this machine is too busy to time a counter's steps")
        return lines

    def test_a_counter_that_cannot_serve_is_one_skip(self):
        for fault, words in [("no_counter", "NVML has no counter"), ("stuck", "stood still")]:
            lines = self.probe(fault, 60)
            self.assertEqual(len(lines), 3)
            self.assertIn(words, only(lines, "energy.idle_power")["reason"])

    def test_wrong_work_gets_no_power_and_stops_no_other(self):
        lines = self.probe("shared", 9, status=3)
        idle, *others = named(lines, "energy.load")
        self.assert_close(idle["value"], 200, 0.03)
        facts = {key: idle["details"][key] for key in ["sensor_watts", "clock", "celsius"]}
        self.assertEqual(facts, {"sensor_watts": 200, "clock": 1.98e9, "celsius": 40})
        self.assertIn("other processes", idle["warnings"][0])
        self.assertGreater(len(others), 1)
        self.assertEqual({r["status"] for r in others}, {"failed"})

    def test_the_counter_is_held_against_the_sensor(self):
        idle = only(self.probe("disagree", 6, status=3), "energy.load", name="idle")
        self.assertIn("disagree", idle["warnings"][0])


class Workloads(EnergyTest):
    def assert_metered(self, rate, watts):
        if any("too busy" in warning for warning in rate.get("warnings", [])):
            self.skipTest("this machine is too busy to time a counter's steps")
        self.assert_close(rate["details"]["watts"], watts, 0.15)
        seconds = rate["details"]["joules"] / rate["details"]["watts"]
        self.assertTrue(1 / 30 < seconds / rate["counted"]["seconds"] < 30)

    def test_energy_gives_joules_in_the_record_and_the_table(self):
        path = self.folder / "out.jsonl"
        with self.rapl(lambda: 70) as env:
            table = self.headroom(*SMALL_ORBITAL, "--energy", "--json", path, env=env).stdout
        self.assert_metered(only(parse_lines(path.read_text()), "orbital.rate"), 70)
        self.assertRegex(table, r"[\d.]+ .?J in [\d.]+ .?s, at [\d.]+ W")

    def test_long_work_is_metered_unasked_and_a_survey_never(self):
        atmosphere = ["workload", "atmosphere", "--device", "cpu", "--cells", 2562, "--steps"]
        with self.rapl(lambda: 70) as env:
            start = time.monotonic()
            short = only(self.measure(*atmosphere, 20, env=env), "atmosphere.rate")
            if time.monotonic() - start < 3:
                self.assertNotIn("joules", short["details"])
            step = min(2562 * 96 * 9 / sample for sample in short["samples"])
            long = only(self.measure(*atmosphere, round(6 / step) + 1, env=env), "atmosphere.rate")
            arguments = ["--quick", "--only", "orbital", "--device", "cpu", "--out", "survey"]
            survey = only(self.measure("survey", *arguments, env=env), "orbital.rate")
        self.assertNotIn("joules", survey["details"])
        if "joules" not in long["details"] and long["value"] > 1.5 * max(short["samples"]):
            self.skipTest("the machine became so much faster that the work was not long")
        self.assert_metered(long, 70)

    def test_ranks_keep_going_together(self):
        arguments = ["workload", "sum", "--quick", "--device", "cpu", "--energy"]
        with self.rapl(lambda: 70) as env:
            lines = self.measure(*arguments, env=env, launcher=mpirun(2))
        self.assert_metered(only(lines, "sum.exact_rate"), 70)

    def test_energy_without_a_meter_is_refused(self):
        env = {"HEADROOM_POWERCAP": str(self.folder)}
        error = self.refused(*SMALL_ORBITAL, "--energy", env=env, status=5)
        self.assertIn("--energy on cpu", error)
        self.assertIn("no RAPL zones", error)

    def test_a_meter_that_fails_costs_only_the_joules(self):
        with self.rapl(lambda: 0) as env:
            rate = only(self.measure(*SMALL_ORBITAL, "--energy", env=env), "orbital.rate")
        self.assertNotIn("joules", rate["details"])
        self.assertIn("no joules: the energy counter stood still", rate["warnings"][0])
