"""The report of a profile, from made-up results."""

import csv
import io
import json
import random
import re

from harness import ProgramTest
from made_up import CPU, as_text, record, survey
from made_up_profile import (
    LONG_NAME,
    LOSSES,
    faulty,
    gpu_work,
    host_work,
    item,
    job,
    loss,
    roofs,
    run,
    times,
)


def damaged(seed):
    """A job's results with records and details missing, and with odd numbers and empty names."""
    chance = random.Random(seed)

    def odd(value):
        choices = ["", "/", "<("] if isinstance(value, str) else [0, -1, 5e-324, 1e30, 1.7e308]
        return chance.choice(choices) if chance.random() < 0.15 else value

    for line in [*job(2), *faulty()] if seed % 2 else job(2):
        if "context" in line:
            yield line
        elif chance.random() < 0.9:
            parts = {
                part: {
                    key: odd(value) for key, value in line[part].items() if chance.random() < 0.9
                }
                for part in ("params", "details", "counted")
                if part in line
            }
            yield {**line, **parts, "value": odd(line["value"])}


class ProfileReportTest(ProgramTest):
    def report(self, lines, *options):
        return self.headroom("report", "-", *options, input=as_text(lines)).stdout

    def prose(self, lines, *options):
        return " ".join(self.report(lines, *options).split())

    def verdict(self, records, **more):
        return " ".join(self.report(run(records, **more)).split("\n\n")[1].split())

    def test_advice_is_ranked_and_short(self):
        text = self.report(faulty())
        self.assertLessEqual(len(text.splitlines()), 62)
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        self.assertRegex(text, r"\n1\. +1\.20 s +12% +Copies to the GPU use pageable memory\n")
        self.assertRegex(text, r"\n2\. +900 ms +9\.0% .*update_boundary")
        self.assertIn("advance (solver.cu:88), in range step/solve", text)
        self.assertLess(text.index("cudaMallocHost"), text.index("Start-up"))
        self.assertRegex(text, r"Steady state +10\.0 s +83% +60% +14% +26%\n")
        self.assertRegex(text, r"stencil +4\.00 s +67% +400 +10\.0 ms +40% DRAM\n")
        self.assertIn("Timeline events: 12,345", text)
        self.assertIn("Nominal", text)

    def test_all_shows_every_row_and_cause(self):
        text = self.prose(faulty(), "--all")
        self.assertEqual(text.count(" Try "), len(LOSSES))
        self.assertNotIn("newer Headroom", text)
        self.assertIn(LONG_NAME, text)
        self.assertRegex(text, r"stencil 1\.20 TB/s 2\.40 TB/s 600 GFLOP/s")
        self.assertIn("Base Arithmetic DRAM stencil 1.60 kJ 38% 12% 50%", text)

    def test_generic_kernels_are_told_apart(self):
        kernel = "void at::(anonymous namespace)::elementwise<128, {}, int>(int, OtherFunctor)"
        copy = "at::direct_copy(at::Iterator&)::{lambda()#3}::operator()() const"
        wrapped = f"at::impl<{copy}>(at::Iterator&)::{{lambda(int)#1}}"
        fill = "at::native::a_scope_with_a_rather_long_name::FillFunctor<c10::BFloat16>"
        names = [{"name": kernel.format(argument)} for argument in (wrapped, fill)]
        text = self.report(run([*times(), *(item("kernel", 1, name) for name in names)]))
        self.assertIn(" elementwise<direct_copy> ", text)
        self.assertIn(" elementwise<FillFunctor> ", text)

    def test_an_unknown_cause_is_still_shown(self):
        text = self.prose(run([*times(), loss("cosmic_rays", "sun", 1, {"flares": 7})]))
        self.assertRegex(text, "Cosmic rays: sun Why flares 7")

    def test_ranges_make_a_tree(self):
        self.assertRegex(
            self.report(faulty()), r"\n  step .*\n    solve .*\n    io .*\n  load a/b "
        )

    def test_healthy_takes_evidence(self):
        kernel = item("kernel", 9.8, {"name": "k"}, "cuda:0", count=1)
        self.assertRegex(self.verdict([*times(kernels=9.8), kernel]), "^Healthy.*98%.*--counters")
        self.assertRegex(
            self.verdict([*times(kernels=9.8), *gpu_work()]), "^Healthy.*Only 80% of the k"
        )
        self.assertRegex(self.verdict(times(kernels=4, mpi=5.5)), "^No one fault.*MPI takes 55%")
        self.assertRegex(self.verdict(times(1e-3, 1e-3)), "^No verdict: Too little")
        self.assertRegex(self.verdict(times(kernels=0)), "^No verdict.*no GPU work")
        self.assertRegex(self.verdict([*times(kernels=0), *host_work()]), "^No GPU")

    def test_a_crash_is_not_healthy(self):
        *lines, end = run(times(kernels=9.8))
        text = self.prose([*lines, {**end, "status": "failed", "reason": "it got signal 11"}])
        self.assertNotIn("Healthy", text)
        self.assertRegex(text, "Problem .*signal 11")

    def test_what_was_not_judged_is_not_healthy(self):
        late = record("profile.loss", "records came late", "s")
        self.assertRegex(self.verdict([*times(kernels=9.8), late]), "^No verdict.*came late")

    def test_a_shared_card_is_metered_once(self):
        lines = as_text(job(2))
        self.assertIn("8.00 kJ, at 400 W", self.prose(map(json.loads, lines.splitlines())))
        lines = lines.replace("GPU-1", "GPU-0")
        self.assertIn("4.00 kJ, at 400 W", self.prose(map(json.loads, lines.splitlines())))

    def test_forbidden_counters_are_explained(self):
        skipped = record("profile.counts", "they need privileges", "s")
        text = self.prose(run([*times(kernels=9.8), skipped]))
        self.assertIn("counters were not read: they need privileges", text)
        self.assertNotIn("add --counters", text)

    def test_a_code_not_yet_ported_gets_amdahls_bounds(self):
        parts = [loss("unported", "force", 7.5, {}), loss("unported", "neighbours", 1.5, {})]
        text = self.prose(run([*times(kernels=0), *host_work(), *parts], devices=[CPU]))
        self.assertIn("no fault was found", text)
        self.assertIn(
            "force 7.50 s 75% 4.0× 4.0× solver.cu:88 neighbours 1.50 s 15% 1.18× 10×", text
        )

    def test_time_off_the_cpu_is_noted(self):
        for cpu, noted in ((3, True), (9.5, False)):
            text = self.prose(run([item("time", 10, {"phase": "steady"}, cpu=cpu), *host_work()]))
            self.assertEqual(f"ran for only {10 * cpu:.0f}%" in text, noted)

    def test_ranks_merge(self):
        two, many = self.report(job(2)), self.report(job(1000))
        self.assertRegex(two, r"\n1\. +1\.00 s +10% +The other ranks wait for rank 0\n")
        self.assertRegex(two, r"\n2\. +600 ms +6\.0% +Copies")
        self.assertRegex(two, r"MPI_Allreduce +1\.50 s +12% +500 ms–2\.50 s +800 ")
        self.assertRegex(many, r"scale .* 90,001,000 ")
        self.assertIn("1,000 ranks, 1,000 × Example GPU, 250 hosts", many)
        self.assertLessEqual(len(many.splitlines()), len(two.splitlines()) + 1)
        self.assertLessEqual(max(map(len, many.splitlines())), 100)
        self.assertLess(len(self.report(job(1000), "--html", "-")), 300_000)

    def test_missing_ranks_are_noted(self):
        self.assertIn("hold 1 of the job's 4 ranks", self.prose(run(times(), ranks=4)))

    def test_only_the_latest_profile_is_shown(self):
        later = run([*times(), *roofs()], time="2026-02-01T00:00:00Z")
        text = self.prose([*later, *job(2), *faulty()])
        self.assertNotRegex(text, "stencil|ranks")
        self.assertIn("latest profile", text)

    def test_a_survey_beside_it_is_shown_as_ever(self):
        both = self.report([*survey(), *faulty()])
        self.assertEqual(both, self.report(faulty()) + "\n" + self.report(survey()))
        page = self.report([*survey(), *faulty()], "--html", "-")
        self.assertLess(page.index("pageable memory"), page.index("Memory triad"))
        ids = re.findall(" id='(.*?)'", page)
        self.assertEqual(len(ids), len(set(ids)))
        self.assertLessEqual(set(re.findall("href='#(.*?)'", page)), set(ids))

    def test_names_stay_text(self):
        name = '=1+1 \x1b[2J\u202e"a,b"\n' + "界" * 200
        lines = list(
            run(
                [
                    *times(),
                    item("kernel", 1, {"name": name}, "cuda:0", site=name),
                    loss("roof", name, 1, {}),
                ]
            )
        )
        self.assertNotRegex(self.report(lines, "--all"), "[\x1b\u202e\ufffd]")
        rows = list(csv.DictReader(io.StringIO(self.report(lines, "--csv", "-"))))
        self.assertEqual(len(rows), len(lines) - 1)
        self.assertIn('name==1+1 ?[2J?"a,b" 界', rows[3]["params"])

    def test_damaged_results_break_no_layout(self):
        for seed in range(20):
            with self.subTest(seed):
                lines = list(damaged(seed))
                self.assertLessEqual(max(map(len, self.report(lines, "--all").splitlines())), 100)
                page = self.report(lines, "--html", "-")
                self.assertNotRegex(page, r"(style|c?[xy]|points)='[^']*\b(nan|inf)")
