"""headroom check."""

import itertools
import random
import re
import shutil
import subprocess
from xml.etree import ElementTree

from fleet import SURVEYS, Run, fleet, save
from harness import ProgramTest


class CheckTest(ProgramTest):
    def check(self, runs, *options, drained=(), passes=None, baseline=None):
        """The findings as one line. Exactly the nodes in `drained` must be at fault."""
        if baseline:
            options += ("--baseline", save(self.folder / "baseline.jsonl", baseline))
        passes = not drained if passes is None else passes
        path = save(self.folder / "results.jsonl", runs)
        done = self.headroom("check", path, "--drain", "drain", *options, status=0 if passes else 4)
        self.assertEqual((self.folder / "drain").read_text().split(), list(drained), done.stdout)
        verdicts = re.findall(r"(?m)^(?:PASS|FAIL).*", done.stdout)
        self.assertEqual(verdicts, done.stdout.splitlines()[-1:])
        word = "PASS" if passes else "FAIL"
        self.assertRegex(verdicts[0], rf"^{word} nodes=\d+ failed=\d+ inconclusive=\d+$")
        return " ".join(done.stdout.split())


class FiguresTest(CheckTest):
    def test_a_thousand_noisy_nodes(self):
        runs, rng = fleet(1000, noise=0.015), random.Random(1)
        roofs = ["memory.", "compute.", "memory.triad", "compute.fp64", "compute.fp32"]
        bad = rng.sample(runs, 50)
        for run, roof in zip(bad, itertools.cycle(roofs)):
            run.scale(roof, rng.choice(["cpu", "cuda:0", "cuda:1", "cuda:2", "cuda:3"]), 0.9)
        self.headroom("check", save(self.folder / "all.jsonl", runs), "--drain", "drain", status=4)
        accused, guilty = set((self.folder / "drain").read_text().split()), {r.host for r in bad}
        self.assertEqual(guilty - accused, set())
        self.assertLess(len(accused - guilty), 0.01 * 950)

    def test_a_sound_fleet_passes_in_few_words(self):
        text = self.check(fleet(4))
        self.assertRegex(text, r"^Of \d+ speeds.* PASS nodes=4 failed=0 inconclusive=0$")

    def test_real_quiet_runs_pass_against_each_other(self):
        for old, new in itertools.permutations("1234", 2):
            paths = [SURVEYS / f"h100.{name}.jsonl" for name in (new, old)]
            self.headroom("check", paths[0], "--baseline", paths[1], "--tolerance", "threads.*=off")

    def test_a_workload_with_copies_may_drift_as_its_link_does(self):
        """Two whole surveys in a row, in which the neutron sweep with copies differs by 29%."""
        for old, new in ["56", "65"]:
            paths = [SURVEYS / f"h100.{name}.jsonl" for name in (new, old)]
            self.headroom("check", paths[0], "--baseline", paths[1])

    def test_a_real_run_beside_other_work_is_caught(self):
        for more in [(), ("--baseline", SURVEYS / "h100.3.jsonl", "--tolerance", "launch.*=off")]:
            text = self.headroom("check", SURVEYS / "h100.hog.jsonl", *more, status=4).stdout
            self.assertRegex(" ".join(text.split()), "Problem vm cpu: .* cause: other work")

    def test_causes(self):
        runs = fleet(12)
        runs[1].scale("transfer.", "cuda:2", 0.5).context["devices"][2]["link"]["width"] = 8
        hot = {"warnings": ["the clock was held down by temperature"], "clock": 1.2e9}
        runs[2].scale("compute.", "cuda:1", 0.62, **hot)
        far = "cuda:3 is far from this process's CPUs: bind to 8-15"
        runs[3].scale("transfer.", "cuda:3", 0.7).context["warnings"] = [far]
        runs[4].scale("memory.", "cpu", 0.8).context["machine"]["memory_bytes"] *= 7 / 8
        runs[5].scale("transfer.", "cuda:0", 0.5).context["devices"][0]["link"]["generation"] = 4
        runs[6].context["devices"][1]["link"]["width"] = 4
        text = self.check(runs, drained=[run.host for run in runs[1:7]])
        for finding in [
            r"n001 cuda:2 \(0000:21:00.0\): .*narrow PCIe link, x8 and not x16",
            r"n002 cuda:1 .*38% below .*throttling by temperature, with a clock of 1.20 GHz",
            r"n003 cuda:3 .*a far NUMA node .*bind to 8-15",
            r"n004 cpu: Memory triad .*a missing memory module",
            r"n005 cuda:0 .*of generation 4 and not 5",
            r"n006 cuda:1 .*narrow PCIe link, x4 and not x16",
        ]:
            self.assertEqual(sum(bool(re.match(finding, t)) for t in text.split("Problem ")), 1)

    def test_one_node_is_held_against_its_limits(self):
        self.check([Run("a", gpus=[0])])
        text = self.check([Run("a", gpus=[0]).scale("memory.", "cuda:0", 0.8)])
        self.assertIn("inconclusive=1", text)
        for factor, words in [(0.6, "80% or more is usual"), (2, "or the limit is wrong")]:
            run = Run("a", gpus=[0]).scale("memory.triad", "cuda:0", factor)
            self.assertIn(words, self.check([run], drained=["a"]))

    def test_no_share_of_its_limit_is_expected_of_an_amd_gpu(self):
        run = Run("a", gpus=[0]).scale("memory.", "cuda:0", 0.6).scale("compute.", "cuda:0", 0.7)
        self.check([run], drained=["a"])
        run.context["devices"][0]["kind"] = "hip"
        self.check([run])

    def test_a_mistyped_host_file_drains_nothing(self):
        path = save(self.folder / "results.jsonl", fleet(1))
        self.assertIn(
            "cannot read hosts.txt", self.refused("check", path, "--expect-hosts=hosts.txt")
        )

    def test_a_node_that_could_not_have_failed_is_inconclusive(self):
        alone = Run("a", gpus=[])
        self.assertRegex(self.check([alone]), "No speed had a limit.* inconclusive=1$")
        self.assertRegex(self.check([alone], baseline=[alone]), "inconclusive=0$")
        for record in alone.records:
            record.update(status="skipped", reason="no room")
        self.assertRegex(self.check([alone]), "no speed to judge.* inconclusive=1$")

    def test_a_noisy_figure_is_inconclusive(self):
        runs = fleet(4)
        runs[2].scale("memory.triad", "cuda:0", 0.92, spread=0.2)
        self.assertRegex(self.check(runs), "n002 .*too noisy to be sure.* inconclusive=1$")

    def test_a_baseline_finds_a_whole_slow_fleet_and_a_site_sets_its_tolerances(self):
        baseline = [Run("golden")]

        def slower(factor):
            return [run.scale("memory.triad", "cuda:0", factor) for run in fleet(2, gpus=[0])]

        both, one = ["n000", "n001"], [Run("golden", gpus=[0])]
        self.check(slower(0.92))
        self.assertIn("below the baseline's", self.check(slower(0.92), baseline=one, drained=both))
        self.check(slower(0.97), baseline=one)
        self.check(slower(0.97), "--tolerance", "memory.*=2%", baseline=one, drained=both)
        self.check(slower(0.92), "--tolerance", "2%,gpu:memory.t*=10%", baseline=one)
        self.check(slower(0.92), "--tolerance", "cpu:*=off", baseline=one, drained=both)
        (self.folder / "site").write_bytes(
            b"\xef\xbb\xbf# ours\r\n\r\nMemory.Triad\t= OFF\r\nx = 3 %"
        )
        text = self.check(slower(0.5), "--tolerance", "site", baseline=one)
        self.assertIn("The tolerance for 'x' fits no figure", text)
        self.assertIn("baseline has 4", self.check(slower(1), baseline=baseline, drained=both))

    def test_a_cpu_a_fifth_below_one_baseline_is_never_passed_in_silence(self):
        def slow(name):
            return [Run("a", gpus=[]).scale(name, "cpu", 0.8)]

        steady = Run("golden", gpus=[]).scale("compute.fp32", "cpu", 1, spread=0.9)
        self.check(slow("memory.triad"), baseline=[steady], drained=["a"])
        busy = Run("golden", gpus=[]).scale("", "cpu", 1, spread=0.05)
        for name in ["memory.triad", "compute.fp64", "matrix.", "cache."]:
            self.assertRegex(self.check(slow(name), baseline=[busy]), "20% below.* inconclusive=1$")

    def test_a_comment_ends_with_its_line(self):
        slow = fleet(3)
        slow[1].scale("memory.triad", "cuda:0", 0.9)
        for end in ["\n", "\r\n", "\r"]:
            (self.folder / "site").write_bytes(f"# ours{end}12%{end}".encode())
            self.check(slow, "--tolerance", "site")

    def test_errors_and_failures(self):
        runs = fleet(4)
        for run, counter in zip(runs, ["ecc_uncorrected", "pcie_replays"]):
            run.add("stress.errors", 3, "1", "cuda:1", params={"counter": counter})
        runs[2].add("stress.errors", 0, "1", "cuda:1", params={"counter": "row_remaps"})
        runs[3].named("memory.triad", "cuda:2")[0].update(status="failed", reason="wrong at 7")
        text = self.check(runs, drained=["n000", "n003"])
        self.assertRegex(text, "Caution n001 .*pcie_replays.*Memory triad failed: wrong at 7")
        self.assertNotIn("missing", text)

    def test_a_remapping_that_failed_or_is_pending_counts_without_a_rise(self):
        runs = fleet(3)
        warnings = [
            "the card has failed to remap a row of its memory",
            "a row of the card's memory is to be remapped, which takes a reset",
        ]
        for run, warning in zip(runs, warnings):
            more = {"params": {"counter": "row_remaps"}, "warnings": [warning]}
            run.add("stress.errors", 0, "1", "cuda:1", **more)
        text = self.check(runs, drained=["n000"])
        self.assertRegex(text, "Caution n001 .*takes a reset.* Problem n000 .*failed to remap")

    def test_simulated_records_are_not_judged(self):
        model = Run("n001", day=2, gpus=[], cpu=False)
        model.add("memory.triad", 1, device="cuda:0", headline="Memory triad", simulated=True)
        self.check([*fleet(3), model])
        self.assertIn("simulations", self.refused("check", save(self.folder / "m.jsonl", [model])))


class MissingTest(CheckTest):
    def test_a_figure_a_gpu_and_a_host(self):
        runs = fleet(6)
        runs[0].records.remove(runs[0].named("compute.fp64", "cuda:3")[0])
        runs[1].named("matrix.fp8", "cuda:0")[0].update(status="skipped", reason="no room")
        runs[2] = Run("n002", gpus=[0, 1, 3], rank=2)
        runs[3] = Run("n003", gpus=[], rank=3)
        runs[3].context["unavailable"] = [{"name": "cuda", "reason": "no driver"}]
        runs[4] = Run("N004.site.org", rank=4)
        drained = ["n000", "n001", "n002", "n003", "n006", "n007"]
        text = self.check(runs, "--expect-hosts", "n[000-005,007],n006", drained=drained)
        self.assertRegex(text, r"n000 cuda:3 \S+ A figure is missing: FP64 multiply-add")
        self.assertRegex(text, "n001 cuda:0 .*no room.* n002: A GPU is missing. It has 3 GPUs")
        self.assertRegex(text, "n003: .*cause: no driver.* n006: It is expected, but has no")

    def test_a_run_that_left_the_cpu_out(self):
        bare = Run("a", cpu=False)
        self.assertRegex(self.check([*fleet(2), bare], drained=["a"]), r"a cpu: \d+ figures are")
        self.check([bare], baseline=[Run("golden")], drained=["a"])
        self.check([bare], "--tolerance", "cpu:*=off", baseline=[Run("golden")])
        self.check([*fleet(2, cpu=False), Run("a")])

    def test_hosts_that_differ_only_in_their_domains(self):
        one, two = Run("n1.rack1"), Run("n1.rack2")
        hosts = "--expect-hosts", "N1.rack[1-2]"
        self.check([one, two], *hosts)
        self.check([two], *hosts, drained=["N1.rack1"])
        self.check([one], "--expect-hosts", "n1,n1.rack1")
        self.check([one], "--expect-hosts", "n1.ib")
        self.check([one.scale("memory.", "cuda:1", 0.8), two], *hosts, drained=["N1.rack1"])

    def test_of_two_nodes_the_lesser_fails(self):
        self.check([Run("a"), Run("b", gpus=[0, 1, 2])], drained=["b"])

    def test_ranks_that_each_see_one_gpu(self):
        def node(host, first, gpus):
            job = {"ranks": 11, "job": "7"}
            return [Run(host, [g], g == 0, first + g, local_rank=g, **job) for g in gpus]

        runs = node("a", 0, range(4)) + node("b", 4, range(4)) + node("c", 8, range(3))
        runs[6].scale("memory.", "cuda:0", 0.9)
        self.assertIn("b cuda:0 (0000:21:00.0)", self.check(runs, drained=["b", "c"]))
        self.check(runs + runs, drained=["b", "c"])

    def test_host_lists_as_slurm_expands_them(self):
        (self.folder / "hosts").write_bytes(
            b"\xef\xbb\xbfa slots=4\r\n\r\n# c\r\nb:2\tr[1-2]n[08-10]"
        )
        racks = [f"r{rack}n{node:02}" for rack in (1, 2) for node in (8, 9, 10)]
        self.check([Run("a")], "--expect-hosts", "hosts", drained=["b", *racks])
        hosts = "a,n[8-11,098-101],r[1-2]n[0,5]"
        self.headroom("check", "results.jsonl", "--expect-hosts", hosts, "--drain", "d", status=4)
        ours = (self.folder / "d").read_text().split()
        self.assertEqual(len(ours), 12)
        if not shutil.which("scontrol"):
            self.skipTest("scontrol is not installed")
        (self.folder / "slurm.conf").write_text("ClusterName=t\nSlurmctldHost=localhost\n")
        theirs = subprocess.check_output(
            [shutil.which("scontrol"), "show", "hostnames", hosts],
            env={"SLURM_CONF": str(self.folder / "slurm.conf")},
            text=True,
        )
        self.assertCountEqual(["a", *ours], theirs.split())

    def test_the_node_that_stopped_is_named_and_not_those_that_waited(self):
        for details in [{"waited_for": "n002"}, {}]:
            runs = [run.give_up(**details) for run in fleet(4)]
            runs[2].kill()
            self.assertRegex(
                self.check(runs, drained=["n002"]), "n002: It stopped.* inconclusive=3"
            )
        runs = [run.give_up("gave up", waited_for="n009") for run in fleet(3)]
        runs[0].give_up("gave up", waited_for="n001")
        self.assertIn("n009: It stopped answering", self.check(runs, drained=["n009"]))
        self.check([*runs, Run("n009", day=2)])

    def test_a_whole_job_that_ended_early_fails_and_drains_nothing(self):
        self.check([run.kill() for run in fleet(3)], passes=False)
        self.check([run.give_up() for run in fleet(3)], passes=False)
        runs = fleet(2)
        runs[0].give_up(waited_for="n001")
        runs[1].give_up(waited_for="n000")
        self.check(runs, passes=False)
        runs = fleet(3)
        runs[1].give_up("stopped by --time-limit")
        self.assertIn("n001: Its run was cut short", self.check(runs, passes=False))

    def test_a_node_that_hung_is_named_though_the_launcher_killed_the_rest(self):
        runs = [run.give_up("gave up waiting for other ranks") for run in fleet(3)]
        runs[1].closing = {"status": "failed", "reason": "Memory probe on cuda:1 hung"}
        self.assertIn("cuda:1 hung", self.check(runs, drained=["n001"]))
        runs = fleet(6)
        runs[0].give_up(waited_for="n004")
        self.check([runs[0], *(run.kill() for run in runs[1:])], drained=["n004"])

    def test_unlike_machines(self):
        runs = fleet(3)
        for device in runs[1].context["devices"][:4]:
            device["model"] = "Other GPU"
        self.assertRegex(self.check(runs), "n001 .*it is Other GPU.* inconclusive=1$")
        self.check(runs, baseline=[Run("golden")], drained=["n001"])
        other = save(self.folder / "other.jsonl", [runs[1]])
        error = self.refused("check", other, "--baseline", "baseline.jsonl")
        self.assertRegex(error, "unlike machines: .*H100.*Other GPU")


class RetestTest(CheckTest):
    def test_a_retest_replaces_the_earlier_run_whatever_its_rank(self):
        for spoil in [
            lambda run: run.scale("memory.", "cuda:1", 0.8),
            lambda run: run.kill(),
            lambda run: run.records[0].update(status="failed", reason="wrong", params={}),
            lambda run: run.records.pop(3),
        ]:
            runs, retest = fleet(4), Run("n002", day=2)
            spoil(runs[2])
            self.check(runs, drained=["n002"])
            self.check([retest, *runs])
            spoil(retest)
            self.check([*fleet(4), retest], drained=["n002"])

    def test_options_that_change_no_measurement_make_no_other_survey(self):
        runs, retest = fleet(3), Run("n001", day=2)
        runs[1].kill()
        retest.context["command"] += ["--all", "--time-limit", "60", "--color=never"]
        self.check([*runs, retest])

    def test_a_retest_cannot_borrow_a_gpu_and_may_use_other_ranks(self):
        self.check([*fleet(3), Run("n001", gpus=[0, 1, 2], day=2)], drained=["n001"])
        runs = fleet(3)
        runs[1].scale("memory.", "cuda:3", 0.8)
        again = [Run("n001", [g], g == 0, g, day=2, ranks=4, local_rank=g) for g in range(4)]
        self.check(runs + again)

    def test_a_probe_replaces_only_its_own_figures(self):
        runs, probe = fleet(3), Run("n001", gpus=[3], cpu=False, day=2)
        probe.context["command"] = ["headroom", "probe", "memory"]
        probe.records = probe.named("memory.", "cuda:0")
        for record in probe.records:
            record["params"] = {**record["params"], "bytes": 5}
        runs[1].scale("memory.", "cuda:3", 0.8)
        self.check([*runs, probe])
        runs[1].scale("compute.", "cuda:3", 0.8)
        self.check([*runs, probe], drained=["n001"])

    def test_jobs_on_different_gpus_of_a_node_all_count(self):
        runs = [Run("a", gpus=[gpu], day=1 + gpu) for gpu in range(4)]
        runs[0].scale("memory.", "cuda:0", 0.9)
        self.assertIn("0000:01:00.0", self.check(runs, drained=["a"]))


class LinkTest(CheckTest):
    def linked(self, slow, runs=None):
        runs, rng = runs or fleet(8, gpus=[0]), random.Random(2)
        for a, b in itertools.permutations(runs, 2):
            a.link(b, 24e9 * rng.gauss(1, 0.02) * (0.5 if slow(a.host, b.host) else 1))
        return runs

    def test_a_node_or_one_link_is_blamed(self):
        self.check(self.linked(lambda a, b: False))
        self.check(self.linked(lambda a, b: b == "n005"), drained=["n005"])
        text = self.check(self.linked(lambda *ends: "n003" in ends), drained=["n003"])
        self.assertEqual(text.count("Problem"), 1)
        text = self.check(self.linked(lambda *ends: {*ends} == {"n001", "n006"}), passes=False)
        self.assertRegex(text, "Problem The link from n001 to n006 is 1[12].. GB/s, ..% below")
        self.assertEqual(text.count("Problem"), 1)

    def spoilt(self, wrong):
        runs = self.linked(lambda a, b: False)
        for run in runs:
            for link in run.named("comm.link", "cpu"):
                if wrong(run.host, link["params"]["peer_host"]):
                    del link["value"]
                    link.update(status="failed", reason="3 words arrived wrong")
        return runs

    def test_wrong_data_is_held_against_the_end_that_all_such_links_share(self):
        runs = self.spoilt(lambda a, b: b == "n005")
        self.assertEqual(self.check(runs, drained=["n005"]).count("Problem"), 1)
        self.check([*runs, Run("n005", [0], day=2)], drained=["n005"])
        pair = [Run(h, [0], rank=r, day=2, ranks=2) for r, h in enumerate(["n005", "n004"])]
        self.check(runs + self.linked(lambda a, b: False, pair))
        self.check(self.spoilt(lambda *ends: {*ends} & {"n001", "n006"}), drained=["n001", "n006"])
        text = self.check(self.spoilt(lambda *ends: {*ends} == {"n001", "n006"}), passes=False)
        self.assertRegex(text, "^Problem The link from n001 to n006 failed: 3 words[^:]*$")

    def test_a_failure_that_a_job_shares_drains_nobody(self):
        def failing(runs, name, **more):
            for run in runs:
                run.add(name, 0, status="failed", reason="wrong words", **more)
                del run.records[-1]["value"]

        baseline, runs = fleet(4, gpus=[0]), fleet(4, gpus=[0])
        for run in baseline:
            run.add("comm.card", 2.4e10, params={"card": "0"}, headline="Card 0")
        failing(runs, "comm.latency", headline="Comm probe")
        text = self.check(runs, passes=False, baseline=baseline)
        self.assertEqual(text.count("The job: Comm probe failed: wrong words"), 1)
        for name, params, drained in [
            ("comm.collective", {"operation": "allreduce"}, []),
            ("comm.latency", {"reach": "network"}, []),
            ("comm.latency", {"reach": "node"}, ["n000"]),
            ("comm.latency", {}, ["n000"]),
        ]:
            runs = fleet(4, gpus=[0])
            failing(runs[:1], name, params=params)
            self.assertIn("n000", self.check(runs, passes=False, drained=drained))

    def test_only_a_retest_with_a_partner_clears_a_nodes_links(self):
        runs = self.linked(lambda *ends: "n003" in ends)
        self.check([*runs, Run("n003", [0], day=2)], drained=["n003"])
        pair = [Run(h, [0], rank=r, day=2, ranks=2) for r, h in enumerate(["n003", "n004"])]
        self.check(runs + self.linked(lambda a, b: False, pair))

    def test_a_slow_or_silent_network_card(self):
        runs = fleet(6, gpus=[0])
        for run, card in itertools.product(runs, "01"):
            value = {("n001", "1"): 1.2e10, ("n004", "0"): None}.get((run.host, card), 2.4e10)
            if value:
                run.add("comm.card", value, params={"card": card}, headline=f"Card {card}")
        text = self.check(runs, drained=["n001", "n004"])
        self.assertRegex(text, "n001 cpu: Card 1 .*that network card.* missing: Card 0")
        self.check([*runs, Run("n001", [0], day=2), Run("n004", [0], day=2)], drained=["n001"])

    def test_a_figure_of_the_whole_job_blames_no_node(self):
        old, new = fleet(2), fleet(2)
        for runs, value in [(old, 2e-6), (new, 9e-6)]:
            runs[0].add("comm.latency", value, "s", headline="MPI latency")
        self.assertIn("The job: MPI latency is 9.00", self.check(new, baseline=old, passes=False))
        self.assertIn("missing: MPI latency", self.check(fleet(2), baseline=old, passes=False))

    def test_a_slow_link_between_gpus(self):
        for count in (1, 3):
            runs = fleet(count)
            for run, (a, b) in itertools.product(runs, itertools.permutations(range(4), 2)):
                value = 2e11 if (run.host, a, b) == ("n000", 1, 3) else 3.7e11
                params = {"peer": f"cuda:{b}", "method": "copy"}
                run.add("peer.bandwidth", value, device=f"cuda:{a}", params=params)
            self.assertRegex(self.check(runs, drained=["n000"]), "n000 cuda:1 .*peer cuda:3")


class OutputTest(CheckTest):
    def test_junit_and_hostile_names(self):
        runs = fleet(4)
        runs[1].scale("memory.triad", "cuda:0", 0.92, spread=0.2)
        runs[2].kill()
        runs += [Run(name).kill() for name in ['<a b="&">\x01\uffff\nPASS', "ALL", "n[0-9]"]]
        self.check(runs, "--junit", "j.xml", drained=["n002"])
        suite = ElementTree.parse(self.folder / "j.xml").find("testsuite")
        counts = [int(suite.get(key)) for key in ("tests", "failures", "skipped")]
        found = [len(suite.findall(f"testcase{path}")) for path in ("", "/failure", "/skipped")]
        self.assertEqual((counts, found), ([8, 4, 1], [8, 4, 1]))
        self.assertIn("It stopped", suite.find("testcase[@name='n002']/failure").get("message"))
        done = self.headroom("check", "results.jsonl", "--drain", "-", status=4)
        self.assertEqual(done.stdout, "n002\n")

    def test_metric_lines(self):
        runs = fleet(3)
        values = sorted(r["value"] for run in runs for r in run.named("memory.triad", "cpu")[:1])
        line = (
            f"METRIC cpu:memory.triad[cores=all] median={values[1]:.6g} worst={values[0]:.6g} "
            "unit=B/s count=3 model="
        )
        text = self.check(runs, "--metrics")
        self.assertIn(line, text)
        names = re.findall(r"METRIC (\S+)", text)
        self.assertEqual(len(names), len(set(names)))

    def test_bad_input_writes_nothing(self):
        save(self.folder / "r.jsonl", [Run("a")])
        (self.folder / "new.jsonl").write_text('{"schema": 2, "context": {}}\n')
        (self.folder / "hosts").write_text("a\nn[3-1]\n")
        for words, *options in [
            ("new.jsonl:1: these results have schema 2", "--baseline", "new.jsonl"),
            ("cannot read absent", "--baseline", "absent"),
            ("hosts:2: 'n[3-1]' needs rising", "--expect-hosts", "hosts"),
            ("needs rising", "--expect-hosts", "n[1-"),
            ("at most 1000000 hosts", "--expect-hosts", "n[1-99999][1-99999]"),
            ("cannot read ./absent", "--expect-hosts", "./absent"),
            ("no host's name", "--expect-hosts", "a;b"),
            ("names no host", "--expect-hosts", ","),
            ("no tolerance such as", "--tolerance", "0.05"),
            ("no tolerance such as", "--tolerance", "x=-1%"),
            ("cpu: or gpu:", "--tolerance", "fpga:x=1%"),
            ("is a results file", "--drain", "r.jsonl"),
            ("--drain and --expect-hosts both name", "--drain", "hosts", "--expect-hosts", "hosts"),
            ("--junit and --drain both name j.xml", "--drain", "./j.xml"),
            ("cannot both write", "--drain", "j.xml"),
            ("both write to /dev/stdout", "--junit", "/dev/stdout", "--drain", "/dev/stdout"),
            ("cannot both write to standard output", "--junit", "-", "--drain", "-"),
        ]:
            self.assertIn(words, self.refused("check", "r.jsonl", "--junit", "j.xml", *options))
            self.assertFalse((self.folder / "j.xml").exists())
        self.assertIn("needs a results file", self.refused("check"))
