"""What recording costs. These rows need the layer and a driver, but no analyzer."""

from __future__ import annotations

import copy
import operator
import statistics
from functools import partial
from typing import Callable, Iterator

from measure import MIB, ROUNDS, Bench, Figures, Result, Sample
from real_programs import PROGRAMS, VARIABLES, command_of, require

LAUNCHES = 102_400  # a round is a whole number of batches
# The peer writes 190 bytes a call, so it gets fewer of the cheap ones.
PEER_SET_ARG_SHARE = 20
FLAT_MEMORY = 4 * MIB


def loop(bench: Bench, tool: str, name: str, count: int, threads: int = 1) -> Sample:
    return bench.once(tool, [bench.callbench, name, bench.scaled(count), threads])


def loop_ns(bench: Bench, name: str, count: int, threads: int = 1) -> Figures:
    def per_round(tool: str) -> int:
        share = PEER_SET_ARG_SHARE if (tool, name) == ("peer", "set-arg") else 1
        return bench.scaled(count // share // ROUNDS)

    return bench.time_loop({tool: [name, per_round(tool), threads] for tool in bench.tools})


def against_bare(ns: Figures, compare: Callable[[float, float], float],
                 tool: str = "clrace") -> float:
    """The median of the comparisons within each repeat."""
    return statistics.median(map(compare, ns[tool], ns["bare"]))


def comparisons(ns: Figures, compare: Callable[[float, float], float], form: str) -> str:
    """Each tool's median, and for clrace the middle half of the repeats."""
    ordered = sorted(map(compare, ns["clrace"], ns["bare"]))
    low, high = ordered[len(ordered) // 4], ordered[-1 - len(ordered) // 4]
    text = f"clrace {against_bare(ns, compare):{form}} ({low:{form}} to {high:{form}})"
    return text + (f", peer {against_bare(ns, compare, 'peer'):{form}}" if "peer" in ns else "")


def added(label: str, ns: Figures, limit: float) -> Result:
    bare = statistics.median(ns["bare"])
    return Result(label, f"bare {bare:.1f} ns, {comparisons(ns, operator.sub, '+.1f')}",
                  f"<= +{limit:.0f} ns", against_bare(ns, operator.sub) <= limit)


def ratio(label: str, ns: Figures, limit: float) -> Result:
    bare = statistics.median(ns["bare"])
    time = (f"{bare:.1f} ns" if bare < 1e3 else
            f"{bare / 1e3:.2f} us" if bare < 1e6 else f"{bare / 1e6:.1f} ms")
    return Result(label, f"bare {time}, {comparisons(ns, operator.truediv, '.3f')}",
                  f"<= {limit:.2f}x", against_bare(ns, operator.truediv) <= limit)


def set_arg(bench: Bench) -> Iterator[Result]:
    ns = loop_ns(bench, "set-arg", 4_000_000)
    yield ratio("clSetKernelArg", ns, 3.5)
    if bench.peer:
        times = against_bare(ns, operator.sub, "peer") / max(against_bare(ns, operator.sub), 0.1)
        yield Result("  against the peer", f"adds {times:.1f} times less", ">= 20", times >= 20)


def launch(bench: Bench) -> Iterator[Result]:
    yield ratio("3 set-args and a launch", loop_ns(bench, "launch", LAUNCHES), 1.10)


def threads(bench: Bench) -> Iterator[Result]:
    yield ratio(f"launches on {bench.threads} threads",
                loop_ns(bench, "launch", LAUNCHES // bench.threads, bench.threads), 1.10)


def trace_size(bench: Bench) -> Iterator[Result]:
    calls = 4 * bench.scaled(LAUNCHES)
    size = {tool: loop(bench, tool, "launch", LAUNCHES).log_bytes / calls
            for tool in bench.tools if tool != "bare"}
    yield Result("trace of the launch loop",
                 ", ".join(f"{tool} {size[tool]:.1f}" for tool in size) + " bytes a call",
                 "<= 12", size["clrace"] <= 12)


def mutex(bench: Bench) -> Iterator[Result]:
    yield added("mutex lock and unlock", loop_ns(bench, "mutex", 10_000_000), 25)


def malloc(bench: Bench) -> Iterator[Result]:
    yield added("malloc and free", loop_ns(bench, "malloc", 20_000_000), 5)
    yield added("  with a write pending", loop_ns(bench, "malloc-lending", 20_000_000), 5)


def transfer(bench: Bench) -> Iterator[Result]:
    yield ratio("write and read of 64 MiB", loop_ns(bench, "transfer", 2 * ROUNDS), 1.02)


def guards(bench: Bench) -> Iterator[Result]:
    levels = copy.copy(bench)
    levels.tools = ["clrace", "standard"]
    for size, name, count in (("4 bytes", "transfer-word", 40_000),
                              ("64 KiB", "transfer-pages", 30_000),
                              ("64 MiB", "transfer", 2 * ROUNDS)):
        ns = loop_ns(levels, name, count)
        times = statistics.median(map(operator.truediv, ns["standard"], ns["clrace"]))
        yield Result(f"guarded transfers, {size}",
                     f"fast {statistics.median(ns['clrace']) / 1e3:.1f} us, standard {times:.3f}",
                     "<= 1.25x", times <= 1.25)


def growth(bench: Bench) -> Iterator[Result]:
    for label, name, count in ("polls", "poll", 1), ("locks on 2 threads", "mutex", 2):
        short, long = (loop(bench, "clrace", name, iterations, count).log_bytes
                       for iterations in (200_000, 2_000_000))
        yield Result(f"10 times the {label}", f"trace {short} -> {long} bytes", "no growth",
                     long <= short)


def memory(bench: Bench) -> Iterator[Result]:
    def grown(tool: str) -> int:
        short, long = (int(loop(bench, tool, "churn", count).value("peak_kib")) * 1024
                       for count in (20_000, 200_000))
        return long - short

    loop(bench, "bare", "churn", 1)  # A first build would set the peak.
    bare, traced = grown("bare"), grown("clrace")
    yield Result("10 times the objects", f"peak memory: bare {bare / MIB:+.1f} MiB, "
                 f"clrace {traced / MIB:+.1f} MiB", f"<= bare + {FLAT_MEMORY // MIB} MiB",
                 traced - bare <= FLAT_MEMORY)


def program(name: str, bench: Bench) -> Iterator[Result]:
    require(bench, name)
    ns = bench.time_program(command_of(bench, name, bench.scaled(3 * PROGRAMS[name].short_count)),
                            VARIABLES)
    yield ratio(f"{name}, whole run", ns, 1.03)


CALL_ROWS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    "set-arg": set_arg, "launch": launch, "threads": threads, "trace-size": trace_size,
    "mutex": mutex, "malloc": malloc, "transfer": transfer, "guards": guards,
    "trace-growth": growth, "memory": memory,
}
PROGRAM_ROWS: dict[str, Callable[[Bench], Iterator[Result]]] = {
    name: partial(program, name) for name in PROGRAMS
}
