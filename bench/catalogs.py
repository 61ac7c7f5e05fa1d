#!/usr/bin/python3
"""
Times psql's listings of a source with many tables, on servers that it starts as the tests do.
"cached" repeats a command at once; "expired" first waits out the gateway's one second of trust.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "t"))
from lib.gateway import Gateway  # noqa: E402
from lib.lab import HOST, Lab, program  # noqa: E402
from lib.sources import USER, MariaDB, PostgresServer, SQLite  # noqa: E402

COMMANDS = [r"\dt", r"\d t1", r"\d {schema}.t0", r"\di",
            "SELECT count(data_type) FROM information_schema.columns"]
ROUNDS = 3
TRUST_SECONDS = 1.05


def fill(source: Any, count: int) -> None:
    """Every tenth table has a foreign key."""
    columns = "id int PRIMARY KEY, parent int, name varchar(20) DEFAULT 'x', price numeric(9, 2)"
    source.run(*(f"CREATE TABLE t{n} ({columns}"
                 + (f", FOREIGN KEY (parent) REFERENCES t{n - 1} (id))" if n % 10 == 1 else ")")
                 for n in range(count)))


def milliseconds(psql: subprocess.Popen[str], command: str, pause: float) -> float:
    assert psql.stdin and psql.stdout
    times = []
    for _ in range(ROUNDS + 1):
        time.sleep(pause)
        start = time.perf_counter()
        print(command + ("" if command.startswith("\\") else ";"), r"\echo done",
              sep="\n", file=psql.stdin, flush=True)
        if not psql.stdout.readline():
            sys.exit(f"{command} failed")
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:]) * 1000


def measure(title: str, port: int, database: str, schema: str) -> None:
    argv = [program("psql"), "-XA", "-v", "ON_ERROR_STOP=1", "-o", "/dev/null", "-h", HOST,
            "-p", str(port), "-U", USER, "-d", f"dbname={database} options=-csearch_path={schema}"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as psql:
        for command in (each.format(schema=schema) for each in COMMANDS):
            cached, expired = (milliseconds(psql, command, pause) for pause in (0, TRUST_SECONDS))
            print(f"{title:18} {command[:24]:24} {cached:9.1f} {expired:9.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=10000)
    parser.add_argument("--sources", nargs="+", default=["postgresql", "mariadb", "sqlite"])
    args = parser.parse_args()
    print(f"{'source':18} {'command':24} {'cached ms':>9} {'expired':>9}")
    for name in args.sources:
        with Lab() as lab:
            if name == "postgresql":
                source, schema = PostgresServer(lab).plain, "public"
            elif name == "mariadb":
                source, schema = MariaDB(lab, ["--innodb-file-per-table=0"]), "test"
            else:
                source, schema = SQLite(lab.folder(name) / "many.db"), "main"
            fill(source, args.tables)
            if name == "postgresql":
                source.run("ANALYZE")
                measure("postgresql, direct", source.port, source.name, schema)
            with Gateway(lab, {"many": source}) as gateway:
                measure(name, gateway.port, "many", schema)


if __name__ == "__main__":
    main()
