"""NVTX's ranges. The program itself checks the levels that push and pop give."""

import signal
import unittest

from traced import NVTX, TracedTest, program

RANGES = program("nvtx")


@unittest.skipUnless(RANGES.exists(), "built without NVTX's headers")
class Nvtx(TracedTest):
    def calls(self):
        return {call["name"]: call["range"] for call in self.seen["call"]}

    def test_every_form(self):
        self.watch(RANGES, "forms")
        self.assertEqual(
            self.counts(type=NVTX),
            {"a": 2, "a/wé€🚀": 1, "a/ex": 1, "a/ex/ex": 1, "(unnamed)": 1, "s": 3, "mine: s": 1},
        )
        self.assertEqual(self.warnings(), [])

    def test_a_librarys_domain_does_not_hide_the_users_range(self):
        self.watch(RANGES, "domains")
        self.assertEqual(
            self.calls(),
            {
                "library alone": "LIB: reduce",
                "library in step": "step",
                "region in step": "step/region",
                "region after step": "step/region",
                "none": None,
            },
        )
        self.assertEqual(
            self.counts(),
            {"LIB: reduce": 1, "LIB: reduce/LIB: reduce": 1, "step": 1, "step/region": 1},
        )
        self.assertEqual(self.warnings(), [])

    def test_range_takes_a_name_with_its_domain_or_without(self):
        for name in ["reduce", "LIB: reduce"]:
            self.watch(RANGES, "domains", options=["--range", name])
            self.assertEqual([event["type"] for event in self.seen["window"]], [1, 0])

    def test_started_ranges_overlap_and_end_on_other_threads(self):
        for options in [[], ["--range", "request"]]:
            self.watch(RANGES, "overlaps", options=options)
            self.assertEqual(self.counts(), {"request": 100})
            self.assert_marked(self.totals()["request"].nanoseconds / 100)
            self.assertEqual(self.calls(), {"not nested": None})

    def test_ranges_that_are_open_at_a_kill(self):
        self.watch(RANGES, "killed", status=signal.SIGKILL)
        self.assertEqual(self.counts(), {"started": 2, "pushed": 1})
        self.assertGreater(self.totals()["pushed"].nanoseconds, 39_900_000)
        self.assertGreater(self.totals()["started"].nanoseconds, 79_800_000)

    def test_a_pop_too_many(self):
        self.watch(RANGES, "stray_pop")
        self.assertEqual([text[:27] for text in self.warnings()], ["An nvtxRangePop was ignored"])

    def test_a_second_end_does_not_end_another_range(self):
        self.watch(RANGES, "stray_end")
        self.assertEqual([text[:27] for text in self.warnings()], ["An nvtxRangeEnd was ignored"])
        self.assertGreater(self.totals()["second"].nanoseconds, 19_900_000)

    def test_levels_hold_beyond_the_deepest_frame(self):
        self.watch(RANGES, "deep")
        self.assertEqual((len(self.counts()), len(self.warnings())), (128, 1))
