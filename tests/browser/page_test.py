"""What the checks of the page share. test_page.py runs them in each browser."""

import unittest

from browser import WIDE

SELECTED = "#findings [aria-selected=true]"


def showing(page, address="#"):
    """A test begins on this page of pages.py."""
    def mark(test):
        test.page, test.address = page, address
        return test
    return mark


class PageTest(unittest.TestCase):
    browser = None

    def method(self):
        return getattr(self, self.id().rpartition(".")[2])

    def setUp(self):
        self.texts = self.browser.texts
        if self.browser.evaluate("window.innerWidth") != WIDE:
            self.browser.resize(WIDE)
        test = self.method()
        if self.browser.path == test.page():
            self.browser.evaluate("document.activeElement.blur()")
            self.browser.go(test.address)
        else:
            self.browser.open(test.page(), test.address)

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])
        self.assertEqual(self.browser.evaluate(
            "window.performance.getEntriesByType('resource').map((entry) => entry.name)"), [])

    def box(self, selector):
        return self.browser.boxes(selector)[0]

    def selected(self):
        [name] = self.browser.each(SELECTED, "it.id")
        return name.removeprefix("entry-")

    def choose(self, *words):
        """Clicks on the first entry of the list that has all these words."""
        entries = self.browser.each("#findings li", "[it.id, it.textContent]")
        name = next(name for name, text in entries if all(word in text for word in words))
        self.browser.evaluate("document.getElementById(arguments[0]).click()", name)
