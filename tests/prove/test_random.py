"""Seeded programs whose true order is known. CLRACE_TEST_SEEDS=FIRST:END tries others."""

import os
import random
from functools import partialmethod

from proving import HANDOVER, TANGLE, ProofTest, load_tests  # noqa: F401

SEEDS = range(*map(int, os.environ.get("CLRACE_TEST_SEEDS", "1:3").split(":")))
RACY_SEED = 1


def lines_of(findings):
    return {frame["line"] for finding in findings for site in finding["sites"]
            for frame in site["stack"] if frame["function"].startswith("fill_")}


def random_schedule(seed, places, occurrences, count):
    forms = {"gate": 2, "pause": 2, "turn": 3, "reach": 2, "flush": 2, "hasten": 1, "hide": 1}
    draw = random.Random(seed)
    steps = []
    for kind in draw.choices([*forms, "gate", "gate", "gate"], k=count):
        calls = [f"{draw.choice(places)}.{draw.randint(1, occurrences)}"
                 for _ in range(forms[kind])]
        meets = kind in ("gate", "pause") and draw.random() < 0.3
        steps.append(f"{kind}:{'-'.join(calls)}:{draw.randint(1, 30)}{':meet' * meets}")
    return ",".join(steps)


def places_of(names):
    return sorted({name.rpartition(".")[0] for name in names if name})


class Random(ProofTest):
    def truth(self, seed):
        told = self.call(HANDOVER, seed).stdout.splitlines()[:-1]
        return [{int(line.split()[0]) for line in told if line.endswith(word)}
                for word in ("racy", "ordered")]

    def check_hand_overs(self, seed):
        racy, ordered = self.truth(seed)
        report = self.prove(HANDOVER, seed, status=66 if racy else 0)
        self.assertEqual(lines_of(report["findings"]), racy)
        self.assertEqual(lines_of(report["withdrawn"]), ordered)
        self.assertLessEqual(set(self.outcomes(report)), {("memory-race", "error", "reproduced")})

    def test_a_device_that_runs_one_command_at_a_time_is_no_order(self):
        self.environment["POCL_DEVICES"] = "basic"
        racy, ordered = self.truth(RACY_SEED)
        report = self.prove(HANDOVER, RACY_SEED)
        self.assertEqual((lines_of(report["findings"]), lines_of(report["withdrawn"])),
                         (racy, ordered))

    def test_no_schedule_breaks_correct_hand_overs(self):
        # The stops name the reads, and a proof names a fill too.
        names = {finding["stop"] for finding in self.report("run", HANDOVER, 1, "sound", status=0)
                 ["findings"]}
        for finding in self.prove("--finding=1", HANDOVER, RACY_SEED)["findings"]:
            names.update(finding["proof"].get("schedule", ":").split(":")[1].split("-"))
        places = places_of(names)
        self.assertEqual({place.rpartition(".")[2] for place in places}, {"0", "1"})
        for seed in range(4 * SEEDS.start, 4 * SEEDS.stop):
            schedule = random_schedule(seed, places, 3, 6)
            done = self.forced(schedule, HANDOVER, seed, "sound")
            self.assertEqual(done.stdout.splitlines()[-1], "right", (seed, schedule))

    def test_no_schedule_breaks_correct_commands(self):
        findings = self.report("run", "--level=fast", TANGLE, 1, "careless")["findings"]
        places = places_of(finding.get("stop") for finding in findings)
        self.assertGreaterEqual(len(places), 5)
        for seed in range(8 * SEEDS.start, 8 * SEEDS.stop):
            schedule = random_schedule(seed, places, 6, 24)
            with self.subTest(seed=seed, schedule=schedule):
                self.assertIn("gave up", self.forced(schedule, TANGLE, seed).stderr)


for number in SEEDS:
    setattr(Random, f"test_just_the_ordered_hand_overs_are_withdrawn_{number}",
            partialmethod(Random.check_hand_overs, number))
