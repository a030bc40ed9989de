#!/usr/bin/env python3
"""Hold the source to the order of folders that docs/architecture.md gives."""

import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path, PurePath

HALVES = ("layer", "analyzer")


def read_ranks(page):
    """For each folder with a line in the page, the rank of each of its sub-folders."""
    lines = re.findall(r"^    ((?:layer|analyzer)\S*)/ +(.*(?:\n {8,}\S.*)*)", page, re.MULTILINE)
    return {PurePath(folder): {name.strip(): rank for rank, peers in enumerate(order.split(","))
                               for name in peers.split("|")}
            for folder, order in lines}


def read_sources(root):
    return {path.relative_to(root): path.read_text() for half in HALVES
            for path in sorted((root / half).rglob("*")) if path.suffix in (".c", ".h", ".S")}


def includes(path, text):
    return [PurePath(path.parts[0], name)
            for name in re.findall(r'^\s*#\s*include "(.*)"', text, re.MULTILINE)]


def may_include(ranks, user, used):
    """Where the two paths part, `user` must lie above. A folder's own files lie above its parts."""
    for depth, (mine, theirs) in enumerate(zip(user.parent.parts, used.parent.parts)):
        if mine != theirs:
            rank = ranks.get(PurePath(*user.parts[:depth]), {})
            return mine in rank and theirs in rank and rank[mine] > rank[theirs]
    return len(user.parts) <= len(used.parts)


def upward_includes(ranks, sources):
    return [f"{path} includes {used}, which does not lie below it"
            for path, text in sources.items() for used in includes(path, text)
            if ".." in used.parts or not may_include(ranks, path, used)]


def misplaced_folders(ranks, sources):
    present = {folder for path in sources for folder in path.parents}
    listed = {parent / name for parent, names in ranks.items() for name in names}
    unlisted = {folder for folder in present - listed if folder.parent in ranks}
    return ([f"{folder} has no place in the layout" for folder in sorted(unlisted)] +
            [f"{folder} is in the layout but has no source" for folder in sorted(listed - present)])


def circles(sources):
    """A source file and its header count as one."""
    uses = defaultdict(set)
    for path, text in sources.items():
        unit = path.with_suffix("")
        uses[unit] |= {used.with_suffix("") for used in includes(path, text)} - {unit}
    found = []
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            return found
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            found.append("a circle of includes: " + " -> ".join(map(str, circle)))
            uses[circle[0]].remove(circle[1])


def twin_tags(sources):
    homes = defaultdict(list)
    for path, text in sources.items():
        for tag in re.findall(r"\b(?:struct|union|enum) (\w+) \{", text):
            homes[path.parts[0], tag].append(str(path))
    return [f"the tag {tag} is declared in {' and '.join(paths)}"
            for (_, tag), paths in homes.items() if len(paths) > 1]


def faults(page, sources):
    ranks = read_ranks(page)
    return (misplaced_folders(ranks, sources) + upward_includes(ranks, sources) +
            circles(sources) + twin_tags(sources))


def main():
    root = Path(__file__).resolve().parents[2]
    found = faults((root / "docs/architecture.md").read_text(), read_sources(root))
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
