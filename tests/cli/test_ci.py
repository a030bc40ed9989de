"""What keeps a project clean: baselines and SARIF."""

import os
import shutil
import unittest

from support import FINDINGS, HAS_LLVM, HERE, RACE, ROOT, CommandTest, marked_line

SOURCE = HERE / "race.c"


class Baselines(CommandTest):
    def test_a_baseline_hides_todays_findings_and_no_others(self):
        self.clrace("run", "--format", "suppressions", "--output", "known.supp", RACE, "racy",
                    "warn", status=FINDINGS)
        options = ["run", "--fail-on", "warning", "--suppressions", "known.supp", RACE]
        self.assertIn("; 2 suppressed", self.clrace(*options, "racy", "warn").stderr)
        report = self.report(*options, "racy", "elsewhere")
        self.assertEqual(report["summary"]["suppressed"], 1)
        (finding,) = report["findings"]
        self.assertEqual(finding["sites"][0]["stack"][1]["function"], "race_elsewhere")
        (unused,) = report["summary"]["unused_suppressions"]
        self.assertTrue(unused["text"].startswith("host-memory-race:"))

    def test_a_stripped_program_has_a_baseline_too(self):
        trace = self.record(self.compile("-s"), "racy")
        self.clrace("analyze", "--format=suppressions", "--output=known.supp", trace,
                    status=FINDINGS)
        self.clrace("analyze", "--suppressions=known.supp", trace)


class Sarif(CommandTest):
    def scan(self, project, blank_lines):
        """Builds and runs in a folder of a checkout, as CI does."""
        root = self.folder / project
        for folder in (".git", "my src", "build"):
            (root / folder).mkdir(parents=True)
        source = root / "my src/race.c"
        source.write_text("\n" * blank_lines + SOURCE.read_text())
        app = self.compile("-g", source=source, output=root / "build/app")
        log = self.report("run", app, "racy", "elsewhere", form="sarif", cwd=root / "build")
        self.assertEqual(log["version"], "2.1.0")
        (run,) = log["runs"]
        self.assertEqual(run["originalUriBaseIds"]["%SRCROOT%"]["uri"], root.as_uri() + "/")
        return run

    def test_results_point_into_the_project(self):
        run = self.scan("project", 0)
        result = run["results"][0]
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        self.assertEqual((result["ruleId"], rule["id"]), ("memory-race", "memory-race"))
        self.assertEqual(rule["help"]["markdown"],
                         (ROOT / "docs/rules/memory-race.md").read_text())
        self.assertEqual(result["level"], "error")
        self.assertIn("\nFix: ", result["message"]["text"])
        self.assertEqual(len(result["relatedLocations"]), 2)
        self.assertEqual([location["physicalLocation"] for location in result["locations"]], [{
            "artifactLocation": {"uri": "my%20src/race.c", "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": marked_line(SOURCE, "INLINED")}}])
        callers = [stack["frames"][1]["location"]["physicalLocation"]["region"]["startLine"]
                   for stack in result["stacks"]]
        self.assertEqual(callers, [marked_line(SOURCE, "FIRST"), marked_line(SOURCE, "SECOND")])

    @unittest.skipUnless(HAS_LLVM, "built without LLVM")
    def test_a_kernel_finding_names_its_checkout_and_its_file_byte_for_byte(self):
        root = self.folder / "project"
        source = root / os.fsdecode(b"caf\xe9\tx") / "app.c"
        source.parent.mkdir(parents=True)
        (root / ".git").mkdir()
        (root / "app.c").touch()
        shutil.copy(HERE.parent / "cases/kernel-code/barrier-after-early-return.c", source)
        log = self.report("run", self.compile("-g", source=source), "racy", form="sarif")
        (location,) = log["runs"][0]["results"][0]["locations"]
        self.assertEqual(location["physicalLocation"]["artifactLocation"],
                         {"uri": "caf%E9%09x/app.c", "uriBaseId": "%SRCROOT%"})

    def test_fingerprints_differ_and_survive_moved_lines_and_checkouts(self):
        before, after = ([result["partialFingerprints"]["clrace/v1"] for result in run["results"]]
                         for run in (self.scan("one", 0), self.scan("two", 9)))
        self.assertEqual(before, after)
        self.assertEqual(len({fingerprint.split(":")[0] for fingerprint in before}), 2)
