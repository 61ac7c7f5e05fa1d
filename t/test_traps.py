"""The cases of t/traps/: values and settings on which a source disagrees with PostgreSQL."""

import json
import re
from collections import Counter

import pytest

from lib.answers import ask
from lib.gateway import Gateway
from lib.lab import ROOT
from lib.sources import PostgresDatabase, SQLite

CASES = [case for path in sorted(ROOT.glob("t/traps/*.json"))
         for case in json.loads(path.read_text())]
SCHEMA = re.compile(r"\b(?:(?:pg|mysql)\.traps|sqlite\.main)\.")
each_case = pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])


def setup_of(source):
    return [sql for case in CASES for sql in case["setup"].get(source, [])]


@pytest.fixture(scope="module")
def gateway(lab, postgres_server, mysql):
    pg = postgres_server.awkward_database("traps")
    pg.run("CREATE SCHEMA traps", *setup_of("pg"))
    mysql.run("CREATE DATABASE traps COLLATE utf8mb4_general_ci", *setup_of("mysql"))
    sqlite = SQLite(lab.folder("sqlite") / "traps.db")
    sqlite.run(*setup_of("sqlite"))
    with Gateway(lab, {"pg": pg, "mysql": mysql, "sqlite": sqlite}) as gateway:
        yield gateway
    mysql.run("DROP DATABASE traps")


@pytest.fixture(scope="module")
def plain(postgres_server):
    postgres_server.plain.run("CREATE DATABASE traps_reference")
    with PostgresDatabase(postgres_server.port, "traps_reference").connect() as connection:
        yield connection


def assert_expected(case, answer):
    assert bool(answer.sqlstate) == case.get("error", False), (case["why"], answer)
    expected = [tuple(row) for row in case.get("expect", [])]
    arrange = list if case["ordered"] else Counter
    assert arrange(answer.rows) == arrange(expected), case["why"]


@each_case
def test_gateway(case, gateway):
    with gateway.connect("pg") as connection:
        for setting in ("on", "off"):
            connection.execute(f"SET pushdown = {setting}")
            answer = ask(connection, case["query"])
            assert_expected(case, answer)
            for word in case.get("mentions", []):
                assert word.lower() in answer.message.lower()


def test_expectations_are_postgresqls(plain):
    for case in CASES:
        for sql in case["reference"]:
            plain.execute(sql)
        assert_expected(case, ask(plain, SCHEMA.sub("", case["query"])))
