"""Conversations in which FerryQL must reply, message for message, as PostgreSQL does."""

import random
import struct

import pytest

from lib.wire import (FLUSH, SYNC, Wire, bind, close, describe, error_of, essence, execute, kinds,
                      message, parse, query, startup)

FIVE = "SELECT * FROM (VALUES (1), (2), (3), (4), (5)) t (n)"
ITEM = "SELECT id FROM items WHERE id = $1"
AWKWARD = ("SELECT * FROM (VALUES (1, E'a\\tb\\\\c\\nd'), (2, NULL), (3, ''), (4, 'x,\"y\"'),"
           " (5, '\\.')) t (n, \"the, text\")")


def queries(*texts):
    return [query(text) for text in texts]


def run(sql, *values, **options):
    return [parse(sql), bind(values, **options), describe("P"), execute(), SYNC]


def types_of(sql, types=()):
    return [parse(sql, types=types), describe("S"), SYNC]


CONVERSATIONS = {
    "empty query": queries("", " -- a comment", ";;") + run(""),
    "several statements": queries("SELECT 1; SELECT 'é' AS b, NULL; SHOW timezone"),
    "an error ends the text": queries("SELECT 1; SELECT 'é', nothing; SELECT 3", "SELECT 4"),
    "a syntax error runs nothing": queries("SELECT 1; SELECT 'ééé' FROM FROM"),
    "no columns": queries("SELECT", f"SELECT FROM ({FIVE}) t"),
    "invalid UTF-8": queries(b"SELECT '\xff'", "SELECT 1") + run("SELECT $1::text", b"\xc3"),
    "other encodings": [
        *queries("SET client_encoding = 'windows-1252'", b"SELECT '\x80', length('\xe9') AS \xe9",
                 b"SELECT '\xe9', \xe9", "SELECT chr(26085)", b"COPY (SELECT 'a\xe9') TO STDOUT"),
        *run("SELECT upper($1), $2::text, 200", b"\xe9", b"\x80", formats=[0, 1], results=[1]),
        *queries("SET NAMES 'SJIS'", b"SELECT '\x95\x5c', ascii('\x93\xfa')", b"SELECT '\x95'")],
    "settings": queries(
        "SET datestyle = 'german'", "SET datestyle TO sql, mdy", "SELECT date '2024-02-29'",
        "RESET datestyle", "SET TIME ZONE 'europe/oslo'", "SET TIME ZONE -3", "SET TIME ZONE LOCAL",
        "SET statement_timeout = 90000", "SHOW statement_timeout", "SET statement_timeout = '2 h'",
        "SHOW statement_timeout", "SET search_path = a, \"B c\", '$user'", "SHOW search_path",
        "SET application_name = 'x'", "SET my.own = 1.5", "SHOW my.own", "RESET ALL",
        "SHOW search_path", "SET intervalstyle = iso_8601", "SET SESSION AUTHORIZATION DEFAULT",
        "SHOW transaction isolation level"),
    "wrong settings": queries(
        "SET nothing = 1", "SHOW nothing", "SET datestyle = 'x'", "SET timezone = 'Nowhere/Land'",
        "SET statement_timeout = -1", "SET statement_timeout = '1 year'", "SET jit = maybe",
        "SET server_version = '1'", "SET extra_float_digits = 4", "SET application_name = a, b"),
    "functions of settings": queries(
        "SELECT set_config('application_name', 'y', false)", "SELECT current_setting('DateStyle')",
        "SELECT set_config('my.own', 'z', true)", "SELECT current_setting('no.such', true)",
        "SELECT current_setting('nothing')", "SELECT current_user, session_user",
        "SELECT current_schema, current_schemas(true)", "SELECT pg_sleep(0.001)"),
    "settings follow transactions": queries(
        "SET search_path = a; SELECT 1 / 0", "SHOW search_path", "BEGIN", "SET search_path = b",
        "SET LOCAL search_path = c", "SHOW search_path", "COMMIT", "SHOW search_path", "BEGIN",
        "SET application_name = d", "ROLLBACK", "SET LOCAL search_path = e", "SHOW search_path"),
    "transaction states": queries(
        "COMMIT", "BEGIN", "BEGIN", "SELECT 1 / 0", "SELECT 1", "SHOW timezone", "", "COMMIT",
        "START TRANSACTION READ ONLY", "SHOW transaction_read_only", "ABORT", "ROLLBACK",
        "SELECT 1; BEGIN; SELECT 2", "END", "COMMIT AND CHAIN"),
    "isolation": queries(
        "BEGIN ISOLATION LEVEL REPEATABLE READ", "SHOW transaction_isolation", "COMMIT AND CHAIN",
        "SHOW transaction_isolation", "SELECT 1", "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
        "ROLLBACK", "SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ UNCOMMITTED",
        "SHOW transaction_isolation"),
    "savepoints": queries(
        "SAVEPOINT a", "BEGIN; SAVEPOINT a; SET search_path = a; SAVEPOINT b", "SELECT 1 / 0",
        "RELEASE b", "ROLLBACK TO b", "SHOW search_path", "ROLLBACK TO a", "SHOW search_path",
        "RELEASE b", "ROLLBACK TO a; RELEASE a", "ROLLBACK TO a", "COMMIT"),
    "resets": queries(
        "PREPARE p AS SELECT 1; SET search_path = a", "DISCARD ALL", "EXECUTE p",
        "SHOW search_path", "CLOSE ALL; UNLISTEN *; RESET ALL; DEALLOCATE ALL", "DISCARD PLANS",
        "BEGIN", "DISCARD ALL", "ROLLBACK"),
    "prepare": queries(
        f"PREPARE p AS {ITEM}", "EXECUTE p (1)", "EXECUTE p ('1' || '')", "EXECUTE p (1 + 1)",
        "EXECUTE p", "PREPARE p AS SELECT 1", "PREPARE q (numeric) AS SELECT $1, $2::text",
        "EXECUTE q (1.50, NULL)", "PREPARE r AS SELECT nothing", "DEALLOCATE p", "DEALLOCATE p"),
    "forward cursor": queries(
        f"DECLARE c CURSOR FOR {FIVE}", "BEGIN", f"DECLARE c NO SCROLL CURSOR FOR {FIVE}",
        "FETCH c", "MOVE 1 IN c", "FETCH RELATIVE 2 FROM c", "FETCH 10 FROM c", "FETCH c",
        "FETCH PRIOR FROM c", "ROLLBACK", "FETCH c", "CLOSE c"),
    "scroll cursor": queries(
        "BEGIN", f"DECLARE c SCROLL CURSOR FOR {FIVE}",
        *(f"FETCH {move} FROM c" for move in (
            "0", "PRIOR", "2", "0", "BACKWARD 1", "LAST", "NEXT", "0", "PRIOR", "BACKWARD ALL",
            "ABSOLUTE 4", "RELATIVE -2", "ABSOLUTE -2", "-2", "ABSOLUTE 9", "RELATIVE -1",
            "ABSOLUTE -9", "ALL", "FIRST", "ABSOLUTE 0", "BACKWARD -2")),
        "MOVE LAST IN c", "MOVE BACKWARD ALL IN c", "DECLARE c CURSOR FOR SELECT 1", "END"),
    "held cursor": queries(
        "BEGIN ISOLATION LEVEL REPEATABLE READ",
        "DECLARE c CURSOR WITH HOLD FOR SELECT id FROM items ORDER BY id LIMIT 4",
        f"DECLARE d CURSOR FOR {FIVE}", "FETCH c", "COMMIT", "FETCH 2 FROM c", "FETCH d",
        f"BEGIN; DECLARE e CURSOR WITH HOLD FOR {FIVE}; ROLLBACK", "FETCH e", "FETCH ALL FROM c",
        f"DECLARE f BINARY CURSOR WITH HOLD FOR {FIVE}", "FETCH f"),
    "cursor through the protocol": [
        query("BEGIN"), *run(f"DECLARE c CURSOR FOR {FIVE} WHERE n > $1", b"1"), describe("P", "c"),
        SYNC, *run("FETCH 2 FROM c", results=[1]), execute("c", 1), SYNC, query("END")],
    "copy": queries(*(f"COPY ({AWKWARD}) TO STDOUT {options}" for options in (
        "", "(HEADER)", "CSV HEADER", "(FORMAT binary)", "(DELIMITER '|', NULL 'none')",
        "(FORMAT csv, QUOTE '''', ESCAPE '\\', FORCE_QUOTE (n))", "(FORMAT csv, FORCE_QUOTE *)",
        "(FORMAT xml)", "(DELIMITER 'ab')", "(QUOTE 'x')", "(wrong 1)"))),
    "copy of a table": queries(
        "COPY public.items (id, name) TO STDOUT", "COPY items TO STDOUT CSV",
        "COPY (SELECT 1 WHERE false) TO STDOUT (FORMAT binary)") + run("COPY items (id) TO STDOUT"),
    "inferred types": [
        *types_of(ITEM), *types_of("SELECT $1"), *types_of("SELECT $1 + 1, $2 || 'a'", [20]),
        *types_of("SELECT id FROM items WHERE id = ANY ($1) LIMIT $2"), *types_of("SELECT $2::int"),
        *types_of("SELECT 1", [23]), *types_of("BEGIN"), *types_of("SHOW timezone"),
        *types_of("SELECT 1; SELECT 2"), *types_of("SELECT nothing")],
    "parameters": [
        *run(ITEM, b"1"), *run(ITEM, None), *run(ITEM, b"x"), *run(ITEM),
        *run(ITEM, struct.pack("!i", 2), formats=[1], results=[1]),
        *run(ITEM, b"1", formats=[2]), *run(ITEM, b"1", results=[0, 0]),
        *run("SELECT 1.5, 1.5, date '2000-01-02', ARRAY[1, NULL]", results=[1, 0, 1, 1])],
    "names": [
        parse(ITEM, "s"), parse(ITEM, "s"), SYNC, bind([b"1"], "s", "p"), bind([b"1"], "s", "p"),
        SYNC, query("EXECUTE s (2)"), query("DEALLOCATE s"), bind([b"1"], "s"), SYNC,
        execute("p"), SYNC, close("S", "none"), close("P", "none"), SYNC, parse("SELECT 1"), SYNC,
        query("SELECT 2"), bind(), SYNC],
    "row limits": [
        query("BEGIN"), parse(FIVE, "s"), bind((), "s", "a"), bind((), "s", "b"), execute("a", 2),
        execute("b", 5), SYNC, query("SELECT 0"), close("S", "s"), execute("a", 2), execute("b", 1),
        execute("a", 2), execute("a"), SYNC, query("COMMIT"), execute("a"), SYNC],
    "a pipeline skips to its sync": [
        *run("SET search_path = a")[:-1], *run("SELECT nothing")[:-1], query("SELECT 2"),
        *run("SELECT 3"), *run("SHOW search_path")],
    "a failed block in the protocol": [
        query("BEGIN"), parse("SELECT 1", "s"), *run("SELECT nothing"), *run("SELECT 1"),
        bind((), "s"), SYNC, *run("COMMIT")],
}


def converse(port, database, messages):
    """Ends with a Terminate that follows the last reply, so the count of replies is free."""
    with Wire(port, database) as wire:
        replies = wire.exchange(*messages, SYNC, query("SELECT 'the end'"), until="D")
        while b"the end" not in replies[-1][1]:
            replies += wire.exchange(until="D")
    return [essence(*reply) for reply in replies]


def without_descriptions_of_failures(replies):
    """Which of planning and running meets an error is not promised."""
    return [reply for reply, following in zip(replies, [*replies[1:], "Z"], strict=True)
            if not (reply[0] == "T" and following[0] == "E")]


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_replies_equal_postgresql(name, gateway, reference):
    ours = converse(gateway.port, "pg", CONVERSATIONS[name])
    theirs = converse(reference.port, reference.name, CONVERSATIONS[name])
    assert without_descriptions_of_failures(ours) == without_descriptions_of_failures(theirs)


@pytest.fixture
def wire(gateway):
    with Wire(gateway.port, "ferryql") as wire:
        yield wire


def test_flush_sends_without_sync(wire):
    assert kinds(wire.exchange(parse("SELECT 1"), bind(), execute(), FLUSH, until="C")) == "12DC"


def test_a_message_may_arrive_in_pieces(wire):
    for byte in query("SELECT 1"):
        wire.send(bytes([byte]))
    assert kinds(wire.exchange()) == "TDCZ"


def test_a_newer_minor_version_is_negotiated(gateway):
    with Wire(gateway.port) as wire:
        replies = wire.exchange(startup(196610, user="test", **{"_pq_.new": "1"}))
    assert replies[0] == ("v", struct.pack("!II", 196608, 1) + b"_pq_.new\0")
    assert replies[-1] == ("Z", b"I")


@pytest.mark.parametrize(("packet", "sqlstate"), [
    (startup(131072, user="test"), "0A000"),
    (startup(database="ferryql"), "28000"),
    (startup(user="test", database="nothing"), "3D000"),
    (startup(user="test", nothing="1"), "42704"),
    (startup(user="test", client_encoding="EBCDIC"), "22023"),
    (b"SSH-2.0-client\r\n", "08P01"),
])
def test_a_wrong_start_is_fatal(gateway, packet, sqlstate):
    with Wire(gateway.port) as wire:
        error = error_of(wire.exchange(packet))
    assert (error["S"], error["C"]) == ("FATAL", sqlstate)


@pytest.mark.parametrize("garbage", [message("?"), b"Q\0\0\0\1", message("\x80")])
def test_what_is_no_message_is_fatal(wire, garbage):
    assert error_of(wire.exchange(garbage))["S"] == "FATAL"


def test_cut_messages_are_errors_that_the_connection_survives(wire):
    whole = [parse(ITEM.replace("items", "pg.public.items"), types=[23]),
             bind([b"1"], formats=[0], results=[1]), describe("P"), execute(), close("P")]
    for i, sent in enumerate(whole):
        for length in range(len(sent) - 5):
            replies = wire.exchange(*whole[:i], message(chr(sent[0]), sent[5:5 + length]), SYNC)
            assert kinds(replies).endswith("EZ")
    assert kinds(wire.exchange(*whole, SYNC)) == "12TDC3Z"


VALUES = {
    "bool": ["t", "f"], "int2": ["-32768"], "int4": ["-1"], "int8": ["9223372036854775807"],
    "oid": ["4294967295"], "float4": ["1.1", "-Infinity"], "float8": ["-0", "NaN"],
    "numeric": ["0.00", "-12345.678", "NaN", "1e40", "0.00000001"], "numeric(9,2)": ["-10000", "0"],
    "text": ["", "more than twelve bytes é"], "varchar": ["a"], "char(3)": ["a"], "name": ["n"],
    '"char"': ["x"], "bytea": ["\\x00ff"], "uuid": ["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"],
    "date": ["0044-03-15 BC", "infinity"], "time": ["24:00"], "timetz": ["01:02+05:30"],
    "timestamp": ["1999-12-31 23:59:59.5", "-infinity"], "timestamptz": ["2024-02-29 01:02+03"],
    "interval": ["-1 year 2 days 3.5 s"], "json": ['{"a":  1}'], "jsonb": ['{"b": [1.0, null]}'],
    "jsonpath": ["$.a[*]"], "regtype": ["int4"], "regclass": ["pg_class"], "int2vector": ["1 2"],
    "int4[]": ["{}", "{{1,NULL},{3,4}}", "[0:1]={1,2}"], "text[]": ['{"a b",NULL}'],
    "numeric[]": ["{1.50}"], "timestamptz[]": ["{2024-02-29}"],
}


@pytest.mark.parametrize("name", VALUES)
def test_binary_values_travel_both_ways(gateway, reference, name):
    rows = ", ".join(f"('{text}'::{name})" for text in VALUES[name])
    ask = run(f"VALUES {rows}, (NULL)", results=[1])
    sent = converse(reference.port, reference.name, ask)
    assert converse(gateway.port, "pg", ask) == sent
    values = [reply[1][6:] for reply in sent if reply[0] == "D"][:len(VALUES[name])]
    echo = [part for value in values for part in run(f"SELECT $1::{name}", value, formats=[1])]
    assert converse(gateway.port, "pg", echo) == converse(reference.port, reference.name, echo)

    choose = random.Random(name)
    with Wire(gateway.port, "pg") as wire:
        for _ in range(40):
            value = damaged(choose.choice(values), choose)
            replies = wire.exchange(*run(f"SELECT $1::{name}", value, formats=[1]))
            assert kinds(replies) in ("12TDCZ", "1EZ", "12TEZ")


def damaged(data, choose):
    at = choose.randint(0, len(data))
    put = choose.choice([b"", b"\0", b"\xff", b"\x7f", choose.randbytes(1)])
    return data[:at] + put + data[at + choose.choice([0, 1, 1, 1, 9]):]


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_messages_leaves_a_usable_session(gateway, seed):
    choose = random.Random(seed)
    pool = [sent for name, conversation in CONVERSATIONS.items() if name != "other encodings"
            for sent in conversation]
    with Wire(gateway.port, "pg") as wire:
        for _ in range(150):
            start = choose.randrange(len(pool))
            some = pool[start:start + choose.randint(1, 8)] + choose.sample(pool, 2)
            wire.send(*(message(chr(sent[0]), damaged(sent[5:], choose)) if choose.random() < 0.1
                        else sent for sent in some))
        wire.send(SYNC, query("ROLLBACK"), query("SELECT 'the end'"))
        while b"the end" not in wire.exchange(until="D")[-1][1]:
            pass


def test_statements_and_cursors_are_listed(gateway, reference):
    answers = []
    for server in gateway, reference:
        with server.connect() as connection:
            connection.execute("PREPARE p(int8) AS SELECT $1, $2::text")
            connection.execute("DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT 1")
            answers.append([connection.execute(sql).fetchall() for sql in (
                "SELECT name, right(statement, 19), parameter_types FROM pg_prepared_statements",
                "SELECT name, is_holdable, is_binary, is_scrollable FROM pg_cursors")])
    assert answers[0] == answers[1]


def test_activity_shows_the_statement(gateway):
    sql = "SELECT query FROM pg_stat_activity WHERE pid = pg_backend_pid() --" + "é" * 600
    assert gateway.run(sql) == [(sql.encode()[:1023].decode(errors="ignore"),)]
