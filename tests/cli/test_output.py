"""--output loses neither the report nor what was there."""

import os
import re
import shutil
import signal
import subprocess

from support import BAD_INPUT, CLRACE, FAILED, FINDINGS, HERE, PATIENCE, RACE, CommandTest


class Output(CommandTest):
    def test_output_destroys_no_input(self):
        trace, known = self.record(), self.folder / "known.supp"
        known.write_text("deadlock:*\n")
        (self.folder / "alias").symlink_to(trace)
        before = trace.read_bytes()
        for arguments in (["analyze", "--output", trace, trace], ["dump", "--output", "alias", "."],
                          ["analyze", "--output", known, "--suppressions", known, trace]):
            self.assert_one_line(self.clrace(*arguments, status=BAD_INPUT), "would overwrite")
        done = self.clrace("run", "--trace", "new", "--output", "new", RACE, "racy", status=FAILED)
        self.assert_one_line(done, "would overwrite")
        self.assertEqual((trace.read_bytes(), known.read_text()), (before, "deadlock:*\n"))
        self.assertFalse((self.folder / "new").exists())

    def test_the_name_chooses_the_format_unless_one_is_given(self):
        trace = self.record()
        for name, given, mark in [("r.SARIF", [], '"runs"'), ("r.sarif.json", [], '"runs"'),
                                  ("r.json", [], '"schema"'), ("r.html", [], "<html"),
                                  ("json", [], "error: "),
                                  ("t.json", ["--format=text"], "error: ")]:
            self.clrace("analyze", *given, "--output", name, trace, status=FINDINGS)
            self.assertIn(mark, (self.folder / name).read_text()[:300], name)

    def test_an_old_report_is_replaced_only_by_a_new_one(self):
        old = self.folder / "old.txt"
        self.clrace("run", "--output", old, RACE, "racy", status=FINDINGS)
        old.chmod(0o640)
        before = old.read_text()
        self.clrace("analyze", "--output", old, "missing", status=BAD_INPUT)
        self.clrace("run", "--output", old, "true", status=FAILED)
        self.call("prlimit", "--fsize=1000", CLRACE, "analyze", "--format=html", "--output", old,
                  self.record(), status=-signal.SIGXFSZ)
        self.assertEqual(old.read_text(), before)
        self.clrace("run", "--output", old, RACE, "fixed")
        self.assertRegex(old.read_text(), "^clrace: 0 errors")
        self.assertEqual(old.stat().st_mode & 0o777, 0o640)
        self.assertEqual(sorted(os.listdir(self.folder)), ["app.clrace", "old.txt"])

    def test_whatever_clrace_wrote_can_be_replaced(self):
        racy, fixed = self.record(trace="racy"), self.record(RACE, "fixed", trace="fixed")
        commands = [["analyze", "--fail-on=never", f"--format={form}", trace]
                    for form in ("text", "json", "sarif", "html", "suppressions")
                    for trace in (racy, fixed)]
        commands += [["analyze", "--disable=deadlock", fixed], ["timeline", racy], ["dump", racy],
                     ["dump", racy, fixed], ["dump", fixed]]
        (self.folder / "out.c").touch()
        for command in commands:
            self.clrace(*command, "--output", "out.c")

    def test_nothing_else_is_replaced(self):
        trace, file = self.record(), self.folder / "mine"
        report = self.clrace("analyze", trace, status=FINDINGS).stdout
        sarif = self.clrace("analyze", "--format=sarif", trace, status=FINDINGS).stdout
        for text in ["#!/bin/sh\n", "\n", "\0", "memory-race:mine\n", '{"schema": 1}\n',
                     '{"traceEvents":[]}', "<!DOCTYPE html><title>clrace</title></html>",
                     "my log\n" + report, report + "my notes\n", sarif.replace("clrace", "other")]:
            file.write_text(text)
            for command, status in [(["run", "echo", "ran"], FAILED), (["dump", trace], BAD_INPUT),
                                    (["timeline", trace], BAD_INPUT)]:
                done = self.clrace(command[0], "--output", file, *command[1:], status=status)
                self.assert_one_line(done, "a file that clrace did not write")
            self.assertEqual(file.read_text(), text)

    def test_links_lead_to_the_new_report(self):
        trace = self.record()
        (self.folder / "soft").symlink_to("report")
        self.clrace("dump", "--output", "soft", trace)
        self.clrace("timeline", "--output", "soft", trace)
        os.link(self.folder / "report", self.folder / "hard")
        self.clrace("analyze", "--output", "hard", trace, status=FINDINGS)
        self.assertEqual((self.folder / "report").read_text(),
                         self.clrace("analyze", trace, status=FINDINGS).stdout)
        self.assertTrue((self.folder / "soft").is_symlink())

    def test_ranks_and_concurrent_runs_keep_a_report_each(self):
        trace = self.record()
        for name in ("same", "r%r"):
            for rank in "01":
                self.clrace("dump", "--output", name, trace, env={"PMIX_RANK": rank})
        self.assertEqual(sorted(os.listdir(self.folder)),
                         [trace.name, "r0", "r1", "same", "same.1"])
        inner = f"'{CLRACE}' timeline --output same '{trace}'; '{RACE}' racy"
        done = self.clrace("run", "--output", "same", "sh", "-c", inner, status=FINDINGS)
        [other] = re.findall(r"goes to (\S+)", done.stderr)
        self.assertIn("memory-race", (self.folder / other).read_text())
        self.assertIn("traceEvents", (self.folder / "same").read_text())

    def test_a_full_disk_is_a_failure(self):
        done = self.clrace("analyze", "--output", "/dev/full", self.record(), status=BAD_INPUT)
        self.assert_one_line(done, "No space left")
        self.call("sh", "-c", f"'{CLRACE}' explain >/dev/full", status=BAD_INPUT)

    def test_a_forgotten_value_costs_no_program_or_source(self):
        for original in (RACE, HERE / "race.c"):
            copy = self.folder / original.name
            shutil.copy(original, copy)
            done = self.clrace("run", "--output", copy, "true", status=FAILED)
            self.assert_one_line(done, "would overwrite")
            self.assertEqual(copy.read_bytes(), original.read_bytes())

    def test_a_failed_run_costs_no_baseline(self):
        known = self.folder / "known.supp"
        write = ["--format=suppressions", "--output", known]
        self.clrace("run", *write, RACE, "racy", status=FINDINGS)
        before = known.read_text()
        for command, status in [(["./absent"], 127), (["true"], FAILED), (["false"], 1),
                                ([RACE, "fixed", "abort"], 134)]:
            self.assertIn("stays as it is", self.clrace("run", *write, *command,
                                                        status=status).stderr)
        self.clrace("analyze", *write, self.record(RACE, "fixed"), "missing", status=BAD_INPUT)
        self.assertEqual(known.read_text(), before)
        report = self.report("run", "./absent", status=127)
        self.assertIn("could not be started", report["summary"]["not_checked"][0]["reason"])

    def test_the_report_outlives_a_program_that_cleans_its_folder(self):
        (self.folder / "out").mkdir()
        run = ["run", "--output", "out/report", "sh", "-c"]
        self.clrace(*run, f"rmdir out && mkdir out && '{RACE}' racy", status=FINDINGS)
        self.assertIn("error: memory-race", (self.folder / "out/report").read_text())
        done = self.clrace(*run, f"rm -r out; '{RACE}' racy", status=FAILED)
        self.assertRegex(done.stderr, "^clrace: out/report: cannot write: .*\nerror: memory-race")

    def test_a_redirected_stream_keeps_its_log(self):
        trace, log = self.record(), self.folder / "log"
        for name, descriptor in [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/1", 1)]:
            log.write_text("earlier\n")
            self.call("sh", "-c", f"'{CLRACE}' analyze --output {name} '{trace}' {descriptor}>>log",
                      status=FINDINGS)
            self.assertRegex(log.read_text(), "^earlier\nerror: memory-race")

    def test_a_fifo_gets_the_report(self):
        os.mkfifo(self.folder / "fifo")
        reader = subprocess.Popen(["cat", self.folder / "fifo"], stdout=subprocess.PIPE, text=True)
        self.addCleanup(reader.kill)
        self.clrace("run", "--output", "fifo", RACE, "racy", status=FINDINGS)
        self.assertIn("error: memory-race", reader.communicate(timeout=PATIENCE)[0])
