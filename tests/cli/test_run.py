"""Exit statuses, streams, the environment, and where traces go."""

import json
import os
import shutil

from support import BUILD, CLRACE, FAILED, FINDINGS, RACE, CommandTest

LAYER = next(BUILD.glob("lib*/**/libclrace.so")).resolve()
MPIRUN = ["mpirun", *(["--allow-run-as-root"] if os.geteuid() == 0 else []), "--oversubscribe",
          "--mca", "plm_rsh_agent", "false", "--mca", "oob_tcp_if_include", "lo", "-np", "2"]


class Statuses(CommandTest):
    def test_fail_on(self):
        for level, program, status in [("error", ["fixed"], 0), ("error", ["racy"], FINDINGS),
                                       ("error", ["fixed", "warn"], 0), ("never", ["racy"], 0),
                                       ("warning", ["fixed", "warn"], FINDINGS)]:
            self.clrace("run", "--fail-on", level, "--", RACE, *program, status=status)

    def test_disable(self):
        report = self.report("run", "--disable", "deadlock,memory-race", RACE, "racy", status=0)
        self.assertEqual(report["findings"], [])
        self.assertEqual(report["summary"]["not_checked"],
                         [{"reason": "switched off by --disable", "unit": "rule", "count": 2,
                           "rules": ["memory-race", "deadlock"], "pids": []}])

    def test_the_programs_status_wins_and_the_report_still_comes(self):
        for command, status in [(["sh", "-c", f"'{RACE}' racy; exit 7"], 7),
                                ([RACE, "racy", "abort"], 134)]:
            self.assertEqual(len(self.report("run", *command, status=status)["findings"]), 1)

    def test_no_opencl_call(self):
        self.assertIn("no OpenCL call", self.clrace("run", "true", status=FAILED).stderr)
        self.assertIn("no OpenCL call", self.clrace("run", "--allow-empty", "true").stderr)
        self.clrace("run", "false", status=1)
        self.clrace("record", "--trace", "t", "true", status=FAILED)
        for trace in ("new/folder/", "%h/t"):
            self.clrace("record", "--allow-empty", "--trace", trace, "true")

    def test_an_earlier_trace_does_not_pass_for_this_runs(self):
        done = self.clrace("record", "--allow-empty", "--trace", self.record(), "true")
        self.assert_one_line(done, "earlier run")

    def test_programs_that_cannot_start(self):
        (self.folder / "data").touch()
        self.assert_one_line(self.clrace("run", "./absent", status=127), "./absent")
        self.assert_one_line(self.clrace("run", "./data", status=126), "Permission denied")

    def test_an_unwritable_trace_is_a_failure_but_the_program_runs(self):
        (self.folder / "notes").write_text("no trace")
        for trace in ("/proc/version/t", "no/such/folder", "notes"):
            for options in ([], ["--allow-empty"]):
                done = self.clrace("run", *options, "--trace", trace, "--", "sh", "-c",
                                   f"'{RACE}' racy && echo ran", status=FAILED)
                self.assertEqual(done.stdout, "ran\n")
                self.assertIn(f"no trace could be written to {trace}\n", done.stderr)

    def test_options_are_checked_before_the_program_starts(self):
        (self.folder / "bad.supp").write_text("# fine\nnonsense\n")
        for option, cause in [("--output=no/such/folder", "no/such/folder"),
                              ("--suppressions=absent", "absent"),
                              ("--suppressions=bad.supp", "bad.supp:2: ")]:
            self.assert_one_line(self.clrace("run", option, "echo", "ran", status=FAILED), cause)


class Surroundings(CommandTest):
    def test_streams_and_arguments_are_the_programs_own(self):
        done = self.clrace("run", "sh", "-c", f"cat; echo \"$@\"; '{RACE}' racy", "sh", "--help",
                           "", "a  b", input="typed\n", status=FINDINGS)
        self.assertEqual(done.stdout, "typed\n--help  a  b\n")
        self.assertTrue(done.stderr.startswith("error: memory-race: "))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_no_descriptor_or_blocked_signal_is_passed_on(self):
        for command in (["ls", "/proc/self/fd"], ["grep", "^Sig[BI]", "/proc/self/status"]):
            self.assertEqual(self.clrace("run", "--allow-empty", "--output", "r", *command).stdout,
                             self.call(*command).stdout)

    def test_variables_keep_their_entries(self):
        before = {"LD_PRELOAD": "libm.so.6", "OPENCL_LAYERS": "other.so", "ASAN_OPTIONS": "a=1"}
        lines = self.clrace("run", "--allow-empty", "env", env=before).stdout.splitlines()
        after = dict(line.split("=", 1) for line in lines if "=" in line)
        self.assertEqual(after["LD_PRELOAD"], f"{LAYER}:libm.so.6")
        self.assertEqual(after["OPENCL_LAYERS"], f"{LAYER}:other.so")
        self.assertEqual(after["ASAN_OPTIONS"], "verify_asan_link_order=0:a=1")
        self.assertRegex(after["CLRACE_RUN_ID"], "^[0-9a-f]{1,16}$")

    def test_an_installation_with_spaces_and_colons_in_its_path(self):
        prefix = self.folder / "my tools:v1"
        for file in (CLRACE.resolve(), LAYER):
            copy = prefix / file.relative_to(BUILD.resolve())
            copy.parent.mkdir(parents=True)
            shutil.copy(file, copy)
        self.call(prefix / "bin/clrace", "run", RACE, "racy", status=FINDINGS)
        copy.unlink()
        self.assert_one_line(self.call(prefix / "bin/clrace", "run", "true", status=FAILED),
                             "cannot find libclrace.so")

    def test_a_live_finding_is_printed_once(self):
        done = self.clrace("run", "--fail-on", "never", RACE, "fixed", "share")
        self.assertEqual(done.stderr.count("kernel-arg-race"), 1, done.stderr)

    def test_a_trace_from_the_layer_alone_says_what_it_lacks(self):
        self.call(RACE, "fixed", env={"OPENCL_LAYERS": str(LAYER), "CLRACE_TRACE": "t.clrace"})
        self.assertIn("not checked: ", self.clrace("analyze", "t.clrace").stdout)


class Processes(CommandTest):
    TWICE = ["sh", "-c", f"'{RACE}' racy; cd /; '{RACE}' racy"]

    def test_every_process_of_this_run_and_no_other_is_collected(self):
        for index, name in enumerate(["app.clrace", "", "%h.%p.clrace", "a [1]*.clrace"]):
            (self.folder / str(index)).mkdir()
            trace = f"{index}/{name}"
            self.record("sh", "-c", f"'{RACE}' fixed elsewhere; '{RACE}' fixed elsewhere",
                        trace=trace)
            report = self.report("run", "--trace", trace, *self.TWICE)
            self.assertEqual([finding["count"] for finding in report["findings"]], [2], trace)
            self.assertEqual(len(set(report["findings"][0]["pids"])), 2)

    def test_a_folder_is_analysed_whole_and_each_file_once(self):
        folder = self.record(*self.TWICE, trace="traces/")
        (folder / "notes.txt").write_text("no trace")
        report = self.report("analyze", folder, *folder.glob("*.clrace*"))
        self.assertEqual([finding["count"] for finding in report["findings"]], [2])
        self.assertEqual(len(report["summary"]["processes"]), 2)

    def test_a_trace_mentions_the_rest_of_its_run(self):
        trace = self.record("sh", "-c", f"'{RACE}' fixed; '{RACE}' racy")
        self.assertRegex(self.clrace("analyze", trace).stdout, "not checked: 1 trace: ")
        done = self.clrace("analyze", *self.folder.glob("app.clrace*"), status=FINDINGS)
        self.assertNotIn("not checked", done.stdout)

    def test_mpi_ranks_are_named(self):
        done = self.clrace("run", "--trace", "rank%r.clrace", "--", *MPIRUN, RACE, "racy",
                           status=FINDINGS)
        self.assertIn("Seen 2 times in ranks 0, 1.", " ".join(done.stderr.split()))
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()),
                         ["rank0.clrace", "rank1.clrace"])
        self.assertEqual(self.report("analyze", ".")["findings"][0]["ranks"], [0, 1])
        events = json.loads(self.clrace("timeline", ".").stdout)["traceEvents"]
        names = [event["args"]["name"] for event in events if event["name"] == "process_name"]
        self.assertEqual([name[:7] for name in names], ["rank 0:", "rank 1:"])

    def test_ranks_that_record_to_one_path_keep_a_trace_each(self):
        for _ in range(2):
            self.call(*MPIRUN, CLRACE, "record", "--trace", "app.clrace", RACE, "racy")
        self.assertEqual(sorted(os.listdir(self.folder)), ["app.clrace", "app.clrace.1"])
        self.assertEqual(self.report("analyze", ".")["findings"][0]["ranks"], [0, 1])
        done = self.clrace("analyze", "app.clrace", status=FINDINGS)
        self.assertIn("not checked: 1 trace: ", done.stdout)

    def test_dump_has_a_line_per_call(self):
        trace = self.record()
        lines = self.clrace("dump", trace).stdout.splitlines()
        calls = [line for line in lines if line.split()[5].startswith("cl")]
        self.assertEqual(len(calls), self.report("analyze", trace)["summary"]["calls"])
        self.assertEqual(sum("clEnqueueFillBuffer" in line for line in calls), 2)
