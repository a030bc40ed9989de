"""Each drawing says what the text says."""

import pages
from browser import NARROW, WIDE
from page_test import PageTest, showing
from support import ROOT

ROWS = "side0", "side1", "overlap"
# For each entry: the least size of any text, and the faults of its layout.
SURVEY = """[...document.querySelectorAll('#findings li')].map((entry) => {
  entry.click();
  const all = (selector) => [...document.querySelectorAll(selector)];
  const box = (it) => it.getBoundingClientRect(), faults = [];
  const words = all('main svg text:not(.slanted)');
  const meet = (a, b) => a.left < b.right && b.left < a.right &&
    a.top + 3 < b.bottom && b.top + 3 < a.bottom;
  for (const [index, word] of words.entries()) {
    const frame = box(word.parentNode.querySelector('.node > rect') || word.ownerSVGElement);
    if (box(word).right > frame.right + 1) faults.push(`${word.textContent} sticks out`);
    if (words.slice(0, index).some((other) => meet(box(word), box(other))))
      faults.push(`${word.textContent} overprints`);
  }
  for (const it of all('html, main, .diagram, .cells, .line code'))
    if (it.scrollWidth > it.clientWidth + 1) faults.push(`${it.localName} is too wide`);
  const size = (it) => parseFloat(window.getComputedStyle(it).fontSize) * it.getScreenCTM().a;
  return {name: entry.textContent, faults, least: Math.min(99, ...words.map(size))};
})"""


class Order(PageTest):
    @showing(pages.of_filter)
    def test_lanes_sites_and_edges(self):
        self.assertEqual(self.texts(".lane.queue text"), ["queue 1", "queue 2"])
        self.assertEqual(len(self.texts(".lane.thread")), 1)
        self.assertEqual(self.texts(".node.site .name"), ["kernel scale", "ReadBuffer"])
        self.assertTrue(self.texts(".edge.event") and self.texts(".edge.queue"))
        self.assertLess(len(self.texts(".node")), 15)
        edge = self.box(".edge.missing")
        launch, read = self.box(".node.side0 rect"), self.box(".node.side1 rect")
        self.assertAlmostEqual(edge["left"], launch["right"], delta=12)
        self.assertAlmostEqual(edge["right"], read["left"], delta=12)
        self.assertTrue(launch["top"] < edge["top"] < launch["bottom"] <= read["top"]
                        < edge["bottom"] < read["bottom"])

    @showing(pages.of_every_rule)
    def test_the_fault_itself_is_drawn(self):
        signal = "clSetUserEventStatus"
        for words, missing, added, alarms in [
                ("was freed", ["A before B"], [], []),
                ("the host reads memory", ["A before B"], [], []),
                ("another thread's", ["C before B"], [], []),
                ("after its last release", ["B before A"], [], []),
                ("mapped for writing", ["an unmap for B"], ["an unmap"], []),
                ("not flushed", ["clFlush of queue 1 for B"], ["clFlush of queue 1"],
                 ["never returned"]),
                ("a wait depends", [f"{signal} for B"], [signal], ["never returned"]),
                ("2 waits", [f"{signal} for B", f"{signal} for D"], [signal] * 2,
                 ["never returned"] * 2),
                ("is released while", [f"{signal} for B"], [signal], []),
                ("a blocking call", [], [], ["not allowed here"]),
                ("program ends", ["a wait for A"], ["the program ends"], [])]:
            with self.subTest(words):
                self.choose(words)
                self.assertEqual(self.texts(".legend .missing"), [f"missing: {m}" for m in missing])
                self.assertEqual(len(self.texts(".edge.missing")), len(missing))
                self.assertEqual(self.texts(".node:is(.lacking, .deed) .name"), added)
                self.assertEqual(self.texts(".node .alarm"), alarms)
                self.assertEqual(len(self.texts(".hang")), alarms.count("never returned"))

    @showing(pages.of_every_rule)
    def test_a_lock_follows_the_enqueue_and_not_the_command(self):
        self.choose("another thread's")
        launch = self.box(".node.side2 rect")
        [edge] = [box for box in self.browser.boxes(".edge.host")
                  if launch["top"] < box["top"] < launch["bottom"]]
        self.assertAlmostEqual(edge["left"], self.box(".enqueue circle")["right"], delta=8)

    @showing(pages.of_a_proof)
    def test_a_proof_shows_the_forced_order(self):
        first, second = self.texts(".forced li")
        self.assertRegex(first, r"^Bread at hazards.h:\d+$")
        self.assertRegex(second, r"^Awrite at hazards.h:\d+, held back$")

    @showing(pages.of_a_withdrawal, "#withdrawn-1")
    def test_a_withdrawn_finding_misses_nothing(self):
        self.assertEqual(self.texts(".proof b"), ["ordered"])
        self.assertEqual((len(self.texts(".edge.unseen")), self.texts(".edge.missing")), (1, []))

    @showing(pages.of_many_findings, "#finding-500")
    def test_a_finding_without_its_neighbourhood_says_why(self):
        self.assertGreater(len(self.texts(".node")), 2)
        self.assertEqual(self.texts(".order .quiet"), [])
        self.browser.press("j")
        self.assertIn("the first 500 findings", self.texts(".order .quiet")[0])
        self.assertEqual(self.texts(".node .name"), ["FillBuffer"] * 2)
        self.assertEqual(self.texts(".legend .missing"), ["missing: A before B"])

    @showing(pages.of_the_unwatched_filter, "#?search=changed")
    def test_a_change_without_a_line_is_drawn_all_the_same(self):
        self.assertEqual(self.texts(".node.deed .name"), ["changing the memory"])
        self.assertEqual(self.texts(".legend .missing"), ["missing: a wait for A"])


class Bytes(PageTest):
    def spans(self, view, row, size):
        bar = self.box(f"{view} .{row} .bar")
        return [tuple(round((span[end] - bar["left"]) / bar["width"] * size)
                      for end in ("left", "right"))
                for span in self.browser.boxes(f"{view} .{row} .span")]

    @showing(pages.of_filter)
    def test_solid_ranges_and_their_overlap(self):
        self.assertEqual([self.spans(".storage", row, 64) for row in ROWS],
                         [[(0, 32)], [(16, 48)], [(16, 32)]])

    @showing(pages.of_every_rule)
    def test_the_hosts_own_deeds_have_their_bytes(self):
        self.choose("was freed")
        self.assertEqual(self.texts(".overlap .range"), ["bytes 0..255"])
        self.choose("the host reads memory")
        self.assertEqual(self.texts(".storage:not(.close-up) .label"), ["Awrite", "Bload", "both"])

    @showing(pages.of_interleaved_rows)
    def test_interleaved_rows_are_drawn_one_by_one(self):
        self.assertEqual(self.spans(".storage:not(.close-up)", "side0", 32),
                         [(row, row + 1) for row in range(0, 32, 2)])
        self.assertEqual(self.texts(".overlap .range")[0], "16 runs, from byte 63")

    @showing(pages.of_every_rule)
    def test_strides_too_fine_to_draw_get_a_close_up(self):
        self.choose("even-and-odd")
        self.assertEqual(len(self.texts(".span.striped")), 3)
        self.assertEqual(self.texts(".close-up > p"), ["Close-up of bytes 0..47"])
        evens = [(first, first + 4) for first in range(0, 48, 8)]
        self.assertEqual([self.spans(".close-up", row, 48) for row in ROWS],
                         [evens, evens[1:], evens[1:]])

    @showing(pages.of_filter)
    def test_runs_agree_with_a_list_of_every_byte(self):
        region = {"first": 5, "end": 5 + 2 * 40 + 3 * 7 + 3, "run": 3,
                  "strides": [{"stride": 7, "count": 4}, {"stride": 40, "count": 3}]}
        held = {5 + 40 * i + 7 * j + k for i in range(3) for j in range(4) for k in range(3)}
        views = [{"first": first, "end": first + 19} for first in range(120)]
        found = self.browser.evaluate("arguments[1].map((view) => window.runsWithin(arguments[0], "
                                      "view, 10))", region, views)
        for view, runs in zip(views, found):
            self.assertEqual({at for run in runs for at in range(run["first"], run["end"])},
                             held & set(range(view["first"], view["end"])))


class Launches(PageTest):
    def marks(self, selector):
        return dict(self.browser.each(selector, "[it.dataset.at, it.textContent]"))

    @showing(pages.of_every_rule)
    def test_work_items_and_indexes_are_those_of_the_text(self):
        for kernel, words, items, inside, outside in [
                ("overrun", "work-item 1023 in group 15", {"1023": "A"}, {}, {"1024": "A"}),
                ("underrun", "index -1 of 1024", {"2": "A"}, {}, {"-1": "A"}),
                ("off_the_image", "texel (0, 16)", {"0,15": "A"}, {}, {"0,16": "A"}),
                ("shift", "work-item (0, 2)", {"0,1": "A", "0,2": "B"}, {"32": "AB"}, {}),
                ("diverge", "work-item 5 does not", {"0": "A", "5": "A"}, {}, {}),
                ("use_unwritten", "index 60 of 64", {"60": "AB"}, {"60": "A"}, {}),
                ("write_input", "index 0 of 1024", {"0": "A"}, {"0": "A"}, {})]:
            with self.subTest(kernel):
                self.choose(f"kernel {kernel}")
                self.assertIn(words, "".join(self.texts("article > p")))
                self.assertEqual(self.marks(".grid .marked"), items)
                self.assertEqual(self.marks(".accesses .marked:not(.outside)"), inside)
                self.assertEqual(self.marks(".accesses .outside"), outside)
        self.choose("kernel forget_copy")
        self.assertEqual(max(map(int, self.marks(".grid .marked"))), 63)

    @showing(pages.of_every_rule)
    def test_a_loop_lacks_its_way_out(self):
        self.choose("kernel spin")
        self.assertEqual(self.texts(".loop .step"), [
            "Aloop at faults.cl:26", "Bread at faults.cl:25", "the end of the kernel"])


class Layout(PageTest):
    @showing(pages.of_every_rule)
    def test_every_rule_reads_at_both_widths(self):
        rules = {page.stem for page in (ROOT / "docs/rules").glob("*.md")} - {"README"}
        self.assertEqual(set(self.texts("#rule option:not(:first-child)")), rules)
        for width in WIDE, NARROW:
            self.browser.resize(width)
            self.assertEqual(self.browser.evaluate("window.innerWidth"), width)
            for entry in self.browser.evaluate(SURVEY):
                self.assertEqual(entry["faults"], [], (width, entry["name"]))
                self.assertGreater(entry["least"], 10, (width, entry["name"]))
