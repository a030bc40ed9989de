"""Names and lines, also when the binary has moved or changed."""

import os
import shutil
import socket
import time

from support import FINDINGS, HERE, RACE, CommandTest, marked_line

SOURCE = HERE / "race.c"
ZSTD_MAGIC = bytes.fromhex("28b52ffd")
EXPECTED = [("fill", marked_line(SOURCE, "INLINED")),
            ("race_in_helper", marked_line(SOURCE, "FIRST")),
            ("main", marked_line(SOURCE, "CALLER"))]


class Symbols(CommandTest):
    def analyze(self, *arguments, **options):
        report = self.report("analyze", *arguments, "app.clrace", **options)
        stack = report["findings"][0]["sites"][0]["stack"]
        places = [(frame["function"], frame["line"]) for frame in stack if frame["own"]]
        return places, " ".join(report["summary"]["notes"])

    def text(self, *arguments):
        return self.clrace("analyze", *arguments, "app.clrace", status=FINDINGS).stdout

    def test_inlined_frames_from_each_kind_of_build(self):
        for compiler, *flags in [("cc", "-O2", "-g"), ("cc", "-gdwarf-4", "-no-pie", "-gz"),
                                 ("cc", "-O1", "-g", "-gsplit-dwarf"), ("clang-15", "-O1", "-g"),
                                 ("cc", "-g", "-Wl,--build-id=none"),
                                 ("cc", "-g", "-Wl,--compress-debug-sections=zstd")]:
            with self.subTest(compiler=compiler, flags=flags):
                if not shutil.which(compiler):
                    self.skipTest("no such compiler")
                self.record(self.compile(*flags, compiler=compiler), "racy")
                self.assertEqual(self.analyze(), (EXPECTED, ""))

    def test_the_text_names_and_quotes_the_sites(self):
        self.record(RACE, "racy")
        text = self.text()
        self.assertIn(f"race.c:{marked_line(SOURCE, 'SECOND')} in race_in_helper\n", text)
        self.assertIn("| CHECK(clEnqueueFillBuffer(", text)
        first, second = (f"race.c:{marked_line(SOURCE, mark)}" for mark in ("FIRST", "SECOND"))
        self.assertIn(f"comes from {first}, the second from {second}.", " ".join(text.split()))
        self.assertRegex(" ".join(text.split()), r"queue 1 at race.c:\d+, queue 2 at race.c:\d+")

    def test_paths_are_relative_where_that_is_shorter(self):
        (self.folder / "build").mkdir()
        trace = self.record(self.compile("-g", source=shutil.copy(SOURCE, self.folder)), "racy")
        for folder, path in [(self.folder, "race.c"), (self.folder / "build", "../race.c"),
                             ("/usr", self.folder / "race.c")]:
            done = self.clrace("analyze", trace, cwd=folder, status=FINDINGS)
            self.assertIn(f"   {path}:", done.stdout)

    def test_cxx_names_the_users_line_and_not_the_bindings(self):
        source = HERE / "wrapped.cpp"
        self.record(self.compile("-g", source=source, compiler="c++"))
        text, method, closure = self.text(), *(marked_line(source, m) for m in ("METHOD", "LAMBDA"))
        self.assertIn(f"wrapped.cpp:{method} in dsp::Stage::clear\n", text)
        self.assertIn(f"wrapped.cpp:{closure} in main::{{lambda()#1}}::operator()\n", text)
        self.assertIn(f"wrapped.cpp:{closure}", text[text.index("fix:"):])
        self.assertNotIn("opencl.hpp:", text)

    def test_without_debug_information_there_is_module_and_offset(self):
        self.record(self.compile("-s"), "racy")
        self.assertRegex(self.text(), r"app\+0x[0-9a-f]+\n")
        places, notes = self.analyze()
        self.assertEqual(places, [(None, None)] * 2)
        self.assertIn("-g", notes)

    def test_a_separate_debug_file(self):
        app = self.compile("-g")
        self.call("objcopy", "--only-keep-debug", app, "app.dbg")
        self.call("objcopy", "--strip-all", "--add-gnu-debuglink=app.dbg", app)
        self.record(app, "racy")
        self.assertEqual(self.analyze(), (EXPECTED, ""))
        (self.folder / "store/deep").mkdir(parents=True)
        (self.folder / "app.dbg").rename(self.folder / "store/deep/renamed")
        self.assertNotEqual(self.analyze()[0], EXPECTED)
        self.assertEqual(self.analyze("--search-path", "store"), (EXPECTED, ""))

    def test_a_debug_link_is_checked_where_there_is_no_build_id(self):
        app = self.compile("-g", "-Wl,--build-id=none")
        self.call("objcopy", "--only-keep-debug", "--compress-debug-sections=zstd", app, "app.dbg")
        self.call("objcopy", "--strip-all", "--add-gnu-debuglink=app.dbg", app)
        self.record(app, "racy")
        self.assertEqual(self.analyze(), (EXPECTED, ""))
        (self.folder / "store").mkdir()
        (self.folder / "app.dbg").rename(self.folder / "store/app.dbg")
        self.compile("-g", "-O2", "-Wl,--build-id=none", output="app.dbg")
        self.assertEqual(set(self.analyze()[0]), {(None, None)})
        self.assertEqual(self.analyze("--search-path", "store"), (EXPECTED, ""))

    def test_unreadable_debug_information_gets_a_note(self):
        app = self.compile("-g", "-Wl,--compress-debug-sections=zstd")
        app.write_bytes(app.read_bytes().replace(ZSTD_MAGIC, bytes(4)))
        self.record(app, "racy")
        self.assertIn("is damaged", self.analyze()[1])

    def test_recorded_there_and_analysed_here(self):
        there = self.folder / "there"
        there.mkdir()
        shutil.copy(SOURCE, there)
        self.record(self.compile("-g", source=there / "race.c", output="there/app"), "racy")
        there.rename(self.folder / "here")
        self.assertIn("was not found", self.analyze()[1])
        self.assertEqual(self.analyze("--search-path", "here"), (EXPECTED, ""))
        self.assertIn("| CHECK(clEnqueueFillBuffer(", self.text("--search-path", "here"))

    def test_a_rebuilt_binary_gives_no_lines(self):
        shifted = self.folder / "race.c"
        shifted.write_text("\n" * 5 + SOURCE.read_text())
        for flags in ([], ["-Wl,--build-id=none"]):
            app = self.compile("-g", *flags)
            self.record(app, "racy")
            shutil.copy2(app, self.folder / f"old{len(flags)}")
            self.compile("-g", *flags, source=shifted)
            places, notes = self.analyze()
            self.assertEqual(set(places), {(None, None)})
            self.assertIn("was rebuilt", notes)
            if not flags:
                self.assertEqual(self.analyze("--search-path", "."), (EXPECTED, ""))

    def test_an_edited_source_is_not_quoted(self):
        source = shutil.copy(SOURCE, self.folder)
        self.record(self.compile("-g", source=source), "racy")
        os.utime(source, (time.time() + 60,) * 2)
        self.assertNotIn("| CHECK", self.text())
        self.assertIn("not quoted", self.analyze()[1])

    def test_no_debug_server_is_asked(self):
        self.record(self.compile("-s"), "racy")
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.analyze(env={"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.getsockname()[1]}"})
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)
