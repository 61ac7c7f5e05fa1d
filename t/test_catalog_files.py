"""Catalog files and names: what is accepted, and what each mistake says."""

import pytest

from lib.answers import ask
from lib.gateway import run_ferryql, write_etc
from lib.sources import SQLite

SECRET = "hunter2-sesame"
POSTGRES = "connector.name=postgresql\n"
MYSQL = "connector.name=mysql\n"
SHOP = "connector.name=sqlite\nconnection-url=jdbc:sqlite:shop.db\n"


@pytest.fixture
def etc(tmp_path):
    etc = write_etc(tmp_path / "etc", {})
    SQLite(etc / "shop.db").run("CREATE TABLE t (n int)", "INSERT INTO t VALUES (7)")
    return etc


def query(etc, text, name="shop", sql="SELECT n FROM shop.main.t", **options):
    path = etc / "catalog" / f"{name}.properties"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return run_ferryql("query", "--etc", etc, "--format", "csv", sql, **options)


@pytest.mark.parametrize("text", [
    SHOP,
    "\ufeff# A comment\r\n! another \\\r\n\r\n  connector.name = SQLite \r\n"
    "connection-url : jdbc:sqlite:shop.db",
    "connector.name sqlite\nconnection-url=jdbc\\:sqlite:\\\n    sh\\u006fp.db?journal_mode=WAL\n",
    "connector.name=sqlite\nconnection-url=jdbc:sqlite:file:${ENV:STEM}.db\n",
    SHOP + "case-insensitive-name-matching=true\nmetadata.cache-ttl=10m\n"
    "domain-compaction-threshold=32\njoin-pushdown.enabled=FALSE\nconnection-timeout=1.5m\n"
    "postgresql.array-mapping=AS_ARRAY\njdbc.connection.pool.maxTotal=5\nsome-future-key=1\n",
])
def test_accepted(etc, text):
    done = query(etc, text, env={"STEM": "shop"})
    assert done.stdout.split() == ["n", "7"], done.stderr


@pytest.mark.parametrize("text, words", [
    (SHOP + f"conection-password={SECRET}\n", ["shop.properties:3", '"connection-password"']),
    ("connector.nam=sqlite\n", ["shop.properties:1", '"connector.name"']),
    ("connection-url=x\n", ['"connector.name" is missing']),
    ("connector.name=postgres\n", ["unknown connector", '"postgresql"']),
    ("connector.name=sqlserver\n", ["unknown connector", "connector.name=odbc"]),
    ("connector.name=dc\n", ["unknown connector", "connector.name=ferryql"]),
    ("connector.name=sqlite\n", ['"connection-url" is missing', "jdbc:sqlite:PATH"]),
    (SHOP + f"{SECRET}\n", ["shop.properties:3", "key=value"]),
    (SHOP + "connection-password=${ENV:NO_SUCH_NAME}\n", [":3", "NO_SUCH_NAME is not set"]),
    (SHOP + f"connection-password=${{vault:{SECRET}}}\n", [":3", "${ENV:NAME}"]),
    (SHOP + "connection-user=c:\\users\n", [":3", "escape"]),
    (SHOP + "connection-timeout=5\n", [":3", "20s"]),
    (SHOP + "topn-pushdown.enabled=maybe\n", [":3", "true or false"]),
    (SHOP + "connection-pool.max-size=0\n", [":3", "from 2"]),
    (SHOP + f"keystore-password={SECRET}\n", [":3", "not supported"]),
    (SHOP + 'blacklist="push_join"\n', [":3", "without quotes"]),
    (SHOP + "blacklist=push_join # slow\n", [":3", "a line of its own"]),
    (SHOP + "jdbc.pushdown-module=HALF\n", [":3", "BASE_PUSHDOWN"]),
    (SHOP.encode("utf-16"), ["not UTF-8"]),
    (SHOP.replace("shop.db", "gone.db"), ["gone.db", "No such file", "etc folder"]),
    (SHOP.replace("shop.db", "catalog/shop.properties"), ["not a database"]),
    (POSTGRES + f"connection-url=jdbc:mysql://h?password={SECRET}\n", [":2", "jdbc:postgresql://"]),
    (POSTGRES + f"connection-url=jdbc:postgresql://h/db;password={SECRET}\n", [":2", "invalid"]),
    (POSTGRES + "connection-url=jdbc:postgresql://h:99999/db\n", [":2", "invalid"]),
    (POSTGRES + "connection-url=jdbc:postgresql://h/db?sslmode=on\n", [":2", "verify-full"]),
    (POSTGRES + "connection-url=jdbc:postgresql://h/db\ncredential-provider.type=KEYSTORE\n",
     [":3", "INLINE"]),
    (MYSQL + f"connection-url=jdbc:mysql://h?trustCertificateKeyStorePassword={SECRET}\n",
     [":2", "trustCertificateKeyStorePassword", "PEM"]),
])
def test_mistake_is_named(etc, text, words):
    done = query(etc, text)
    assert done.returncode != 0
    assert [word for word in words if word not in done.stderr] == [], done.stderr
    assert SECRET not in done.stdout + done.stderr
    assert not (etc / "gone.db").exists()


@pytest.mark.parametrize("name", ["a__b", "a_", "ferryql"])
def test_bad_name_fails_only_itself(etc, name):
    (etc / "catalog" / f"{name}.properties").write_text(SHOP)
    assert query(etc, SHOP).stdout.split() == ["n", "7"]
    done = run_ferryql("check", "--etc", etc)
    assert done.returncode != 0 and "cannot name a catalog" in done.stdout + done.stderr


def test_credential_file(etc, pg):
    (etc / "login").write_text(f"connection-user={pg.properties['connection-user']}\n")
    done = query(etc, f"{POSTGRES}connection-url={pg.properties['connection-url']}\n"
                 "credential-provider.type=FILE\nconnection-credential-file=login\n",
                 sql="SELECT count(*) FROM shop.public.kinds")
    assert done.stdout.split() == ["count", "6"], done.stderr


LONG_SCHEMA = "s" * 63


@pytest.fixture(scope="module")
def named_tables(pg):
    pg.run('CREATE SCHEMA "Names"', 'CREATE TABLE "Names"."Mixed" AS SELECT 1 AS n',
           'CREATE TABLE "Names"."Twin" AS SELECT 2 AS n',
           'CREATE TABLE "Names"."TWIN" AS SELECT 3 AS n',
           f"CREATE SCHEMA {LONG_SCHEMA}", f"CREATE TABLE {LONG_SCHEMA}.t AS SELECT 4 AS n")
    yield
    pg.run(f'DROP SCHEMA "Names", {LONG_SCHEMA} CASCADE')


@pytest.mark.parametrize("database, sql, expected", [
    ("ferryql", "SELECT n FROM pg.names.mixed", "1"),
    ("ferryql", "SELECT n FROM pg__names.mixed", "1"),
    ("ferryql", 'SELECT n FROM ferryql."pg__Names"."Twin"', "2"),
    ("ferryql", "SET search_path = mysql__test, pg__names; SELECT n FROM mixed", "1"),
    ("ferryql", f"SELECT n FROM pg.{LONG_SCHEMA}.t", "4"),
    ("pg", 'SELECT n FROM names."TWIN"', "3"),
    ("mysql", "SELECT n FROM pg.names.mixed", "1"),
    ("mysql", "SELECT count(*) FROM test.kinds", "6"),
    ("sqlite", "SELECT count(*) FROM kinds", "6"),
])
def test_name_resolves(gateway, named_tables, database, sql, expected):
    with gateway.connect(database) as connection:
        answer = ask(connection, sql)
    assert answer.rows == [(expected,)], answer.message


@pytest.mark.parametrize("name, sqlstate, words", [
    ("pg.names.twin", "42P09", "ambiguous"),
    ('pg.names."mixed"', "42P01", 'Did you mean "Mixed"'),
    ("mysql.test.itms", "42P01", 'Did you mean "items"'),
    ("sqlite.mian.items", "42P01", 'Did you mean schema "main"'),
    ("mysq.test.items", "3D000", 'Did you mean "mysql"'),
    ("items", "42P01", "catalog.schema.table"),
])
def test_wrong_name_gets_advice(gateway, named_tables, name, sqlstate, words):
    answer = gateway.ask(f"SELECT * FROM {name}")
    assert answer.sqlstate == sqlstate and words in answer.message, answer.message
