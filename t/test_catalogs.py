"""pg_catalog, information_schema and SHOW, beside a PostgreSQL with the same tables."""

import re
import socket
import subprocess
import time
from contextlib import closing

import pytest
import sqlalchemy

from lib import sqlfile
from lib.answers import ask, difference
from lib.gateway import Gateway
from lib.lab import HOST, ROOT, program
from lib.sources import PostgresDatabase, SQLite

OWNER = "ferryql"
TOOL_QUERIES = sqlfile.parse((ROOT / "t/catalogs/tools.sql").read_text())
ACL_OR_ANY_ARRAY, TEXT_ARRAY = (1034, 2277), 1009


@pytest.fixture(scope="module")
def shop(postgres_server):
    postgres_server.plain.run(f"CREATE ROLE {OWNER} LOGIN",
                              f"CREATE DATABASE browsed OWNER {OWNER}")
    shop = PostgresDatabase(postgres_server.port, "browsed")
    with shop.connect(user=OWNER) as connection:
        connection.execute((ROOT / "t/catalogs/tables.sql").read_text())
        connection.execute(f"ALTER SCHEMA public OWNER TO {OWNER}")
    return shop


@pytest.fixture(scope="module")
def browsed(lab, shop):
    with Gateway(lab, {shop.name: shop}) as gateway:
        yield gateway


def ask_tool_query(server, sql):
    with server as connection:
        orders = ask(connection, "SELECT 'sales.orders'::regclass::oid").rows[0][0]
        answer = ask(connection, sql.replace("$ORDERS", orders)
                     .replace("$USER_SCHEMAS", "('public', 'sales', 'Odd Schema')"))
    answer.types = [TEXT_ARRAY if oid in ACL_OR_ANY_ARRAY else oid for oid in answer.types]
    return answer


@pytest.mark.parametrize("query", TOOL_QUERIES, ids=lambda query: f"line{query.line}")
def test_tool_query(shop, browsed, query):
    expected = ask_tool_query(shop.connect(user=OWNER), query.sql)
    assert expected.sqlstate != "42601"
    for pushdown in "on", "off":
        connection = browsed.connect(shop.name, user=OWNER, options=f"-c pushdown={pushdown}")
        wrong = difference(expected, ask_tool_query(connection, query.sql), query.ordered)
        assert not wrong, wrong


def test_every_system_table_has_postgresqls_columns_and_can_be_read(shop, browsed):
    with shop.connect() as real, browsed.connect(shop.name) as ours:
        tables = ask(ours, "SELECT table_schema || '.' || table_name FROM information_schema.tables"
                           " WHERE table_schema IN ('pg_catalog', 'information_schema')").rows
        assert len(tables) > 80
        for table, in tables:
            whole = ask(ours, f"TABLE {table}")
            assert whole.names == ask(real, f"TABLE {table} LIMIT 0").names, (table, whole.message)


def psql(port, database, command):
    done = subprocess.run([program("psql"), "-XA", "-h", HOST, "-p", str(port), "-U", OWNER, "-d",
                           database, "-c", command], capture_output=True, text=True, timeout=60)
    return done.stdout + done.stderr


@pytest.mark.parametrize("command", [
    r"\dn", r"\dt", r"\dt sales.*", r"\dt *.cust*", r"\dv", r"\di", r"\di sales.*", r"\df",
    r"\dT", r"\df lpad", r"\dt nothing", r"\d nothing", r"\d customers",
    r"\d+ customers", r"\d customers_2", r"\d sales.orders", r"\d+ sales.lines",
    r'\d+ "Odd Schema".*', r"\d+ big_customers", r"\d customers_pkey",
    r"\d sales.orders_by_customer", r"\sv big_customers", r"\l browsed", r"\du ferryql",
    r"\dm", r"\dE", r"\dD", r"\da", r"\do", r"\dp customers", r"\dy", r"\des", r"\dRp",
])
def test_psql_describes_as_with_postgresql(shop, browsed, command):
    assert psql(browsed.port, shop.name, command).replace("Superuser", "") \
        == psql(shop.port, shop.name, command)


def reflect(port, database):
    engine = sqlalchemy.create_engine(f"postgresql+psycopg2://{OWNER}@{HOST}:{port}/{database}")
    inspector = sqlalchemy.inspect(engine)
    found = [inspector.default_schema_name, inspector.get_schema_names(),
             inspector.get_view_names(), inspector.get_view_definition("big_customers")]
    for schema in None, "sales", "Odd Schema":
        for table in sorted(inspector.get_table_names(schema)):
            for kind in ("columns", "pk_constraint", "foreign_keys", "indexes", "table_comment",
                         "unique_constraints", "check_constraints"):
                answer = getattr(inspector, f"get_{kind}")(table, schema)
                for column in answer if kind == "columns" else ():
                    if column["name"] == "number":  # no sequence is listed for its identity
                        column.update(identity=None, autoincrement=None)
                found.append(sorted(map(repr, answer)) if isinstance(answer, list) else answer)
    engine.dispose()
    return found


@pytest.mark.filterwarnings("ignore:Skipped unsupported reflection")
def test_sqlalchemy_reflects_as_with_postgresql(shop, browsed):
    assert reflect(browsed.port, shop.name) == reflect(shop.port, shop.name)


def test_the_default_database_flattens_names(browsed):
    names = [name for name, in browsed.run("SELECT nspname FROM pg_namespace ORDER BY 1")]
    assert "system__runtime" in names
    assert [name for name in names if not name.startswith("system__")] == [
        "browsed__Odd Schema", "browsed__public", "browsed__sales", "information_schema",
        "pg_catalog", "public"]
    described = psql(browsed.port, "ferryql", r"\d browsed__sales.orders")
    assert "REFERENCES browsed__public.customers(id)" in described
    assert 'TABLE "browsed__sales.lines" CONSTRAINT "of_order"' in described
    assert browsed.run("SELECT 'browsed.sales.orders'::regclass::text") == [
        ("browsed__sales.orders",)]


def test_a_plan_shows_a_name_that_is_an_oid(browsed):
    for table, column in ("pg_class", "oid"), ("browsed.public.customers", "id"):
        sql = f"SELECT count(*) FROM {table} WHERE {column} = 'pg_type'::regclass"
        assert browsed.run(sql) == [(int(table == "pg_class"),)]
        assert browsed.run(f"EXPLAIN ANALYZE VERBOSE {sql}")


def test_an_oid_outlasts_a_restart(shop, browsed, start_gateway):
    (oid,), = browsed.run("SELECT oid FROM pg_class WHERE relname = 'orders'")
    for sql, rows in ((f"SELECT {oid}::regclass::text", [("browsed__sales.orders",)]),
                      (f"SELECT count(*) FROM pg_attribute WHERE attrelid = {oid}", [(5,)])):
        assert start_gateway({shop.name: shop}).run(sql) == rows


KEYED_TABLES = [
    "CREATE TABLE parent (a int NOT NULL, b int NOT NULL, c varchar(9) DEFAULT 'it''s', "
    "PRIMARY KEY (a, b), UNIQUE (c))",
    "CREATE TABLE child (id INTEGER NOT NULL PRIMARY KEY, a int DEFAULT 7, b int, "
    "FOREIGN KEY (a, b) REFERENCES parent (a, b) ON DELETE CASCADE ON UPDATE NO ACTION)",
    "CREATE INDEX child_by_b ON child (b DESC)",
    "CREATE VIEW children AS SELECT id FROM child",
]


@pytest.fixture(params=["mysql", "mysql as a reader", "sqlite"])
def keyed(lab, request):
    """The keys of a catalog file, and the schema."""
    if request.param == "sqlite":
        source = SQLite(lab.folder("sqlite") / "keyed.db")
        source.run(*KEYED_TABLES)
        yield source.properties, "main"
        return
    source = request.getfixturevalue("mysql")
    source.run("CREATE DATABASE keyed", "USE keyed", *KEYED_TABLES,
               "CREATE USER browser", "GRANT SELECT, SHOW VIEW ON keyed.* TO browser")
    user = "root" if request.param == "mysql" else "browser"
    yield {**source.properties, "connection-user": user}, "keyed"
    source.run("DROP DATABASE keyed", "DROP USER browser")


def test_keys_and_defaults_of_other_sources(keyed, start_gateway):
    source, schema = keyed
    gateway = start_gateway({"s": source})
    child, parent, view = (psql(gateway.port, "s", rf"\d+ {schema}.{table}")
                           for table in ("child", "parent", "children"))
    assert '"child_pkey" PRIMARY KEY, btree (id)' in child
    assert '"child_by_b" btree (b DESC)' in child
    assert re.search(r"FOREIGN KEY \(a, b\) REFERENCES (\w+\.)?parent\(a, b\) ON DELETE CASCADE",
                     child)
    assert "|7|" in child and "|'it''s'|" in parent
    assert '"parent_pkey" PRIMARY KEY, btree (a, b)' in parent
    assert "UNIQUE CONSTRAINT, btree (c)" in parent
    assert re.search(r'Referenced by:\s+TABLE "(\w+\.)?child"', parent)
    assert re.search(r"View definition:\s+select", view, re.IGNORECASE)
    assert gateway.run("SELECT reltuples FROM pg_class WHERE relname LIKE 'par_nt'") == [(0,)]


def test_the_gateways_own_views_are_listed(shop, start_gateway):
    gateway = start_gateway({"shop": shop})
    gateway.run("CREATE VIEW names AS SELECT name FROM shop.public.customers")
    assert "public|names|view|ferryql" in psql(gateway.port, "ferryql", r"\dv")
    described = psql(gateway.port, "ferryql", r"\d+ names")
    assert "name|character varying(40)" in described and "FROM shop.public.customers" in described
    assert gateway.run("SHOW TABLES") == gateway.run("SHOW TABLES FROM public") == [("names",)]
    assert gateway.run("USE shop.sales", "SELECT count(*) FROM names") == [(25,)]


def test_a_bare_show_tables_says_what_to_do(browsed):
    with browsed.connect() as connection:
        warnings = []
        connection.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
        assert ask(connection, "SHOW TABLES").rows == []
        connection.execute("USE browsed.sales; SHOW TABLES")
    assert len(warnings) == 1 and "USE catalog.schema" in warnings[0]


def test_a_catalog_in_front_of_a_standard_schema_is_the_one_described(lab, shop, start_gateway):
    other = SQLite(lab.folder("sqlite") / "other.db")
    other.run("CREATE TABLE lone (id)")
    gateway = start_gateway({"crm": shop, "other": other})
    for listing in ("TABLE {}information_schema.schemata", "TABLE {}information_schema.tables",
                    "TABLE {}information_schema.columns", "TABLE {}pg_catalog.pg_tables",
                    "SELECT * FROM {}information_schema.tables WHERE table_schema = 'sales'"):
        for named in "crm", "other", "ferryql":
            expected = gateway.run(listing.format(""), dbname=named)
            for database in "ferryql", "other":
                assert gateway.run(listing.format(f"{named}."), dbname=database) == expected
    both = " UNION ALL ".join(
        f"SELECT table_catalog, table_schema, table_name FROM {catalog}information_schema.tables "
        "WHERE table_name IN ('lone', 'lines')" for catalog in ("crm.", "other.", ""))
    gateway.run(f"CREATE VIEW listed AS {both}")
    assert sorted(gateway.run(both)) == sorted(gateway.run("TABLE listed")) == [
        ("crm", "sales", "lines"), ("ferryql", "crm__sales", "lines"),
        ("ferryql", "other__main", "lone"), ("other", "main", "lone")]
    assert gateway.ask("TABLE crn.information_schema.tables").sqlstate == "3D000"


def test_a_new_table_is_listed_within_a_second(lab, start_gateway):
    source = SQLite(lab.folder("sqlite") / "growing.db")
    gateway = start_gateway({"s": source})
    listing = "SELECT tablename FROM pg_tables WHERE schemaname = 's__main'"
    assert gateway.run(listing) == []
    source.run("CREATE TABLE new (id)")
    time.sleep(1)
    assert gateway.run(listing) == [("new",)]


def test_sources_that_are_down_are_left_out_with_a_warning(lab, shop, start_gateway):
    def at(port):
        return {**shop.properties, "connection-url": f"jdbc:postgresql://{HOST}:{port}/x"}

    with closing(socket.create_server((HOST, 0))) as silent:
        gateway = start_gateway({"up": shop, "refusing": at(lab.free_port()),
                                 "silent": at(silent.getsockname()[1]), "broken": {"a": "b"}})
        with gateway.connect() as connection:
            warnings = []
            connection.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
            tables = ("SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
                      "WHERE relkind = 'r' AND nspname {} ORDER BY 1")
            assert ask(connection, tables.format("= 'up__sales'")).rows == [("lines",), ("orders",)]
            # Nor do the joins of pgJDBC's getColumns and of DBeaver's list of tables.
            assert ask(connection, """
                SELECT DISTINCT c.relname FROM pg_namespace n
                JOIN pg_class c ON c.relnamespace = n.oid JOIN pg_attribute a ON a.attrelid = c.oid
                LEFT JOIN pg_description d ON d.objoid = c.oid AND d.objsubid = a.attnum
                LEFT JOIN pg_class dc ON dc.oid = d.classoid AND dc.relname = 'pg_class'
                WHERE c.relkind = 'r' AND nspname = 'up__sales' AND dc.relnamespace IS NULL
                ORDER BY 1""").rows == [("lines",), ("orders",)]
            assert ask(connection, """
                SELECT relname FROM pg_class c LEFT JOIN pg_description d
                ON d.objoid = c.oid AND d.objsubid = 0 AND d.classoid = 'pg_class'::regclass
                WHERE relnamespace = 'up__sales'::regnamespace AND relkind = 'r'
                ORDER BY 1""").rows == [("lines",), ("orders",)]
            assert not warnings
            assert ask(connection, tables.format("LIKE '%sales'")).rows == [("lines",), ("orders",)]
        assert sorted(warning.split('"')[1] for warning in warnings) == [
            "broken", "refusing", "silent"]


@pytest.mark.parametrize("statements, rows", [
    (["SHOW CATALOGS"], ["browsed", "system"]),
    (["show catalogs like 'b%'"], ["browsed"]),
    (["SHOW SCHEMAS FROM browsed"], ["Odd Schema", "public", "sales"]),
    (["SHOW SCHEMAS LIKE '%sales'"], ["browsed__sales"]),
    (["SHOW TABLES FROM browsed.sales"], ["lines", "orders"]),
    (["SHOW TABLES IN Browsed__Sales"], ["lines", "orders"]),
    (['SHOW TABLES FROM browsed."Odd Schema"'], ["Größe"]),
    (["SHOW TABLES FROM browsed.public LIKE '%!_2' ESCAPE '!'"], ["customers_2"]),
    (["USE browsed.sales", "SHOW TABLES"], ["lines", "orders"]),
    (["USE browsed.sales", "SHOW SCHEMAS"], ["Odd Schema", "public", "sales"]),
    (["USE browsed.sales", "SHOW TABLES FROM public LIKE 'big%'"], ["big_customers"]),
    (["USE browsed.sales", "USE public", "SELECT count(*) FROM customers"], [25]),
    (["USE browsed", "DESCRIBE big_customers"], ["id", "region"]),
    (["SHOW COLUMNS FROM browsed.sales.lines LIKE 'L%'"], ["Line"]),
    (["SHOW FUNCTIONS LIKE 'lpad'"], ["lpad", "lpad"]),
])
def test_presto_listing(browsed, statements, rows):
    assert [row[0] for row in browsed.run(*statements)] == rows


def test_describe_gives_types_and_comments(browsed):
    assert browsed.run("DESCRIBE browsed.public.customers")[1:3] == [
        ("name", "character varying(40)", "not null", ""), ("email", "text", "", "Where bills go")]


@pytest.mark.parametrize("sql, sqlstate, hint", [
    ("SHOW SCHEMAS FROM brwsed", "3D000", '"browsed"'),
    ("SHOW TABLES FROM browsed.sale", "3F000", '"sales"'),
    ("DESCRIBE browsed.sales.order_", "42P01", '"orders"'),
    ("USE browsed.sale", "3F000", '"sales"'),
    ("USE brwsed.sales", "3D000", '"browsed"'),
    ("USE sales", "3F000", "catalog.schema"),
])
def test_a_wrong_name_in_a_listing_gets_a_hint(browsed, sql, sqlstate, hint):
    answer = browsed.ask(sql)
    assert answer.sqlstate == sqlstate and hint in answer.message, answer.message
