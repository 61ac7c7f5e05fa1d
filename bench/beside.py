#!/usr/bin/python3
"""
Times a point query on PostgreSQL alone, and then beside clients that run TPC-H on Parquet through
the same gateway.  Run `bench.py up` and `bench.py ferryql` first.
"""
from __future__ import annotations

import argparse
import itertools
import multiprocessing
import statistics
import sys
from contextlib import closing
from multiprocessing.synchronize import Event

from engines import Engine, qualify
from short import short_loop
from stack import Stack
from work import WORK

TARGET_MILLISECONDS = 20


def run_tpch(engine: Engine, first: int, stop: Event) -> None:
    texts = [qualify(sql, engine.prefix) for sql in engine.stack.queries().values()]
    with closing(engine.connect()) as client:
        for sql in itertools.islice(itertools.cycle(texts), first, None):
            client.count(sql)
            if stop.is_set():
                return


def report(label: str, engine: Engine, seconds: float) -> float:
    """Prints the latencies in milliseconds, and gives their 99th percentile."""
    latencies = [1000 * each for each in short_loop(engine, "point", seconds, seed=1)[0]]
    cuts = statistics.quantiles(latencies, n=100)
    print(f"{label:14}{len(latencies):9}{cuts[49]:9.2f}{cuts[98]:9.2f}{max(latencies):9.2f}")
    return cuts[98]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=25000, help="as for bench.py")
    parser.add_argument("--engine", default="ferryql", help="as for bench.py run")
    parser.add_argument("--seconds", type=float, default=20, help="length of each phase")
    parser.add_argument("--clients", type=int, default=1, help="that run TPC-H")
    args = parser.parse_args()
    stack = Stack(WORK, args.port)
    name, _, dsn = args.engine.partition(":")
    split, lake = (Engine(stack, name, layout, dsn) for layout in ("split", "lake"))
    stop = multiprocessing.Event()
    clients = [multiprocessing.Process(target=run_tpch, args=(lake, 5 * n, stop), daemon=True)
               for n in range(args.clients)]
    print(f"{'ms':14}{'queries':>9}{'median':>9}{'99th':>9}{'worst':>9}")
    report("alone", split, args.seconds / 4)
    for client in clients:
        client.start()
    slow = report("beside TPC-H", split, args.seconds)
    stop.set()
    for client in clients:
        client.join()
    sys.exit(slow >= TARGET_MILLISECONDS or any(client.exitcode for client in clients))


if __name__ == "__main__":
    main()
