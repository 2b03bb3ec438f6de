"""The energy probe, and a workload's joules, on a real GPU."""

from harness import ProgramTest, named


class OnGpu(ProgramTest):
    def setUp(self):
        super().setUp()
        self.need_gpu()

    def test_quick_costs_grow_with_the_distance_and_the_width(self):
        lines = self.measure("probe", "energy", "--quick", "--device", "cuda:0")
        (idle,) = named(lines, "energy.idle_power")
        if idle["status"] == "skipped":
            self.skipTest(idle["reason"])
        cost = {r["params"]["name"]: r.get("value") for r in named(lines, "energy.cost")}
        self.assertTrue(0 < cost["l1"] < cost["l2"] < cost["dram_read"] < 1e-9, cost)
        self.assertTrue(0 < cost["fp32"] < cost["fp64"], cost)
        (error,) = named(lines, "energy.model_error")
        self.assertIn("--quick", error["reason"])

    def test_a_workload_gives_joules(self):
        lines = self.measure("workload", "orbital", "--energy", "--device", "cuda:0")
        (rate,), (to_host,) = named(lines, "orbital.rate"), named(lines, "orbital.rate_to_host")
        seconds = rate["details"]["joules"] / rate["details"]["watts"]
        self.assertAlmostEqual(seconds / rate["counted"]["seconds"], 1, delta=0.3)
        self.assertGreater(rate["details"]["watts"], to_host["details"]["watts"])
