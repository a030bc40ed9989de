"""The HTML report: every check, in Chromium and in Firefox."""

import unittest

import drawings
import reading
from chromium import Chromium
from firefox import Firefox


class Checks:
    """The browser starts once for all of them."""

    @classmethod
    def setUpClass(cls):
        cls.browser = cls.kind()
        cls.addClassCleanup(cls.browser.close)


PARTS = (drawings.Order, drawings.Bytes, drawings.Launches, drawings.Layout, reading.Navigation,
         reading.Sharing, reading.Code, reading.Run)


class InChromium(Checks, *PARTS):
    kind = Chromium


class InFirefox(Checks, *PARTS):
    kind = Firefox


def load_tests(loader, suites, pattern):
    """Loading a page costs more than most checks, so those of one page follow each other."""
    return unittest.TestSuite(test for suite in suites for test in sorted(
        suite, key=lambda test: test.method().page.__name__))
