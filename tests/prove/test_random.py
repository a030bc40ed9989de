"""Seeded programs whose true order is known. CLRACE_TEST_SEEDS=FIRST:END tries others."""

import os
import random

from proving import HANDOVER, ProofTest

SEEDS = range(*map(int, os.environ.get("CLRACE_TEST_SEEDS", "1:3").split(":")))
RACY_SEED = 1


def lines_of(findings):
    return {frame["line"] for finding in findings for site in finding["sites"]
            for frame in site["stack"] if frame["function"].startswith("fill_")}


class Random(ProofTest):
    def test_just_the_ordered_hand_overs_are_withdrawn(self):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                told = self.call(HANDOVER, seed).stdout.splitlines()[:-1]
                racy, ordered = [{int(line.split()[0]) for line in told if line.endswith(word)}
                                 for word in ("racy", "ordered")]
                report = self.prove(HANDOVER, seed, status=66 if racy else 0)
                self.assertEqual(lines_of(report["findings"]), racy)
                self.assertEqual(lines_of(report["withdrawn"]), ordered)
                self.assertLessEqual(set(self.outcomes(report)),
                                     {("memory-race", "error", "reproduced")})

    def test_a_device_that_mishandles_user_events_gives_no_false_error(self):
        self.environment["POCL_DEVICES"] = "basic"
        report = self.prove("--finding=1", "--max-runs=2", HANDOVER, 1, "sound", status=0)
        self.assertEqual(len(report["withdrawn"]), 1)

    def test_no_schedule_breaks_a_correct_program(self):
        # The stops name the reads, and a proof names a fill too.
        names = {finding["stop"] for finding in self.report("run", HANDOVER, 1, "sound", status=0)
                 ["findings"]}
        for finding in self.prove("--finding=1", HANDOVER, RACY_SEED)["findings"]:
            names.update(finding["proof"].get("schedule", ":").split(":")[1].split("-"))
        places = sorted(name.rpartition(".")[0] for name in names if name)
        self.assertEqual({place.rpartition(".")[2] for place in places}, {"0", "1"})
        forms = {"gate": 2, "pause": 2, "turn": 3, "reach": 2, "flush": 2, "hasten": 1, "hide": 1}
        for seed in range(8 * SEEDS.start, 8 * SEEDS.stop):
            draw = random.Random(seed)
            steps = []
            for kind in draw.choices(sorted(forms), k=6):
                calls = [f"{draw.choice(places)}.{draw.randint(1, 3)}" for _ in range(forms[kind])]
                meets = kind in ("gate", "pause") and draw.random() < 0.5
                steps.append(f"{kind}:{'-'.join(calls)}:{draw.randint(1, 30)}{':meet' * meets}")
            with self.subTest(steps=steps):
                done = self.forced(",".join(steps), HANDOVER, seed, "sound")
                self.assertEqual(done.stdout.splitlines()[-1], "right")
