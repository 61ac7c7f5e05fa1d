"""What is particular to Redis.  test_conformance.py has the rest."""

import json
import socketserver
import struct
import threading

import pytest

from lib.conformance import on
from lib.gateway import Gateway
from lib.lab import HOST
from subjects.redis import DATABASE, start_redis

pytestmark = on("redis")


def part(data_format, *fields, **more):
    keys = ("name", "type", "mapping", "dataFormat", "formatHint")
    return {"dataFormat": data_format, "fields": [dict(zip(keys, field)) for field in fields],
            **more}


def scans_made(trial):
    return trial.subject.client.info("commandstats")["cmdstat_scan"]["calls"]


def test_without_descriptions_all_keys_are_a_table(trial):
    port, client = start_redis(trial.lab)
    client.set("s", "plain", ex=1000)
    client.set(b"\xff", b"\0")
    client.hset("h", "f", 'a"b')
    client.rpush("l", "x", "y")
    client.sadd("set", "m")
    client.zadd("z", {"m": 1.5, "top": float("inf")})
    client.xadd("x", {"f": "v"}, id="1-1")
    gateway = trial.start_gateway(port, {"redis.table-description-dir": "none"})
    assert trial.rows("SELECT key, type, ttl > 900, value FROM keys ORDER BY key", gateway) == [
        ("\\xff", "string", None, "\\x00"), ("h", "hash", None, '{"f": "a\\"b"}'),
        ("l", "list", None, '["x", "y"]'), ("s", "string", "t", "plain"),
        ("set", "set", None, '["m"]'), ("x", "stream", None, '{"1-1": {"f": "v"}}'),
        ("z", "zset", None, '{"m": 1.5, "top": "inf"}')]
    for condition, keys in [("key IN ('l', 'l', 'gone')", "l"), ("key = '\\xff'", "\\xff"),
                            ("key LIKE 's%'", "s set"), ("type = 'zset'", "z"),
                            ("key LIKE '\\\\%'", "\\xff"), ("key = 'h' OR type = 'list'", "h l")]:
        found = trial.rows(f"SELECT key FROM keys WHERE {condition} ORDER BY key", gateway)
        assert [key for key, in found] == keys.split(), condition


def test_raw_and_csv(trial):
    trial.subject.describe(
        "packed", part("raw", ("id", "varchar", "7")),
        part("raw", ("n", "bigint", "0", "SHORT"), ("x", "double", "2:10", "DOUBLE"),
             ("rest", "varchar", "10")))
    trial.subject.client.set("packed:a", struct.pack(">hd", -2, 0.5) + "é".encode())
    assert trial.rows("SELECT * FROM packed WHERE id = 'a'") == [("a", "-2", "0.5", "é")]
    trial.subject.describe("lines", part("csv", ("k", "integer", "1")), part(
        "csv", ("s", "varchar", "0"), ("n", "decimal(5,2)", "1"), ("far", "date", 9)))
    trial.subject.client.mset({"lines:,1": '"a,""b""",1.5\r\n', "lines:,2": ","})
    assert trial.rows("SELECT * FROM lines ORDER BY k") == [
        ("1", 'a,"b"', "1.50", None), ("2", None, None, None)]


def test_json_paths_and_times(trial):
    times = {"iso8601": "2024-02-29T13:00:00.5+01:00", "rfc2822": "Thu, 29 Feb 2024 07:00:00 -0500",
             "milliseconds-since-epoch": 1709208000500, "seconds-since-epoch": "1709208000",
             "custom-date-time": "02/29/24 12.00 PM"}
    trial.subject.describe("docs", value=part(
        "json", ("deep", "bigint", "a/b/1"), ("whole", "json", "a"), ("exact", "decimal", "d"),
        *((f"t{i}", "timestamp", name, name, "MM/dd/yy hh.mm a") for i, name in enumerate(times))))
    start = json.dumps({"a": {"b": [1, 2.0]}, **times})[:-1]
    trial.subject.client.set("docs:1", start + ', "d": 0.12345678901234567890}')
    assert trial.rows("SELECT * FROM docs") == [
        ("2", '{"b": [1, 2.0]}', "0.12345678901234567890",
         *(f"2024-02-29 12:00:00{end}" for end in (".5", "", ".5", "", "")))]


def test_json_paths_that_share_steps(trial):
    trial.subject.describe("tree", value=part(
        "json", ("a", "bigint", "x/a"), ("again", "bigint", "/x//a"), ("b", "bigint", "x/b/1"),
        ("x", "json", "x"), ("first", "bigint", "0")))
    trial.subject.client.mset({
        "tree:1": ' { "x" : {"a": 1, "b": [2, 3]} , "0" : 4 } ', "tree:2": "[5]", "tree:3": "{}",
        "tree:4": '{"x": {"a": 6, "b": [7, 8]}, "\\u0078": {"b": {"1": 9}}}'})
    assert trial.rows("SELECT * FROM tree ORDER BY _key") == [
        ("1", "1", "3", '{"a": 1, "b": [2, 3]}', "4"), (None, None, None, None, "5"), (None,) * 5,
        (None, None, "9", '{"b": {"1": 9}}', None)]


@pytest.mark.parametrize("others", [0, 40])
def test_hashes_of_many_fields(trial, others):
    """They are read whole, until they turn out to have mostly other fields."""
    table, names = f"broad{others}", list("abcdefgh")
    trial.subject.describe(table, value=part("hash", *((name, "bigint") for name in names)))
    expected = [tuple(str(row) if row >> bit & 1 else None for bit in range(8))
                for row in range(256)]
    for number, row in enumerate(expected):
        trial.subject.client.hset(f"{table}:{number:03}", mapping={
            **{f"other{n}": n for n in range(others + 1)},
            **{name: value for name, value in zip(names, row) if value}})
    trial.subject.client.set(f"{table}:text", "no hash")
    assert trial.rows(f"SELECT * FROM {table} ORDER BY _key") == expected
    assert trial.rows(f"SELECT * FROM {table} WHERE _key IN ('{table}:text', '{table}:')") == []


def test_a_sorted_set_lists_the_keys(trial):
    trial.subject.describe("listed", part("zset", ("k", "varchar"), name="index"),
                           part("hash", ("n", "bigint", "count")))
    client = trial.subject.client
    client.zadd("index", {"one": 1, "bare": 2, "gone": 3, "other": 4})
    client.hset("one", "count", 1)
    client.hset("bare", "unmapped", 1)
    client.hset("unlisted", "count", 2)
    client.set("other", "no hash")
    for condition in "true", "k IN ('one', 'bare', 'gone', 'other', 'unlisted')":
        assert trial.rows(f"SELECT * FROM listed WHERE {condition} ORDER BY k") == [
            ("bare", None), ("one", "1")]
        assert trial.rows(f"SELECT count(*) FROM listed WHERE {condition}") == [("2",)]


def test_a_corrupt_value_is_an_error_unless_it_is_asked_about(trial):
    trial.subject.describe("mixed", value=part("json", ("n", "bigint")))
    trial.subject.client.mset({"mixed:1": '{"n": 1}', "mixed:2": '{"n": 1.5}', "mixed:3": "{"})
    assert 'column "n" of table "mixed": key "mixed:' in trial.ask("SELECT n FROM mixed").message
    assert trial.rows("SELECT n, _value_corrupt, _value_length FROM mixed ORDER BY _key") == [
        ("1", "f", "8"), (None, "t", "10"), (None, "t", "1")]
    assert trial.rows("SELECT count(*) FROM mixed WHERE _value_corrupt") == [("2",)]


def test_a_hash_is_corrupt_whichever_fields_are_read(trial):
    trial.subject.describe("cards", value=part("hash", ("n", "bigint"), ("s", "varchar")))
    for key, n in ("cards:1", "1"), ("cards:2", "two"):
        trial.subject.client.hset(key, mapping={"n": n, "s": "x"})
    assert trial.rows("SELECT _key FROM cards WHERE _value_corrupt") == [("cards:2",)]
    assert trial.rows("SELECT s FROM cards WHERE NOT _value_corrupt") == [("x",)]


@pytest.mark.parametrize("sql, count", [
    ("SELECT id FROM many WHERE _key IN ('many:7', 'many:8', 'many:0', 'samples:1')", 2),
    ("SELECT m.note FROM other.many o JOIN many m ON m._key = 'many:' || o.id WHERE o.big = 5",
     20)])
def test_keys_are_looked_up(trial, sql, count):
    assert len(trial.rows(sql)) == count
    before = scans_made(trial)
    assert sum(scan["Actual Rows"] for scan in trial.scans(sql)) == count
    assert scans_made(trial) - before <= 1, "only the estimate of the table's size may scan"


class RepeatingServer(socketserver.StreamRequestHandler):
    """A real server repeats keys only if it happens to resize its table in mid-scan."""

    def handle(self):
        while header := self.rfile.readline():
            words = [self.rfile.readline().strip() for _ in range(2 * int(header[1:]))][1::2]
            if words[0] != b"SCAN":
                self.wfile.write(b"+string\r\n")
                continue
            position, keys = (b"7", b"aba") if words[1] == b"0" else (b"0", b"bcc")
            self.wfile.write(b"*2\r\n$1\r\n%s\r\n*3\r\n" % position
                             + b"".join(b"$1\r\n%c\r\n" % key for key in keys))


def test_keys_that_scan_repeats_come_once(trial):
    with socketserver.ThreadingTCPServer((HOST, 0), RepeatingServer) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        gateway = trial.start_gateway(server.server_address[1],
                                      {"redis.table-description-dir": "none"})
        assert trial.rows("SELECT key FROM keys ORDER BY key", gateway) == [("a",), ("b",), ("c",)]
        server.shutdown()


def test_the_keys_that_a_scan_has_seen_count_as_its_memory(trial):
    port, client = start_redis(trial.lab)
    client.eval("for i = 1, 300000 do redis.call('SET', i, '') end", 0)
    catalog = {**trial.subject.properties(port), "redis.table-description-dir": "none"}
    with Gateway(trial.lab, {"source": catalog}, {"query.max-memory": "6MB"}) as gateway:
        assert len(trial.rows("SELECT key FROM keys WHERE key LIKE '299%'", gateway)) == 1111
        assert trial.ask("SELECT count(*) FROM keys", gateway).sqlstate == "53200"


def test_each_node_has_a_share(trial):
    port, client = start_redis(trial.lab)
    client.set("many:0", '{"id": 0}')
    nodes = f"{HOST}:{trial.subject.port}, {HOST}:{port}"
    gateway = trial.start_gateway(changes={"redis.nodes": nodes})
    assert trial.rows("SELECT count(id) FROM many", gateway) == [("20001",)]
    assert trial.rows("SELECT count(id) FROM many WHERE _key IN ('many:0', 'many:1')",
                      gateway) == [("2",)]


@pytest.mark.parametrize("text, words", [
    ('{"tableName": "t",\n"key": }', "line 2"), ("{}", "tableName"),
    (json.dumps({"tableName": "t", "value": part("avro")}), "dataFormat"),
    (json.dumps({"tableName": "t", "value": part("json", ("n", "bigitn"))}), "bigitn"),
    *((json.dumps({"tableName": "t", "value": part("raw", ("n", kind, "0", form))}), "dataFormat")
      for kind, form in [("bigint", "DOUBLE"), ("double", "LONG"), ("decimal", "INT")]),
    (json.dumps({"tableName": "t", "value": part("csv", ("n", "bigint", "x"))}), "position")])
def test_a_bad_description_is_named(trial, text, words):
    folder = trial.lab.folder("descriptions")
    (folder / "t.json").write_text("\ufeff" + text)
    gateway = trial.start_gateway(changes={"redis.table-description-dir": folder})
    message = trial.ask('SELECT * FROM source."default".t', gateway).message
    assert "t.json" in message and words in message


def test_a_user_without_a_password_has_its_own_rights(trial):
    port, client = start_redis(trial.lab)
    client.set("k", "v")
    client.execute_command("ACL", "SETUSER", "ann", "on", "nopass", "~other", "+@all")
    client.config_set("requirepass", "")
    keys = {"connector.name": "redis", "redis.nodes": f"{HOST}:{port}", "redis.user": "ann",
            "redis.database-index": DATABASE}
    with Gateway(trial.lab, {"source": keys}) as gateway:
        assert trial.ask("SELECT value FROM keys WHERE key = 'k'", gateway).sqlstate == "42501"


@pytest.mark.parametrize("authority, host, works", [
    ("server", HOST, True), ("other", HOST, False), ("server", "localhost", False)])
def test_tls_is_verified(trial, authority, host, works):
    gateway = trial.start_gateway(changes={
        "redis.nodes": f"{host}:{trial.subject.tls_port}", "redis.tls.enabled": "true",
        "redis.tls.truststore-path": trial.subject.certificates / f"{authority}.crt"})
    answer = trial.ask("SELECT count(note) FROM many", gateway)
    assert answer.rows == [("20000",)] if works else answer.sqlstate == "08001", answer.message
