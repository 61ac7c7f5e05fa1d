#!/usr/bin/python3
"""
Measures the headlines in one run, each beside its peer: TPC-H across databases, on Parquet, and at
ten times the size.  It starts and stops all that it needs, and fails if a target is missed.
"""
from __future__ import annotations

import argparse
import statistics
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Iterator

from engines import Engine, measure, trino_answers
from stack import Stack
from work import PROGRAM, log, work_folder

Times = dict[str, float]

# The time of one column over that of another, and the least that the ratio may be.
TARGETS = [("Trino", "split", 5), ("PostgreSQL", "split", 1),
           ("DuckDB", "no cache", 1), ("DuckDB", "default", 2), ("DuckDB's storage", "default", 0),
           ("no cache", "no cache x10", 1 / 12), ("default", "default x10", 1 / 12),
           ("DuckDB x10", "no cache x10", 0), ("DuckDB x10", "default x10", 0)]
CACHES: dict[str, dict[str, str]] = {"no cache": {"cache.decoded-size": "0"}, "default": {}}


def time_engine(engine: Engine) -> Times:
    report = measure(engine, engine.stack.queries())
    for name, result in report["results"].items():
        if result["status"] != "ok":
            sys.exit(f"{engine.name} on {engine.layout}, {name}: {result['status']}")
    times = {name: result["seconds"] for name, result in report["results"].items()}
    return times | {"mean": statistics.geometric_mean(times.values()),
                    "peak MiB": report["peak_rss_mib"] or 0}


def across_databases(stack: Stack, program: Path) -> Iterator[tuple[str, Times]]:
    with ExitStack() as undo:
        undo.callback(stack.down)
        stack.up(1)
        with stack.serving(program, stack.catalogs(), {}):
            yield "split", time_engine(Engine(stack, "ferryql"))
        yield "PostgreSQL", time_engine(Engine(stack, "postgres"))
        stack.start_trino(lambda: trino_answers(stack))
        yield "Trino", time_engine(Engine(stack, "trino"))


def on_parquet(stack: Stack, program: Path, suffix: str) -> Iterator[tuple[str, Times]]:
    for name, keys in CACHES.items():
        with stack.serving(program, {"lake": stack.catalogs()["lake"] | keys}, {}):
            yield name + suffix, time_engine(Engine(stack, "ferryql", "lake", warmup=2))
    yield "DuckDB" + suffix, time_engine(Engine(stack, "duckdb"))


def measure_all(args: argparse.Namespace) -> Iterator[tuple[str, Times]]:
    one, ten = (Stack(work_folder(scale), args.port) for scale in (1, 10))
    if "split" in args.parts:
        yield from across_databases(one, args.program)
    if "lake" in args.parts:
        one.make_lake(1)
        yield from on_parquet(one, args.program, "")
        yield "DuckDB's storage", time_engine(Engine(one, "duckdb-native"))
    if "ten" in args.parts:
        ten.make_lake(10)
        yield from on_parquet(ten, args.program, " x10")


def print_table(columns: dict[str, Times]) -> None:
    print(f"| Seconds | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for row in next(iter(columns.values())):
        digits = 0 if row == "peak MiB" else 3
        print(f"| {row} | {' | '.join(f'{times[row]:.{digits}f}' for times in columns.values())} |")


def check(columns: dict[str, Times], a: str, b: str, least: float) -> bool:
    ratio = columns[a]["mean"] / columns[b]["mean"]
    slow, fast = (a, b) if ratio >= 1 else (b, a)
    print(f"{slow} takes {max(ratio, 1 / ratio):.2f} times as long as {fast}"
          f"{'' if ratio >= least else ': MISSED'}")
    return ratio >= least


def main() -> None:
    parts = ["split", "lake", "ten"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--port", type=int, default=25000, help="as for bench.py")
    columns = {}
    for name, times in measure_all(parser.parse_args()):
        log(f"{name}: {times['mean']:.3f} s")
        columns[name] = times
    print_table(columns)
    sys.exit(not all([check(columns, a, b, least) for a, b, least in TARGETS
                      if {a, b} <= columns.keys()]))


if __name__ == "__main__":
    main()
