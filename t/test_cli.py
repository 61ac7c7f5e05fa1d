"""The command line: query, check and user."""

import json
import stat

import pytest

from lib.gateway import run_ferryql, write_etc

ROWS = "SELECT * FROM (VALUES (1, 'a,\"b\"', 1.50), (20, NULL, NULL), (3, '', 0)) t (n, word, cost)"


@pytest.fixture
def ferryql(tmp_path):
    return lambda *args, **options: run_ferryql(*args, cwd=tmp_path, **options)


def test_help_and_version(ferryql):
    assert "ferryql serve" in ferryql("--help", check=True).stdout
    assert ferryql("query", "--help", check=True).stdout == ferryql("-h").stdout
    assert ferryql("--version", check=True).stdout.startswith("ferryql ")


@pytest.mark.parametrize(("args", "mention"), [
    ((), "Usage"),
    (("sevre",), "unknown command"),
    (("serve", "--prot", "1"), "did you mean --port"),
    (("serve", "--port"), "needs a value"),
    (("serve", "--port", "65536"), "65535"),
    (("serve", "--http-port", "x"), "--http-port"),
    (("query", "--trust", "SELECT 1"), "does not take --trust"),
    (("query", "--format", "xml", "SELECT 1"), "table, csv or json"),
    (("query", "SELECT", "1"), "in quotes"),
    (("user", "add"), "takes a name"),
    (("user", "rename"), "add, remove or list"),
])
def test_a_wrong_command_line(ferryql, args, mention):
    done = ferryql(*args)
    assert (done.returncode, done.stdout) == (2, "")
    assert mention in done.stderr


def test_table_format_needs_no_folders_and_makes_none(ferryql, tmp_path):
    sql = "SELECT * FROM (VALUES (1, '日本'), (20, E'two\\nli\\x1bnes')) t (n, word)"
    assert ferryql("query", sql, check=True).stdout == (
        " n  |   word\n"
        "----+-----------\n"
        "  1 | 日本\n"
        " 20 | two\n"
        "    | li\\x1Bnes\n"
        "(2 rows)\n")
    assert not list(tmp_path.iterdir())


def test_csv_format_tells_null_from_empty(ferryql):
    assert ferryql("query", "--format", "csv", f"SET timezone = 'UTC'; {ROWS}").stdout == (
        'n,word,cost\n1,"a,""b""",1.50\n20,,\n3,"",0\n')


def test_json_format(ferryql):
    assert json.loads(ferryql("query", "--format=json", ROWS).stdout)[:2] == [
        {"n": 1, "word": 'a,"b"', "cost": 1.5}, {"n": 20, "word": None, "cost": None}]
    assert json.loads(ferryql("query", "--format=json", ROWS + " WHERE false").stdout) == []


@pytest.mark.parametrize(("form", "extra"), [("table", 3), ("csv", 1), ("json", 2)])
def test_long_results(ferryql, form, extra):
    done = ferryql("query", "--format", form, "SELECT * FROM generate_series(1, 25000)")
    assert done.stdout.count("\n") == 25000 + extra


def test_statements_on_standard_input_run_up_to_an_error(ferryql):
    script = "\ufeffSELECT 1 AS a;\r\nSELECT 'é', nothing;\r\nSELECT 3;\r\n"
    done = ferryql("query", "--format", "csv", input=script)
    assert (done.returncode, done.stdout) == (1, "a\n1\n")
    assert "42703" in done.stderr
    assert "LINE 2: SELECT 'é', nothing; \n                    ^" in done.stderr


def test_sql_may_open_with_a_comment(ferryql):
    assert ferryql("query", "--format", "csv", "-- why\nSELECT 1 AS a").stdout == "a\n1\n"


def test_query_reads_the_catalogs(ferryql, tmp_path, sqlite):
    write_etc(tmp_path / "etc", {"shop": sqlite})
    done = ferryql("query", "--format=csv", "--database=shop", "SELECT min(id) FROM main.items")
    assert done.stdout == "min\n1\n"
    assert "no configuration folder" in ferryql("query", "--etc", "nowhere", "SELECT 1").stderr


def test_check(ferryql, tmp_path, sqlite):
    etc = write_etc(tmp_path / "etc", {"shop": sqlite})
    assert ferryql("check", check=True).stdout.startswith("ok      shop (sqlite")
    write_etc(etc, {"typo": {"connector.name": "sqlite", "connection-ulr": "x"}})
    (etc / "access.sql").write_text("-- rights\nGRANT TRIGGER ON shop TO ann;\n")
    done = ferryql("check")
    assert done.returncode == 1
    for mention in "ok      shop", "typo.properties:2", "connection-url", "access.sql:2":
        assert mention in done.stdout


@pytest.mark.parametrize(("properties", "mention"), [
    ({"max-conections": 5}, "max-connections"),
    ({"port": 70000}, "65535"),
    ({"tls.key": "key.pem"}, "together"),
])
def test_a_mistake_in_the_properties(ferryql, tmp_path, properties, mention):
    write_etc(tmp_path / "etc", {}, properties)
    done = ferryql("check")
    assert done.returncode == 1
    assert "ferryql.properties:1" in done.stderr
    assert mention in done.stderr


def test_users(ferryql, tmp_path):
    ferryql("user", "add", "ann", "--admin", input="correct horse\n", check=True)
    assert "Password" in ferryql("user", "add", "bob", input="", check=True).stdout
    assert ferryql("user", "list").stdout == "ann\tadministrator\nbob\n"
    file = tmp_path / "data/users"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert file.read_text().startswith("ferryql-users 1 ")
    assert "horse" not in file.read_text()
    for args in ("add", "ann"), ("add", "two words"), ("remove", "eve"):
        assert ferryql("user", *args, input="x\n").returncode == 1
    ferryql("user", "remove", "ann", check=True)
    assert ferryql("user", "list").stdout == "bob\n"


def test_a_later_format_of_users_is_left_alone(ferryql, tmp_path):
    (tmp_path / "users").write_text("ferryql-users 2 secret\n")
    assert "later release" in ferryql("user", "add", "ann", "--data", ".", input="x\n").stderr
    assert (tmp_path / "users").read_text() == "ferryql-users 2 secret\n"


def test_serve_refuses_trust_beyond_loopback(ferryql):
    done = ferryql("serve", "--trust", "--listen", "0.0.0.0", "--port", "0")
    assert done.returncode == 1
    assert "loopback" in done.stderr


def test_serve_names_a_port_that_is_taken(ferryql, start_gateway):
    done = ferryql("serve", "--port", start_gateway({}).port)
    assert done.returncode == 1
    assert "--port" in done.stderr
