"""The layout check refuses each kind of fault, and nothing else."""

import unittest
from pathlib import PurePath

import layout

PAGE = """
    analyzer/         base, trace | symbols,
                      report
    analyzer/report/  core, html
"""
FOLDERS = ("base", "trace", "symbols", "report", "report/core", "report/html")


def faults(**changed):
    """The faults of a tree with a header per folder. A keyword is a path with _ for /."""
    sources = {f"{folder}/a.h": "" for folder in FOLDERS}
    sources.update({f"{name.replace('_', '/')}.c": text for name, text in changed.items()})
    return layout.faults(PAGE, {PurePath("analyzer", n): text for n, text in sources.items()})


def including(*folders):
    return "".join(f'#include "{folder}/a.h"\n' for folder in folders)


class Layout(unittest.TestCase):
    def assert_fault(self, words, found):
        self.assertEqual(len(found), 1, found)
        self.assertIn(words, found[0])

    def test_includes_that_point_down_pass(self):
        self.assertEqual(faults(report_html_b=including("report/core", "report/html", "trace"),
                                report_b=including("report/html"), trace_a=including("base")), [])

    def test_includes_that_point_up_or_sideways_fail(self):
        for user, used in (("base_b", "trace"), ("trace_b", "symbols"), ("symbols_b", "trace"),
                           ("report_core_b", "report/html"), ("report_core_b", "report"),
                           ("base_b", "base/../trace")):
            with self.subTest(user=user, used=used):
                self.assert_fault("does not lie below", faults(**{user: including(used)}))

    def test_a_circle_within_a_folder_fails(self):
        self.assert_fault("circle", faults(base_a='#include "base/b.h"', base_b=including("base")))

    def test_a_new_folder_needs_a_place(self):
        self.assert_fault("analyzer/report/pdf has no place", faults(report_pdf_a=""))

    def test_a_tag_has_one_meaning(self):
        self.assert_fault("tag line", faults(base_b="struct line {", trace_b="enum line {"))


if __name__ == "__main__":
    unittest.main()
