"""One bug is one finding, and no number of known ones hides a new one."""

from support import HERE, CommandTest


def functions(finding):
    return {site["stack"][0]["function"] for site in finding["sites"]}


class Repeats(CommandTest):
    def setUp(self):
        super().setUp()
        self.app = self.compile("-g", "-D_GNU_SOURCE", source=HERE / "repeats.c")

    def test_a_recursion(self):
        known, fresh = self.report("run", self.app, "recursion")["findings"]
        self.assertEqual((functions(known), functions(fresh)), ({"known"}, {"fresh"}))
        self.assertGreater(known["count"], 200)
        self.assertNotIn("other way round", known["fix"])

    def test_a_callback_that_registers_itself(self):
        findings = self.report("run", self.app, "callback")["findings"]
        self.assertEqual([functions(finding) for finding in findings], [{"known"}, {"fresh"}])

    def test_suppressed_findings_take_no_room(self):
        (self.folder / "known.supp").write_text("memory-race:^known$\n")
        report = self.report("run", "--level=fast", "--suppressions=known.supp", self.app, "paths")
        self.assertEqual([functions(finding) for finding in report["findings"]], [{"fresh"}])
        self.assertEqual(report["summary"]["unused_suppressions"], [])
        reasons = " ".join(gap["reason"] for gap in report["summary"]["not_checked"])
        self.assertNotIn("distinct findings", reasons)
