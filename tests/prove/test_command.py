"""Input, limits, formats, and the two variables."""

import json
import os
import signal
import subprocess

from proving import LAYER, ORDERS, ProofTest, load_tests  # noqa: F401
from support import CLRACE, FAILED, FINDINGS, PATIENCE, RACE

REPRODUCED = [("memory-race", "error", "reproduced")]


class Command(ProofTest):
    def test_each_run_gets_the_same_input(self):
        self.assertEqual(self.outcomes(self.prove(ORDERS, "racy", "asks_input", input="race\n")),
                         REPRODUCED)
        (self.folder / "input").write_text("skip\nrace\n")
        with open(self.folder / "input", "rb", buffering=0) as file:
            file.read(5)
            self.assertEqual(self.outcomes(self.prove(ORDERS, "racy", "asks_input", stdin=file)),
                             REPRODUCED)

    def test_input_that_never_ends_is_not_waited_for(self):
        ends = os.pipe()
        self.prove(ORDERS, "fixed", "stale_read", stdin=ends[0], status=0)
        self.assertNotIn("proving", self.said)
        for end in ends:
            os.close(end)

    def test_choice_and_limits(self):
        program = [ORDERS, "racy", "stale_read", "reused_source"]
        for options, details in [(["--finding=2"], ["--finding", "with the write"]),
                                 (["--finding=memory-race", "--max-runs=1"],
                                  ["--max-runs", "--finding"]),
                                 (["--max-time=0.001"], ["--max-time", "--max-time"])]:
            findings = self.prove(*options, *program)["findings"]
            self.assertEqual(len(findings), len(details))
            for finding, detail in zip(findings, details):
                self.assertIn(detail, finding["proof"]["detail"])
        self.prove("--finding=3", *program, status=FAILED)
        self.assertIn("no finding has", self.said)

    def test_independent_findings_share_their_runs(self):
        self.prove("sh", "-c", f"'{ORDERS}' racy same_bytes >/dev/null")
        self.assertRegex(self.said, r"(?s)^clrace: proving 3 findings takes at most .* run 2 of")
        self.assertNotIn("run 3 of", self.said)

    def test_an_interrupt_gives_the_report_so_far(self):
        script = f"'{ORDERS}' racy last_write; mkdir ran || sleep 1000"
        with subprocess.Popen([CLRACE, "prove", "sh", "-c", script], stdin=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, text=True, env=self.environment,
                              cwd=self.folder) as process:
            self.assertIn("run 1 of", process.stderr.readline() + process.stderr.readline())
            process.send_signal(signal.SIGTERM)
            self.assertIn("proof: undecided: clrace was interrupted", process.stderr.read())
            self.assertEqual(process.wait(PATIENCE), FINDINGS)

    def test_each_format_has_the_proof(self):
        [finding] = self.prove("--also=text=t", "--also=sarif=s", "--also=html=h", ORDERS, "racy",
                               "stale_read", "a secret")["findings"]
        text, sarif, html = [(self.folder / name).read_text() for name in "tsh"]
        [repeat] = [line[10:] for line in text.splitlines() if line.startswith("  repeat: ")]
        self.assertIn("'a secret'", repeat)
        self.call("sh", "-c", repeat, env={"PATH": f"{CLRACE.parent}:/bin"}, status=1)
        self.assertEqual(json.loads(sarif)["runs"][0]["results"][0]["properties"],
                         {"proof": finding["proof"], "stop": finding["stop"]})
        self.assertIn(finding["proof"]["schedule"], html)
        self.assertNotIn("secret", sarif + html + json.dumps(finding))


class Variables(ProofTest):
    def test_stop_traps_at_the_last_call(self):
        [finding] = self.report("run", ORDERS, "racy", "last_write")["findings"]
        variables = {"LD_PRELOAD": str(LAYER), "CLRACE_STOP": finding["stop"], "CLRACE_TRACE": "t"}
        self.call(ORDERS, "racy", "last_write", env=variables, status=-signal.SIGTRAP)
        self.assertIn("clFlush", self.clrace("dump", "t").stdout.splitlines()[-1])
        self.assertIn("never reached", self.call(ORDERS, "racy", env=variables).stderr)
        self.assertIn("another build", self.call(RACE, "fixed", env=variables).stderr)

    def test_a_malformed_value_is_named(self):
        for name, value, cause in [("CLRACE_FORCE", "gate:1.2.0.1:5", "a call at character 13"),
                                   ("CLRACE_FORCE", "nonsense", "expected a step"),
                                   ("CLRACE_STOP", "1.2.0.1x", "the end at character 8")]:
            done = self.clrace("run", "echo", "ran", env={name: value}, status=FAILED)
            self.assert_one_line(done, f"{name} is malformed", cause)
            self.assert_one_line(self.call(ORDERS, "fixed", "stale_read",
                                           env={"LD_PRELOAD": str(LAYER), name: value}), cause)

    def test_a_schedule_of_another_build_forces_nothing(self):
        done = self.forced("gate:abc.2.0.1-abc.3.0.1:9000", ORDERS, "fixed", "stale_read")
        self.assert_one_line(done, "CLRACE_FORCE had no effect on orders", "another build")
