"""What the tests of clrace prove share."""

import json
import subprocess

from support import BUILD, CommandTest

ORDERS, HANDOVER = BUILD / "tests/prove/orders", BUILD / "tests/prove/handover"
LAYER = next(BUILD.glob("lib*/**/libclrace.so")).resolve()


class ProofTest(CommandTest):
    def prove(self, *arguments, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        output = self.folder.parent / "proof.json"
        output.unlink(missing_ok=True)
        self.said = self.clrace("prove", "--format=json", "--output", output, *arguments,
                                **{"status": 66, **options}).stderr
        return json.loads(output.read_text())

    def outcomes(self, report):
        return [(finding["rule"], finding["severity"], finding["proof"]["outcome"])
                for finding in report["findings"]]

    def forced(self, schedule, *command, **options):
        return self.call(*command, env={"LD_PRELOAD": str(LAYER), "CLRACE_FORCE": schedule},
                         **options)
