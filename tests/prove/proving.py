"""What the tests of clrace prove share."""

import json
import subprocess

from support import BUILD, CLRACE, FINDINGS, PATIENCE, CommandTest

ORDERS, HANDOVER = BUILD / "tests/prove/orders", BUILD / "tests/prove/handover"
LAYER = next(BUILD.glob("lib*/**/libclrace.so")).resolve()


class ProofTest(CommandTest):
    def prove(self, *arguments, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        output = self.folder.parent / "proof.json"
        output.unlink(missing_ok=True)
        status = options.pop("status", FINDINGS)
        done = subprocess.run(
            [CLRACE, "prove", "--format=json", "--output", output, *map(str, arguments)],
            capture_output=True, text=True, env=self.environment, cwd=self.folder, timeout=PATIENCE,
            **options)
        self.said = done.stderr
        # On a busy machine a race can strike in the first run, whose status then comes first.
        self.assertIn(done.returncode, {status, 1} if "racy" in arguments else {status}, self.said)
        return json.loads(output.read_text())

    def outcomes(self, report):
        return [(finding["rule"], finding["severity"], finding["proof"]["outcome"])
                for finding in report["findings"]]

    def forced(self, schedule, *command, **options):
        return self.call(*command, env={"LD_PRELOAD": str(LAYER), "CLRACE_FORCE": schedule},
                         **options)
