"""Each relative link in the README and the docs leads to a file, and to a heading in it."""

import re
import unittest

from support import ROOT


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Links(unittest.TestCase):
    def test_links(self):
        for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
            prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=path):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_rule_pages_have_nothing_that_explain_would_garble(self):
        for page in (ROOT / "docs/rules").glob("*.md"):
            prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
            self.assertNotRegex(prose, r"(?m)^\||\]\(|^ +- |\*\*", page.name)

    def test_the_readme_lists_every_page(self):
        for page in (ROOT / "docs").glob("*.md"):
            self.assertIn(f"](docs/{page.name})", (ROOT / "README.md").read_text())
