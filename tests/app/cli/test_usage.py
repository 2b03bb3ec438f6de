"""Mistakes on the command line."""

from harness import ProgramTest


class Usage(ProgramTest):
    def test_the_nearest_name_is_suggested(self):
        for typed, meant in [
            ("survy", "survey"),
            ("survey --qiuck", "--quick"),
            ("survey --qui", "--quick"),
            ("survey -quick", "--quick"),
            ("survey --output=x", "--out"),
            ("survey --only memory,latancy", "latency"),
            ("probe memroy", "memory"),
            ("probe launch --device gpus", "gpu"),
            ("workload orbitl --grid 2x2x2", "orbital"),
            ("workload orbital --gird 2x2x2", "--grid"),
        ]:
            with self.subTest(typed):
                self.assertIn(f"did you mean '{meant}'", self.refused(*typed.split()))

    def test_other_mistakes_are_named_and_write_nothing(self):
        for typed, words in [
            ("survey --out", "needs a value"),
            ("survey --out --quick", "needs a value"),
            ("survey --out=", "needs a value"),
            ("survey --quick=1", "takes no value"),
            ("survey --time-limit 0", "above 0"),
            ("survey --time-limit 5s", "above 0"),
            ("survey --only memory --skip memory", "nothing to run"),
            ("survey memory", "--only"),
            ("survey --color pink", "auto, always or never"),
            ("survey --device cuda:x", "unknown device"),
            ("probe", "name a probe"),
            ("probe orbital", "headroom workload orbital"),
        ]:
            with self.subTest(typed):
                self.assertIn(words, self.refused(*typed.split()))
                self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_users_text_cannot_steer_the_terminal(self):
        self.assertNotIn("\x1b", self.refused("probe", "a\x1b[2Jb"))

    def test_both_forms_of_an_option_and_any_case_of_a_name(self):
        lines = self.measure("probe", "--device=CPU", "Launch", "--time-limit", "99", "--quick")
        self.assertEqual({r["device"] for r in lines[1:]}, {"cpu", "host"})

    def test_help_comes_from_the_table_of_entries(self):
        self.assertIn("survey", self.headroom("--help").stdout)
        self.assertIn("transfer", self.headroom("probe", "-h").stdout)
        self.assertIn("--spacing", self.headroom("workload", "orbital", "--help").stdout)
        self.assertEqual(
            self.headroom("help", "survey").stdout, self.headroom("survey", "-h").stdout
        )
