"""--output loses neither the report nor what was there."""

import os
import shutil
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

    def test_an_old_report_is_replaced_only_by_a_new_one(self):
        old = self.folder / "old.txt"
        old.write_text("earlier\n" * 1000)
        self.clrace("analyze", "--output", old, "missing", status=BAD_INPUT)
        self.assertEqual(old.read_text(), "earlier\n" * 1000)
        self.clrace("analyze", "--output", old, self.record(), status=FINDINGS)
        self.assertNotIn("earlier\n", old.read_text())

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

    def test_a_program_that_does_not_start_costs_no_baseline(self):
        known = self.folder / "known.supp"
        known.write_text("deadlock:*\n")
        self.clrace("run", "--format=suppressions", "--output", known, "./absent", status=127)
        self.assertEqual(known.read_text(), "deadlock:*\n")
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
