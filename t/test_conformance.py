"""What every connector must do, on each source in t/subjects/."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lib.answers import ask
from lib.conformance import SAMPLE_COLUMNS, SUBJECTS, eventually, find_subjects, on

NAMES = find_subjects()
# Well into the reply to a scan of `many`.
MID_RESULT = 500000
SCAN = "SELECT * FROM many"

CONSTANTS = {
    "grp": ["1", "-1", "1.5", "3000000000"],
    "big": ["10", "9007199254740993", "9223372036854775807"],
    "price": ["19.99", "0.1", "0.105", "-5"],
    "ratio": ["0.5", "0.30000000000000004", "1e100", "'NaN'"],
    "name": ["'apple'", "''", "'äpple'", "'Zebra'", "'it''s \"q\" \\ 100%_'"],
    "flag": ["true"],
    "born": ["'2024-02-29'", "'1970-01-01'", "'infinity'"],
    "seen": ["'2024-02-29 12:30:45.123'", "'2024-02-29 12:30:45.1231'", "'1970-01-01'"],
    "sent": ["'2024-02-29 21:30:45.123+09'", "'2000-01-01'"],
    "bytes": ["'\\x00ff'", "'a'"],
}
QUERIES = [
    "SELECT id FROM samples WHERE name LIKE 'app%' OR name LIKE '_ebra'",
    "SELECT id FROM samples WHERE name NOT LIKE '%e' AND name NOT LIKE '%\\%\\_'",
    "SELECT id FROM samples WHERE NOT (grp = 1 OR name = 'zebra')",
    "SELECT id FROM samples WHERE grp >= 1 AND grp < 3 AND grp <> 2",
    "SELECT id FROM many WHERE id >= 500 AND id < 500",
    "SELECT id FROM many WHERE 500 > id AND id BETWEEN 500 AND 600",
    "SELECT id FROM samples WHERE grp IS DISTINCT FROM 1",
    "SELECT id FROM samples WHERE grp NOT IN (1, NULL) OR id < grp + 1",
    "SELECT id FROM samples WHERE id IN (3, 1, 3, 99) OR id BETWEEN 9 AND 10",
    "SELECT id FROM samples WHERE CASE WHEN name = 'apple' THEN 0 ELSE 1 END = 1",
    "SELECT id, grp > 1, coalesce(grp, 0) * 2, name || '!', length(name) FROM samples",
    "SELECT count(*), count(grp), count(DISTINCT name), sum(grp), avg(grp), sum(big) FROM samples",
    "SELECT count(*), sum(grp), min(grp) FROM samples WHERE id < 0",
    "SELECT grp, count(*) FILTER (WHERE big > 0) FROM samples GROUP BY grp HAVING count(*) > 1",
    "SELECT name, grp, count(*), sum(big), max(id) FROM many GROUP BY name, grp",
    "SELECT count(DISTINCT big), count(DISTINCT note) FROM many",
    "SELECT id FROM many ORDER BY big DESC, id LIMIT 5 OFFSET 3",
    "SELECT id FROM many ORDER BY id OFFSET 19990",
    "SELECT id FROM many ORDER BY id LIMIT 0",
    "SELECT count(*) FROM (SELECT FROM many WHERE grp = 3 LIMIT 2500) s",
    "SELECT a.id, b.id FROM samples a JOIN samples b ON a.name = b.name",
    "SELECT a.id, b.id FROM samples a LEFT JOIN samples b ON a.grp = b.id AND b.big > 0",
    "SELECT a.id, b.id FROM samples a FULL JOIN samples b ON a.grp = b.id",
    "SELECT id FROM samples a WHERE NOT EXISTS (SELECT FROM many b WHERE b.id = a.grp)",
    "SELECT id, name FROM samples UNION ALL SELECT id, name FROM many WHERE id < 3",
    "SELECT id, rank() OVER (PARTITION BY grp ORDER BY name) FROM samples",
]
# For each kind of work, a query and the most rows that the source should have to send.
PUSHED = {
    "lookup": ("SELECT id, note FROM many WHERE id = 77", 1),
    "filter": ("SELECT id, note FROM many WHERE big = 5 AND name = 'tag 3'", 2),
    "keys": ("SELECT m.note FROM many m JOIN other.many o USING (id) WHERE o.big = 5", 20),
    "limit": ("SELECT * FROM many LIMIT 3", 3),
    "top": ("SELECT id, note FROM many ORDER BY big DESC, id LIMIT 3", 3),
    "count": ("SELECT count(*) FROM many", 1),
    "aggregate": ("SELECT grp, count(*), max(id) FROM many GROUP BY grp", 7),
    "join": ("SELECT a.id FROM many a JOIN many b ON a.big = b.id AND a.id < b.big AND b.big < 5",
             4),
}


def subjects_with(attribute):
    return on(*(name for name in NAMES if getattr(SUBJECTS[name], attribute)))


def with_each(cases):
    """Runs a test on each subject, once for each of the cases that `cases(subject)` gives."""
    return pytest.mark.parametrize(
        "trial, case", [(name, case) for name in NAMES for case in cases(SUBJECTS[name])],
        indirect=["trial"])


def columns_of(subject):
    return [column for column in CONSTANTS if SAMPLE_COLUMNS[column] in subject.types]


def in_few_statements(clauses, size=8):
    """Some sources are slow to start a statement."""
    arms = [f"SELECT {number}, id FROM samples {clause}" for number, clause in enumerate(clauses)]
    return [" UNION ALL ".join(arms[first:first + size]) for first in range(0, len(arms), size)]


@on(*NAMES)
def test_types_and_nulls(trial):
    trial.check(f"SELECT id, {', '.join(columns_of(trial.subject))} FROM samples")


@on(*NAMES)
def test_tables_are_listed(trial):
    listed = trial.ask("SELECT lower(table_name) FROM information_schema.tables "
                       f"WHERE table_schema = 'source__{trial.subject.schema}'")
    assert {("samples",), ("many",), ("vacant",)} <= set(listed.rows), listed.message


@with_each(columns_of)
def test_work_on_each_type(trial, case):
    constants = CONSTANTS[case]
    conditions = [f"{case} {op} {value}" for op in ("=", "<>", "<", ">=") for value in constants]
    conditions += [f"{case} {test}" for test in ("IS NULL", "IS NOT NULL")]
    conditions += [f"{case} {test} ({', '.join(constants)})" for test in ("IN", "NOT IN")]
    orders = ("", "DESC", "NULLS FIRST", "DESC NULLS LAST")
    trial.check(*in_few_statements(f"WHERE {condition}" for condition in conditions),
                *(f"SELECT id FROM samples ORDER BY {case} {way}, id LIMIT 4" for way in orders),
                settings=["on"])
    trial.check(
        f"SELECT {case}, count(*) FROM samples GROUP BY {case}",
        f"SELECT count({case}), count(DISTINCT {case}) FROM samples",
        f"SELECT a.id, b.id FROM samples a JOIN other.samples b USING ({case}) WHERE b.id > 1")
    if case not in ("flag", "bytes"):
        trial.check(f"SELECT grp, min({case}), max({case}) FROM samples GROUP BY grp")
    if case in ("big", "price"):
        trial.check(f"SELECT grp, sum({case}), avg({case}) FROM samples GROUP BY grp")


@on(*NAMES)
def test_queries(trial):
    trial.check(*QUERIES)


@with_each(lambda subject: sorted(subject.pushes))
def test_work_reaches_the_source(trial, case):
    sql, most_rows = PUSHED[case]
    scans = trial.scans(sql)
    assert scans and sum(scan["Actual Rows"] for scan in scans) <= most_rows, scans
    if case != "limit":
        trial.check(sql)


@on(*NAMES)
def test_join_keys(trial):
    trial.check(*(f"SELECT count(*), sum(m.big) FROM many m JOIN other.many o USING ({key}) "
                  f"WHERE {condition}" for key, condition in [
                      ("id", "o.big < 100"), ("id", "o.big < 0"), ("note", "o.big = 7")]),
                "SELECT o.id, m.id FROM other.samples o LEFT JOIN many m ON m.id = o.big",
                "SELECT count(*) FROM many WHERE grp NOT IN (SELECT grp FROM other.samples)")


@on(*NAMES)
def test_an_empty_table(trial):
    trial.check("SELECT id, name FROM vacant", "SELECT count(*), max(id) FROM vacant",
                "SELECT name, count(*) FROM vacant GROUP BY name",
                "SELECT s.id, v.name FROM samples s LEFT JOIN vacant v USING (id)")


@on(*NAMES)
def test_a_result_of_many_pages(trial):
    trial.check("SELECT id, grp, big, name, note FROM many", settings=["on"])


@on(*NAMES)
def test_a_limit_leaves_the_source_idle(trial):
    assert len(trial.ask(f"{SCAN} WHERE md5(upper(note)) > '' LIMIT 3").rows) == 3
    assert eventually(lambda: not trial.subject.is_busy())


@subjects_with("port")
def test_cancel_stops_the_source(trial):
    relay, gateway = trial.relayed
    relay.stall_after(MID_RESULT)
    with trial.connect(gateway) as connection, ThreadPoolExecutor() as pool:
        try:
            pending = pool.submit(ask, connection, SCAN)
            assert relay.tripped.wait(30)
            start = time.monotonic()
            connection.cancel()
            assert pending.result(30).sqlstate == "57014"
            assert time.monotonic() - start < 10
            assert eventually(lambda: not trial.subject.is_busy())
        finally:
            relay.heal()
    trial.check("SELECT count(*) FROM samples", gateway=gateway)


@on("kafka", "opensearch", "redis")
def test_a_source_that_falls_silent_times_out(trial):
    with trial.subject.relay() as relay:
        gateway = trial.start_gateway(relay.port, {f"{trial.name}.request-timeout": "1s"})
        assert not trial.ask(f"EXPLAIN {SCAN}", gateway).sqlstate  # takes the statistics' sample
        relay.stall_after(MID_RESULT)
        assert "did not answer" in trial.ask(SCAN, gateway).message
    trial.subject.drop_cursors()


# After the tests that want the source idle: nothing can tell it to stop this query.
@subjects_with("port")
def test_a_source_that_dies_in_mid_result_is_an_error(trial):
    relay, gateway = trial.relayed
    relay.die_after(MID_RESULT)
    try:
        answer = trial.ask(SCAN, gateway)
        assert relay.tripped.is_set()
    finally:
        relay.heal()
        trial.subject.drop_cursors()
    assert answer.sqlstate and 'catalog "source"' in answer.message, answer.message
    trial.check("SELECT count(*) FROM samples", gateway=gateway)


@on("postgresql", "mysql", "mongodb", "redis", "opensearch", "kylin", "ferryql", "virtuoso")
def test_a_request_says_who_is_asking(trial):
    relay, gateway = trial.relayed
    relay.heard = b""
    trial.check("SELECT name FROM samples WHERE id > 3", gateway=gateway, settings=["on"])
    assert re.search(rb"ferryql[ ,]user=\w+[ ,]query_id=\d+", relay.heard)


@subjects_with("port")
def test_a_source_that_is_down_is_named(trial):
    answer = trial.ask(SCAN, trial.start_gateway(trial.lab.free_port()))
    assert answer.sqlstate == "08001" and 'catalog "source"' in answer.message, answer.message


@subjects_with("bad_login")
def test_a_bad_login_is_reported_without_the_password(trial):
    gateway = trial.start_gateway(changes=trial.subject.bad_login)
    answer = trial.ask(SCAN, gateway)
    assert answer.sqlstate == "08001", answer.message
    assert re.search("password|log ?in|authenticat", answer.message, re.IGNORECASE)
    assert "wrong-secret" not in answer.message + gateway.process.log()
