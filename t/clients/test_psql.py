"""PostgreSQL's own clients: psql, pgbench and postgres_fdw."""

import os
import pty
import select
import signal
import subprocess

import psycopg
import pytest
from psycopg import sql

from lib.lab import program
from lib.shop import (COLUMNS, JOINED, LARGE, MANY, SCHEMAS, SLOW, TABLES, join, output_of,
                      repeating)
from lib.sources import PostgresDatabase


@pytest.fixture
def psql(environment):
    """Gives the rows, as lists of texts."""
    def run(script, *options):
        text = output_of(program("psql"), "-XAtq", "-vON_ERROR_STOP=1", *options, input=script,
                         env=environment)
        return [line.split("|") for line in text.splitlines()]
    return run


def test_listings(psql):
    assert {"ferryql", "shop", "mysql", "sqlite"} <= {row[0] for row in psql(r"\l")}
    assert SCHEMAS <= {row[0] for row in psql(r"\dn")}
    assert [row[1] for row in psql(r"\dt shop__public.*")] == TABLES
    assert [row[1:3] for row in psql(r"\dv shop__public.*")] == [["numbers", "view"]]
    assert [row[0] for row in psql(r"\d shop__public.customers")] == COLUMNS
    assert psql(r"\dt+ shop__public.customers")[0][-1] == "Who buys"
    assert psql(r"\d+ shop__public.customers")[2][-1] == "Where they live"
    assert psql(r"\d mysql__test.items")[3][:2] == ["price", "numeric(12,2)"]
    assert ["pg_catalog", "upper", "text", "text", "func"] in psql(r"\df upper")


@pytest.mark.parametrize("command", [
    r"\d customers", r"\d orders", r"\d numbers", r"\d samples", r'\d archive."Old Orders"',
    r"\d orders_total", r"\df", r"\ds", r"\dm", r"\dT", r"\dD", r"\dE"])
def test_a_description_equals_the_sources_own(psql, shop, command):
    script = f"\\t off\n{command}"
    assert psql(script, "-dshop") == psql(script, "-dshop", f"-p{shop.port}", "-Utest")


@pytest.mark.parametrize("command", [
    r"\d", r"\d+", r"\l+", r"\dn+", r"\di *.*", r"\du", r"\dp shop__public.*", r"\dx", r"\dTS",
    r"\dconfig search_path", r"\conninfo", r"\encoding"])
def test_other_commands_answer(psql, command):
    assert psql(f"\\t off\n{command}", "-dferryql" if "shop__" in command else "-dshop")


def test_variables_and_recovery(psql):
    script = f"""\\set ON_ERROR_STOP off
                 \\set ON_ERROR_ROLLBACK on
                 BEGIN; SELECT nothing;
                 \\echo :SQLSTATE
                 {join(":id", ":'name'")}; COMMIT;"""
    assert psql(script, "-vid=2", "-vname=Zoë 🚢") == [["42703"], list(map(str, JOINED))]


def test_large_results(psql, tmp_path):
    assert len(psql(f"{LARGE};", "-vFETCH_COUNT=7000")) == MANY
    psql(f"\\copy ({LARGE}) TO '{tmp_path}/rows.csv' CSV HEADER")
    lines = (tmp_path / "rows.csv").read_text().splitlines()
    assert (len(lines), lines[0], lines[1]) == (MANY + 1, "n,label", "1,row number 1")


def test_ctrl_c(environment):
    with subprocess.Popen([program("psql"), "-XAt", "-cSELECT 1", "-c", SLOW], env=environment,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "1\n"
        with repeating(lambda: process.send_signal(signal.SIGINT)):
            assert "due to user request" in process.communicate(timeout=30)[1]


@pytest.mark.parametrize(("typed", "completed"), [
    ("SELECT * FROM shop__pub", "lic."),
    ("SELECT * FROM shop__public.cust", "omers"),
    ("SELECT * FROM shop__public.customers WHERE joi", "ned"),
    ("\\c sql", "ite"),
])
def test_completion(environment, tmp_path, typed, completed):
    ours, theirs = pty.openpty()
    env = {**environment, "TERM": "dumb", "COLUMNS": "200", "PSQL_HISTORY": tmp_path / "history"}
    process = subprocess.Popen([program("psql"), "-X"], env=env, stdin=theirs, stdout=theirs,
                               stderr=theirs)

    def expect(text):
        shown = b""
        while text.encode() not in shown:
            assert select.select([ours], [], [], 10)[0], shown
            shown += os.read(ours, 4096)
    try:
        expect("=# ")
        os.write(ours, f"{typed}\t".encode())
        expect(typed + completed)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize("mode", ["simple", "extended", "prepared"])
def test_pgbench(environment, tmp_path, mode):
    script = tmp_path / "script.sql"
    script.write_text(f"""\\set id random(1, 2)
        BEGIN;
        SELECT count(*) AS found FROM ({join(":id", "c.name")}) t \\gset
        SELECT 1 / (:found = 1)::int;
        END;""")
    report = output_of(program("pgbench"), "-n", "-M", mode, "-c3", "-t20", "-f", script,
                       env=environment)
    assert "actually processed: 60/60" in report


@pytest.fixture(scope="module")
def wrapper(postgres_server, login):
    """A PostgreSQL database that has imported two of the gateway's schemas."""
    postgres_server.plain.run("CREATE DATABASE wrapper")
    database = PostgresDatabase(postgres_server.port, "wrapper")
    database.run(sql.SQL("""
        CREATE EXTENSION postgres_fdw;
        CREATE SERVER ferryql FOREIGN DATA WRAPPER postgres_fdw
            OPTIONS (host {host}, port {port}, dbname {dbname}, fetch_size '5000');
        CREATE USER MAPPING FOR PUBLIC SERVER ferryql OPTIONS (user {user}, password {password});
        IMPORT FOREIGN SCHEMA shop__public FROM SERVER ferryql INTO public;
        IMPORT FOREIGN SCHEMA mysql__test LIMIT TO (items) FROM SERVER ferryql INTO public;
        """).format(**{key: str(value) for key, value in login.items()}))
    return database


def test_postgres_fdw_imports_tables(wrapper, shop):
    columns = """SELECT table_name, column_name, udt_name, is_nullable, character_maximum_length
                 FROM information_schema.columns
                 WHERE table_schema = 'public' AND table_name <> 'items' ORDER BY 1, 2"""
    assert wrapper.run(columns) == shop.run(columns)
    assert wrapper.run("TABLE samples") == shop.run("TABLE samples")


@pytest.mark.parametrize("estimates", ["false", "true"])
def test_postgres_fdw_queries(wrapper, estimates):
    with wrapper.connect() as connection, connection.transaction(force_rollback=True):
        connection.execute(f"ALTER SERVER ferryql OPTIONS (use_remote_estimate '{estimates}')")
        joined = "SELECT price FROM customers JOIN items USING (id) WHERE id = (SELECT 2)"
        assert connection.execute(joined).fetchall() == [(JOINED[1],)]
        with pytest.raises(psycopg.errors.DivisionByZero), connection.transaction():
            connection.execute("SELECT id FROM customers WHERE id / (id - id) = 1")
        assert len(connection.execute(f"TABLE numbers LIMIT {MANY}").fetchall()) == MANY


def test_postgres_fdw_cancels(wrapper):
    with wrapper.connect() as connection:
        with pytest.raises(psycopg.errors.QueryCanceled), repeating(connection.cancel):
            connection.execute("SELECT count(*) FROM numbers a JOIN items b ON a.n > b.id, numbers")
        assert connection.execute("SELECT count(*) FROM customers").fetchone() == (2,)
