"""Every process is traced, or else named; and a trace outlives what happens to its run."""

import os
import re
import shutil
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from support import BUILD, CLRACE, FAILED, FINDINGS, PATIENCE, RACE, CommandTest

LAYER = next(BUILD.glob("lib*/**/libclrace.so")).resolve()
STARTER, MISHAPS = BUILD / "tests/cli/starter", BUILD / "tests/cli/mishaps"
STATIC = BUILD / "tests/cli/starter_static"
STAND_IN = BUILD / "tests/driver/vendors"
WAYS = ("execve execvpe execle execveat fexecve execv execvp execl execlp posix_spawn posix_spawnp "
        "vfork system popen").split()
as_root = unittest.skipUnless(os.geteuid() == 0, "only root can change its user")


class StandInTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment["OCL_ICD_VENDORS"] = f"{STAND_IN}/"

    def said(self, *arguments, **options):
        return " ".join(self.clrace(*arguments, **options).stderr.split())

    def start(self, *command):
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE, text=True, env=self.environment,
                                   cwd=self.folder)
        self.addCleanup(process.kill)
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process


class Children(StandInTest):
    def test_a_replaced_environment_is_traced_however_the_child_starts(self):
        script = "".join(f"'{STARTER}' {way} '{RACE}' racy && " for way in WAYS) + "true"
        self.assertEqual(len(self.report("run", "sh", "-c", script)["findings"][0]["pids"]),
                         len(WAYS))

    def test_the_child_sees_the_environment_that_it_was_given(self):
        script = "".join(f"'{STARTER}' {way} /usr/bin/env -- | sort;" for way in WAYS)
        self.assertEqual(self.clrace("run", "--allow-empty", "sh", "-c", script).stdout,
                         self.call("sh", "-c", script).stdout)

    def test_the_childs_auxiliary_vector_still_follows_its_environment(self):
        # Whether stale entries would pass for pairs depends on how many variables are hidden.
        for given in ([], ["ASAN_OPTIONS="]):
            self.clrace("run", "--allow-empty", "env", "-i", *given, STARTER, "vector")

    def test_a_child_that_sets_variables_before_and_after_the_layer_starts(self):
        spoil_freed = "GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165"
        command = ["env", "-i", spoil_freed, *(f"W{i}=" for i in range(20)),
                   f"LD_PRELOAD={BUILD}/tests/cli/libearly_variable.so", "env",
                   *(f"V{i}=" for i in range(100))]
        self.assertEqual(sorted(self.clrace("run", "--allow-empty", *command).stdout.split()),
                         sorted(self.call(*command).stdout.split()))

    def test_grandchildren_of_python_and_a_large_environment(self):
        code = (f"import subprocess; subprocess.run(['sh', '-c', '\"$0\" racy', '{RACE}'], env="
                f"{{'OCL_ICD_VENDORS': '{STAND_IN}/', **{{f'V{{i}}': '' for i in range(5000)}}}})")
        self.clrace("run", sys.executable, "-c", code, status=FINDINGS)

    def test_the_library_alone_hands_itself_on(self):
        self.call(STARTER, "execve", RACE, "racy",
                  env={"LD_PRELOAD": str(LAYER), "CLRACE_TRACE": "t"})
        self.clrace("analyze", "t", status=FINDINGS)

    def test_an_empty_trace_variable_leaves_no_child_out(self):
        self.clrace("run", "sh", "-c", f"'{RACE}' fixed; CLRACE_TRACE= '{RACE}' racy",
                    status=FINDINGS)

    def test_a_child_can_be_left_out(self):
        self.clrace("run", "sh", "-c", f"'{RACE}' fixed; env -i CLRACE_DISABLE=1 "
                    f"OCL_ICD_VENDORS='{STAND_IN}/' '{RACE}' racy")

    def test_a_static_helper_is_no_failure_and_its_children_are_traced(self):
        self.assertNotIn("not checked", self.said("run", STATIC, "keeping", RACE, "fixed"))
        self.clrace("run", "sh", "-c", f"'{STATIC}' keeping '{RACE}' racy", status=FINDINGS)

    def test_a_static_helper_that_may_hide_a_child_is_listed(self):
        said = self.said("run", "sh", "-c", f"'{RACE}' fixed; '{STATIC}' execve '{RACE}' racy")
        self.assertRegex(said, r"not checked: .*with a new environment cannot be traced, as it is "
                               r"linked statically")

    def test_a_static_user_of_opencl_is_named(self):
        user = self.folder / "user"
        user.write_bytes(STATIC.read_bytes() + b"libOpenCL.so.1")
        user.chmod(0o755)
        command = [str(user), "keeping", "/bin/true", "x"]
        for program in (command, ["sh", "-c", f"'{RACE}' fixed; {' '.join(command)}; rm user"]):
            self.assertRegex(self.said("run", "--allow-empty", *program, status=FAILED),
                             r"process \d+ \(user[^:]*: it cannot be traced, as it is linked stat")

    @as_root
    def test_a_set_uid_program_is_named(self):
        for original, name in [(RACE, "user"), ("/usr/bin/env", "helper")]:
            shutil.copy(original, self.folder / name)
            os.chown(self.folder / name, 0, 65534)
            (self.folder / name).chmod(0o2755)
        if os.statvfs(self.folder).f_flag & os.ST_NOSUID:
            self.skipTest("the file system ignores set-gid")
        for command, status, named in [("./user fixed", FAILED, r"\(user\): it cannot"),
                                       (f"./helper {RACE} fixed", FAILED, "it and race, which"),
                                       ("./helper true", 0, "it and what it starts")]:
            self.assertRegex(self.said("run", "sh", "-c", f"'{RACE}' fixed; {command}",
                                       status=status), f"{named}.* set-uid")


class Mishaps(StandInTest):
    def alone(self, *steps):
        return self.call(MISHAPS, *steps, env={"LD_PRELOAD": str(LAYER), "CLRACE_TRACE": "t"})

    def test_closed_and_exhausted_descriptors(self):
        self.clrace("run", MISHAPS, "work", "close", "work", "exhaust", status=FINDINGS)

    @as_root
    def test_a_change_of_user_or_root(self):
        for steps in (["work", "setuid", "close", "exhaust"], ["work", "chroot"]):
            self.assertNotIn("not checked", self.said("run", MISHAPS, *steps, status=FINDINGS))
        self.assertEqual(self.alone("work", "setuid").stderr, "")
        self.clrace("analyze", "t", status=FINDINGS)

    @as_root
    def test_a_change_of_user_before_the_first_call(self):
        self.folder.parent.chmod(0o755)
        [listing] = STAND_IN.iterdir()
        (self.folder / "driver.icd").write_text(
            shutil.copy(listing.read_text().strip(), self.folder))
        self.environment["OCL_ICD_VENDORS"] = f"{self.folder}/"
        self.clrace("run", MISHAPS, "setuid", status=FINDINGS)
        trace = self.record(MISHAPS, "setuid")
        self.assertEqual((trace.stat().st_uid, trace.stat().st_mode & 0o777), (0, 0o600))
        self.clrace("analyze", trace, status=FINDINGS)

    def test_a_trace_that_cannot_grow_fails_the_run(self):
        for command in (["run"], ["record", "--trace", "t"]):
            self.assertRegex(self.said(*command, MISHAPS, "limit", status=FAILED),
                             r"process \d+ \(mishaps\): recording to .* stopped: File too large")

    def test_a_full_disk_fails_the_run(self):
        mount = ["unshare", "-rm", "sh", "-ec", 'mount -t tmpfs -o size=64k none "$TMPDIR"; "$@"',
                 "sh"]
        if subprocess.run([*mount, "true"], env=self.environment, capture_output=True).returncode:
            self.skipTest("no file system can be mounted here")
        for before in ("true", 'fallocate -l 64k "$TMPDIR/full"'):
            done = self.call(*mount, CLRACE, "run", "--allow-empty", "sh", "-c",
                             f"{before}; '{MISHAPS}'", status=FAILED)
            self.assertRegex(" ".join(done.stderr.split()), r"\(mishaps\): .*No space left")

    def test_a_program_that_cleans_the_temporary_folder(self):
        said = self.said("run", "sh", "-c", f"'{RACE}' fixed; rm -r \"$TMPDIR\"/*; '{RACE}' racy",
                         status=FAILED)
        self.assertRegex(said, r"memory-race.*\(race\): its trace was removed")

    def test_messages_stay_out_of_the_programs_files(self):
        self.alone("stderr", "limit")
        self.assertIn("CLRACE_MAX_SIZE\n", self.clrace(
            "record", "--trace", "t", MISHAPS, "stderr", env={"CLRACE_MAX_SIZE": "16K"}).stderr)
        self.assertEqual((self.folder / "data").read_text(), "")

    def test_a_process_that_outlives_clrace_leaves_nothing(self):
        process = self.start(CLRACE, "run", "--allow-empty", "sh", "-c",
                             f"exec 3<&0; '{MISHAPS}' linger <&3 &")
        self.assertEqual(process.wait(PATIENCE), 0)
        process.communicate(timeout=PATIENCE)
        self.assertEqual(list(self.temporary.iterdir()), [])


class Traces(StandInTest):
    def test_a_second_run_leaves_the_trace_of_the_first(self):
        alone = ["env", f"LD_PRELOAD={LAYER}", "CLRACE_TRACE=t", MISHAPS, "work", "linger"]
        finished = [CLRACE, "record", "--trace", "t", "sh", "-c", f"'{MISHAPS}'; echo ready; cat"]
        for command in (alone, finished):
            first = self.start(*command)
            self.assertIn("another run", self.said("run", "--trace", "t", RACE, "fixed"))
            self.assertEqual(first.communicate(timeout=PATIENCE), ("", ""))
            self.clrace("analyze", "t", status=FINDINGS)

    def assert_kept(self, message):
        [folder] = re.findall(r"'clrace analyze (\S+)'", message)
        self.assertEqual(Path(folder).stat().st_mode & 0o777, 0o700)
        self.assertEqual([path.suffix for path in Path(folder).iterdir()], [".clrace"])
        return folder

    def test_a_signal_after_the_run_keeps_the_trace(self):
        os.mkfifo(self.folder / "fifo")
        for number in (signal.SIGTERM, signal.SIGKILL):
            process = self.start(CLRACE, "run", "--output", "fifo", "sh", "-c",
                                 f"'{RACE}' racy; touch \"$CLRACE_TRACE/other\"; echo ready")
            # It cannot open its output, and catches SIGTERM from the start of the analysis.
            status = Path(f"/proc/{process.pid}/status")
            while not int(re.findall(r"SigCgt:\s*(\w+)", status.read_text())[0], 16) >> 14 & 1:
                self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.01)
            process.send_signal(number)
            folder = self.assert_kept(process.communicate(timeout=PATIENCE)[1])
            self.assertEqual(process.returncode, -number)
            self.clrace("analyze", folder, status=FINDINGS)
            shutil.rmtree(folder)

    def test_running_out_of_memory_keeps_the_trace(self):
        self.call(BUILD / "tests/bench/tracegen", "scattered-ranges", "400000", "large")
        script = 'mv large "$CLRACE_TRACE/a.clrace"; prlimit --pid $PPID --data=40000000'
        message = self.clrace("run", "sh", "-c", script, status=FAILED).stderr
        self.assertIn("out of memory", message)
        shutil.rmtree(self.assert_kept(message))
