#!/usr/bin/python3
"""Times TPC-H on Parquet files on an S3 server that is 20 ms away, with and without the caches."""
from __future__ import annotations

import argparse
import socket
import statistics
import sys
from pathlib import Path
from typing import Any

from answers import difference
from clients import Rows, timed
from stack import Stack, build_delay
from work import WORK

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "t"))
from lib.gateway import Gateway  # noqa: E402
from lib.lab import HOST, Lab  # noqa: E402
from lib.remote import catalog  # noqa: E402
from lib.s3 import S3  # noqa: E402

WARM_UPS = 2


def start_far_server(lab: Lab, stack: Stack, delay: int) -> tuple[S3, int]:
    """The server with the tables, and the port of the slow way to it."""
    server, folder, port = S3(lab), lab.folder("delay"), lab.free_port()
    server.put_folder("lake/public", stack.lake)
    relay = lab.start([build_delay(folder), delay, port, server.port], folder)
    relay.wait_until(lambda: socket.create_connection((HOST, port)))
    return server, port


def measure(gateway: Gateway, name: str, sql: str, runs: int) -> tuple[float, Rows]:
    """The median time, and the answer."""
    warm_ups = WARM_UPS if name == "both" else 1
    with gateway.connect(name) as connection:
        results = [timed(lambda: connection.execute(sql).fetchall())
                   for _ in range(warm_ups + runs)]
    return statistics.median(seconds for seconds, _ in results[warm_ups:]), results[-1][1]


def compare(gateway: Gateway, queries: dict[str, str], runs: int) -> bool:
    """Prints the table, and returns whether all answers were those of the local files."""
    times: dict[str, list[float]] = {name: [] for name in ("local", "none", "disk", "both")}
    right = True
    print(f"{'seconds':8}" + "".join(f"{name:>8}" for name in times))
    for label, sql in queries.items():
        answers = []
        for name, own in times.items():
            seconds, rows = measure(gateway, name, sql, runs)
            own.append(seconds)
            answers.append(rows)
        same = not any(difference(sql, rows, [], answers[0]) for rows in answers[1:])
        right &= same
        print(f"{label:8}" + "".join(f"{own[-1]:8.3f}" for own in times.values())
              + ("" if same else "  wrong answer"), flush=True)
    means = {name: statistics.geometric_mean(own) for name, own in times.items()}
    print(f"{'geomean':8}" + "".join(f"{mean:8.3f}" for mean in means.values()))
    print(f"{'speed-up':8}" + "".join(f"{means['none'] / mean:7.1f}x" for mean in means.values()))
    return right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="*", help="numbers; all 22 if there is none")
    parser.add_argument("--delay", type=int, default=20, help="milliseconds for each request")
    parser.add_argument("--runs", type=int, default=3, help="the median counts")
    args = parser.parse_args()
    stack = Stack(WORK, 0)
    queries = {label: sql for label, sql in stack.queries().items()
               if not args.queries or label[1:] in args.queries}
    with Lab() as lab:
        server, port = start_far_server(lab, stack, args.delay)
        local = lab.folder("local")
        (local / "public").symlink_to(stack.lake)
        none: dict[str, Any] = catalog(server, "lake", port)
        disk = none | {"fs.cache.enabled": "true", "fs.cache.directories": lab.folder("cache")}
        catalogs = {
            "local": {"connector.name": "files", "files.location": local, "cache.decoded-size": 0},
            "none": none, "disk": disk,
            "both": {key: value for key, value in disk.items() if key != "cache.decoded-size"}}
        with Gateway(lab, catalogs) as gateway:
            sys.exit(not compare(gateway, queries, args.runs))


if __name__ == "__main__":
    main()
