"""The manual page and the completion know every command, option and rule that clrace lists."""

import re
import unittest

from installed import run
from support import BUILD, CLRACE, ROOT

PAGE = BUILD / "analyzer/packaging/clrace.1"
COMPLETE = ('source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2)); _clrace; '
            'printf "%s\\n" "${COMPREPLY[@]}"')
COMMANDS = re.findall(r"^  ([a-z]+)  ", run(CLRACE, "--help").stdout, re.M)
OPTIONS = {command: re.findall(r"^  (-[-\w]+)", run(CLRACE, command, "--help").stdout, re.M)
           for command in COMMANDS}
RULES = sorted(page.stem for page in (ROOT / "docs/rules").glob("*.md"))


def complete(*words):
    script = ROOT / "analyzer/packaging/clrace.bash"
    return sorted(run("bash", "-c", COMPLETE, "bash", script, CLRACE, *words).stdout.split())


class Help(unittest.TestCase):
    def test_help_was_understood(self):
        self.assertLessEqual({"run", "analyze", "explain"}, set(COMMANDS))
        self.assertLessEqual({"--format", "--timeout"}, set(OPTIONS["run"]))


class ManualPage(unittest.TestCase):
    def entries(self, section):
        text = re.search(rf"^\.SH {section}\n(.*?)^\.SH", PAGE.read_text(), re.M | re.S).group(1)
        return set(re.findall(r"^\.TP\n\.B[IR]? (\S+)", text.replace("\\-", "-"), re.M))

    def test_has_an_entry_for_each_command(self):
        self.assertEqual(self.entries("COMMANDS"), set(COMMANDS))

    def test_has_an_entry_for_each_option(self):
        self.assertEqual(self.entries("OPTIONS"), {"--version"}.union(*OPTIONS.values()))

    def test_has_an_entry_for_each_rule(self):
        self.assertEqual(sorted(self.entries("RULES")), RULES)

    def test_typesets_without_warnings(self):
        self.assertEqual(run("groff", "-man", "-Tutf8", "-ww", "-z", PAGE).stderr, "")


class Completion(unittest.TestCase):
    def test_commands(self):
        self.assertEqual(complete(""), sorted(COMMANDS + ["--help", "--version"]))
        self.assertEqual(complete("ana"), ["analyze"])

    def test_options(self):
        for command, options in OPTIONS.items():
            self.assertEqual(complete(command, "-"), sorted(options))
        self.assertEqual(complete("run", "--timeout", "5", "--allow-empty", "--fo"), ["--format"])

    def test_rules(self):
        self.assertEqual(complete("explain", ""), RULES)
        self.assertEqual(complete("run", "--disable", "dead"), ["deadlock"])

    def test_values_are_those_that_clrace_expects(self):
        for option in "--format", "--fail-on":
            refusal = run(CLRACE, "analyze", option, "?", "trace", status=2).stderr
            expected = sorted(re.split(", | or ", refusal.partition("expected ")[2].strip()))
            self.assertEqual(complete("analyze", option, ""), expected)
            self.assertEqual(complete("analyze", option, "="), expected)
        self.assertEqual(complete("analyze", "--format", "=", "s"), ["sarif", "suppressions"])

    def test_the_program_and_its_arguments_are_not_ours(self):
        self.assertIn("printf", complete("run", "--", "printf"))
        self.assertIn("printf", complete("run", "--format", "json", "printf"))
        self.assertEqual(complete("run", "--", "./app", "--fo"), [])
        self.assertEqual(complete("run", "./app", "--fo"), [])
