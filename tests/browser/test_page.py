"""The HTML report in Chromium."""

import subprocess
import tempfile
from pathlib import Path

from support import BUILD, CLRACE, FINDINGS, HERE, CommandTest
from webdriver import DOWN, END, ESCAPE, HOME, TAB, Browser

FILTER = BUILD / "tests/browser/filter"
LISTED = "#findings li:not([hidden]) b"
SELECTED = "#findings [aria-selected=true] .severity, #findings [aria-selected=true] b"
RACE, CHANGE, UNREAD = ["error", "memory-race"], ["error", "host-memory-race"], [
    "warning", "host-memory-race"]


class Page(CommandTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.page = Path(scratch.name, "report.html")
        subprocess.run([CLRACE, "run", "--format=html", "--fail-on=never", "--output", cls.page,
                        FILTER, "racy"], check=True, capture_output=True)
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        super().setUp()
        self.browser.open(self.page)

    def tearDown(self):
        super().tearDown()
        self.assertEqual(self.browser.console(), [])
        self.assertEqual(self.browser.evaluate("performance.getEntriesByType('resource')"), [])

    def box(self, selector):
        return self.browser.evaluate(
            "document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector)

    def test_lanes_sites_and_edges(self):
        texts = self.browser.texts
        self.assertEqual(texts(".lane.queue text"), ["queue 1", "queue 2"])
        self.assertEqual(len(texts(".lane.thread")), 1)
        self.assertEqual(texts(".node.site .name"), ["kernel scale", "ReadBuffer"])
        self.assertTrue(texts(".edge.event") and texts(".edge.queue"))
        self.assertLess(len(texts(".node")), 15)
        edge = self.box(".edge.missing")
        launch, read = self.box(".node.side0 rect"), self.box(".node.side1 rect")
        self.assertAlmostEqual(edge["left"], launch["right"], delta=8)
        self.assertAlmostEqual(edge["right"], read["left"], delta=8)
        self.assertTrue(launch["top"] < edge["top"] < launch["bottom"] <= read["top"]
                        < edge["bottom"] < read["bottom"])

    def test_a_lock_follows_the_enqueue_and_not_the_command(self):
        common = {"returned": True, "commands_before": None}
        nodes = [{"kind": "command", "thread": 1, "queue": 1, "time_ns": 1, **common},
                 {"kind": "call", "thread": 2, "queue": 0, "time_ns": 2, **common}]
        self.browser.evaluate("byId('detail').replaceChildren(...drawOrder(arguments[0]))", {
            "sites": [{"role": "set", **node} for node in nodes], "missing_edge": {},
            "graph": {"nodes": nodes, "edges": [{"kind": "host", "from": 0, "to": 1}]}})
        self.assertAlmostEqual(self.box(".edge.host")["left"], self.box(".enqueue circle")["right"],
                               delta=4)

    def test_the_bar_shows_each_sides_bytes_and_the_overlap(self):
        bar = self.box(".bar")
        for side, start, end in [("side0", 0, 0.5), ("side1", 0.25, 0.75), ("overlap", 0.25, 0.5)]:
            span = self.box(f".bytes.{side} .span")
            self.assertAlmostEqual((span["left"] - bar["left"]) / bar["width"], start, delta=0.01)
            self.assertAlmostEqual((span["right"] - bar["left"]) / bar["width"], end, delta=0.01)

    def test_kernel_and_host_source_surround_each_site(self):
        marked = [line.strip()[:22] for line in self.browser.texts(".line.here code")]
        self.assertEqual(marked, ["samples[i] *= gain;", "clEnqueueNDRangeKernel",
                                  "clEnqueueReadBuffer(tr"])
        self.assertIn("    size_t i = get_global_id(0);", self.browser.texts(".line code"))

    def test_filters(self):
        self.assertEqual(len(self.browser.texts(LISTED)), 3)
        self.browser.click("#rule option:last-child")
        self.assertEqual(self.browser.texts(LISTED), ["host-memory-race"] * 2)
        self.browser.click("#severity [value=warning]")
        self.assertEqual(self.browser.texts(SELECTED), UNREAD)
        self.browser.click("#rule option:nth-child(2)")
        self.assertEqual(self.browser.texts("main h2"), ["No finding matches the filters"])

    def test_keyboard(self):
        for keys, selected in [("j", CHANGE), (DOWN, UNREAD), ("j", UNREAD), ("k", CHANGE),
                               (HOME, RACE), (END, UNREAD), ("/send_taps", CHANGE),
                               (ESCAPE + "j", CHANGE)]:
            self.browser.press(keys)
            self.assertEqual(self.browser.texts(SELECTED), selected, keys)
        self.browser.open(self.page)
        self.browser.press(TAB * 2 + END)
        self.assertEqual(self.browser.texts(SELECTED), UNREAD)

    def test_light_and_dark(self):
        def is_dark():
            colour = self.browser.evaluate("getComputedStyle(document.body).backgroundColor")
            return int(colour[len("rgb("):].split(",")[0]) < 128

        self.assertFalse(is_dark())
        self.browser.open(self.page, "dark")
        self.assertTrue(is_dark())
        self.browser.press("t")
        self.assertFalse(is_dark())

    def test_a_narrow_window_does_not_scroll_sideways(self):
        self.browser.open(self.page, width=420)
        self.assertLessEqual(self.browser.evaluate("document.documentElement.scrollWidth"), 420)

    def test_an_unchecked_run_does_not_look_clean(self):
        for command, heading in [([FILTER, "fixed"], "No findings"),
                                 (["true"], "No findings, but not everything was checked")]:
            self.clrace("run", "--allow-empty", "--format=html", "--output=r.html", *command)
            self.browser.open(self.folder / "r.html")
            self.assertEqual(self.browser.texts("main h2"), [heading])
        self.assertIn("no OpenCL call", self.browser.texts(".gaps li")[0])

    def test_markup_in_names_and_source_stays_text(self):
        markup = "</script><img src=x onerror=alert(1)><!--"
        source = self.folder / "<img src=y>.c"
        source.write_text((HERE / "race.c").read_text().replace("INLINED", markup))
        self.clrace("run", "--format=html", "--output=r.html", self.compile("-g", source=source),
                    "racy", status=FINDINGS)
        self.browser.open(self.folder / "r.html")
        self.assertIn(markup, self.browser.texts(".line.here")[0])
        self.assertIn("<img src=y>.c:", self.browser.texts("#findings .places")[0])
        self.assertEqual(self.browser.texts("img"), [])
