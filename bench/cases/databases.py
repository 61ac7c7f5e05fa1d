"""SQL sources beside their own clients.  Only the table `plain` has an index; none is analyzed."""
from __future__ import annotations

from contextlib import closing
from typing import Any, Callable, Iterator

import interfaces
from cases import PLAIN, SCRAMBLED, SHAPES, Bench, Case, generate
from interfaces import Answer, Client
from lib.gateway import Gateway
from lib.lab import HOST
from lib.sources import MariaDB, PostgresServer, SQLite
from subjects.gateway import peer_properties
from subjects.kylin import KylinSubject
from subjects.odbc import driver, odbc_properties
from subjects.trino import TrinoSubject

ROWS = 50_000
JVM_ROWS = 12_000
JVM_WARM_UPS = 4
TYPES = {"id": "bigint", "few": "int", "skewed": "bigint", "ratio": "double precision",
         "price": "decimal(12, 2)", "name": "varchar(40)", "code": "varchar(8)",
         "stamp": "timestamp", "body": "text"}
# As t/subjects names them.
KINDS = {"id": "bigint", "few": "int", "skewed": "bigint", "ratio": "double", "price": "decimal",
         "name": "text", "code": "text", "stamp": "timestamp"}
TITLES = {"plain": "plain", "wide": "wide", "long": "long text", "nulls": "mostly NULL"}


def fill(bench: Bench, source: Any, schema: str, tables: dict[str, tuple[dict[str, str], int]],
         **types: str) -> None:
    """Makes each table with so many rows of those columns, which a gateway of its own computes."""
    with Gateway(bench.lab, {"s": source.properties | {"allow-writes": "true"}}) as loader:
        for table, (columns, rows) in tables.items():
            listed = [f"{name} {(TYPES | types)[name.rstrip('0123456789')]}" for name in columns]
            source.run(f"CREATE TABLE {table}_rows ({', '.join(listed)}"
                       f"{', PRIMARY KEY (id)' if table == 'plain' else ''})")
            loader.run(f"INSERT INTO s.{schema}.{table}_rows {generate(columns, rows)}")


def shapes(bench: Bench) -> dict[str, tuple[dict[str, str], int]]:
    """`heap` is `plain` without its key, and longer, since only its summaries are asked for."""
    tables = {name: (columns, bench.rows(ROWS, name)) for name, (columns, _) in SHAPES.items()}
    return tables | {"heap": (PLAIN, bench.rows(3 * ROWS))}


def cases(schema: str, peer: Client, whole: tuple[str, ...] = tuple(SHAPES), heap: str = "heap",
          peer_schema: str = "") -> Iterator[Case]:
    def case(name: str, size: Any, sql: str) -> Case:
        return Case(name, size, sql.format(f"s.{schema}."), peer, sql.format(peer_schema))

    yield case("a row by its key", "small", "SELECT id, few, name FROM {}plain_rows WHERE id = 7")
    for shape in whole:
        yield case(f"all rows, {TITLES[shape]}", "large", f"SELECT * FROM {{}}{shape}_rows")
    yield case("a filter, no index", "large",
               f"SELECT id, name FROM {{}}{heap}_rows WHERE code = 'c7' AND few < 10")
    yield case("GROUP BY, no index", "large",
               f"SELECT code, count(*), sum(few), max(price) FROM {{}}{heap}_rows GROUP BY code")


def start_postgres(bench: Bench, tables: dict[str, tuple[dict[str, str], int]]) -> Any:
    source = PostgresServer(bench.lab, ["--autovacuum=off"]).plain
    fill(bench, source, "public", tables)
    return source


def start_mariadb(bench: Bench, tables: dict[str, tuple[dict[str, str], int]]) -> Any:
    source = MariaDB(bench.lab, ["--innodb-buffer-pool-size=256M", "--innodb-log-file-size=96M",
                                 "--innodb-strict-mode=0"])
    fill(bench, source, "test", tables, stamp="datetime")
    return source


def postgresql(bench: Bench) -> Iterator[Case]:
    source = start_postgres(bench, shapes(bench))
    bench.serve({"s": source})
    yield from cases("public", interfaces.psql(bench.lab, source.port, source.name))


def mysql(bench: Bench) -> Iterator[Case]:
    source = start_mariadb(bench, shapes(bench))
    bench.serve({"s": source})
    yield from cases("test", interfaces.shell(
        bench.lab, "mariadb",
        ["mariadb", "--no-defaults", "-BNnrq", "--default-character-set=utf8mb4", "-h", HOST,
         "-P", source.port, "-u", "root", "test"], "{sql};\nSELECT '{end}';\n", "\t"))


def sqlite(bench: Bench) -> Iterator[Case]:
    source = SQLite(bench.lab.folder("sqlite") / "source.db")
    fill(bench, source, "main", shapes(bench), id="integer")
    bench.serve({"s": source})
    yield from cases("main", interfaces.shell(bench.lab, "sqlite3", ["sqlite3", source.path],
                                              "{sql};\n.print {end}\n"))


def odbc(bench: Bench) -> Iterator[Case]:
    """Through PostgreSQL's driver.  Without -L, isql would read only the start of a value."""
    source = start_postgres(bench, shapes(bench))
    address = (f"Driver={driver('psqlodbcw.so')};Server={HOST};Port={source.port};"
               f"Database={source.name};UID=test")
    bench.serve({"s": odbc_properties(address)})
    yield from cases("public", interfaces.shell(
        bench.lab, "isql", ["stdbuf", "-oL", "isql", "-b", "-d|", "-L10000", "-k", address],
        "{sql}\nSELECT '{end}'\n"))


def ferryql(bench: Bench) -> Iterator[Case]:
    far = bench.lab.enter_context(Gateway(bench.lab, {"far": start_postgres(bench, shapes(bench))}))
    bench.serve({"s": peer_properties(far.port, "far")})
    yield from cases("public", interfaces.psql(bench.lab, far.port, "far"))


def subject_cases(bench: Bench, subject: Any, properties: dict[str, str],
                  ask: Callable[[str], Any]) -> Iterator[Case]:
    """The JVM first runs each statement, or it would be colder for whoever asks first."""
    gateway = bench.serve({"s": properties})
    with closing(gateway.connect()) as connection:
        rows = connection.execute(generate(PLAIN, bench.rows(JVM_ROWS))).fetchall()
    subject.load("plain_rows", KINDS, rows)
    schema = f'"{subject.schema}"'
    for case in cases(schema, Client("HTTP", lambda sql: Answer.of(ask(sql))), ("plain",), "plain",
                      f"{schema}."):
        for _ in range(JVM_WARM_UPS):
            ask(case.request)
        yield case


def trino(bench: Bench) -> Iterator[Case]:
    subject = TrinoSubject(bench.lab)
    properties = {"connector.name": "trino", "connection-user": "test",
                  "connection-url": f"jdbc:trino://{HOST}:{subject.plain_port}/memory"}
    yield from subject_cases(bench, subject, properties, subject.run)


def kylin(bench: Bench) -> Iterator[Case]:
    """Without a LIMIT, Kylin adds a low one of its own."""
    subject = KylinSubject(bench.lab)
    yield from subject_cases(bench, subject, subject.properties(subject.port), lambda sql: (
        subject.call("/kylin/api/query", {"sql": f"{sql} LIMIT 1000000", "project": "shop"})
        ["results"]))


def joins(bench: Bench) -> Iterator[Case]:
    """Four in five facts have one of two keys.  The small cases pick a few of the other side's."""
    keys = {"id": "i", "code": PLAIN["code"], "name": PLAIN["name"],
            "skewed": f"CASE WHEN i < 3 THEN i - 1 ELSE {SCRAMBLED} % 1000003 * 1009 END"}
    tables = {"fact": (PLAIN, bench.rows(3 * ROWS)), "key": (keys, bench.rows(ROWS))}
    postgres = start_postgres(bench, tables)
    bench.serve({"p": postgres, "m": start_mariadb(bench, tables)})
    peer = interfaces.psql(bench.lab, postgres.port, postgres.name)
    peer.name = "one PostgreSQL"
    statements: list[tuple[str, Any, str]] = [
        ("a few rare keys", "small", "SELECT count(*), sum(price) FROM {0} f JOIN {1} k "
                                     "USING (skewed) WHERE k.id BETWEEN 8 AND 40"),
        ("skewed keys", "large", "SELECT k.code, count(*), sum(price) FROM {0} f JOIN {1} k "
                                 "USING (skewed) GROUP BY 1"),
        ("text keys", "large", "SELECT count(*), max(f.id) FROM {0} f JOIN {1} k USING (name) "
                               "WHERE k.code = 'c3'"),
        ("NOT EXISTS", "large", "SELECT count(*) FROM {1} k WHERE NOT EXISTS "
                                "(SELECT FROM {0} f WHERE f.skewed = k.skewed)"),
    ]
    for name, size, sql in statements:
        for place, fact, key in (("PostgreSQL", "p.public", "m.test"),
                                 ("MariaDB", "m.test", "p.public")):
            yield Case(f"{name}, facts in {place}", size,
                       sql.format(f"{fact}.fact_rows", f"{key}.key_rows"), peer,
                       sql.format("fact_rows", "key_rows"))


GROUPS = {"postgresql": postgresql, "mysql": mysql, "sqlite": sqlite, "odbc": odbc,
          "ferryql": ferryql, "trino": trino, "kylin-stand-in": kylin, "cross-source": joins}
