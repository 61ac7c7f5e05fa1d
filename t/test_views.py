"""Views over time: restarts, transactions, and sources that change beneath them."""

import sqlite3
import time

import psycopg
import pytest

from lib.gateway import METADATA_SECONDS, Gateway


def view_names(gateway):
    return [name for name, in gateway.run(
        "SELECT viewname FROM pg_views WHERE schemaname = 'public' ORDER BY 1")]


def test_a_view_outlives_the_process(lab, shop):
    with Gateway(lab, {"shop": shop}) as gateway:
        gateway.run("CREATE VIEW v AS SELECT b FROM shop.main.t WHERE a = 2")
    assert gateway.command("TABLE v").stdout.split() == ["b", "y"]


def test_a_newer_format_is_left_alone(served):
    served.run("CREATE VIEW v AS SELECT 1")
    with sqlite3.connect(served.data / "views.db") as file:
        file.execute("PRAGMA user_version = 99")
    for sql in "TABLE v", "DROP VIEW v":
        assert "has format 99" in served.command(sql).stderr


def test_names_keep_the_meaning_that_they_had(served):
    served.run("USE shop.main", "CREATE VIEW t AS SELECT a + 10 AS a FROM t")
    assert served.run("SELECT sum(a) FROM t") == [(23,)]
    with served.connect("shop") as connection:
        assert connection.execute("SELECT sum(a) FROM t").fetchall() == [(3,)]
        assert connection.execute("SELECT sum(a) FROM ferryql.public.t").fetchall() == [(23,)]
    with pytest.raises(psycopg.errors.InvalidObjectDefinition):
        served.run("CREATE OR REPLACE VIEW t AS TABLE t")


def test_a_star_keeps_the_columns_that_it_had(served, shop):
    served.run("CREATE VIEW v AS SELECT *, -a AS c FROM shop.main.t WHERE a = 1")
    shop.run("ALTER TABLE t ADD COLUMN added TEXT")
    time.sleep(METADATA_SECONDS)
    assert served.run("TABLE v") == [(1, "x", -1)]
    shop.run("ALTER TABLE t DROP COLUMN b")
    with pytest.raises(psycopg.errors.UndefinedColumn, match='view "v": column "b" no longer'):
        time.sleep(METADATA_SECONDS)
        served.run("TABLE v")


def test_a_rollback_takes_changes_back(served):
    served.run("CREATE VIEW a AS SELECT 1 AS n", "CREATE VIEW b AS TABLE a")
    served.run("BEGIN", "CREATE OR REPLACE VIEW a AS SELECT 2 AS n", "DROP VIEW a CASCADE",
               "CREATE VIEW b AS SELECT 3", "ROLLBACK")
    assert served.run("TABLE b") == [(1,)]
    served.run("BEGIN", "CREATE VIEW c AS SELECT 1", "SAVEPOINT s", "CREATE VIEW d AS SELECT 1",
               "ROLLBACK TO s", "COMMIT")
    with pytest.raises(psycopg.errors.DivisionByZero):
        served.run("DROP VIEW c; SELECT 1 / 0")
    with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
        served.run("BEGIN READ ONLY", "DROP VIEW c")
    assert view_names(served) == ["a", "b", "c"]


def test_a_transaction_that_is_left_open_changes_nothing(served):
    assert served.command("BEGIN; CREATE VIEW v AS SELECT 1").returncode == 0
    assert view_names(served) == []


def test_views_are_listed_and_optimized_through(served):
    served.run("CREATE VIEW v AS SELECT a, b::varchar(5) FROM shop.main.t")
    assert served.run("SELECT column_name, data_type FROM information_schema.columns"
                      " WHERE table_schema = 'public' ORDER BY ordinal_position") == [
        ("a", "bigint"), ("b", "character varying")]
    assert served.run("SELECT pg_get_viewdef('v'::regclass)") == [
        ("SELECT a, b::varchar(5) FROM shop.main.t",)]
    assert "WHERE" in str(served.run("EXPLAIN SELECT a FROM v WHERE a = 2"))


def test_views_that_multiply_are_refused(served):
    with served.connect() as connection, pytest.raises(psycopg.errors.StatementTooComplex):
        connection.execute("CREATE VIEW v0 AS SELECT 1 AS n")
        for level in range(8):
            connection.execute(f"CREATE VIEW v{level + 1} AS "
                               + " UNION ALL ".join([f"TABLE v{level}"] * 10))
