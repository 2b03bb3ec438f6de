"""Runs one unittest file for CTest, and exits with 77 if every test in it was skipped."""

import sys
import unittest
from pathlib import Path

path = Path(sys.argv[1]).resolve()
suite = unittest.defaultTestLoader.discover(str(path.parent), pattern=path.name)
result = unittest.TextTestRunner(verbosity=2).run(suite)
if not result.wasSuccessful() or not (result.testsRun or result.skipped):
    sys.exit(1)
skipped = [test for test, _ in result.skipped if isinstance(test, unittest.TestCase)]
sys.exit(77 if len(skipped) >= result.testsRun else 0)
