"""The timeline as Perfetto's JSON importer reads it."""

import json
import shutil
from collections import defaultdict

from support import BUILD, RACE, CommandTest


def nanoseconds(microseconds):
    return round(microseconds * 1000)


def start_of(event):
    return nanoseconds(event["ts"])


def end_of(event):
    if event["ph"] == "B":
        return float("inf")
    return start_of(event) + nanoseconds(event.get("dur", 0))


class Timeline(CommandTest):
    def events(self, *traces):
        return json.loads(self.clrace("timeline", *traces).stdout)["traceEvents"]

    def arrows(self, events):
        """Perfetto sorts by time, longer slices first, and binds each end of a flow to the newest
        slice of its track. It rejects slices that do not nest, and a flow that has not begun."""
        tracks, begun, arrows = defaultdict(list), {}, set()
        for event in sorted(events, key=lambda e: (start_of(e), -e.get("dur", 0))):
            slices = tracks[event["pid"], event["tid"]]
            if event["ph"] in "XBi":
                slices[:] = [outer for outer in slices if end_of(outer) > start_of(event)]
                if slices and event["ph"] == "X":
                    self.assertLessEqual(end_of(event), end_of(slices[-1]))
                slices.append(event)
            elif event["ph"] == "s":
                begun[event["id"]] = slices[-1]
            elif event["ph"] == "f":
                source = begun.pop(event["id"])
                self.assertLessEqual(start_of(source), start_of(slices[-1]))
                arrows.add((source["name"], slices[-1]["name"]))
        self.assertEqual(begun, {})
        return arrows

    def test_a_user_event_that_is_set_later_keeps_its_arrow(self):
        arrows = self.arrows(self.events(self.record(RACE, "racy", "gate")))
        self.assertLessEqual({("clSetUserEventStatus", "unblocked"),
                              ("clEnqueueMarkerWithWaitList", "unblocked"),
                              ("clEnqueueFillBuffer", "clFinish")}, arrows)

    def test_threads_and_callbacks_nest_and_keep_their_arrows(self):
        for case in ("callbacks/callback-sets-user-event", "host-sync/condition-variable"):
            self.assertTrue(self.arrows(self.events(self.record(BUILD / "tests/cases" / case,
                                                                "fixed"))))

    def test_processes_share_one_clock(self):
        self.record("sh", "-c", f"'{RACE}' fixed; '{RACE}' fixed", trace="traces/")
        times = defaultdict(list)
        for event in self.events("traces"):
            if event["ph"] == "X":
                times[event["pid"]].append(start_of(event))
        first, second = sorted(times.values())
        self.assertLess(max(first), min(second))

    def test_processes_with_one_id_share_no_id_with_a_track(self):
        trace = self.record()
        events = self.events(trace, shutil.copy(trace, self.folder / "other-host.clrace"))
        self.assertEqual([event["name"] for event in events[:2]], ["process_name"] * 2)
        real, made_up = (event["pid"] for event in events[:2])
        self.assertNotIn(made_up, {real, *(event["tid"] for event in events)})
