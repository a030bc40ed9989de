"""The example on each rule's page gives that rule, and its fix gives nothing."""

import json
import re
import subprocess

from support import CLRACE, FINDINGS, ROOT, TIMEOUT, CommandTest

PAGES = sorted((ROOT / "docs/rules").glob("*.md"))
HARNESS = ROOT / "tests/examples/harness.c"


def code_under(page, heading):
    found = re.search(rf"^## {heading}\n.*?^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S)
    return found.groups()


def severity_of_example(page):
    """An error, unless the page knows none or says otherwise."""
    text = page.read_text()
    return "error" if "\n- Error" in text and "This gives a warning" not in text else "warning"


class RulePages(CommandTest):
    def build(self, language, code):
        kind = "THREADS" if code.startswith("void work(") else "STATEMENTS"
        if language == "opencl":
            kind, code = "KERNEL", json.dumps(code)
        (self.folder / "snippet.inc").write_text(code)
        self.compile("-g", "-Wall", "-Werror", "-D_GNU_SOURCE", f"-DSNIPPET_{kind}",
                     '-DSNIPPET="snippet.inc"', "-I.", source=HARNESS, output="example")

    def verdicts(self, verb, *arguments, may_crash=False):
        done = subprocess.run([CLRACE, verb, "--format=json", "--output=report.json",
                               "--fail-on=warning", *arguments], cwd=self.folder,
                              capture_output=True, text=True)
        if not (may_crash and done.returncode > 128):
            self.assertIn(done.returncode, (0, FINDINGS, TIMEOUT), done.stderr)
        report = json.loads((self.folder / "report.json").read_text())
        return {(finding["rule"], finding["severity"]) for finding in report["findings"]}

    def findings(self, page, heading):
        language, code = code_under(page, heading)
        if (page.stem, heading) == ("spin-wait", "Example"):  # It need never end.
            (self.folder / "example.cl").write_text(code)
            return self.verdicts("lint", "example.cl")
        self.build(language, code)
        limit = "4" if (page.stem, heading) == ("deadlock", "Example") else "120"
        # A racy example has undefined behaviour, and the report must survive it.
        return self.verdicts("run", "--timeout", limit, "--", "./example", "fixed",
                             may_crash=heading == "Example")

    def test_pages(self):
        listed = re.findall(r"^([a-z-]+)  ", self.clrace("explain").stdout, re.M)
        self.assertEqual([page.stem for page in PAGES], sorted(listed))
        for page in PAGES:
            with self.subTest(page.stem):
                # The fix goes first, which leaves the driver's cache warm for the timed example.
                self.assertEqual(self.findings(page, "Fix"), set())
                self.assertIn((page.stem, severity_of_example(page)),
                              self.findings(page, "Example"))
