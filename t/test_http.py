"""The HTTP API under --trust: results, failures, progress, the library and the figures."""

import csv
import gzip
import http.client
import io
import json
import re
import socket
import sqlite3
import time
from contextlib import closing, suppress
from decimal import Decimal

import pytest

from lib.gateway import Gateway
from lib.lab import HOST, ROOT, wait_until
from lib.sources import SQLite
from lib.web import Web

CSV = "text/csv"
LINES = "application/x-ndjson"
FAILS_LATE = "SELECT i, 1 / (200000 - i) FROM generate_series(1, 300000) i"
ENDLESS = "SELECT i FROM generate_series(1, 100000000000) i"


@pytest.fixture(scope="module")
def served(lab):
    catalogs = {name: SQLite(lab.folder("sqlite") / "test.db") for name in ("shop", "stock")}
    catalogs["shop"].run("CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT)",
                         "INSERT INTO orders VALUES (1, 'oar'), (2, ''), (3, NULL)")
    catalogs["stock"].run(
        "CREATE TABLE items (id INTEGER PRIMARY KEY, size INTEGER)",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)"
        " INSERT INTO items SELECT i, i FROM n", "ANALYZE")
    catalogs["down"] = {"connector.name": "postgresql",
                        "connection-url": f"jdbc:postgresql://{HOST}:{lab.free_port()}/x"}
    catalogs["broken"] = {"connector.name": "sqlight"}
    with Gateway(lab, catalogs, {"client-stall-timeout": "1s"}) as gateway:
        yield gateway


@pytest.fixture
def web(served):
    return Web(served)


def statement(web, ref):
    wait_until(lambda: web.get(f"/v1/queries?ref={ref}").json())
    return web.get(f"/v1/queries?ref={ref}").json()[0]


def test_json_keeps_every_digit(web):
    sql = "SELECT 9007199254740993 AS big, 0.10000000000000000010 AS exact, 'é\n' AS t, NULL AS n"
    result = web.query(sql).json(parse_float=Decimal)
    assert result["rows"] == [[9007199254740993, Decimal("0.10000000000000000010"), "é\n", None]]
    assert [column["type"] for column in result["columns"]] == ["bigint", "numeric", "text", "text"]
    assert (result["row_count"], result["more"], result["command"]) == (1, False, "SELECT 1")
    assert web.rows(sql, text=True) == [["9007199254740993", "0.10000000000000000010", "é\n", None]]


def test_csv_is_what_copy_gives(served, web):
    sql = "SELECT *, 'a,\"b' FROM shop.main.orders, generate_series(1, 30000) ORDER BY 3, 1"
    with served.connect() as connection:
        with connection.cursor().copy(f"COPY ({sql}) TO STDOUT (FORMAT csv, HEADER)") as copy:
            assert web.query(sql, CSV).body == b"".join(copy)


def test_lines_hold_one_row_each(web):
    reply = web.query("SELECT E'{\\n\"a\": 1}'::json FROM generate_series(1, 2)", LINES)
    head, *rows, end = map(json.loads, reply.text.splitlines())
    assert head["columns"][0]["kind"] == "json"
    assert rows == [[{"a": 1}]] * 2 and end["end"]["row_count"] == 2


def test_formulas_stay_text_in_a_spreadsheet(web):
    texts = ["=1+1", "+1", "-1", "@x", "\t=1", " =1", "＝1", "a=1", ""]
    reply = web.query('SELECT unnest($1::text[]) AS "=name", -1.5 AS n', CSV, params=[texts],
                      spreadsheet=True)
    assert reply.text.startswith("\ufeff")
    assert list(csv.reader(io.StringIO(reply.text[1:]))) == [
        ["'=name", "n"], *(["'" + text, "-1.5"] for text in texts[:-2]), ["a=1", "-1.5"],
        ["", "-1.5"]]


def test_params(web):
    body = r'''{"sql": "SELECT $1, $2, $3, $4::date, $5::text[], $6::jsonb, $7::int", "text": true,
                "params": [123456789012345678901234567890.10, true, "it's", "2024-02-29",
                           [["a\"\\", null]], {"a": [1.50]}, null]}'''
    assert web.ask("POST", "/v1/query", body).json()["rows"] == [
        ["123456789012345678901234567890.10", "t", "it's", "2024-02-29", r'{{"a\"\\",NULL}}',
         '{"a": [1.50]}', None]]
    assert web.rows("SELECT item FROM shop.main.orders WHERE id = $1", params=[1]) == [["oar"]]
    assert "2 parameters" in web.query("SELECT $1::int, $2::int", params=[1]).error["message"]
    assert "parameter $1" in web.query("SELECT $1::int", params=["x"]).error["message"]


def test_the_last_of_several_statements_answers(web):
    assert web.rows("SELECT 1; USE shop.main; SELECT count(*) FROM orders") == [[3]]
    assert web.rows("SHOW timezone", settings={"timezone": "Asia/Tokyo"}) == [["Asia/Tokyo"]]
    assert web.rows("SELECT count(*) FROM main.orders", database="shop") == [[3]]
    assert web.query("-- nothing").json()["rows"] == []
    assert web.query("COMMIT").json()["notices"][0]["severity"] == "WARNING"


def test_a_binary_cursor_gives_text(web):
    assert web.query("DECLARE c BINARY CURSOR FOR SELECT 7 AS n; FETCH c", CSV).text == "n\n7\n"


def test_a_transaction_that_is_left_open_is_not_lost_in_silence(web):
    [notice] = web.query("BEGIN; CREATE VIEW unfinished AS SELECT 1").json()["notices"]
    assert "rolled back" in notice["message"] and web.query("TABLE unfinished").status == 400
    assert web.query("BEGIN; SELECT 1; COMMIT").json()["notices"] == []


@pytest.mark.parametrize("limit, more", [(0, True), (2, True), (3, False), (4, False)])
def test_a_row_limit_says_whether_there_is_more(web, limit, more):
    result = web.query("TABLE shop.main.orders", max_rows=limit).json()
    assert (len(result["rows"]), result["more"]) == (min(limit, 3), more)


def test_an_error_has_its_position_and_hint(web):
    reply = web.query("SELECT 'äö', itme FROM shop.main.orders")
    assert (reply.status, reply.error["sqlstate"], reply.error["position"]) == (400, "42703", 14)
    assert "item" in reply.error["hint"]
    assert web.query("TABLE down.public.t").status == 502


@pytest.mark.parametrize("body, words", [
    ("SELECT 1", "not valid JSON"), ("", "not valid JSON"), (b'{"sql": "\xff"}', "not valid JSON"),
    ("[" * 100000, "not valid JSON"), ({"sql": 1}, "string"), ({"query": "x"}, "sql"),
    ({"sql": "", "parmas": []}, "parmas"), ({"sql": "", "max_rows": -1}, "max_rows"),
    ({"sql": "SELECT $1", "params": 1}, "array"), ({"sql": "", "database": "x"}, "not exist"),
    ({"sql": "SELECT $1", "params": ["\0"]}, "u0000"), ('{"sql": "", "sql": ""}', "twice"),
    ('{"sql": "SELECT $1", "params": [1e400]}', "as a string"),
    ({"sql": "COPY (SELECT 1) TO STDOUT"}, "COPY")], ids=lambda value: str(value)[:20])
def test_a_bad_request_is_named(web, body, words):
    reply = web.ask("POST", "/v1/query", body)
    assert reply.status == 400 and words in reply.error["message"]


def test_large_bodies(web):
    assert web.rows("SELECT length($1)", params=["x" * 1000000]) == [[1000000]]
    chunks = iter([b'{"sql": ', b'"SELECT 1"}'])
    assert web.ask("POST", "/v1/query", chunks).json()["rows"] == [[1]]
    assert web.ask("POST", "/v1/query", Content_Length=str(1 << 30)).status == 413


@pytest.mark.parametrize("accept", ["application/json", CSV])
def test_a_late_failure_breaks_the_response_off(web, accept):
    with pytest.raises(http.client.IncompleteRead) as caught:
        web.query(FAILS_LATE, accept)
    received = caught.value.partial.decode()
    assert "division by zero" in received.splitlines()[-1]
    with pytest.raises(json.JSONDecodeError):
        json.loads(received)
    with pytest.raises(csv.Error):
        list(csv.reader(io.StringIO(received), strict=True))


def test_a_late_failure_is_the_last_of_the_lines(web):
    last = json.loads(web.query(FAILS_LATE, LINES, ref="late").text.splitlines()[-1])
    assert last["error"]["sqlstate"] == "22012"
    assert [each["state"] for each in web.get("/v1/queries?ref=late").json()] == ["failed"]


def test_a_late_failure_resets_a_connection_without_chunks(served):
    body = json.dumps({"sql": FAILS_LATE})
    with socket.create_connection((HOST, served.http_port)) as client:
        client.sendall(f"POST /v1/query HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n{body}"
                       .encode())
        with pytest.raises(ConnectionResetError):
            while client.recv(1 << 20):
                pass


def test_progress_and_cancel(web):
    sql = "SELECT pg_sleep(count(DISTINCT id + size * random())) FROM stock.main.items"
    with closing(web.send("POST", "/v1/query", {"sql": sql, "ref": "long"})) as connection:
        wait_until(lambda: [s for s in statement(web, "long")["sources"] if s["rows"] == 20000])
        running = statement(web, "long")
        assert running["state"] == "running" and running["sources"][0]["bytes"] > 0
        assert web.ask("DELETE", f"/v1/queries/{running['id']}").status == 204
        assert json.load(connection.getresponse())["error"]["sqlstate"] == "57014"
    assert statement(web, "long")["state"] == "canceled"
    assert web.ask("DELETE", "/v1/queries/99999999").status == 404


def test_hanging_up_cancels(web):
    with closing(web.send("POST", "/v1/query", {"sql": "SELECT pg_sleep(60)", "ref": "gone"})):
        statement(web, "gone")
    wait_until(lambda: statement(web, "gone")["state"] == "canceled", 5)


def test_a_client_that_does_not_read_is_dropped(web):
    with closing(web.send("POST", "/v1/query", {"sql": ENDLESS, "ref": "deaf"})):
        wait_until(lambda: statement(web, "deaf")["state"] == "canceled")
        assert statement(web, "deaf")["rows"] < 10000000


def test_a_client_may_connect_long_before_it_speaks(served, web):
    with closing(http.client.HTTPConnection(HOST, served.http_port, timeout=30)) as connection:
        connection.connect()
        web.get("/healthz")
        connection.request("GET", "/healthz")
        assert connection.getresponse().status == 200


@pytest.mark.parametrize("start", [b"GET / HTTP/1.1\r\nX: ",
                                   b"POST /v1/login HTTP/1.1\r\nContent-Length: 999\r\n\r\n"])
def test_a_request_that_trickles_is_cut_off(start_gateway, start):
    gateway = start_gateway({}, {"login-timeout": "300ms"})
    with closing(Web(gateway).send("POST", "/v1/query", {"sql": "SELECT pg_sleep(1)"})) as long:
        with socket.create_connection((HOST, gateway.http_port)) as client:
            client.sendall(start)
            with pytest.raises(ConnectionError):
                for _ in range(200):
                    time.sleep(0.05)
                    client.sendall(b" ")
        assert json.load(long.getresponse())["row_count"] == 1


def test_connections_past_the_limit_are_closed(start_gateway):
    web = Web(start_gateway({}, {"max-connections": "2"}))

    def answers():
        with suppress(ConnectionError):
            return web.get("/healthz").status == 200

    with closing(web.send("GET", "/healthz")) as one, closing(web.send("GET", "/healthz")) as two:
        assert one.getresponse().read() == two.getresponse().read() == b"ok\n"
        assert not answers()
    wait_until(answers)


def test_one_connection_takes_many_requests(served):
    with closing(http.client.HTTPConnection(HOST, served.http_port)) as connection:
        for count in 1, 100000, 2:
            connection.request("POST", "/v1/query",
                               json.dumps({"sql": f"SELECT generate_series(1, {count})"}))
            assert json.load(connection.getresponse())["row_count"] == count


def test_a_download_works_once(served, web):
    def address(form):
        return web.ask("POST", "/v1/downloads", {"sql": "SELECT '=1' AS a", "format": form}).json()[
            "url"]

    assert web.get(address("csv")).text == "a\n=1\n"
    assert web.get(address("spreadsheet")).text == "\ufeffa\n'=1\n"
    url = address("json")
    assert Web(served, "other").get(url).status == 404
    reply = web.get(url)
    assert reply.json()["rows"] == [["=1"]]
    assert reply.headers["Content-Disposition"] == 'attachment; filename="result.json"'
    assert web.get(url).status == 404


def test_a_plan_links_a_dynamic_filter(web):
    [[[plan]]] = web.rows("EXPLAIN (FORMAT JSON, ANALYZE) SELECT size FROM shop.main.orders "
                          "JOIN stock.main.items USING (id)")

    def nodes(node):
        return [node, *(each for below in node.get("Plans", []) for each in nodes(below))]

    [join] = [node for node in nodes(plan["Plan"]) if "Filters Built" in node]
    [scan] = [node for node in nodes(join) if "Filters Used" in node]
    assert join["Filters Built"] == scan["Filters Used"]
    assert (scan["Catalog"], scan["Actual Rows"]) == ("stock", 3)


def test_history_and_saved_queries_belong_to_one_user(served):
    ann, bob = Web(served, "ann"), Web(served, "bob")
    ann.query("SELECT 1", history=True)
    ann.query("SELECT 2")
    ann.query("SELECT x", history=True)
    assert [(each["sql"], each["rows"], bool(each["error"])) for each in
            ann.get("/v1/history").json()] == [("SELECT x", 0, True), ("SELECT 1", 1, False)]
    for sql in "SELECT 1", "SELECT 2":
        assert ann.ask("POST", "/v1/saved", {"name": "<b>", "sql": sql}).status == 204
    [saved] = ann.get("/v1/saved").json()
    assert (saved["name"], saved["sql"]) == ("<b>", "SELECT 2")
    assert bob.get("/v1/saved").json() == bob.get("/v1/history").json() == []
    bob.ask("DELETE", f"/v1/saved/{saved['id']}")
    assert ann.get("/v1/saved").json()
    ann.ask("DELETE", f"/v1/saved/{saved['id']}")
    ann.ask("DELETE", "/v1/history")
    assert ann.get("/v1/saved").json() == ann.get("/v1/history").json() == []


def test_the_library_outlives_the_server_and_has_a_version(lab):
    data = lab.folder("data")
    with Gateway(lab, {}, data=data) as first:
        Web(first).ask("POST", "/v1/saved", {"name": "a", "sql": "SELECT 1"})
    with Gateway(lab, {}, data=data) as second:
        assert Web(second).get("/v1/saved").json()[0]["name"] == "a"
        with closing(sqlite3.connect(data / "console.db")) as file:
            file.execute("PRAGMA user_version = 2")
        assert "format 2" in Web(second).get("/v1/saved").error["message"]


def test_examples(served, web):
    assert web.get("/v1/examples").json() == []
    path = served.etc / "examples.sql"
    path.write_bytes(b"-- One\r\nSELECT 1;\r\n\r\n-- Two\nSELECT\n-- x\n2\n")
    assert web.get("/v1/examples").json() == [{"name": "One", "sql": "SELECT 1;"},
                                              {"name": "Two", "sql": "SELECT\n-- x\n2"}]


def test_health(web):
    assert [each["name"] for each in web.get("/v1/catalogs").json()] == [
        "broken", "down", "shop", "stock"]
    assert web.get("/v1/catalogs/shop/health").json()["ok"]
    assert "sqlight" in web.get("/v1/catalogs/broken/health").error["message"]
    assert not web.get("/v1/catalogs/down/health").json()["ok"]
    assert web.get("/v1/catalogs/nothing/health").status == 404


def test_the_runtime_tables(served, web):
    for _ in range(2):
        web.rows("SELECT item AS marked FROM shop.main.orders")
    assert served.run(
        "SELECT DISTINCT state, rows, catalogs, source_rows FROM system.runtime.queries"
        " WHERE query LIKE 'SELECT item AS marked%'") == [("finished", 3, ["shop"], 3)]
    assert served.run("SELECT name, state, rows > 0, connections > 0 FROM system.runtime.catalogs"
                      " WHERE name < 'stock' ORDER BY 1") == [
        ("broken", "broken", False, None), ("down", "down", False, False),
        ("shop", "up", True, True)]
    assert served.run("SELECT hit_rate > 0 FROM system.runtime.caches WHERE name = 'plans'") == [
        (True,)]


def test_the_journal_keeps_the_latest(served, web):
    with served.connect() as connection:
        for number in range(1100):
            connection.execute("SELECT %s", [number])
    ids = [each["id"] for each in web.get("/v1/queries").json()]
    assert ids == list(range(ids[0], ids[0] - 1000, -1))


def test_metrics(web):
    def read():
        lines = web.get("/metrics").text.splitlines()
        described = {line.split()[2] for line in lines if line.startswith("# TYPE")}
        samples = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        for name in samples:
            assert re.sub(r"(_bucket|_sum|_count)?({.*)?$", "", name) in described
        return {name: float(value) for name, value in samples.items()}

    before = read()
    web.rows("TABLE shop.main.orders")
    after = read()
    for name, step in [('queries_total{state="finished"}', 1), ("query_duration_seconds_count", 1),
                       ('catalog_rows_total{catalog="shop"}', 3)]:
        assert after[f"ferryql_{name}"] - before[f"ferryql_{name}"] == step
    assert after['ferryql_catalog_up{catalog="down"}'] == 0
    assert web.get("/v1/status").json()["resident_bytes"] > 0


def test_assets(web):
    page = web.get("/")
    assert page.text.startswith("<!doctype html>")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert gzip.decompress(web.get("/", Accept_Encoding="gzip").body) == page.body
    assert web.get("/", If_None_Match=page.headers["ETag"]).status == 304
    assert web.ask("HEAD", "/").status == 200
    assert web.get("/../etc/%ff").status == 404
    assert web.get("/v1/query").headers["Allow"] == "POST"


def test_the_openapi_file_lists_every_route(web):
    described = set()
    for line in web.get("/v1/openapi.yaml").text.splitlines():
        if match := re.fullmatch(r"  (/\S*):", line):
            path = re.sub(r"{\w+}", "*", match[1])
        elif match := re.fullmatch(r"    (get|put|post|delete):", line):
            described.add((match[1].upper(), path))
    routes = (ROOT / "gateway/http/routes.c").read_text()
    assert described == set(re.findall(r'{ "([A-Z]+)", "(/[^"]*)"', routes))


def test_long_results_have_the_values_of_to_json(gateway):
    query = """SELECT i, (CASE i WHEN 9000 THEN 'NaN' WHEN 15 THEN '-inf' ELSE i / 7.0 END)::float8,
        CASE WHEN i = 12000 THEN 'inf' WHEN i % 5 > 0 THEN i * 0.25 END, i % 2 = 0,
        repeat('å', i % 19) || chr(1 + i % 127) || repeat('x', i % 23) || chr(1 + i % 93),
        timestamp '2024-02-29' + i * interval '1 s', ARRAY[i, NULL], jsonb_build_object('i', i)
        FROM generate_series(1, 20000) i ORDER BY i"""
    expected = gateway.run(f"SELECT to_json(t) FROM ({query}) t(a, b, c, d, e, f, g, h) ORDER BY a")
    assert Web(gateway).rows(query) == [list(row.values()) for row, in expected]
    assert [row["e"] for row, in expected] == [row[4] for row in gateway.run(query)]
