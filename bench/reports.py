#!/usr/bin/python3
"""
Times the reports of t/reports/ on FerryQL, over PostgreSQL, MariaDB and SQLite, beside one
PostgreSQL that holds all the tables.  It starts its own servers, and lists the worst first.
"""
from __future__ import annotations

import argparse
import signal
import statistics
import sys
import time
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "t"))

from lib import star  # noqa: E402
from lib.answers import ask, difference  # noqa: E402
from lib.gateway import Gateway  # noqa: E402
from lib.lab import HOST, Lab  # noqa: E402
from lib.sources import USER, MariaDB, PostgresDatabase, PostgresServer, SQLite  # noqa: E402

POSTGRES_OPTIONS = ["--shared_buffers=1GB", "--work_mem=256MB", "--random_page_cost=1.1",
                    "--wal_level=minimal", "--max_wal_senders=0"]
MARIADB_OPTIONS = ["--innodb-buffer-pool-size=1G", "--innodb-log-file-size=256M"]
TIMED_OUT = "57014"


def start_sources(lab: Lab, args: argparse.Namespace) -> tuple[Any, dict[str, Any]]:
    """The PostgreSQL database with all the tables, and the three sources."""
    server = PostgresServer(lab, POSTGRES_OPTIONS)
    server.plain.run("CREATE SCHEMA mysql", "CREATE SCHEMA sqlite", "CREATE DATABASE source")
    sources = {"pg": PostgresDatabase(server.port, "source"),
               "mysql": MariaDB(lab, MARIADB_OPTIONS),
               "sqlite": SQLite(lab.folder("sqlite") / "star.db")}
    star.load(server.plain, sources, lab, args.scale, args.seed)
    return server.plain, sources


def measure(server: Any, sql: str, args: argparse.Namespace) -> tuple[float, Any]:
    """The least time, and the answer."""
    times = []
    with server.connect() as connection:
        connection.execute(f"SET statement_timeout = {args.timeout * 1000}")
        for _ in range(args.runs):
            start = time.perf_counter()
            answer = ask(connection, sql)
            times.append(time.perf_counter() - start)
            if answer.sqlstate:
                break
    return min(times), answer


def compare(reference: Any, gateway: Gateway, args: argparse.Namespace) -> bool:
    """Prints the table, and returns whether all answers were right."""
    rows = []
    for name, report in star.REPORTS.items():
        if not any(word in name for word in args.words or [""]):
            continue
        theirs, expected = measure(reference, report.reference_sql, args)
        ours, answer = measure(gateway, report.sql, args)
        if expected.sqlstate == TIMED_OUT and not answer.sqlstate:
            print(f"left out: {name} takes {ours:.3f} s, and PostgreSQL over {args.timeout} s")
        else:
            rows.append((ours / theirs, ours, theirs, name, difference(expected, answer, True)))
    if not rows:
        return True
    print(f"{'':28}{'FerryQL s':>10}{'PostgreSQL s':>14}{'ratio':>7}")
    for ratio, ours, theirs, name, fault in sorted(rows, reverse=True):
        print(f"{name:28}{ours:10.3f}{theirs:14.3f}{ratio:7.2f}",
              f"WRONG: {fault}" if fault else "")
    ratios, all_ours, all_theirs, _, faults = zip(*rows)
    print(f"{'total, and geometric mean':28}{sum(all_ours):10.3f}{sum(all_theirs):14.3f}"
          f"{statistics.geometric_mean(ratios):7.2f}")
    return not any(faults)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the reports whose names have one")
    parser.add_argument("--scale", type=float, default=0.5, help="1 has 3.4 million lines of sales")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=2, help="the fastest counts")
    parser.add_argument("--timeout", type=int, default=15, help="seconds for one run, below 60")
    parser.add_argument("--serve", action="store_true",
                        help="time nothing, but keep the servers running until Ctrl-C")
    args = parser.parse_args()
    with Lab() as lab:
        reference, sources = start_sources(lab, args)
        with Gateway(lab, sources) as gateway:
            if not args.serve:
                sys.exit(not compare(reference, gateway, args))
            print(f"FerryQL:    psql -h {HOST} -p {gateway.port} -U {USER} ferryql\n"
                  f"PostgreSQL: psql -h {HOST} -p {reference.port} -U {USER} {reference.name}\n"
                  f"Catalogs:   --etc {gateway.etc}", flush=True)
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
            signal.sigwait({signal.SIGINT, signal.SIGTERM})


if __name__ == "__main__":
    main()
