"""
The cases of ../matrix.py.  Each module here has `GROUPS`, a table of generators by name.  One takes
a `Bench`, sets up its sources, calls `serve`, and yields cases, which are timed as they come:

    def sqlite(bench: Bench) -> Iterator[Case]:
        source = SQLite(bench.lab.folder("sqlite") / "a.db")
        ...
        bench.serve({"s": source})
        yield Case("a row by its key", "small", "SELECT * FROM s.main.t WHERE id = 7",
                   shell(...), "SELECT * FROM t WHERE id = 7")
"""
from __future__ import annotations

import os
import sys
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Literal

import interfaces
from clients import DuckClient
from interfaces import Answer, Client
from stack import Stack
from work import ROOT, WORK

sys.path.append(str(ROOT / "t"))

from lib.gateway import Gateway  # noqa: E402
from lib.lab import FERRYQL, Lab  # noqa: E402

INTERFACES = ("psql", "JDBC", "ODBC", "HTTP", "query")

# Expressions of the row's number `i`, which PostgreSQL, FerryQL and DuckDB evaluate alike.
SCRAMBLED = "(i * i % 1000000007 * 48271 % 1000000007)"
PLAIN = {
    "id": "i",
    "few": f"{SCRAMBLED} % 100",
    "skewed": f"CASE WHEN i % 10 < 8 THEN i % 2 ELSE {SCRAMBLED} % 1000003 * 1009 END",
    "ratio": f"{SCRAMBLED}::float8 / 1000",
    "price": f"({SCRAMBLED} % 100000 * 0.01)::numeric(12, 2)",
    "name": f"'customer ' || {SCRAMBLED} % 1000003",
    "code": f"'c' || {SCRAMBLED} % 25",
    "stamp": f"timestamp '2020-01-01' + {SCRAMBLED} % 100000000 * interval '1 second'",
}
# The columns of each shape of table, and how many plain rows one of its rows weighs.
SHAPES: dict[str, tuple[dict[str, str], int]] = {
    "plain": (PLAIN, 1),
    "wide": ({"id": "i"} | {f"{name}{n}": value.replace("48271", str(48271 + n))
                            for n in range(28) for name, value in PLAIN.items() if name != "id"},
             25),
    "long": ({"id": "i", "few": PLAIN["few"],
              "body": "repeat(md5(i::text) || ' så länge ', (20 + i % 160)::int)"}, 50),
    "nulls": ({name: f"CASE WHEN {SCRAMBLED} % 97 % 10 = {n} THEN {value} END"
               for n, (name, value) in enumerate(PLAIN.items())} | {"id": "i"}, 1),
}


def generate(columns: dict[str, str], rows: int) -> str:
    listed = ", ".join(f"{value} AS {name}" for name, value in columns.items())
    return f"SELECT {listed} FROM generate_series(1::int8, {rows}) g(i)"


@dataclass
class Case:
    name: str
    size: Literal["small", "large"]
    sql: str
    peer: Client
    request: Any = None  # what the peer is asked, if not `sql`
    through: tuple[str, ...] = INTERFACES  # the first of them gives the ratio to the peer


@dataclass
class Bench:
    """What one group runs in.  Closing `lab` stops all that the group started."""
    lab: Lab
    scale: float
    through: list[str]
    clients: dict[str, Client] = field(default_factory=dict)
    pid: int = 0

    def rows(self, plain_rows: int, shape: str = "plain") -> int:
        """How many rows a large table has, given those of a plain one at scale 1."""
        return max(10, int(plain_rows * self.scale) // SHAPES[shape][1])

    def serve(self, catalogs: dict[str, Any], properties: dict[str, Any] | None = None,
              env: dict[str, str] | None = None) -> Any:
        """Starts the gateway that the cases from here on are sent to, and returns it."""
        gateway = self.lab.enter_context(Gateway(self.lab, catalogs, properties, env=env))
        address = (self.lab, gateway.port, "ferryql")
        connect = {
            "psql": lambda: interfaces.psql(*address),
            "JDBC": lambda: interfaces.jdbc(*address),
            "ODBC": lambda: interfaces.odbc(*address),
            "HTTP": lambda: interfaces.http_csv(self.lab, gateway.http_port),
            "query": lambda: interfaces.command(
                "query", [FERRYQL, "query", "--etc", gateway.etc, "--data", gateway.data,
                          "--format", "csv"], env=os.environ | (env or {})),
        }
        self.clients = {name: connect[name]() for name in self.through}
        self.pid = gateway.process.pid
        return gateway

    def duckdb(self) -> Client:
        """Its rows pass through JSON, so it is a fair peer only for short results."""
        stack = Stack(WORK, 0)
        stack.install()
        duck = self.lab.enter_context(closing(DuckClient(stack, 600)))
        # In 1.5.1 this one loses rows under a lone OFFSET.
        duck.query("SET disabled_optimizers = 'row_group_pruner'")
        return Client("DuckDB", lambda sql: Answer.of(duck.query(sql)))
