"""The HTML report: every check, in Chromium and in Firefox."""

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
