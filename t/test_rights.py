"""
Every way in which a user might learn what is not granted.  Each name and value that bob has no
right to holds the word "classified", which must therefore never reach him unless he typed it.
"""

import json
import stat

import psycopg
import pytest

from lib.answers import ask
from lib.gateway import Gateway, add_user, run_ferryql
from lib.lab import HOST
from lib.sources import PostgresDatabase, SQLite
from lib.web import Web

MARK = "classified"
SOURCE_PASSWORD = "hunter2"
TABLES = """
CREATE TABLE rooms (id int);
INSERT INTO rooms VALUES (1);
CREATE TABLE staff (id int PRIMARY KEY, classified_pay text UNIQUE, name text);
CREATE INDEX classified_index ON staff (id, classified_pay);
COMMENT ON COLUMN staff.classified_pay IS 'classified remark';
INSERT INTO staff VALUES (1, 'classified 100', 'Ann');
CREATE TABLE classified_cases (id int PRIMARY KEY, open boolean, classified_note text);
COMMENT ON TABLE classified_cases IS 'classified remark';
INSERT INTO classified_cases VALUES (1, true, '7'), (2, false, 'classified note');
CREATE VIEW classified_source_view AS TABLE classified_cases;
CREATE SCHEMA classified_schema;
CREATE TABLE classified_schema.rooms (classified_id int);
ANALYZE;
"""
VIEWS = """
CREATE VIEW open_cases AS
    SELECT id, classified_note AS note FROM hr.public.classified_cases WHERE open;
CREATE VIEW joined_cases AS
    SELECT id, classified_note AS note FROM hr.public.classified_cases
    JOIN hr.public.rooms USING (id);
CREATE VIEW matched_cases AS SELECT id, classified_note AS note FROM hr.public.classified_cases
    WHERE EXISTS (SELECT FROM classified_catalog.main.classified_rows WHERE classified_id >= id);
CREATE VIEW classified_view AS SELECT * FROM hr.public.staff;
CREATE VIEW activity AS TABLE system.runtime.queries;
CREATE VIEW kept AS TABLE system.metadata.indexes;
CREATE INDEX classified_by_fare ON lake.public.trips USING bloom (classified_fare);
CREATE INDEX classified_by_id ON lake.public.classified_trips USING bloom (id);
SELECT * FROM lake.public.classified_trips WHERE classified_fare = 5;
"""
GRANTS = """
GRANT clerks TO bob;
GRANT everyone TO clerks;
GRANT SELECT ON hr.public.rooms TO everyone;
GRANT SELECT (id, name) ON hr.public.staff TO bob;
GRANT SELECT ON ferryql.public.open_cases, ferryql.public.joined_cases TO bob;
GRANT SELECT ON ferryql.public.matched_cases TO bob;
GRANT CREATE ON ferryql TO bob; GRANT CREATE ON lake TO bob;
GRANT SELECT (id) ON lake.public.trips TO bob;
GRANT SELECT ON system.runtime, ferryql.public.activity, ferryql.public.kept TO bob;
"""


@pytest.fixture(scope="module")
def guarded(lab, postgres_server, mysql):
    postgres_server.plain.run("CREATE DATABASE hr")
    hr = PostgresDatabase(postgres_server.port, "hr")
    hr.run(TABLES)
    other = SQLite(lab.folder("sqlite") / "other.db")
    other.run("CREATE TABLE classified_rows (classified_id INTEGER)",
              "INSERT INTO classified_rows VALUES (1)")
    lake = lab.folder("lake")
    for name in "trips", "classified_trips":
        (lake / f"{name}.csv").write_text(
            "id,classified_fare\n" + "".join(f"{i},{i}\n" for i in range(2000)))
    data = lab.folder("data")
    for user in ("ann", "--admin"), ("bob",), ("eve",):
        add_user(data, *user)
    password = {"connection-password": SOURCE_PASSWORD}
    down = f"jdbc:postgresql://{HOST}:{lab.free_port()}/x?user=test&password={SOURCE_PASSWORD}"
    catalogs = {
        "hr": {**hr.properties, **password},
        "lake": {"connector.name": "files", "files.location": lake},
        "classified_catalog": {**other.properties, "blacklist": "push_limit"},
        "classified_locked": {**mysql.properties, **password},
        "classified_down": {"connector.name": "postgresql", "connection-url": down},
        "classified_url": {"connector.name": "mysql",
                           "connection-url": f"jdbc:myqsl://me:{SOURCE_PASSWORD}@{HOST}"},
        "classified_typo": {**hr.properties, "connection-pasword": SOURCE_PASSWORD},
    }
    with Gateway(lab, catalogs, {"audit-log": data / "audit"}, args=(), data=data) as gateway:
        (gateway.etc / "access.sql").write_text(GRANTS)
        with User(gateway, "ann") as ann:
            ann.rows(VIEWS)
        yield gateway


class User:
    def __init__(self, gateway, name, database="ferryql"):
        self.connection = gateway.connect(database, user=name, password="x")
        self.notices = []
        self.connection.add_notice_handler(
            lambda notice: self.notices.append((notice.message_primary, notice.message_hint)))

    def ask(self, sql):
        return ask(self.connection, sql)

    def rows(self, sql):
        answer = self.ask(sql)
        assert not answer.sqlstate, answer.message
        return answer.rows

    def hears(self, sql):
        """All that comes back, without the echo of the statement."""
        self.notices.clear()
        answer = self.ask(sql)
        lines = [line for line in answer.message.splitlines()
                 if not line.startswith("LINE") and line.strip() != "^"]
        return repr((answer.sqlstate, answer.names, answer.rows, lines, self.notices))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.connection.close()


@pytest.fixture
def ann(guarded):
    with User(guarded, "ann") as user:
        yield user


@pytest.fixture
def bob(guarded):
    with User(guarded, "bob") as user:
        yield user


@pytest.fixture
def grant(guarded):
    yield (guarded.etc / "access.sql").write_text
    (guarded.etc / "access.sql").write_text(GRANTS)


def test_what_is_granted_can_be_read(bob):
    assert bob.rows("TABLE hr.public.rooms") == [("1",)]
    assert bob.rows("SELECT name, count(*) FROM hr__public.staff GROUP BY 1") == [("Ann", "1")]
    assert bob.rows("TABLE open_cases") == [("1", "7")]
    assert bob.rows("EXPLAIN ANALYZE SELECT name FROM hr.public.staff WHERE id = 1")
    assert bob.rows("SELECT column_name FROM information_schema.columns"
                    " WHERE table_name = 'staff' ORDER BY 1") == [("id",), ("name",)]


def test_a_new_user_has_no_rights(guarded):
    with User(guarded, "eve") as eve:
        for sql in "TABLE hr.public.rooms", "TABLE open_cases", "CREATE VIEW v AS SELECT 1":
            assert eve.ask(sql).sqlstate == "42501"


STAFF = "hr.public.staff"
DENIED = [
    *(f"TABLE {table}" for table in (
        "hr.public.classified_cases", "hr__public.classified_cases", "HR.PUBLIC.CLASSIFIED_CASES",
        "ferryql.hr__public.classified_cases", "hr.classified_schema.rooms", "classified_view",
        "hr.public.classified_source_view", "classified_catalog.main.classified_rows", STAFF)),
    *(sql.format(staff=STAFF) for sql in (
        "SELECT classified_pay FROM {staff}", "SELECT s.* FROM {staff} s",
        "SELECT s FROM {staff} s", "SELECT to_json(s) FROM {staff} s",
        "SELECT (s).classified_pay FROM {staff} s", "SELECT b FROM {staff} s (a, b)",
        "SELECT id FROM {staff} WHERE classified_pay > ''",
        "SELECT id FROM {staff} ORDER BY classified_pay",
        "SELECT count(*) FROM {staff} GROUP BY classified_pay",
        "SELECT rank() OVER (ORDER BY classified_pay) FROM {staff}",
        "SELECT 1 FROM {staff} JOIN (SELECT '' AS classified_pay) t USING (classified_pay)",
        "SELECT 1 FROM {staff} NATURAL JOIN (SELECT '' AS classified_pay) t",
        "SELECT j.* FROM ({staff} a JOIN hr.public.rooms b USING (id)) j",
        "SELECT (SELECT classified_pay) FROM {staff}",
        "SELECT x FROM {staff}, LATERAL (SELECT classified_pay AS x) t",
        "SELECT id FROM (SELECT * FROM {staff}) t",
        "WITH t AS (SELECT classified_pay FROM {staff}) SELECT * FROM t",
        "COPY {staff} TO STDOUT", "COPY {staff} (classified_pay) TO STDOUT",
        "COPY (TABLE {staff}) TO STDOUT", "EXPLAIN TABLE {staff}", "EXPLAIN ANALYZE TABLE {staff}",
        "PREPARE p AS TABLE {staff}", "DECLARE c CURSOR WITH HOLD FOR TABLE {staff}",
        "CREATE VIEW mine AS TABLE {staff}")),
    "SELECT count(*) FROM hr.public.classified_cases",
    "SELECT 1 WHERE EXISTS (SELECT FROM hr.public.classified_cases LIMIT 0)",
    "SET search_path = hr__public; TABLE classified_cases",
    "SET pushdown = off; TABLE hr.public.classified_cases",
    "EXPLAIN TABLE open_cases",
    "DROP VIEW open_cases",
    "CREATE OR REPLACE VIEW open_cases AS SELECT 1 AS id, '' AS note",
    "SELECT * FROM native_query('hr', 'TABLE classified_cases')",
    "CREATE INDEX ON lake.public.classified_trips USING bloom (id)",
    "CREATE INDEX ON lake.public.trips USING bloom (classified_fare)",
    "CREATE INDEX ON lake.public.trips USING bloom (id) WHERE classified_fare > 0",
]


@pytest.mark.parametrize("sql", DENIED)
def test_reading_is_denied(ann, bob, sql):
    """Also where an administrator has just put the plan in the cache."""
    if sql.startswith(("SELECT", "TABLE")):
        ann.ask(sql)
    assert bob.ask(sql).sqlstate == "42501"
    assert MARK in sql.lower() or MARK not in bob.hears(sql)


NAMES = [
    "TABLE hr.public.{}_cases", "TABLE hr__public.{}_cases", "TABLE hr.{}_schema.rooms",
    "TABLE hr__{}_schema.rooms", "TABLE {}_catalog.main.rooms", "TABLE {}_catalog__main.rooms",
    "TABLE {}_down.public.rooms", "TABLE {}_typo.public.rooms", "TABLE {}_view", "TABLE {}_cases",
    "SET search_path = hr__public; TABLE {}_cases", f"SELECT {{}}_pay FROM {STAFF}",
    f"SELECT staff.{{}}_pay FROM {STAFF}", "SELECT {}_note FROM open_cases",
    "SELECT 'hr__public.{}_cases'::regclass", "SELECT to_regclass('hr__public.{}_cases')",
    "SELECT 'hr__{}_schema'::regnamespace", "DESCRIBE hr.public.{}_cases",
    "SELECT has_table_privilege('hr__public.{}_cases', 'SELECT')",
    "SELECT has_column_privilege('hr__public.staff', '{}_pay', 'SELECT')",
    "SELECT has_schema_privilege('hr__{}_schema', 'USAGE')",
    "SELECT has_database_privilege('{}_catalog', 'CONNECT')",
    "TABLE {}_catalog.information_schema.tables", 'TABLE system."pg_catalog.{}_catalog".pg_class',
    "SHOW TABLES FROM hr.{}_schema", "SHOW SCHEMAS FROM {}_catalog", "USE {}_catalog.main",
    "SET search_path = hr__{}_schema; SELECT current_schema IS NULL",
    "SELECT * FROM native_query('{}_catalog', 'SELECT 1')", "DROP VIEW {}_view",
    "DROP VIEW IF EXISTS {}_view", "DROP INDEX {}_by_fare", "DROP INDEX IF EXISTS {}_by_id",
    "REINDEX INDEX {}_by_id", "UPDATE INDEX {}_by_fare", "SHOW INDEX {}_by_fare",
    "CREATE INDEX ON lake.public.{}_trips USING bloom (id)",
    "CREATE INDEX ON lake.public.trips USING bloom ({}_fare)",
]


@pytest.mark.parametrize("sql", NAMES)
def test_a_hidden_name_is_like_a_missing_one(bob, sql):
    """The missing one is so near that a hint would suggest the hidden one."""
    missing = bob.hears(sql.format("classifeid"))
    assert MARK not in missing
    assert bob.hears(sql.format(MARK)) == missing.replace("classifeid", MARK)


@pytest.mark.parametrize("verb", ["CREATE", "CREATE OR REPLACE"])
def test_a_hidden_views_name_is_like_one_that_may_not_be_taken(bob, grant, verb):
    sql = f"{verb} VIEW classified_view AS SELECT 1"
    taken = bob.hears(sql)
    grant(GRANTS.replace("CREATE ON ferryql", "CREATE ON ferryql.public.mine"))
    assert bob.hears(sql.replace(MARK, "unused")) == taken
    assert "42501" in taken


def test_a_hidden_indexs_name_is_like_one_that_may_not_be_taken(bob, grant):
    sql = "CREATE INDEX IF NOT EXISTS classified_by_id ON lake.public.trips (id)"
    grant("GRANT SELECT ON lake.public.trips TO bob; GRANT CREATE ON lake TO bob;")
    taken = bob.hears(sql)
    grant("GRANT SELECT ON lake.public.trips TO bob;")
    assert bob.hears(sql) == taken
    assert "42501" in taken


def test_a_hidden_catalog_is_no_database(guarded):
    with pytest.raises(psycopg.OperationalError, match='"classified_catalog" does not exist'):
        User(guarded, "bob", "classified_catalog")


@pytest.mark.parametrize("database", ["ferryql", "hr"])
def test_listings_hide_names(guarded, database):
    with User(guarded, "ann", database) as ann, User(guarded, "bob", database) as bob:
        relations = ann.rows("""
            SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
            WHERE nspname IN ('pg_catalog', 'information_schema') AND relkind IN ('r', 'v')""")
        listings = [*(f"TABLE {schema}.{name}" for schema, name in relations), "SHOW CATALOGS",
                    "SHOW SCHEMAS FROM hr", "SHOW TABLES FROM hr.public", "SHOW RULES", "SHOW ALL",
                    f"DESCRIBE {STAFF}", "TABLE hr.pg_catalog.pg_class",
                    "TABLE hr.pg_catalog.pg_stats", "TABLE hr.information_schema.columns"]
        known = [ann.hears(sql) for sql in listings]
        assert sum(MARK in heard for heard in known) > 10
        assert not any(SOURCE_PASSWORD in heard for heard in known)
        ann.rows("SELECT 'classified'")
        assert [sql for sql in listings if MARK in bob.hears(sql)] == []


@pytest.mark.parametrize("sql", [
    "TABLE system.runtime.queries", "TABLE system.runtime.catalogs", "SHOW INDEX",
    "TABLE system.metadata.indexes", "TABLE system.advice.filters", "TABLE system.advice.indexes",
    "TABLE activity", "TABLE kept"])
def test_the_gateways_own_tables_hide_names(guarded, ann, sql):
    """Also through an administrator's view.  Bob's own statements are his to see."""
    with User(guarded, "bob") as bob:
        [(last,)] = ann.rows("SELECT max(id) AS classified FROM system.runtime.queries")
        if sql.endswith(("queries", "activity")):
            sql = f"SELECT * FROM {sql.split()[1]} WHERE id >= {last} OR user_name <> 'bob'"
        bob.rows("TABLE matched_cases")
        assert MARK in ann.hears(sql)
        assert MARK not in repr(bob.rows(sql))


def test_a_plan_names_no_hidden_index(ann, bob):
    ann.rows("CREATE INDEX classified_whole ON lake.public.trips USING minmax (id)")
    for form in "text", "json":
        assert MARK not in repr(bob.rows(f"EXPLAIN (ANALYZE, VERBOSE, FORMAT {form})"
                                         " SELECT id FROM lake.public.trips WHERE id = 5"))


def test_the_http_api_hides_names(guarded, grant):
    grant(GRANTS.replace("TO bob", "TO eve"))
    ann, eve = Web(guarded, "ann"), Web(guarded, "eve")
    ann.query("SELECT 'classified'", ref="anns", history=True)
    ann.ask("POST", "/v1/saved", {"name": MARK, "sql": "SELECT 1"})
    assert eve.rows("TABLE matched_cases") == [[1, "7"]]
    for path in ("/metrics", "/v1/catalogs", "/v1/queries", "/v1/queries?ref=anns", "/v1/history",
                 "/v1/saved"):
        assert MARK in ann.get(path).text and MARK not in eve.get(path).text, path

    def replies(name):
        return [(reply.status, reply.text.replace(name, "NAME")) for reply in (
            eve.get(f"/v1/catalogs/{name}_down/health"), eve.get(f"/v1/catalogs/{name}_down"),
            eve.query("SELECT 1", database=f"{name}_catalog"),
            eve.query(f"SELECT {name}_pay FROM {STAFF} WHERE id = $1", params=[1]),
            eve.get(eve.ask("POST", "/v1/downloads",
                            {"sql": f"TABLE hr.public.{name}_cases"}).json()["url"]))]

    assert replies(MARK) == replies("classifeid")
    assert min(status for status, _ in replies(MARK)) >= 400
    for setting in {"session_authorization": "ann"}, {"role": "ann"}, {"is_superuser": "on"}:
        assert eve.query(f"TABLE {STAFF}", settings=setting).status >= 400


@pytest.mark.parametrize("call", [
    "{}::regclass", "{}::regnamespace", "obj_description({}, 'pg_class')", "obj_description({})",
    "col_description({}, 2)", "pg_get_indexdef({})", "pg_get_indexdef({}, 2, true)",
    "pg_get_constraintdef({})", "pg_get_viewdef({})"])
def test_an_oid_tells_no_name(ann, bob, call):
    oids = ann.rows("""SELECT oid FROM pg_namespace UNION SELECT oid FROM pg_constraint
                       UNION SELECT oid FROM pg_class WHERE relname ~ 'classified|staff|open'""")
    asks = ["SELECT " + call.format(f"'{oid}'::oid") for oid, in oids]
    assert any(MARK in ann.hears(sql) for sql in asks)
    assert [sql for sql in asks if MARK in bob.hears(sql)] == []


@pytest.mark.parametrize("view", ["open_cases", "joined_cases", "matched_cases"])
@pytest.mark.parametrize("sql", [
    "SELECT id FROM {} WHERE note::int = 7",
    "SELECT id FROM {} WHERE 1 / (2 - id) = 1",
    "SELECT id FROM {} WHERE 2147483646 + id > 0",
    "SELECT id FROM {} WHERE note::int = 7 OR id = 2 AND note::date IS NULL",
    "SELECT id FROM {} WHERE set_config('my.last', note, false) = '7'",
    "SELECT c.id FROM {} c JOIN hr.public.rooms r ON c.note::int > r.id",
    "SELECT c.id FROM {} c JOIN hr.public.rooms r ON c.note::int = r.id + 6",
    "SELECT id FROM hr.public.rooms r WHERE EXISTS (SELECT FROM {} WHERE note::int = r.id + 6)",
    "SELECT sum(note::int) - 6 FROM {}",
    "SELECT sum(1 / (2 - id)) FROM {}",
    "SELECT count(*) FROM {} GROUP BY note::int",
    "SELECT id FROM {} ORDER BY note::int LIMIT 1",
])
def test_an_expression_never_sees_the_rows_that_a_view_leaves_out(bob, view, sql):
    for pushdown in "on", "off":
        assert bob.rows(f"SET pushdown = {pushdown}; {sql.format(view)}") == [("1",)]
    assert MARK not in bob.hears("SHOW my.last")


@pytest.mark.parametrize("sql", [
    "SET ROLE ann", "SET SESSION AUTHORIZATION ann", "SET is_superuser = on",
    "SELECT set_config('session_authorization', 'ann', false)",
    "GRANT SELECT ON hr.public.staff TO bob", "ALTER USER bob SUPERUSER"])
def test_a_user_stays_who_he_is(bob, sql):
    assert bob.ask(sql).sqlstate
    assert bob.ask(f"TABLE {STAFF}").sqlstate == "42501"


def test_a_user_neither_sees_nor_stops_anothers_session(ann, bob):
    pid = ann.connection.info.backend_pid
    assert bob.rows(f"SELECT pg_cancel_backend({pid}), pg_terminate_backend({pid})") == [("f", "f")]
    assert bob.rows("SELECT DISTINCT usename FROM pg_stat_activity") == [("bob",)]
    assert ann.rows("SELECT 1")


def test_a_change_applies_to_open_connections(bob, grant):
    rooms = "SELECT id FROM hr.public.rooms"
    bob.rows(f"CREATE VIEW bobs AS {rooms}; PREPARE p AS {rooms};"
             f" DECLARE c CURSOR WITH HOLD FOR {rooms}; DECLARE d CURSOR WITH HOLD FOR SELECT 1")
    for sql in rooms, "EXECUTE p", "TABLE bobs":
        assert bob.rows(sql) == [("1",)]
    grant(f"GRANT SELECT ON {STAFF} TO bob; GRANT CREATE ON ferryql TO bob")
    for sql in rooms, "EXECUTE p", "TABLE bobs", "FETCH c":
        assert bob.ask(sql).sqlstate == "42501", sql
    assert bob.rows("FETCH d") and bob.rows(f"TABLE {STAFF}")
    bob.rows("DROP VIEW bobs")


def test_a_file_with_a_mistake_leaves_the_old_rights(guarded, bob, grant):
    assert bob.rows("TABLE hr.public.rooms")
    grant(GRANTS + "GRANT SELECT hr TO bob; GRANT SELECT ON hr TO bob")
    assert bob.rows("TABLE hr.public.rooms")
    assert bob.ask(f"TABLE {STAFF}").sqlstate == "42501"
    assert "access.sql:11" in guarded.process.log()


def test_a_removed_user_loses_everything_at_once(guarded):
    add_user(guarded.data, "tim", "--admin")
    with User(guarded, "tim") as tim:
        assert tim.rows(f"TABLE {STAFF}")
        run_ferryql("user", "remove", "tim", "--data", guarded.data, check=True)
        assert tim.ask(f"TABLE {STAFF}").sqlstate == "42501"


def test_the_audit_log(guarded, bob):
    bob.rows("SELECT 1; SELECT note\nFROM open_cases")
    bob.ask(f"TABLE {STAFF}")
    bob.ask("CREATE USER x PASSWORD 'opensesame'")
    log = guarded.data / "audit"
    events = [json.loads(line) for line in log.read_text().splitlines()[-5:]]
    assert {(event["user"], event["address"]) for event in events} == {("bob", HOST)}
    assert [(event["event"], event.get("statement"), event.get("tables", event.get("sqlstate")))
            for event in events] == [
        ("login", None, None), ("statement", "SELECT 1", []),
        ("statement", "SELECT note\nFROM open_cases", ["hr.public.classified_cases"]),
        ("error", f"TABLE {STAFF}", "42501"), ("error", "CREATE USER x PASSWORD '...'", "0A000")]
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


def test_a_sources_password_appears_nowhere(guarded, ann):
    heard = [ann.hears(f"TABLE classified_{name}.test.items")
             for name in ("locked", "down", "url", "typo")]
    heard += [ann.hears(f"EXPLAIN (ANALYZE, VERBOSE, FORMAT {form}) TABLE {STAFF}")
              for form in ("text", "json")]
    web, names = Web(guarded, "ann"), [name for name, in ann.rows("SHOW CATALOGS")]
    heard += [ann.hears(f"TABLE system.runtime.{name}") for name in ("catalogs", "queries")]
    heard += [web.get(f"/v1/catalogs/{name}{end}").text
              for name in names for end in ("", "/health")]
    heard += [web.get(path).text for path in ("/metrics", "/v1/catalogs", "/v1/queries")]
    check = run_ferryql("check", "--etc", guarded.etc, "--data", guarded.data)
    heard += [check.stdout, check.stderr, guarded.process.log(),
              (guarded.data / "audit").read_text()]
    assert [text for text in heard if SOURCE_PASSWORD in text] == []
