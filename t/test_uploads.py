"""CSV files as the temporary tables of an HTTP login."""

import time

import pytest

from lib.gateway import Gateway, add_user
from lib.web import Web, log_in

TARGETS = b"id,Target,since\n1,10.50,2024-01-31\n2,,2024-02-01\n"


@pytest.fixture(scope="module")
def served(lab, sqlite):
    data = lab.folder("data")
    for user, options in ("ann", ["--admin"]), ("bob", []):
        add_user(data, user, *options)
    with Gateway(lab, {"sqlite": sqlite}, {"temporary-tables.max-size": "16MB"}, args=(),
                 data=data) as gateway:
        yield gateway


def put(web, path, body):
    reply = web.ask("PUT", f"/v1/uploads/{path}", body)
    assert reply.status == 200, reply.text
    return reply.json()


def names(web):
    return [table["name"] for table in web.get("/v1/uploads").json()]


def test_an_upload_joins_to_a_source_until_it_is_removed(served):
    web = log_in(served)
    described = web.ask("POST", "/v1/uploads/targets/preview", TARGETS).json()
    assert names(web) == [] and described["rows"] == 2
    assert [(c["name"], c["type"], c["example"]) for c in described["columns"]] == [
        ("id", "bigint", "1"), ("Target", "numeric", "10.50"), ("since", "date", "2024-01-31")]
    assert put(web, "targets", TARGETS) == described
    assert web.get("/v1/uploads").json()[0]["rows"] == 2
    assert web.rows("SELECT id, target FROM targets JOIN sqlite.main.items USING (id) ORDER BY 1",
                    text=True) == [["1", "10.50"], ["2", None]]
    assert web.ask("DELETE", "/v1/uploads/targets").status == 204
    assert names(web) == [] and web.query("TABLE pg_temp.targets").error["sqlstate"] == "42P01"


def test_each_login_has_its_own(served):
    logins = [log_in(served), log_in(served), log_in(served, "bob"), Web(served, "ann"),
              Web(served, "bob")]
    for number, web in enumerate(logins):
        assert web.query("TABLE mine").error["sqlstate"] in ("42P01", "42501")
        put(web, "mine", f"n\n{number}\n")
    assert [web.rows("TABLE mine") for web in logins] == [[[n]] for n in range(len(logins))]
    logins[3].ask("POST", "/v1/logout")
    assert names(logins[3]) == [] and names(logins[0]) == ["mine"]


@pytest.mark.parametrize("options, body", [
    ("", "Report of May\n\nname;price\nÉa;1,5\nb;1.000,25\n".encode("utf-8-sig")),
    ("", "name\tprice\r\nÉa\t1.5\r\nb\t1000.25\r\n\r\n".encode()),
    ("?encoding=windows-1252", "name,price\nÉa,1.5\nb,1000.25".encode("cp1252")),
    ("?encoding=UTF-16", "name,price\nÉa,1.5\nb,1000.25".encode("utf-16"))])
def test_files_as_people_save_them(served, options, body):
    web = log_in(served)
    put(web, "saved" + options, body)
    assert web.rows("SELECT name, price FROM saved") == [["Éa", 1.5], ["b", 1000.25]]


def test_types_come_from_all_rows(served):
    web = log_in(served)
    assert put(web, "long", "n,m\n" + "1234567,12\n" * 450_000 + "x,1\n")["rows"] == 450_001
    assert web.rows("SELECT max(n), sum(m) FROM long") == [["x", 12 * 450_000 + 1]]


@pytest.mark.parametrize("path, body, words", [
    ("kept", b"", "empty"), ("kept", b"PK\3\4....", "as CSV"),
    ("kept", b"a,b\n1,caf\xe9\n", "set encoding"), ("kept", b"day\n01/02/2024\n", "date-order"),
    ("kept", b"a,b\n1,2\n3,4\n5,6,7\n8,9\n", "line 4"), ("kept?heder=true", TARGETS, "header"),
    ("kept?delimiter=ab", TARGETS, "one character"), ("k" * 64, TARGETS, "63 bytes"),
    ("kept", b"a,b,c,d\n" + b"1,2,3,4\n" * 600_000, "temporary-tables.max-size")], ids=range(9))
def test_a_bad_file_says_why_and_leaves_the_old_table(served, path, body, words):
    web = log_in(served)
    put(web, "kept", TARGETS)
    reply = web.ask("PUT", f"/v1/uploads/{path}", body)
    assert reply.status >= 400 and words in reply.text and "catalog" not in reply.text
    assert web.rows("SELECT count(*) FROM kept") == [[2]]
    put(web, "kept", "n\n1\n")
    assert web.rows("TABLE kept") == [[1]]


def test_a_request_keeps_its_temporary_tables_only_if_asked(served):
    web = log_in(served, "bob")
    web.rows("CREATE TEMP TABLE gone AS SELECT 1")
    web.rows("CREATE TEMP TABLE kept AS SELECT 1", keep_temporary=True)
    assert names(web) == ["kept"]


def test_unused_tables_expire(start_gateway):
    web = Web(start_gateway({}, properties={"http.upload-lifetime": "500ms"}))
    put(web, "brief", TARGETS)
    time.sleep(0.8)
    assert names(web) == []
