"""
Asks the queries of SQLite's sqllogictest corpus of FerryQL and of PostgreSQL.  The corpus is not
part of the project: SQLLOGICTEST names its folder.  SQLLOGICTEST_EVERY=1 runs all, not a sample.
"""

import lzma
import os
from collections import Counter
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from lib import sqlfile, tables
from lib.answers import ask, difference
from lib.gateway import Gateway
from lib.lab import ROOT

CORPUS = Path(os.environ.get("SQLLOGICTEST", ROOT.parent / "shared/corpora/sqllogictest"))
FILES = sorted(CORPUS.glob("**/*.test.xz"))
EVERY = int(os.environ.get("SQLLOGICTEST_EVERY", 307))


@cache
def read_script(path):
    return list(records(path))


def records(path):
    """The words of the first line and the SQL of each record that is meant for PostgreSQL."""
    for block in lzma.decompress(path.read_bytes()).decode().replace("\r", "").split("\n\n"):
        lines = [line for line in block.split("\n----")[0].splitlines() if line and line[0] != "#"]
        wanted = True
        while lines and lines[0].startswith(("skipif", "onlyif")):
            condition, engine = lines.pop(0).split()[:2]
            wanted &= (engine == "postgresql") == (condition == "onlyif")
        if wanted and len(lines) > 1:
            yield lines[0].split(), "\n".join(lines[1:])


class Views:
    """Makes a view only once a query of the sample might read it."""

    def __init__(self, *connections):
        self.connections = connections
        self.pending = {}
        self.made = set()

    def note(self, sql):
        words = sql.replace("IF EXISTS", "").split()
        if words[0] == "CREATE":
            self.pending[words[2]] = sql
        elif not self.pending.pop(words[2], None) and words[2] in self.made:
            self.made.remove(words[2])
            self.run(f"DROP VIEW IF EXISTS {words[2]} CASCADE")

    def make(self):
        self.run(*self.pending.values())
        self.made.update(self.pending)
        self.pending.clear()

    def run(self, *statements):
        for sql in statements:
            for connection in self.connections:
                connection.execute(sql)


def load(script, reference, name, source, cleanup):
    statements = [sql for words, sql in script if words[0] == "statement" and " VIEW " not in sql]
    indexes = [sql for sql in statements if " INDEX " in sql]
    rows = sqlfile.Statement(0, ";".join(sql for sql in statements if " INDEX " not in sql),
                             "", False, "")
    tables.create_tables(reference, {name: source}, [rows], cleanup)
    if indexes:
        source.run(*indexes)


def find_faults(script, reference, connection, counts):
    views = Views(reference, connection)
    for words, sql in script:
        if words[0] == "statement" and " VIEW " in sql:
            views.note(sql)
        counts["queries"] += words[0] == "query"
        if words[0] != "query" or counts["queries"] % EVERY:
            continue
        views.make()
        expected = ask(reference, sql)
        if not expected.sqlstate:
            counts["asked"] += 1
            fault = difference(expected, ask(connection, sql),
                               words[2] == "nosort" and "ORDER BY" in sql)
            if fault:
                yield f"{sql}\n    {fault}"


# Without the corpus there is no test, rather than a skipped one, which CI would count as a failure.
if FILES:
    @pytest.mark.slow
    @pytest.mark.parametrize("name, pushdown", [("pg", "off"), ("mysql", "on"), ("sqlite", "on")])
    def test_corpus(name, pushdown, lab, reference, request):
        source, counts, faults = request.getfixturevalue(name), Counter(), []
        for path in FILES:
            script = read_script(path)
            with reference.connect() as plain, ExitStack() as cleanup:
                plain.execute(f"SET search_path = {sqlfile.REFERENCE_SCHEMAS[name]}")
                load(script, plain, name, source, cleanup)
                gateway = cleanup.enter_context(Gateway(lab, {name: source}))
                connection = cleanup.enter_context(gateway.connect(name))
                connection.execute(f"USE {sqlfile.SCHEMAS[name]}; SET pushdown = {pushdown}")
                faults += find_faults(script, plain, connection, counts)
        summary = f"{name}: {len(faults)} of {counts['asked']} queries differ"
        print(*faults, summary, sep="\n")
        assert counts["asked"]
        assert len(faults) <= counts["asked"] / 1000, summary
