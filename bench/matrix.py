#!/usr/bin/python3
"""
Times every connector, format, operator and function family through each interface, beside the
fastest peer or the source's own client, and prints one Markdown table.  See README.md.
"""
from __future__ import annotations

import argparse
import importlib
import math
import pkgutil
import signal
import sys
import time
from typing import Any, Callable, Iterator, NamedTuple

import cases
from cases import INTERFACES, Bench, Case, Lab
from clients import timed
from interfaces import Answer, Client
from work import log

LEAST_RUNS = 2
LEAST_SECONDS = 0.05
HEADER = ("Group", "Case", "Size", *INTERFACES, "Own CPU", "Peer", "Its time", "Ratio")

Group = Callable[[Bench], Iterator[Case]]


class Timing(NamedTuple):
    seconds: float
    cpu: float
    answer: Answer


def find_groups() -> dict[str, Group]:
    modules = (importlib.import_module(f"cases.{module.name}")
               for module in pkgutil.iter_modules(cases.__path__))
    return {name: group for module in modules for name, group in module.GROUPS.items()}


def cpu_seconds(pid: int) -> float:
    """The id of that clock is what clock_getcpuclockid(3) gives on Linux."""
    return time.clock_gettime(~pid << 3 | 2)


def fastest(client: Client, request: Any, pid: int, warm_up: bool) -> Timing:
    if warm_up:
        client.ask(request)
    runs: list[Timing] = []
    while len(runs) < LEAST_RUNS or sum(run.seconds for run in runs) < LEAST_SECONDS:
        before = cpu_seconds(pid)
        seconds, answer = timed(lambda: client.ask(request))
        runs.append(Timing(seconds, cpu_seconds(pid) - before, answer))
    return min(runs, key=lambda run: run.seconds)


def same_value(a: Any, b: Any) -> bool:
    a, b = ("" if value is None else str(value) for value in (a, b))
    try:
        return a == b or math.isclose(float(a), float(b), rel_tol=1e-9)
    except ValueError:
        return False


def agree(a: Answer, b: Answer) -> bool:
    if a.rows != 1 or a.first is None or b.first is None:
        return a.rows == b.rows
    return b.rows == 1 and len(a.first) == len(b.first) and all(map(same_value, a.first, b.first))


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.{2 if seconds < 0.001 else 1 if seconds < 0.01 else 0}f}"


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def run_case(bench: Bench, group: str, case: Case) -> bool:
    """Prints its row, and returns whether every answer was the peer's."""
    names = [name for name in case.through if name in bench.clients]
    if not names:
        return True
    ours = {name: fastest(bench.clients[name], case.sql, bench.pid, name == names[0])
            for name in names}
    theirs = fastest(case.peer, case.request or case.sql, bench.pid, True)
    first = ours[names[0]]
    print_row(group, case.name, case.size,
              *(milliseconds(ours[name].seconds) if name in ours else "" for name in INTERFACES),
              milliseconds(first.cpu) if names[0] != "query" else "", case.peer.name,
              milliseconds(theirs.seconds), f"{first.seconds / theirs.seconds:.2f}")
    wrong = [name for name in names if not agree(ours[name].answer, theirs.answer)]
    for name in wrong:
        log(f"WRONG through {name}: {ours[name].answer!s:.200}, expected {theirs.answer!s:.200}")
    return not wrong


def main() -> None:
    groups = find_groups()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(groups))
    parser.add_argument("-k", dest="words", nargs="+", default=[""],
                        help="only the cases whose name or size has one of these")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--scale", type=float, default=1, help="a factor on the large tables' rows")
    args = parser.parse_args()
    if unknown := set(args.groups) - set(groups):
        parser.error(f"unknown groups: {', '.join(sorted(unknown))}")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    print_row(*HEADER)
    print_row(*["---"] * len(HEADER))
    right = True
    for name in args.groups or groups:
        log(name)
        with Lab() as lab:
            bench = Bench(lab, args.scale, args.through)
            for case in groups[name](bench):
                if any(word in f"{case.name} {case.size}" for word in args.words):
                    right &= run_case(bench, name, case)
    sys.exit(not right)


if __name__ == "__main__":
    main()
