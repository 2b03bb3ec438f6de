"""Runs a program under watch_events, and sums what the observer was told."""

import collections
import dataclasses
import os
import subprocess

from harness import BUILD, ProgramTest, parse_lines

NVTX, REGION, STREAM_REGION, MPI = range(4)
ON_HOST = 255


def program(name):
    return BUILD / "tests" / "bin" / f"traced_{name}"


@dataclasses.dataclass
class Total:
    count: int = 0
    nanoseconds: int = 0
    bytes: int = 0
    operations: int = 0


class TracedTest(ProgramTest):
    def watch(self, *command, options=(), status=0, env=None):
        """`status` is the command's, as waitpid gives it, or None for any."""
        done = subprocess.run(
            [BUILD / "tests" / "watch_events", "events", *options, "--", *command],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        self.seen = collections.defaultdict(list)
        for line in parse_lines((self.folder / "events").read_text()):
            self.seen[line["kind"]].append(line)
        if status is not None:
            self.assertEqual(self.seen["result"][0]["status"], status, done.stderr)
        self.marks = collections.defaultdict(list)
        for words in map(str.split, done.stdout.splitlines()):
            if len(words) == 2 and words[1].isdigit():
                self.marks[words[0]].append(int(words[1]))

    def tallies(self, **wanted):
        return [t for t in self.seen["tally"] if wanted.items() <= t.items()]

    def totals(self, **wanted):
        sums = collections.defaultdict(Total)
        for tally in self.tallies(**wanted):
            total = sums[tally["name"]]
            for key in vars(total):
                setattr(total, key, getattr(total, key) + tally.get(key, 0))
        return dict(sums)

    def counts(self, **wanted):
        return {name: total.count for name, total in self.totals(**wanted).items()}

    def spans(self, name):
        return [span for span in self.seen["span"] if span["name"] == name]

    def warnings(self, topic="region|range|mpi"):
        texts = [notice["name"] for notice in self.seen["notice"] if notice["type"] == 0]
        return [text for text in texts if any(w in text.lower() for w in topic.split("|"))]

    def dropped(self, topic):
        return sum(n["amount"] for n in self.seen["notice"] if n["type"] and topic in n["name"])

    def between(self, first, last):
        return sum(self.marks[last]) - sum(self.marks[first])

    def assert_within(self, nanoseconds, least, most):
        """With a little room for the calibration of the CPU's counter."""
        self.assertGreater(least, 0)
        self.assertGreaterEqual(nanoseconds, least * 0.999 - 2000)
        self.assertLessEqual(nanoseconds, most * 1.001 + 2000)

    def assert_marked(self, nanoseconds):
        """The program marked the time twice inside each range, and twice outside."""
        self.assert_within(
            nanoseconds, self.between("first", "last"), self.between("before", "after")
        )
