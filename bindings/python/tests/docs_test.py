"""The examples of docs/python.md."""
import contextlib
import doctest
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


class Docs(unittest.TestCase):
    def test_examples_print_what_they_show(self) -> None:
        with contextlib.chdir(ROOT):
            failed, tried = doctest.testfile("docs/python.md", module_relative=False,
                                             optionflags=doctest.ELLIPSIS)
        self.assertEqual(failed, 0)
        self.assertGreater(tried, 0)
