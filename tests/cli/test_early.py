"""clrace run reports while the program runs. The program goes on until a finding has been printed,
so a test fails by its timeout, and not by a race with the clock."""

import json
import os
import re
import signal
import subprocess
import threading

from support import BUILD, CLRACE, FINDINGS, HAS_LLVM, PATIENCE, CommandTest

SERVICE = BUILD / "tests/cli/service"
RACE = "error: memory-race"


class Early(CommandTest):
    def start(self, *arguments):
        run = subprocess.Popen([CLRACE, "run", *map(str, arguments)], stdin=subprocess.PIPE,
                               stderr=subprocess.PIPE, text=True, cwd=self.folder,
                               env=self.environment, start_new_session=True)
        watchdog = threading.Timer(PATIENCE, os.killpg, (run.pid, signal.SIGKILL))
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        self.addCleanup(run.stderr.close)
        return run

    def await_finding(self, run, expected=RACE):
        text = ""
        while not text.endswith("\n\n"):
            line = run.stderr.readline()
            self.assertTrue(line, text)
            text += line
        self.assertIn(expected, text)
        self.assertIsNone(run.poll())
        return text

    def finish(self, run, status=FINDINGS):
        run.stdin.close()
        rest = run.stderr.read()
        self.assertEqual(run.wait(), status, rest)
        return rest

    def test_each_finding_is_printed_once_and_the_summary_counts_all(self):
        twice = '"$0" early early; "$0" block early serve late'
        run = self.start("--trace", "kept/", "--also", "json=early.json",
                         "sh", "-c", twice, SERVICE)
        self.assertIn("race_early", self.await_finding(run))
        rest = self.finish(run)
        self.assertEqual(rest.count(RACE), 1, rest)
        self.assertIn("race_late", rest)
        self.assertIn("clrace: 2 errors, 0 warnings", rest)
        early = json.loads((self.folder / "early.json").read_text())
        late = self.report("analyze", "kept")
        self.assertEqual(early["findings"], late["findings"])
        self.assertEqual(late["summary"]["run"]["ending"], "exited with status 0")
        self.assertEqual(early["summary"], late["summary"])

    def test_blocked_threads_and_a_flood_of_calls_neither_delay_it_nor_fill_the_disk(self):
        run = self.start("--also", "html=r.html", SERVICE, "block", "flood", "late", "serve")
        self.await_finding(run)
        files = [path.stat() for path in self.temporary.rglob("*.clrace")]
        self.assertGreater(sum(file.st_size for file in files), 160 << 20)
        self.assertLess(sum(file.st_blocks for file in files) * 512, 48 << 20)
        rest = self.finish(run)
        self.assertIn("clrace: 1 error, 0 warnings", rest)
        self.assertNotIn("analysis", rest)
        self.assertNotIn("trace", rest)
        late = self.page_finding()
        self.clrace("run", "--also", "html=r.html", "--trace", "kept", SERVICE, "late",
                    status=FINDINGS)
        kept = self.page_finding()
        self.assertEqual(late["stop"], kept["stop"])
        calls = [[node["call"] for node in found["graph"]["nodes"] if node["kind"] != "sync"]
                 for found in (late, kept)]
        self.assertEqual(calls[0], calls[1])

    def page_finding(self):
        page = (self.folder / "r.html").read_text()
        data = re.search('application/json">(.*?)</script>', page)[1]
        return json.loads(data)["findings"][0]

    def test_a_program_that_falls_silent_is_told_all(self):
        run = self.start(SERVICE, "linger", "serve")
        rules = {"missing-flush", "host-memory-race"} | ({"out-of-bounds"} if HAS_LLVM else set())
        self.assertEqual({self.await_finding(run, "error: ").split(": ")[1] for _ in rules}, rules)
        self.assertNotIn("error: ", self.finish(run))

    def test_files_are_whole_after_a_signal_and_suppressions_hold(self):
        (self.folder / "known").write_text("memory-race:race_early\n")
        for number, send in (signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill):
            run = self.start("--suppressions", "known", "--format", "json", "--output", "r.json",
                             "--also", "text=r.txt", SERVICE, "early", "late", "serve")
            self.assertIn("race_late", self.await_finding(run))
            send(run.pid, number)
            run.wait()
            self.assertNotIn(RACE, self.finish(run, 128 + number))
            summary = json.loads((self.folder / "r.json").read_text())["summary"]
            self.assertEqual((summary["errors"], summary["suppressed"]), (1, 1))
            self.assertEqual((self.folder / "r.txt").read_text().count(RACE), 1)
