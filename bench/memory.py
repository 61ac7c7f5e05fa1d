#!/usr/bin/python3
"""
Runs TPC-H on Parquet in a gateway of its own with a memory limit, checks the answers against
DuckDB, and prints each query's time, what it spilled, and the most memory that the process held.
"""
from __future__ import annotations

import argparse
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import psycopg

from answers import verdicts
from bench import memory_mib, qualify
from clients import PgClient, timed
from stack import HOST, USER, WORK, Stack, write_properties


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def make_lake(stack: Stack, scale: float) -> None:
    """Only the files: no database is loaded."""
    if not (stack.work / "scale").exists():
        (stack.work / "scale").write_text(str(scale))
    if stack.scale != scale:
        sys.exit(f"{stack.work} holds scale factor {stack.scale:g}: use another work folder")
    stack.install()
    stack.once("generate", stack.generate)
    stack.once("parquet", stack.write_parquet)


def start(undo: ExitStack, stack: Stack, program: Path, limit: int) -> tuple[int, PgClient]:
    """Returns the process's id, and a connection."""
    etc, port = Path(undo.enter_context(tempfile.TemporaryDirectory())), free_port()
    write_properties(etc / "catalog/lake.properties", stack.catalogs()["lake"])
    write_properties(etc / "ferryql.properties",
                     {"max-memory": f"{limit}MB", "query.max-memory": f"{limit}MB"})
    process = undo.enter_context(subprocess.Popen(
        [program, "serve", "--trust", "--etc", etc, "--data", etc / "data", "--port", str(port),
         "--http-port", str(free_port())], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
    undo.callback(process.terminate)
    while process.poll() is None:
        try:
            client = PgClient(f"host={HOST} port={port} user={USER} dbname=ferryql", 3600)
            return process.pid, undo.enter_context(closing(client))
        except psycopg.OperationalError:
            time.sleep(0.05)
    sys.exit("the gateway did not start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parent / "../build/ferryql")
    parser.add_argument("--scale", type=float, default=10)
    parser.add_argument("--limit", type=int, default=1024, help="in MiB")
    parser.add_argument("--work", type=Path, help="default: bench.py's, with -SCALE unless it is 1")
    args = parser.parse_args()
    stack = Stack(args.work or (WORK if args.scale == 1 else Path(f"{WORK}-{args.scale:g}")), 0)
    make_lake(stack, args.scale)
    answers = []
    with ExitStack() as undo:
        pid, client = start(undo, stack, args.program.resolve(), args.limit)
        print(f"{'':6}{'seconds':>9}{'spilled MiB':>13}{'peak MiB so far':>17}")
        for name, text in stack.queries().items():
            sql = qualify(text, lambda table: "lake.tpch.")
            seconds, rows = timed(partial(client.query, sql))
            answers.append((text, rows))
            plan = str(client.query(f"EXPLAIN ANALYZE {sql}"))
            spilled = sum(map(int, re.findall(r"spilled=(\d+) kB", plan))) >> 10
            print(f"{name:6}{seconds:9.2f}{spilled:13}{memory_mib(pid, 'VmHWM'):17}", flush=True)
    wrong = [f"q{n}: {text}" for n, text in enumerate(verdicts(stack, answers), 1) if text != "ok"]
    print("\n".join(wrong) or "all answers are right")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
