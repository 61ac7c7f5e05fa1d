"""What is particular to HBase.  test_conformance.py has the rest."""

import hashlib
import signal
import struct
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest

from lib.answers import ask
from lib.conformance import on
from subjects.hbase import encode

pytestmark = on("hbase")
KEY = {"name": "k", "type": "varchar"}
# Several rows of three such cells do not fit one reply, and all are more than is read ahead.
CELL_SIZE = 800000
WIDE_KEYS = range(10, 34)


def copy(trial, table, columns, values):
    trial.theirs.execute(f"CREATE TABLE {table} ({columns})")
    with trial.theirs.cursor().copy(f"COPY {table} FROM STDIN") as stream:
        for row in values:
            stream.write_row(row)


def test_without_a_description_each_family_is_jsonb(trial):
    trial.subject.order("namespace shop")
    trial.subject.create("shop:plain", {"a": {"f:x": "1", "f:y": b"\xff"}, "b": {"g:z": "é"}})
    assert trial.rows("SELECT * FROM source.shop.plain ORDER BY rowkey") == [
        ("a", '{"x": "1", "y": "\\\\xff"}', None), ("b", None, '{"z": "é"}')]
    assert trial.rows("SELECT g FROM source.shop.plain ORDER BY g") == [('{"z": "é"}',), (None,)]
    assert trial.rows("SELECT count(*) FROM source.shop.plain") == [("2",)]
    trial.subject.describe("renamed", KEY, [{"name": "x", "type": "int", "mapping": "f:x"}],
                           storedName="shop:plain")
    assert trial.rows("SELECT * FROM renamed ORDER BY k") == [("a", "1"), ("b", None)]


def test_ranges_and_prefixes_of_text_keys(trial):
    keys = ["a", "ab", "abc", "b", "b%", "ba", "c", "é", "éa", "Z"]
    trial.subject.describe("words", KEY, [{"name": "v", "type": "varchar", "mapping": "f:v"}])
    trial.subject.create("words", {key: {"f:v": key[::-1]} for key in keys}, cuts=["ab", "bb"])
    copy(trial, "words", "k text, v text", [(key, key[::-1]) for key in keys])
    exact = ["k > 'ab'", "k <= 'b'", "k < ''", "k >= ''", "k LIKE 'é%'", "k LIKE 'b\\%%'",
             "k IN ('', 'ab', 'c', 'none')", "k = 'c' OR k LIKE 'a%'", "k > 'a' AND k < 'ba'",
             "k IN ('a', 'b') AND k > 'a'", "v < 'b' OR v = 'cba'", "k < 'c' AND v LIKE 'b%'"]
    trial.check(*(f"SELECT * FROM words WHERE {condition}"
                  for condition in [*exact, "k = 'a' OR v = 'ab'", f"k = '{'x' * 40000}'"]))
    for condition in exact:
        sql = f"SELECT * FROM words WHERE {condition}"
        assert sum(scan["Actual Rows"] for scan in trial.scans(sql)) == len(trial.rows(sql)), sql
    assert [trial.scans(f"SELECT * FROM many {where}")[0]["Splits"]
            for where in ("", "WHERE id > 9500")] == [3, 1]


def test_numbers_whose_bytes_order_differently(trial):
    numbers = [-32768, -300, -1, 0, 9, 10, 255, 256, 32767]
    for table, data_format, pack in [("packed", "binary", struct.Struct(">h").pack),
                                     ("spelt", "text", str)]:
        field = {"type": "smallint", "dataFormat": data_format}
        trial.subject.describe(table, {"name": "k", **field},
                               [{"name": "v", "mapping": "f:v", **field}])
        trial.subject.create(table, {pack(n): {"f:v": pack(n)} for n in numbers})
        copy(trial, table, "k int2, v int2", [(n, n) for n in numbers])
        trial.check(*(f"SELECT * FROM {table} WHERE {column} {op} {value}" for column in "kv"
                      for op in ("<", ">=", "=") for value in (-300, 0, 10, 70000)),
                    settings=["on"])


def test_binary_values_and_misfits(trial):
    stored = {"double": struct.pack(">d", -0.5), "boolean": b"\xff", "date": struct.pack(">i", -1),
              "timestamp": struct.pack(">q", 1500), "decimal": struct.pack(">ih", 2, -150),
              "bigint": b"short"}
    trial.subject.describe("kinds", KEY, [
        {"name": f"{name}_", "type": name, "mapping": f"f:{name}", "dataFormat": "binary"}
        for name in stored])
    trial.subject.create("kinds", {"r": {f"f:{name}": value for name, value in stored.items()}})
    assert trial.rows("SELECT double_, boolean_, date_, timestamp_, decimal_ FROM kinds") == [
        ("-0.5", "t", "1969-12-31", "1970-01-01 00:00:01.5", "-1.50")]
    assert 'column "bigint_" of table "kinds": row "r"' in trial.ask("TABLE kinds").message


def wide_cell(row, column):
    return hashlib.md5(f"{row}{column}".encode()).hexdigest() * (CELL_SIZE // 32)


@contextmanager
def half_read(trial, gateway=None):
    """A connection whose cursor `c` has given the first row of the table `wide`."""
    if not (trial.subject.descriptions / "wide.json").exists():
        trial.subject.describe("wide", {"name": "k", "type": "int"}, [
            {"name": name, "type": "varchar", "mapping": f"f:{name}"} for name in "abc"])
        trial.subject.create("wide", {key: {f"f:{name}": wide_cell(key, name) for name in "abc"}
                                      for key in WIDE_KEYS})
    with trial.connect(gateway) as connection:
        connection.execute("BEGIN; DECLARE c CURSOR FOR SELECT * FROM wide")
        yield connection, connection.execute("FETCH c").fetchall()
        connection.execute("ROLLBACK")


@pytest.mark.parametrize("order", ["reopen wide", f"split wide {encode(30)}", "expire wide"],
                         ids=["move", "split", "expire"])
def test_rows_in_parts_while_their_scanner_is_lost(trial, order):
    with half_read(trial) as (connection, found):
        trial.subject.order(order)
        found += connection.execute("FETCH ALL c").fetchall()
    assert [row[0] for row in sorted(found)] == list(WIDE_KEYS)
    assert all(list(cells) == [wide_cell(key, name) for name in "abc"] for key, *cells in found)


@pytest.mark.parametrize("table, condition", [("got", "= 'd'"), ("scanned", "> 'c'")])
def test_a_region_that_has_split_since_the_last_statement(trial, table, condition):
    trial.subject.create(table, {key: {"f:a": key} for key in "abcd"})
    assert trial.rows(f"SELECT count(*) FROM {table}") == [("4",)]
    trial.subject.order(f"split {table} {encode('c')}")
    assert trial.rows(f"SELECT rowkey FROM {table} WHERE rowkey {condition}") == [("d",)]


def test_regions_are_found_after_a_server_has_hung(trial):
    gateway = trial.start_gateway(changes={"hbase.request-timeout": "1s"})
    trial.subject.create("hung", {key: {"f:a": key} for key in "abcd"})
    assert len(trial.rows("TABLE hung", gateway)) == 4
    trial.subject.order(f"split hung {encode('c')}")
    with trial.connect(gateway) as connection:
        connection.execute("SELECT FROM hung LIMIT 0")
        trial.subject.process.popen.send_signal(signal.SIGSTOP)
        try:
            assert "did not answer" in ask(connection, "TABLE hung").message
        finally:
            trial.subject.process.popen.send_signal(signal.SIGCONT)
    assert len(trial.rows("TABLE hung", gateway)) == 4


def test_a_heartbeat_does_not_end_a_region(trial):
    trial.subject.order("hurry many 2")
    try:
        trial.check("SELECT id FROM many WHERE note = 'note 19950 '", "SELECT count(*) FROM many")
    finally:
        trial.subject.order("hurry many 60000")


def test_cancel_does_not_wait_for_a_silent_server(trial):
    with trial.connect() as connection, ThreadPoolExecutor() as pool:
        connection.execute("SELECT FROM samples")
        trial.subject.process.popen.send_signal(signal.SIGSTOP)
        try:
            pending = pool.submit(ask, connection, "SELECT FROM samples")
            time.sleep(0.3)
            connection.cancel()
            assert pending.result(10).sqlstate == "57014"
        finally:
            trial.subject.process.popen.send_signal(signal.SIGCONT)


def kerberos(trial, **changes):
    return trial.start_gateway(changes={
        "hbase.authentication.type": "KERBEROS", "hbase.kerberos.principal": "ann",
        "hbase.kerberos.keytab": trial.subject.keytab, **changes})


def test_a_login_by_kerberos_with_privacy(trial):
    gateway = kerberos(trial, **{"hbase.rpc.protection.enable": "true"})
    trial.check("TABLE many", "SELECT * FROM samples WHERE id IN (1, 9)", gateway=gateway)
    assert "Auth successful for ann@" in trial.subject.process.log()


def test_a_ticket_for_another_service_is_refused(trial):
    answer = trial.ask("TABLE samples", kerberos(trial, **{
        "hbase.kerberos.service-principal": "other/_HOST@TEST"}))
    assert answer.sqlstate == "08001" and "login was refused" in answer.message, answer.message


@pytest.mark.parametrize("keys, words", [
    ({"hbase.authentication.type": "SIMPLE"}, None),
    ({"hbase.authentication.type": "TOKEN"}, "SIMPLE or KERBEROS"),
    ({"hbase.rpc.protection.enable": "true"}, "KERBEROS")])
def test_no_setting_of_the_login_is_passed_over(trial, keys, words):
    answer = trial.ask("TABLE samples", trial.start_gateway(changes=keys))
    assert words in answer.message if words else answer.rows


@pytest.mark.parametrize("authority", ["server", "other"])
def test_tls_is_verified(trial, authority):
    gateway = trial.start_gateway(changes={
        "hbase.tls.enabled": "true",
        "hbase.tls.truststore-path": trial.subject.certificates / f"{authority}.crt"})
    if authority == "server":
        trial.check("TABLE many", gateway=gateway, settings=["on"])
        assert all(front.sessions for front in trial.subject.fronts)
    else:
        answer = trial.ask("TABLE many", gateway)
        assert answer.sqlstate == "08001" and "certificate" in answer.message


def test_zookeeper_is_named_when_it_is_down(trial):
    answer = trial.ask("TABLE many", trial.start_gateway(trial.lab.free_port()))
    assert answer.sqlstate == "08001" and "ZooKeeper" in answer.message


def test_a_server_that_dies_in_mid_result_is_an_error(trial, stage):
    gateway = trial.start_gateway(changes={"hbase.retry-timeout": "300ms"})
    try:
        with half_read(trial, gateway) as (connection, _):
            trial.subject.process.stop()
            with pytest.raises(psycopg.OperationalError, match='catalog "source"'):
                connection.execute("FETCH ALL c")
    finally:
        stage.close()
