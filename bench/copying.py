#!/usr/bin/python3
"""
Copies `orders` from MariaDB to PostgreSQL by CREATE TABLE AS, here and in Trino, and checks each
copy against PostgreSQL's own `orders`.  Run `bench.py up` first.
"""
from __future__ import annotations

import argparse
import statistics
import sys
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from clients import PgClient, TrinoClient, timed
from engines import trino_answers
from stack import Stack
from work import PROGRAM, WORK

TARGET_RATIO = 2
COPY = "CREATE TABLE pg.copies.orders AS SELECT * FROM mysql.tpch.orders"
DIGEST = "SELECT count(*), sum(hashtext(o::text)) FROM {} o"


def time_copy(stack: Stack, client: PgClient | TrinoClient, digest: str) -> float:
    stack.psql("pg", "CHECKPOINT")
    seconds, _ = timed(partial(client.count, COPY))
    if stack.psql("pg", DIGEST.format("copies.orders")) != digest:
        sys.exit("the copy differs from the original")
    client.count("DROP TABLE pg.copies.orders")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--port", type=int, default=25000, help="as for bench.py")
    parser.add_argument("--runs", type=int, default=3, help="after one to warm up")
    args = parser.parse_args()
    stack = Stack(WORK, args.port)
    digest = stack.psql("pg", DIGEST.format("plain.orders"))
    with ExitStack() as undo:
        stack.psql("pg", "DROP SCHEMA IF EXISTS copies CASCADE", "CREATE SCHEMA copies")
        undo.callback(stack.psql, "pg", "DROP SCHEMA copies CASCADE")
        stack.stop("trino")
        undo.callback(stack.stop, "trino")
        stack.start_trino(partial(trino_answers, stack))
        catalogs = stack.catalogs()
        catalogs["pg"]["allow-writes"] = "true"
        undo.enter_context(stack.serving(args.program, catalogs, {}))
        ours = undo.enter_context(closing(PgClient(stack.dsn("ferryql", "ferryql"), 600)))
        theirs = undo.enter_context(closing(TrinoClient(stack.ports["trino"], 600)))
        runs = [(time_copy(stack, ours, digest), time_copy(stack, theirs, digest))
                for _ in range(args.runs + 1)]
    here, trino = (statistics.median(times) for times in zip(*runs[1:]))
    print(f"{digest.split('|')[0]} rows: FerryQL {here:.2f} s, Trino {trino:.2f} s,"
          f" {trino / here:.1f}x")
    sys.exit(trino / here < TARGET_RATIO)


if __name__ == "__main__":
    main()
