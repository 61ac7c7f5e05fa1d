"""The engines that run TPC-H, and the timing of their queries."""
from __future__ import annotations

import re
import statistics
import sys
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Callable

from answers import verdicts
from clients import DuckClient, PgClient, Rows, TrinoClient, timed
from stack import Stack
from tpch import IN_PG, LAYOUTS, TABLES
from work import HOST, PASSWORD, USER, call, log

Result = dict[str, Any]

# The one layout that an engine has, or None if it runs any.
ENGINES = {"ferryql": None, "trino": None, "pgwire": None, "fdw": "split", "source": "split",
           "postgres": "plain", "duckdb": "lake", "duckdb-native": "native"}


def qualify(sql: str, prefix: Callable[[str], str]) -> str:
    """Prefixes the table names in FROM clauses (`nation` is also a column alias)."""
    in_from, previous, out = [False], "", []
    for token in re.findall(r"'[^']*'|\w+|\s+|.", sql):
        word = token.lower()
        if word == "(":
            in_from.append(False)
        elif word == ")":
            in_from.pop()
        elif word in ("from", "select", "where", "group", "order", "having"):
            in_from[-1] = word == "from"
        elif word in TABLES and in_from[-1] and previous in ("from", "join", ","):
            token = prefix(word) + word
        previous = previous if token.isspace() else word
        out.append(token)
    return "".join(out)


def trino_answers(stack: Stack, nodes: int = 1) -> bool:
    """Trino lists a node some seconds before it gives it work."""
    try:
        with closing(TrinoClient(stack.ports["trino"], 60)) as client:
            active = client.query("SELECT * FROM system.runtime.nodes WHERE state = 'active'")
            return len(active) == nodes and bool(client.query("TABLE pg.tpch.nation"))
    except (OSError, RuntimeError):
        return False


def memory_mib(pid: int | None, field: str) -> int | None:
    """VmRSS (now) or VmHWM (peak) of a process."""
    if pid is None:
        return None
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) // 1024


class SourceClient(PgClient):
    """No gateway: asks each source itself, and does the short join by hand in two steps."""

    def __init__(self, stack: Stack, timeout: float) -> None:
        import pymysql  # type: ignore[import]
        super().__init__(stack.dsn("pg"), timeout)
        self.stack = stack
        self.mariadb = pymysql.connect(host=HOST, port=stack.ports["mariadb"], user=USER,
                                       password=PASSWORD, autocommit=True)

    def query(self, sql: str) -> Rows:
        if "customer" not in sql:
            return super().query(sql)
        cursor = self.mariadb.cursor()
        cursor.execute("SELECT c_name, o_orderkey, o_orderdate FROM tpch.customer JOIN tpch.orders"
                       " ON o_custkey = c_custkey WHERE " + sql.partition("WHERE")[2])
        orders = {row[1]: row for row in cursor}
        lines = super().query("SELECT l_orderkey, l_linenumber, l_extendedprice FROM tpch.lineitem"
                              f" WHERE l_orderkey IN ({','.join(map(str, orders)) or 'NULL'})")
        return [orders[line[0]] + line[1:] for line in lines]

    def count(self, sql: str, parameters: list[Any] | None = None) -> int:
        return mariadb_count(self.stack, sql)

    def close(self) -> None:
        super().close()
        self.mariadb.close()


def mariadb_count(stack: Stack, sql: str) -> int:
    """Streams a result through MariaDB's C client and counts its lines."""
    return int(call("bash", "-o", "pipefail", "-c", '"$@" | wc -l', "-", *stack.mariadb_client(),
                    "--raw", input=sql))


Client = PgClient | TrinoClient | DuckClient


@dataclass
class Engine:
    """How to reach one engine, how it names the tables, and how often it is asked."""
    stack: Stack
    name: str
    layout: str = "split"
    dsn: str = ""  # of `pgwire`, as is `process`
    process: int | None = None
    session: list[str] | None = None  # of `trino`
    timeout: float = 600
    warmup: int = 1
    runs: int = 3

    def __post_init__(self) -> None:
        if self.name not in ENGINES:
            sys.exit(f"unknown engine {self.name}")
        self.layout = ENGINES[self.name] or self.layout

    def connect(self) -> Client:
        stack, timeout = self.stack, self.timeout
        if self.name == "trino":
            return TrinoClient(stack.ports["trino"], timeout, self.session)
        if self.name.startswith("duckdb"):
            kind = "VIEW" if self.layout == "lake" else "TABLE"
            return DuckClient(stack, timeout).with_tpch(stack, kind)
        if self.name == "source":
            return SourceClient(stack, timeout)
        if self.name == "ferryql":
            return PgClient(stack.dsn("ferryql", "ferryql"), timeout)
        return PgClient(self.dsn or stack.dsn("hub" if self.name == "fdw" else "pg"), timeout)

    def prefix(self, table: str) -> str:
        if not ENGINES[self.name]:
            return LAYOUTS[self.layout][table] + "."
        if self.name == "postgres" and table not in IN_PG:
            return "plain."
        return "" if self.name.startswith("duckdb") else "tpch."

    def pid(self, client: Client) -> int | None:
        if isinstance(client, DuckClient):
            return client.worker.pid
        return self.stack.pid(self.name) if self.name in ("ferryql", "trino") else self.process


def failure(error: Exception, timeout: float) -> Result:
    if isinstance(error, TimeoutError):
        return {"seconds": timeout, "status": "timeout"}
    return {"seconds": None, "status": "error: " + " ".join(str(error).split())[:200]}


def measure(engine: Engine, texts: dict[str, str], bulk: bool = False) -> Result:
    """Makes whole passes over the queries; a query that fails is not tried again."""
    client = engine.connect()
    results: Result = {name: {"runs": [], "status": "ok"} for name in texts}
    answers: list[tuple[str, Rows]] = []
    for turn in range(-engine.warmup, engine.runs):
        for name, sql in texts.items():
            if results[name]["status"] != "ok":
                continue
            try:
                seconds, rows = timed(partial(client.count if bulk else client.query,
                                              qualify(sql, engine.prefix)))
            except Exception as error:  # each client has its own error classes
                results[name] |= failure(error, engine.timeout)
                log(f"{name} {results[name]['status']}")
                client.close()
                client = engine.connect()
                continue
            log(f"{name} {seconds:.3f} s{' (warm-up)' if turn < 0 else ''}")
            if turn >= 0:
                results[name]["runs"].append(seconds)
                results[name]["seconds"] = statistics.median(results[name]["runs"])
                answers.append((name, [[rows]] if bulk else rows))
    peak = memory_mib(engine.pid(client), "VmHWM")
    client.close()
    checks = [(f"SELECT count(*) FROM ({texts[n]})" if bulk else texts[n], r) for n, r in answers]
    for (name, _), verdict in zip(answers, verdicts(engine.stack, checks)):
        if results[name]["status"] == "ok":
            results[name]["status"] = verdict
    return {"results": results, "peak_rss_mib": peak}
