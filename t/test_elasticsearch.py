"""What is particular to Elasticsearch, on OpenSearch.  test_conformance.py has the rest."""

import pytest

from lib.certificates import make_certificates
from lib.conformance import on
from lib.lab import HOST
from lib.tls_front import TlsFront
from subjects.opensearch import TEXT

pytestmark = on("opensearch")
KEYWORD = {"type": "keyword"}
LONG = {"type": "long"}


def both(trial, table, field, type_name, stored, values=None, **options):
    """An index with the fields `id` and `v`, and its copy in PostgreSQL.  Each value is there
    fifty times, so that work on it is worth pushing."""
    trial.subject.create(table, {"id": LONG, "v": field},
                         ({"id": i, "v": v} for i, v in enumerate(stored * 50)), **options)
    trial.theirs.execute(f"CREATE TABLE {table} (id int8, v {type_name})")
    with trial.theirs.cursor().copy(f"COPY {table} FROM STDIN") as copy:
        for row in enumerate((values or stored) * 50):
            copy.write_row(row)


def all_work(table, *constants):
    return [*(f"SELECT id FROM {table} WHERE v {op} {constant}"
              for op in ("=", "<>", "<", "<=", ">", ">=") for constant in constants),
            f"SELECT id, v FROM {table}", f"SELECT id FROM {table} WHERE v IS NULL",
            f"SELECT count(v), min(v), max(v) FROM {table}",
            f"SELECT id FROM {table} ORDER BY v DESC, id LIMIT 60"]


WORDS = ["New York", "new york", "York", "x" * 300, "", None]
SETTINGS = {"analysis": {"normalizer": {"lower": {"filter": ["lowercase"]}}}}


@pytest.mark.parametrize("name, field", [
    ("analysed", {"type": "text"}), ("dynamic", TEXT),
    ("normalized", {**KEYWORD, "normalizer": "lower"}), ("short", {**KEYWORD, "ignore_above": 5}),
    ("defaulted", {**KEYWORD, "null_value": "York"}), ("unindexed", {**KEYWORD, "index": False}),
    ("unsorted", {**KEYWORD, "doc_values": False})])
def test_text_that_the_index_holds_differently(trial, name, field):
    both(trial, name, field, "text", WORDS, settings=SETTINGS)
    trial.check(f"SELECT v, count(*) FROM {name} GROUP BY v",
                f"SELECT id FROM {name} WHERE v LIKE 'x%'",
                *all_work(name, "'York'", "'new york'", f"'{'x' * 300}'"), settings=["on"])


def test_text_is_grouped_by_its_keyword_while_that_has_every_value(trial):
    assert trial.sent_rows("SELECT name, count(*), avg(big) FROM many GROUP BY name") == 13
    assert trial.sent_rows("SELECT id FROM many WHERE note LIKE 'note 1999_ %'") == 10


@pytest.mark.parametrize("field, type_name, values", [
    (KEYWORD, "text", ["a", "A", "{", "", None]), (LONG, "int8", [2**63 - 1, -2**63, 0, 0, None])])
def test_a_few_groups_are_terms(trial, field, type_name, values):
    both(trial, f"few_{type_name}", field, type_name, values)
    sql = f"SELECT v, count(*), count(v), sum(id) FROM few_{type_name} GROUP BY v"
    assert '"nulls":{"missing"' in str(trial.rows(f"EXPLAIN {sql}"))
    trial.check(sql, sql.replace("GROUP", "WHERE id > 246 GROUP"), settings=["on"])


def test_more_groups_than_the_sample_shows(trial):
    trial.subject.create("late", {"v": LONG}, ({"v": max(i, 4000)} for i in range(6500)))
    sql = "SELECT count(*), sum(n) FROM (SELECT v, count(*) n FROM late GROUP BY v) g"
    assert '"terms":{"field":"v","size"' in str(trial.rows(f"EXPLAIN {sql}"))
    assert trial.rows(sql) == [("2500", "6500")]


def test_more_groups_than_a_page(trial):
    trial.subject.create("pairs", {"v": LONG}, ({"v": i // 3} for i in range(31500)))
    assert trial.rows("SELECT count(*), min(n), max(n) FROM "
                      "(SELECT v, count(*) n FROM pairs GROUP BY v) g") == [("10500", "3", "3")]


def test_source_is_read_as_it_was_indexed(trial):
    both(trial, "coerced", {"type": "byte"}, "int2", ["5", 5, 6.0, "", -128], [5, 5, 6, None, -128])
    both(trial, "floats", {"type": "float"}, "float4", [0.1, 1 / 3, 0.0, -0.0, "2.5", None])
    both(trial, "dates", {"type": "date"}, "timestamptz",
         ["2020", "2020-03-04T05", 1583298000123, "2020-03-04T06:00:00.123999+0100", -1],
         ["2020-01-01", "2020-03-04 05:00", *["2020-03-04 05:00:00.123"] * 2,
          "1969-12-31 23:59:59.999"])
    both(trial, "formatted", {"type": "date", "format": "dd/MM/yyyy||epoch_second"}, "timestamptz",
         ["04/03/2020", 86400, None], ["2020-03-04", "1970-01-02", None])
    trial.check(*all_work("coerced", "5", "300", "-129"),
                *all_work("floats", "0.1", "0.1::real", "0", "1e300"),
                *all_work("dates", "'2020-03-04 05:00:00.123'", "'infinity'"),
                *all_work("formatted", "'2020-03-04'"), settings=["on"])


def test_a_whole_second_does_not_stand_for_its_fractions(trial):
    both(trial, "seconds", {"type": "date"}, "timestamptz",
         [f"{day}T05:00:00{fraction}Z" for day in ("2020-03-04", "1969-12-31")
          for fraction in ("", ".001", ".5", ".999")])
    trial.check(*all_work("seconds", "'2020-03-04 05:00'", "'2020-03-04 05:00:00.0004'",
                          "'1969-12-31 05:00'", "'1969-12-31 05:00:00.5'"), settings=["on"])


def test_ids_that_no_document_can_have(trial):
    assert trial.rows(f"SELECT count(*) FROM many WHERE _id IN ('', '1', '{'x' * 600}')") == [
        ("1",)]
    assert not trial.rows("SELECT id FROM many WHERE _id = ''")


def test_numbers_that_the_index_holds_differently(trial):
    both(trial, "halves", {"type": "half_float"}, "float4", [0.1, 0.10001, 2049, 2048, None])
    both(trial, "scaled", {"type": "scaled_float", "scaling_factor": 10}, "float8", [0.11, 0.12])
    trial.check(*all_work("halves", "0.1::real", "2048"), *all_work("scaled", "0.11"),
                settings=["on"])
    trial.subject.create("lenient", {"v": {**LONG, "ignore_malformed": True}},
                         [{"v": "seven"}] + [{"v": 7}] * 500)
    assert 'column "v"' in trial.ask("SELECT count(*) FROM lenient WHERE v IS NULL").message


def test_keywords_order_by_their_bytes(trial):
    both(trial, "planes", KEYWORD, "text", ["\uff21", "🚢", "z", "é", None])
    trial.check(*all_work("planes", "'\uff21'"), settings=["on"])


def test_more_values_than_a_terms_query_takes(trial):
    sql = f"SELECT id FROM many WHERE id IN ({', '.join(map(str, range(-139900, 100, 2)))})"
    assert trial.sent_rows(sql) == len(trial.rows(sql)) == 49


def test_more_clauses_than_a_query_takes(trial):
    pairs = [f"(id = {i} AND big <> {i})" for i in range(700)]
    large, small = (f"SELECT id FROM many WHERE {' OR '.join(pairs[:n])}" for n in (700, 133))
    times = ", ".join(f"'{1800 + i}-01-01'" for i in range(399))
    trial.check(large, small, f"SELECT id FROM samples WHERE sent NOT IN ({times})",
                settings=["on"])
    assert trial.sent_rows(small) < 133


def test_patterns(trial):
    both(trial, "likes", KEYWORD, "text", ["", "a*", "a?", "a\\", "a\nb", "🚢", "a%", "A", None])
    trial.check(*(f"SELECT id FROM likes WHERE v {op} '{pattern}'" for op in ("LIKE", "NOT LIKE")
                  for pattern in ("", "%", "_", "a*", "a?%", "a%b", r"a\\", r"a\%")),
                settings=["on"])


def test_integers_beyond_doubles(trial):
    both(trial, "huge", LONG, "int8", [2**53 + 1, 2**63 - 1, None, -2**63, 3])
    trial.check("SELECT sum(v) FROM huge", *all_work("huge", "9007199254740993"))
    both(trial, "extreme", LONG, "int8", [2**63 - 1, None])
    trial.check("SELECT id FROM extreme ORDER BY v, id LIMIT 3")


def test_an_array_in_a_scalar_column_is_an_error(trial):
    documents = [{"id": i, "v": ["a", "b"] if i == 1500 else "a"} for i in range(2000)]
    trial.subject.create("tags", {"id": LONG, "v": KEYWORD}, documents)
    for sql in ("v FROM tags", "v, count(*) FROM tags GROUP BY v", "count(v) FROM tags",
                "id FROM tags WHERE v = 'b'", "count(*) FROM tags WHERE v = 'b'"):
        assert 'column "v" of table "tags"' in trial.ask(f"SELECT {sql}").message, sql
    assert trial.rows("SELECT count(id) FROM tags") == [("2000",)]
    trial.subject.create("declared", {"id": LONG, "v": KEYWORD}, documents,
                         _meta={"trino": {"v": {"isArray": True}}})
    assert trial.rows("SELECT v FROM declared WHERE v ? 'b'") == [('["a", "b"]',)]


def test_objects_are_jsonb_however_they_are_spelt(trial):
    trial.subject.create("objects", {"n": {"type": "nested"}}, [
        {"o": {"a": 1}, "n": [{"x": 1}]}, {"o.b": 2.5, "o": {"a": 3}}, {"o.b": 4}])
    assert trial.rows("SELECT * FROM objects ORDER BY _id") == [
        ('[{"x": 1}]', '{"a": 1}'), (None, '{"a": 3, "b": 2.5}'), (None, '{"b": 4}')]
    assert trial.rows("SELECT _source FROM objects WHERE _id = '2'") == [('{"o.b": 4}',)]


def test_aliases_and_patterns(trial):
    trial.subject.create("log-1", {"n": {"type": "short"}, "v": LONG}, [{"n": 1, "v": 5}])
    trial.subject.create("log-2", {"n": LONG, "v": KEYWORD, "late": LONG},
                         [{"n": 2**40, "v": "5", "late": 1}])
    trial.subject.call("PUT", "log-*/_alias/logs")
    for table in "logs", '"log-*"':
        assert trial.rows(f"SELECT n, v FROM {table} WHERE n < 2e12 ORDER BY late LIMIT 2") == [
            (str(2**40), '"5"'), ("1", "5")]
    assert trial.ask('SELECT * FROM "nothing-*"').sqlstate == "42P01"


def test_microseconds_beside_an_index_of_milliseconds(trial):
    for i, kind in enumerate(["date", "date_nanos", "date"]):
        trial.subject.create(f"tick-{i}", {"v": {"type": kind}},
                             [{"v": f"2020-03-04T05:00:00.123{i % 2}Z"}])
    assert trial.rows('SELECT max(v)::time FROM "tick-*"') == [("05:00:00.1231",)]


def test_match_and_score(trial):
    trial.subject.create("books", {"title": {"type": "text"}, "year": LONG}, [
        {"title": "The Quick Fox and the hound", "year": 1}, {"title": "fox, fox!", "year": 2},
        {"title": "Hounds", "year": 3}, {"year": 4}])
    assert trial.rows("SELECT year, _score > 0 FROM books WHERE match(title, 'FOX') "
                      "ORDER BY _score DESC LIMIT 5") == [("2", "t"), ("1", "t")]
    assert trial.rows("SELECT year FROM books WHERE NOT match(title, 'fox')") == [("3",)]
    assert trial.rows("SELECT count(*) FROM books WHERE match(title, 'quick') OR year = 4") == [
        ("2",)]
    assert trial.ask("SELECT match(title, 'fox') FROM books").sqlstate == "0A000"


def test_slices_cover_an_index(trial):
    trial.subject.create("sliced", {"v": LONG}, ({"v": i} for i in range(52000)),
                         {"number_of_shards": 3})
    sql = "SELECT count(*), sum(v % 100000) FROM sliced"
    assert trial.rows(sql) == [("52000", str(sum(range(52000))))]
    assert trial.scans(sql)[0]["Splits"] > 1


@pytest.mark.parametrize("changes, words", [
    ({}, None), ({"host": "localhost", "tls.verify-hostnames": "false"}, None),
    ({"host": "localhost"}, "certificate"), ({"tls.truststore-path": "other.crt"}, "certificate"),
    ({"auth.password": "wrong-secret"}, "refused the login")])
def test_a_login_over_verified_tls(trial, changes, words):
    certificates, port = make_certificates(trial.lab), trial.lab.free_port()
    keys = {"tls.enabled": "true", "tls.truststore-path": "server.crt", "auth.user": "ann",
            "auth.password": "right", **changes}
    keys["tls.truststore-path"] = certificates / keys["tls.truststore-path"]
    gateway = trial.start_gateway(port, {f"opensearch.{key}": keys[key] for key in keys})
    with TlsFront(certificates, (HOST, port), (HOST, trial.subject.port), "ann:right"):
        if not words:
            return trial.check("SELECT id, note FROM many", gateway=gateway, settings=["on"])
        answer = trial.ask("TABLE many", gateway)
    assert answer.sqlstate == "08001" and words in answer.message, answer.message
    assert "wrong-secret" not in answer.message + gateway.process.log()
