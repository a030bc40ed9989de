"""Ctrl-C, termination and timeouts."""

import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

from support import CLRACE, FINDINGS, PATIENCE, RACE, TIMEOUT, CommandTest


class Signals(CommandTest):
    def start(self, *arguments):
        process = subprocess.Popen([CLRACE, "run", *arguments], stdout=subprocess.PIPE, text=True,
                                   stderr=subprocess.PIPE, env=self.environment, cwd=self.folder,
                                   start_new_session=True, preexec_fn=heed_interrupts)
        self.addCleanup(process.kill)
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def finish(self, process, status):
        output, report = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, report)
        self.assertIn("error: memory-race", report)
        return output

    def test_an_interrupt_arrives_exactly_once(self):
        for send in (os.killpg, os.kill):
            process = self.start(RACE, "racy", "count")
            send(process.pid, signal.SIGINT)
            self.assertEqual(self.finish(process, FINDINGS), "interrupted 1\n")

    def test_termination_is_passed_on(self):
        process = self.start(RACE, "racy", "hang")
        process.terminate()
        self.finish(process, 128 + signal.SIGTERM)

    def test_killing_clrace_leaves_no_temporary_folder(self):
        process = self.start("sh", "-c", "echo ready; exec sleep 1000")
        process.kill()
        process.wait()
        deadline = time.monotonic() + PATIENCE
        while list(self.temporary.glob("clrace-*")) and time.monotonic() < deadline:
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_a_terminal_works_as_without_clrace(self):
        pid, terminal = pty.fork()
        if pid == 0:
            heed_interrupts()
            script = f"read name </dev/tty; echo \"hello $name\"; exec '{RACE}' racy hang"
            os.execve(CLRACE, [CLRACE, "run", "sh", "-c", script],
                      {**self.environment, "TERM": "xterm", "NO_COLOR": ""})
        os.write(terminal, b"you\n")
        screen = read_until(terminal, b"ready")
        os.write(terminal, b"\x03")
        screen += read_until(terminal, b"the end of the output")
        os.close(terminal)
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), 128 + signal.SIGINT)
        self.assertIn(b"hello you", screen)
        self.assertIn(b"\x1b[1;31merror:", screen)

    def test_a_timeout_kills_the_whole_tree(self):
        escape = ("import os, signal, time; os.fork() and os._exit(0); os.setsid();"
                  "signal.signal(15, signal.SIG_IGN); print(os.getpid(), flush=True);"
                  "time.sleep(1000)")
        script = f"'{sys.executable}' -c '{escape}' & sleep 1000 & echo $!; '{RACE}' racy hang"
        # On a busy machine the program may need longer to reach its hang.
        for seconds in (1, 4, 16, 64):
            done = self.clrace("run", "--timeout", seconds, "sh", "-c", script, status=TIMEOUT)
            if len(done.stdout.split()) == 3 and "clWaitForEvents" in done.stderr:
                break
        self.assertIn("deadlock", done.stderr)
        self.assertIn(f"timeout of {seconds} s", " ".join(done.stderr.split()))
        pids = [word for word in done.stdout.split() if word != "ready"]
        self.assertEqual([Path("/proc", pid).exists() for pid in pids], [False, False])

    def test_a_program_that_ends_in_time_is_left_alone(self):
        self.clrace("run", "--timeout", PATIENCE, RACE, "fixed")

    def test_a_process_that_outlives_the_program_is_mentioned(self):
        script = f"'{RACE}' fixed; sleep 1000 >&- 2>&- & echo $!"
        for command, remark in [("run", "not checked: 1 process: still running"),
                                ("record", "left processes running")]:
            done = self.clrace(command, "--trace", "app.clrace", "sh", "-c", script)
            os.kill(int(done.stdout), signal.SIGKILL)
            self.assertIn(remark, done.stderr)


def heed_interrupts():
    """A shell has its background jobs, such as a test run, ignore them."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def read_until(terminal, wanted):
    text = b""
    try:
        while wanted not in text and (more := os.read(terminal, 4096)):
            text += more
    except OSError:  # its last writer has gone
        pass
    return text
