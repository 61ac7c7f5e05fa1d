#!/usr/bin/python3
"""
Runs TPC-H on the split layout here and on a Trino with a coordinator and a worker, and checks
that the answers are the same to the last digit.  Run `bench.py up` first.
"""
from __future__ import annotations

import argparse
import sys
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from clients import PgClient, timed
from engines import qualify, trino_answers
from stack import Stack
from tpch import LAYOUTS
from work import HOST, PROGRAM, USER, WORK


def catalogs(stack: Stack) -> dict[str, dict[str, str]]:
    cluster = {"connector.name": "trino", "connection-user": USER,
               "connection-url": f"jdbc:trino://{HOST}:{stack.ports['trino']}"}
    return {"cluster": cluster} | {name: stack.catalogs()[name] | {"offload.mounted-as": name}
                                   for name in ("pg", "mysql")}


def compare(client: PgClient, name: str, sql: str) -> bool:
    seconds, answers = {}, {}
    for place in "local", "cluster":
        client.count(f"SET execution = {place}")
        seconds[place], rows = timed(partial(client.query, sql))
        answers[place] = sorted(map(repr, rows))
    plan = [line for line, in client.query(f"EXPLAIN {sql}")]
    scans = [line for line in plan if "Scan " in line.partition("(cost")[0] and "(cost" in line]
    good = answers["local"] == answers["cluster"] and all("cluster" in line for line in scans)
    print(f"{name:6}{seconds['local']:9.2f}{seconds['cluster']:11.2f}{len(scans):10}"
          f"  {'same' if good else 'WRONG'}", flush=True)
    return good


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("--port", type=int, default=25000, help="as for bench.py")
    args = parser.parse_args()
    stack = Stack(WORK, args.port)
    with ExitStack() as undo:
        for name in "trino", "worker":
            stack.stop(name)
            undo.callback(stack.stop, name)
        stack.start_trino(partial(trino_answers, stack))
        stack.start_trino_worker(partial(trino_answers, stack, 2))
        undo.enter_context(
            stack.serving(args.program, catalogs(stack), {"offload.catalog": "cluster"}))
        client = undo.enter_context(closing(PgClient(stack.dsn("ferryql", "ferryql"), 600)))
        print(f"{'':6}{'local s':>9}{'cluster s':>11}{'requests':>10}")
        results = [compare(client, name, qualify(sql, lambda t: LAYOUTS["split"][t] + "."))
                   for name, sql in stack.queries().items()]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
