"""
What the conformance suite needs of a source.  A subclass of Subject in any file of t/subjects/
joins the suite.  Only one subject's servers run at a time.
"""

import importlib
import json
import time
from contextlib import ExitStack
from datetime import date, datetime, timezone
from decimal import Decimal
from functools import cache, cached_property

import pytest

from lib.answers import ask, difference
from lib.gateway import Gateway
from lib.lab import ROOT, Lab
from lib.relay import Relay

CATALOG = "source"
MANY_ROWS = 20000
SUBJECTS = {}
# On such small tables, much would otherwise stay in the gateway, and go untested.
PUSH_ALL = "SET disabled_rules = 'keep_cheaper_work, share_subtrees'"

# Each table's columns, with their kinds, and its rows.  `id` is unique and never NULL.
SAMPLE_COLUMNS = {"id": "int", "grp": "int", "big": "bigint", "price": "decimal", "ratio": "double",
                  "name": "text", "flag": "bool", "born": "date", "seen": "timestamp",
                  "sent": "timestamptz", "bytes": "binary"}
SAMPLES = [
    (1, 1, 10, "19.99", 0.5, "apple", True, "2024-02-29", "2024-02-29 12:30:45.123", b"\0\xff"),
    (2, 1, -10, "0.10", -2.25, "Apple", False, "2023-12-31", "2023-12-31 23:59:59", b"a"),
    (3, 1, None, "19.99", None, "apple ", None, None, "2024-01-01 00:00:00", None),
    (4, 2, 0, "0.00", 0.0, "äpple", True, "2000-01-01", "2000-01-01 00:00:00", b""),
    (5, 2, 10, "-5.50", 1e100, "", False, "1999-12-31", None, b"\\'\""),
    (6, 2, 2**63 - 1, "9999999999.99", 1e-100, "Zebra", True, "2999-12-31",
     "2999-12-31 23:59:59.999", b"\x80" * 40),
    (7, 3, 1 - 2**63, "-9999999999.99", -1e100, "zebra", None, "1900-01-01",
     "1900-01-01 00:00:00", b"z"),
    (8, None, 2**53 + 1, None, 0.1 + 0.2, "it's \"q\" \\ 100%_", False, "1970-01-01",
     "1969-12-31 23:59:59.500", None),
    (9, -1, 2**53, "100.00", 3.0, "日本語 🚢 and more than twelve bytes", True, "2024-03-31",
     "2024-03-31 01:30:00", b"\n"),
    (10, *[None] * 9),
]


def sample_row(row):
    *start, price, ratio, name, flag, born, seen, data = row
    seen = seen and datetime.fromisoformat(seen)
    return (*start, price and Decimal(price), ratio, name, flag, born and date.fromisoformat(born),
            seen, seen and seen.replace(tzinfo=timezone.utc), data)


def tables():
    many = [(i, i % 7 or None, i * 7919 % 1009, f"tag {i % 13}", f"note {i} " + "x" * (i % 150))
            for i in range(1, MANY_ROWS + 1)]
    many_columns = {"id": "int", "grp": "int", "big": "bigint", "name": "text", "note": "text"}
    return {"samples": (SAMPLE_COLUMNS, list(map(sample_row, SAMPLES))),
            "many": (many_columns, many),
            "vacant": ({"id": "int", "name": "text"}, [])}


class Subject:
    name = None
    schema = None
    # For each kind of column that the source has, the type that it reads as.  All have the first
    # three.  Values come as int, str, Decimal, float, bool, date, datetime and bytes.
    types = {"int": "int4", "bigint": "int8", "text": "text", "decimal": "numeric(12,2)",
             "double": "float8", "bool": "bool", "date": "date", "timestamp": "timestamp",
             "timestamptz": "timestamptz", "binary": "bytea"}
    # The work that must reach the source.  A "lookup" is a filter on `id`, and "keys" are ids too.
    pushes = {"lookup", "filter", "keys", "limit", "top", "count", "aggregate", "join"}
    # Changes to `properties` that log in with the password "wrong-secret"; None without logins.
    bad_login = None
    # Where the source listens, for a relay: True until it has started, or None if it has no port.
    port = None
    # Variables that a gateway needs to reach it.
    env = None
    # Takes long to start, so that `t/run --quick` leaves it out.
    slow = False
    # Servers that it shares with other tests: fixtures, which `__init__` takes after `lab`.
    fixtures = []

    def __init_subclass__(cls):
        if cls.name:
            SUBJECTS[cls.name] = cls

    def __init__(self, lab):
        """Starts the source's servers in `lab`."""

    def properties(self, port):
        """The keys of a catalog file that reaches the source at this port."""
        raise NotImplementedError

    def load(self, table, columns, rows):
        """Makes a table.  `columns` maps names to kinds."""
        raise NotImplementedError

    def relay(self):
        return Relay(self.port)

    def is_busy(self):
        """Whether the source still runs a query, or holds a cursor."""
        return False

    def drop_cursors(self):
        """Ends those that a gateway had to leave behind, if they outlive their connections."""


@cache
def find_subjects():
    for path in sorted((ROOT / "t/subjects").glob("*.py")):
        importlib.import_module(f"subjects.{path.stem}")
    return sorted(SUBJECTS)


def on(*names):
    """Marks tests that use the `trial` fixture with these subjects."""
    return pytest.mark.parametrize("trial", names, indirect=True)


def eventually(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def find_scans(node):
    if "Splits" in node:
        yield node
    for child in node.get("Plans", []):
        yield from find_scans(child)


class Trial(ExitStack):
    """A subject with its tables, their copies in PostgreSQL, and a gateway that reads both."""

    def __init__(self, name, reference, get_fixture):
        super().__init__()
        find_subjects()
        self.name, self.reference, self.copies = name, reference, f"conformance_{name}"
        with ExitStack() as undo:
            undo.push(self)
            self.lab = self.enter_context(Lab())
            self.subject = SUBJECTS[name](self.lab, *map(get_fixture, SUBJECTS[name].fixtures))
            reference.run(f"CREATE SCHEMA {self.copies}")
            self.callback(reference.run, f"DROP SCHEMA {self.copies} CASCADE")
            self.theirs = self.enter_context(
                reference.connect(options=f"-c search_path={self.copies}"))
            for table, (columns, rows) in tables().items():
                self.load(table, columns, rows)
            self.gateway = self.start_gateway()
            undo.pop_all()

    def load(self, table, columns, rows, **options):
        """Makes a table on both sides, less the kinds of column that the source lacks."""
        types = self.subject.types
        rows = [[value for value, kind in zip(row, columns.values()) if kind in types]
                for row in rows]
        columns = {name: kind for name, kind in columns.items() if kind in types}
        self.subject.load(table, columns, rows, **options)
        definitions = ", ".join(f"{name} {types[kind]}" for name, kind in columns.items())
        self.theirs.execute(f"CREATE TABLE {table} ({definitions})")
        with self.theirs.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        self.theirs.execute(f"ANALYZE {table}")

    def start_gateway(self, port=None, changes=None):
        """The subject is the catalog `source`, and the copies lie in the catalog `copies`."""
        properties = {**self.subject.properties(port or self.subject.port), **(changes or {})}
        return self.enter_context(
            Gateway(self.lab, {CATALOG: properties, "copies": self.reference},
                    env=self.subject.env))

    @cached_property
    def relayed(self):
        """A relay, and a gateway that reaches the subject through it."""
        relay = self.enter_context(self.subject.relay())
        return relay, self.start_gateway(relay.port)

    def connect(self, gateway=None):
        connection = (gateway or self.gateway).connect()
        connection.execute(f'SET search_path = "{CATALOG}__{self.subject.schema}"')
        return connection

    def ask(self, sql, gateway=None):
        with self.connect(gateway) as ours:
            return ask(ours, self.localize(sql))

    def rows(self, sql, gateway=None):
        answer = self.ask(sql, gateway)
        assert not answer.sqlstate, answer.message
        return answer.rows

    def localize(self, sql):
        return sql.replace("other.", f"copies.{self.copies}.")

    def faults(self, sql, gateway=None, settings=("on", "off")):
        """How the answers, with pushdown on and off, differ from PostgreSQL's."""
        expected = ask(self.theirs, sql.replace("other.", ""))
        assert not expected.sqlstate, expected.message
        found = []
        with self.connect(gateway) as ours:
            for setting in settings:
                ours.execute(f"SET pushdown = {setting}; {PUSH_ALL}")
                got = ask(ours, self.localize(sql))
                got.names = [name.lower() for name in got.names]
                if fault := difference(expected, got, "ORDER BY" in sql.rsplit(")")[-1]):
                    found.append(f"{sql}\n  with pushdown {setting}: {fault}")
        return found

    def check(self, *statements, **options):
        """`other.NAME` means the table's copy in another catalog."""
        faults = [fault for sql in statements for fault in self.faults(sql, **options)]
        assert not faults, "\n".join(faults)

    def scans(self, sql, gateway=None):
        """Runs the statement, and returns EXPLAIN ANALYZE's nodes for the subject's scans."""
        answer = self.ask(f"{PUSH_ALL}; EXPLAIN (ANALYZE, FORMAT JSON) {sql}", gateway)
        assert not answer.sqlstate, answer.message
        plan = json.loads(answer.rows[0][0])[0]
        roots = [plan["Plan"], *(shared["Plan"] for shared in plan.get("Shared Plans", []))]
        return [scan for root in roots for scan in find_scans(root)
                if scan["Catalog"] == CATALOG]

    def sent_rows(self, sql):
        return sum(scan["Actual Rows"] for scan in self.scans(sql))


class Stage:
    """Holds one trial at a time.  A subject that failed to start is not tried again."""

    def __init__(self, reference):
        self.reference, self.trial, self.failures = reference, None, {}

    def get(self, name, get_fixture):
        if name in self.failures:
            raise self.failures[name].with_traceback(None)
        if not self.trial or self.trial.name != name:
            self.close()
            try:
                self.trial = Trial(name, self.reference, get_fixture)
            except (Exception, pytest.fail.Exception, pytest.skip.Exception) as failure:
                self.failures[name] = failure
                raise
        return self.trial

    def close(self):
        trial, self.trial = self.trial, None
        if trial:
            trial.close()
