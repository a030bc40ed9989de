"""What keeps a project clean: baselines, gates and the files that CI keeps."""

import json
import os
import platform
import shutil
import unittest

from support import FAILED, FINDINGS, HAS_LLVM, HERE, RACE, ROOT, CommandTest, marked_line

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
        (unused,) = [line for line in report["summary"]["unused_suppressions"]
                     if not line["text"].startswith("unchecked:")]
        self.assertTrue(unused["text"].startswith("finding:host-memory-race:"))

    def test_a_baseline_survives_moved_lines_and_a_moved_checkout(self):
        self.clrace("run", "--also=suppressions=known.supp", RACE, "racy", status=FINDINGS)
        moved = self.folder / "race.c"
        moved.write_text(SOURCE.read_text().replace("\n", "\n\n"))
        self.clrace("run", "--suppressions=known.supp", self.compile("-g", source=moved), "racy")

    def test_a_stripped_program_has_a_baseline_too(self):
        trace = self.record(self.compile("-s"), "racy")
        self.clrace("analyze", "--format=suppressions", "--output=known.supp", trace,
                    status=FINDINGS)
        self.clrace("analyze", "--suppressions=known.supp", trace)


class Gates(CommandTest):
    @unittest.skipUnless(HAS_LLVM, "built without LLVM")
    def test_what_was_not_checked_can_fail_a_run_and_can_be_accepted(self):
        (self.folder / "empty.cl").write_text("")
        lint = ["lint", "--fail-on=unchecked", "--disable=spin-wait", "empty.cl"]
        self.clrace(*lint, "--also=suppressions=known.supp", status=FINDINGS)
        self.clrace(*lint, "--fail-on=warning")
        summary = self.report(*lint, "--suppressions=known.supp", status=0)["summary"]
        self.assertEqual(summary["suppressed_not_checked"], 1)
        self.assertEqual([gap["rules"] for gap in summary["not_checked"]], [["spin-wait"]])


class Files(CommandTest):
    ALSO = [f"--also={form}=report.{form}" for form in ("json", "sarif", "html", "suppressions")]

    def test_the_log_gets_the_text_and_the_files_the_rest(self):
        for _ in "first", "again":
            log = self.clrace("run", *self.ALSO, RACE, "racy", status=FINDINGS).stderr
        self.assertEqual((log.count("error: memory-race"), log.count("clrace: 1 error")), (1, 1))
        sarif = json.loads((self.folder / "report.sarif").read_text())
        self.assertEqual(len(sarif["runs"][0]["results"]), 1)
        self.assertIn("<title>clrace: 1 error", (self.folder / "report.html").read_text())

    def test_a_bad_further_report_is_refused_before_the_program_starts(self):
        (self.folder / "k.cu").write_text("mine")
        for words, cause in [(["--also=sarif"], "FORMAT=FILE"), (["--also=serif=a"], "'sarif'"),
                             (["--also=json=k.cu"], "--also would overwrite"),
                             (["--also=json=a", "--also=html=./a"], "already goes"),
                             (["--also=json=a", "--output=a"], "already goes")]:
            self.assert_one_line(self.clrace("run", *words, "touch", "ran", status=FAILED), cause)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["k.cu"])

    def files_with(self, secret, *recording, showing=()):
        self.clrace("record", "--trace=app.clrace", *recording, RACE, "racy", secret)
        self.clrace("analyze", *self.ALSO, *showing, "--output=text", "app.clrace", status=FINDINGS)
        self.clrace("timeline", *showing, "--output=timeline", "app.clrace")
        self.clrace("dump", "--output=dump", "app.clrace", ROOT / "tests/formats/version-1.clrace")
        return {path.name for path in self.folder.iterdir() if secret.encode() in path.read_bytes()}

    def test_the_programs_arguments_are_kept_only_on_request(self):
        secret, option = "--password=hunter2", "--with-arguments"
        self.assertEqual(self.files_with(secret, showing=[option]), set())
        self.assertEqual(self.files_with(secret, option), {"app.clrace"})
        self.assertEqual(self.files_with(secret, option, showing=[option]),
                         {"app.clrace", "report.json", "report.html", "timeline"})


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

    @unittest.skipUnless(platform.machine() == "x86_64", "its code is for x86-64")
    def test_calls_from_generated_code_still_have_a_location(self):
        app = self.compile("-g", "-D_GNU_SOURCE", source=HERE / "generated_caller.c")
        (result,) = self.report("run", app, "racy", form="sarif")["runs"][0]["results"]
        (location,) = result["locations"]
        self.assertIn("startLine", location["physicalLocation"]["region"])
        self.assertNotIn("{}", json.dumps(result))

    def test_fingerprints_differ_and_survive_moved_lines_and_checkouts(self):
        before, after = ([result["partialFingerprints"]["clrace/v1"] for result in run["results"]]
                         for run in (self.scan("one", 0), self.scan("two", 9)))
        self.assertEqual(before, after)
        self.assertEqual(len({fingerprint.split(":")[0] for fingerprint in before}), 2)
