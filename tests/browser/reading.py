"""Finding one's way in the page, sharing a finding, and learning what was not checked."""

import socket
import subprocess
from pathlib import Path
from urllib.parse import quote, urlsplit

import pages
from browser import BACK, CONTROL, DOWN, END, ESCAPE, HOME, REFRESH, TAB
from page_test import PageTest, showing
from support import CLRACE, HERE

LISTED = "#findings li:not([hidden]) .ordinal"


class Navigation(PageTest):
    def state(self):
        return (self.selected(), self.browser.each("#rule, #search", "it.value"),
                self.texts(LISTED), *self.texts("#count"))

    @showing(pages.of_filter)
    def test_keyboard(self):
        for keys, selected in [("j", 2), (DOWN, 3), ("j", 3), ("k", 2), (HOME + "j", 1), (END, 3),
                               ("/memset(taps", 2), (ESCAPE + "j", 2)]:
            self.browser.press(keys)
            self.assertEqual(self.selected(), f"finding-{selected}", keys)
        self.browser.open(pages.of_filter())
        self.browser.press(TAB * 3 + END)
        self.assertEqual(self.selected(), "finding-3")

    @showing(pages.of_filter)
    def test_filters_count_and_reset(self):
        self.browser.click("#rule option:last-child")
        self.browser.click("#severity [value=warning]")
        self.assertEqual(self.state(),
                         ("finding-3", ["host-memory-race", ""], ["#3"], "1 of 3 findings"))
        self.browser.click("#rule option:nth-child(2)")
        self.assertEqual(self.texts("main h2"), ["No finding matches the filters"])
        self.browser.click("#reset")
        self.assertEqual(self.state(), ("finding-3", ["", ""], ["#1", "#2", "#3"], "3 findings"))

    @showing(pages.of_filter)
    def test_reload_and_back_bring_the_finding_and_the_filters(self):
        self.browser.click("#entry-finding-3")
        unfiltered = self.state()
        self.browser.press("/memset")
        filtered = ("finding-2", ["", "memset"], ["#2"], "1 of 3 findings")
        self.browser.travel(REFRESH)
        self.assertEqual(self.state(), filtered)
        self.browser.open(pages.of_an_early_exit())
        self.addCleanup(setattr, self.browser, "path", None)
        for expected in filtered, unfiltered:
            self.browser.travel(BACK)
            self.assertEqual(self.state(), expected)

    @showing(pages.of_filter, "#finding-99?rule=deadlock&severity=%zz")
    def test_an_address_that_fits_another_report_shows_this_one_whole(self):
        self.assertEqual(self.state(), ("finding-1", ["", ""], ["#1", "#2", "#3"], "3 findings"))

    @showing(pages.of_filter)
    def test_search_finds_what_is_shown_and_nothing_else(self):
        self.assertIn("_start", "".join(self.texts("details")))
        for text, listed in [("FLUSH queue 1", ["#1"]), ("*= gain", ["#1"]), ("seen 40", ["#1"]),
                             ("in fetch_peak", ["#3"]), ("in _start", []), ("Copy link", [])]:
            self.browser.go(f"#?search={quote(text)}")
            self.assertEqual(self.texts(LISTED), listed, text)

    @showing(pages.of_filter)
    def test_the_theme_is_the_systems_until_one_is_chosen(self):
        def theme():
            colour = self.browser.evaluate("window.getComputedStyle(document.body).backgroundColor")
            return "dark" if int(colour[len("rgb("):].split(",")[0]) < 128 else "light"

        self.assertEqual(theme(), self.browser.system_theme)
        self.browser.click("#theme")
        self.browser.travel(REFRESH)
        self.assertNotEqual(theme(), self.browser.system_theme)
        self.browser.press("t")
        self.assertEqual(theme(), self.browser.system_theme)


class Sharing(PageTest):
    def copy(self, what):
        """Reads the clipboard by pasting it."""
        self.browser.click(f"[data-copies={what}]")
        self.browser.evaluate("document.body.appendChild(document.createElement('input')).focus()")
        self.browser.press("v", holding=CONTROL)
        text = self.browser.evaluate("document.activeElement.value")
        self.browser.evaluate("document.activeElement.remove()")
        return text

    @showing(pages.of_filter, "#finding-3?severity=warning")
    def test_a_link_a_place_and_a_suppression_can_be_copied(self):
        link, place, line = [self.copy(what) for what in ("link", "place", "suppression")]
        self.assertEqual(urlsplit(link).fragment, "finding-3")
        file, number = place.rsplit(":", 1)
        self.assertEqual(file, str(HERE.parent / "browser/filter.c"))
        self.assertIn("&peak", Path(file).read_text().splitlines()[int(number) - 1])
        (pages.FOLDER / "copied.supp").write_text(line)
        done = subprocess.run([CLRACE, "run", "--suppressions=copied.supp", pages.FILTER, "racy"],
                              cwd=pages.FOLDER, env=pages.environment(), capture_output=True,
                              text=True)
        self.assertRegex(done.stderr, "2 errors, 0 warnings.*1 suppressed")


class Code(PageTest):
    @showing(pages.of_filter)
    def test_kernel_and_host_source_surround_each_site(self):
        marked = [line.strip()[:22] for line in self.texts(".line.here code")]
        self.assertEqual(marked, ["samples[i] *= gain;", "clEnqueueNDRangeKernel",
                                  "clEnqueueReadBuffer(tr"])
        self.assertIn("    size_t i = get_global_id(0);", self.texts(".line code"))

    @showing(pages.of_many_findings)
    def test_the_callers_of_a_shared_helper_are_quoted(self):
        self.assertEqual(self.texts(".line.here code")[1::2],
                         [f"fill(queue, buffer, NULL); /* call {n} */" for n in (0, 1)])

    @showing(pages.of_markup)
    def test_markup_stays_text_and_long_lines_stay_whole(self):
        self.assertIn(pages.MARKUP, self.texts(".line.here")[0])
        self.assertIn("<img src=y>.c:", self.texts("#findings .places")[0])
        self.assertEqual(self.texts("img"), [])
        self.assertFalse(any(self.browser.each(".line code", "it.scrollWidth > it.clientWidth")))


class Run(PageTest):
    def facts(self):
        return dict(zip(self.texts(".run dt"), self.texts(".run dd")))

    @showing(pages.of_the_fixed_filter)
    def test_a_clean_run_says_what_ran_where(self):
        self.assertEqual(self.texts("main h2"), ["No findings"])
        self.assertEqual(self.facts(), {
            "Program": "filter", "Ending": "exited with status 0", "Host": socket.gethostname(),
            "Device": "stand-in: stand-in device", "Level": "standard"})

    @showing(pages.of_an_early_exit)
    def test_a_program_that_fails_at_its_start_does_not_look_clean(self):
        self.assertEqual(self.texts("main h2"), [
            "No findings, but the program exited with status 1, and not everything was checked"])
        self.assertRegex(self.texts("#subject.failed")[0], "^sh · exited with status 1")
        self.assertIn("no OpenCL call", self.texts(".gaps li")[0])

    @showing(pages.of_the_fast_level)
    def test_a_not_checked_line_names_its_rule_and_process(self):
        self.browser.click("#entry-run")
        self.assertEqual(self.facts()["Level"], "fast")
        self.assertRegex(self.texts(".gaps li")[0],
                         r"--level standard.*Rules: uninitialized-read\. In process \d+\.")

    @showing(pages.of_the_fast_level, "#note-1")
    def test_a_note_has_its_code(self):
        self.assertIn("failed with CL_INVALID_", self.texts("main h2")[0])
        self.assertIn("clEnqueue", self.texts(".line.here")[0])
        self.assertEqual(self.texts(".node.site .state"), ["failed"])
