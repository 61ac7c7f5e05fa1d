#!/usr/bin/python3
"""
Runs TPC-H on Parquet in a gateway of its own with a memory limit, checks the answers against
DuckDB, and prints each query's time, what it spilled, and the most memory that the process held.
"""
from __future__ import annotations

import argparse
import re
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from answers import verdicts
from clients import PgClient, timed
from engines import memory_mib, qualify
from stack import Stack
from work import PROGRAM, work_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--scale", type=float, default=10)
    parser.add_argument("--limit", type=int, default=1024, help="in MiB")
    parser.add_argument("--port", type=int, default=25000, help="as for bench.py")
    args = parser.parse_args()
    stack = Stack(work_folder(args.scale), args.port)
    stack.make_lake(args.scale)
    answers = []
    limits = {"max-memory": f"{args.limit}MB", "query.max-memory": f"{args.limit}MB"}
    with (stack.serving(args.program, {"lake": stack.catalogs()["lake"]}, limits) as pid,
          closing(PgClient(stack.dsn("ferryql", "ferryql"), 3600)) as client):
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
