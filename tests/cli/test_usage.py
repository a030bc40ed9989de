"""Help, mistakes on the command line, and unusable input."""

import os
import re
import struct

from support import BAD_INPUT, FAILED, RACE, ROOT, CommandTest


class Usage(CommandTest):
    def commands(self):
        return re.findall(r"^  ([a-z]+)  ", self.clrace("--help").stdout, re.MULTILINE)

    def test_version(self):
        self.assertRegex(self.clrace("--version").stdout, r"^clrace \d+\.\d+\.\d+\n$")

    def test_no_command_is_bad_usage(self):
        self.assertIn("usage:", self.clrace(status=BAD_INPUT).stderr)

    def test_the_manual_has_every_command_and_option(self):
        manual = (ROOT / "docs/usage.md").read_text()
        self.assertLessEqual({"run", "record", "analyze", "dump", "timeline", "explain"},
                             set(self.commands()))
        for command in self.commands():
            text = self.clrace(command, "--help").stdout
            self.assertTrue(text.startswith(f"usage: clrace {command} "))
            self.assertIn(f"clrace {command}", manual)
            for option in re.findall(r"^  (-\S+)", text, re.MULTILINE):
                self.assertIn(f"`{option}", manual)

    def test_mistakes_get_a_suggestion(self):
        for arguments, meant in [(["analyse"], "analyze"),
                                 (["analyze", "--fromat", "json", "x"], "--format"),
                                 (["analyze", "--format=jsno", "x"], "json"),
                                 (["analyze", "--fail-on", "warnings", "x"], "warning"),
                                 (["analyze", "--disable", "memory_race", "x"], "memory-race"),
                                 (["explain", "deadlok"], "deadlock")]:
            done = self.clrace(*arguments, status=BAD_INPUT)
            self.assert_one_line(done, f"did you mean '{meant}'?")

    def test_bad_usage_names_its_cause(self):
        for arguments, status, cause in [
                (["analyze"], BAD_INPUT, "too few"),
                (["analyze", "x", "--output"], BAD_INPUT, "needs a value"),
                (["analyze", "--timeout", "1", "x"], BAD_INPUT, "has no option '--timeout'"),
                (["analyze", "--search-path", "nowhere", "x"], BAD_INPUT, "nowhere"),
                (["run"], FAILED, "too few"),
                (["run", "--timeout", "soon", "true"], FAILED, "'soon'"),
                (["run", "--timeout", "nan", "true"], FAILED, "'nan'"),
                (["record", "true"], FAILED, "--trace")]:
            self.assert_one_line(self.clrace(*arguments, status=status), cause)

    def test_explain(self):
        pages = sorted((ROOT / "docs/rules").glob("*.md"))
        listed = re.findall(r"^([a-z-]+)  ", self.clrace("explain").stdout, re.MULTILINE)
        self.assertEqual(sorted(listed), [page.stem for page in pages])
        for page in pages:
            words = [word for word in re.sub(r"```\w*|`", "", page.read_text()).split()
                     if word not in ("#", "##")]
            text = self.clrace("explain", page.stem.upper()).stdout
            self.assertEqual(text.replace("`", "").split(), words)


class Input(CommandTest):
    def test_unusable_traces_get_one_line(self):
        whole = self.record().read_bytes()
        (self.folder / "empty").touch()
        (self.folder / "foreign").write_text("some notes\n" * 1000)
        (self.folder / "newer").write_bytes(whole[:8] + struct.pack("<I", 99) + whole[12:])
        (self.folder / "bare").mkdir()
        os.mkfifo(self.folder / "fifo")
        for command in ("analyze", "dump", "timeline"):
            for name, cause in [("missing", "No such file"), ("empty", "empty"), ("fifo", ""),
                                ("foreign", "not a"), ("newer", "version"), ("bare", "no trace")]:
                done = self.clrace(command, name, status=BAD_INPUT)
                self.assert_one_line(done)
                self.assertRegex(done.stderr, f"^clrace: {name}: .*{cause}")

    def test_good_traces_are_reported_beside_a_bad_one(self):
        report = self.report("analyze", self.record(), "missing", status=BAD_INPUT)
        self.assertEqual(len(report["findings"]), 1)
        self.assertIn("missing", report["summary"]["not_checked"][0]["reason"])

    def test_a_damaged_trace_in_a_folder_is_not_passed_over(self):
        self.record(RACE, "fixed")
        (self.folder / "app.clrace.json").write_text("{}")
        self.clrace("analyze", ".")
        for name in ("other.clrace", "app.clrace.4711", "app.clrace.4711.2"):
            (self.folder / name).touch()
            self.assertIn(name, self.clrace("analyze", ".", status=BAD_INPUT).stderr)

    def test_a_cut_trace_says_so_in_every_format(self):
        trace = self.record(RACE, "fixed")
        os.truncate(trace, trace.stat().st_size - 4096)
        self.assertTrue(self.report("analyze", trace, status=BAD_INPUT)["summary"]["truncated"])
        for form in ("text", "sarif", "html", "suppressions"):
            done = self.clrace("analyze", "--format", form, trace, status=BAD_INPUT)
            self.assertIn("trace is partial", done.stdout)
        self.assertIn("trace is partial", self.clrace("timeline", trace, status=BAD_INPUT).stdout)
        self.assertIn("trace is partial", self.clrace("dump", trace, status=BAD_INPUT).stderr)

    def test_what_was_found_before_the_damage_still_counts(self):
        trace = self.record()
        os.truncate(trace, trace.stat().st_size - 1)
        self.assertTrue(self.report("analyze", trace, status=66)["summary"]["truncated"])
