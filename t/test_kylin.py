"""What is particular to Kylin, on the stand-in, through the APIs of versions 4 and 5."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from lib.answers import ask
from lib.certificates import make_certificates
from lib.conformance import PUSH_ALL, eventually, on
from lib.lab import HOST, wait_until
from lib.relay import Relay
from lib.tls_front import TlsFront

pytestmark = on("kylin")

SALES = {"region": "text", "grp": "int", "buyer": "bigint", "visitor": "bigint", "price": "decimal",
         "units": "bigint"}
MEASURES = [("SUM", "PRICE", "decimal(19,2)"), ("COUNT", "PRICE", "bigint"),
            ("SUM", "UNITS", "bigint"), ("COUNT_DISTINCT", "BUYER", "bitmap"),
            ("COUNT_DISTINCT", "VISITOR", "hllc(10)"), ("TOP_N", "VISITOR", "topn(100, 4)")]
REGIONS = ["north", "south", "a != b", None]
DISTINCT_BUYERS = "SELECT region, count(DISTINCT buyer) FROM {} GROUP BY region"


@pytest.fixture(params=[4, 5])
def version(request):
    return request.param


@pytest.fixture
def cube(trial, version):
    """A gateway to a project with the fact table `sales`."""
    if not hasattr(trial, "cubes"):
        rows = [(REGIONS[i % 4], i % 5 + 1, i % 37, i % 11, Decimal(i) / 4, i) for i in range(600)]
        trial.load("sales", SALES, [(*row[:4], round(row[4], 2), row[5]) for row in rows],
                   dimensions=["REGION", "GRP"],
                   measures=[dict(zip(("expression", "column", "type"), m)) for m in MEASURES])
        trial.cubes = {4: trial.start_gateway(),
                       5: trial.start_gateway(trial.subject.version_5_port)}
    return trial.cubes[version]


def last_statement(trial):
    return trial.subject.call("/log")[-2]


def test_joins_and_aggregates_go_whole(trial, cube):
    sql = ("SELECT l.name, sum(price) AS sum, count(*) AS count, sum(units) AS rank, avg(price) "
           "FROM sales s JOIN (SELECT id, name FROM samples) l ON s.grp = l.id "
           "WHERE region = 'north' GROUP BY l.name")
    trial.check(sql, gateway=cube, settings=["on"])
    assert trial.ask(sql, cube).rows
    sent = last_statement(trial)
    assert '"DEFAULT"."SALES"' in sent and " JOIN " in sent and "GROUP BY" in sent


def test_groups_join_another_source(trial, cube):
    trial.check("SELECT o.name, total FROM other.samples o JOIN "
                "(SELECT grp, sum(price) AS total FROM sales GROUP BY grp) s ON s.grp = o.id",
                "SELECT o.name, sum(s.price) FROM sales s JOIN other.samples o ON s.grp = o.id "
                "GROUP BY o.name",
                "SELECT grp, rank() OVER (ORDER BY sum(price)) FROM sales GROUP BY grp",
                "SELECT DISTINCT region FROM sales",
                gateway=cube, settings=["on"])


def test_the_blacklist_keeps_count_distinct_whole(trial, cube):
    trial.check(DISTINCT_BUYERS.format("sales"), gateway=cube, settings=["on"])
    assert 'count(DISTINCT t1."BUYER")' in last_statement(trial)

    both = f"{DISTINCT_BUYERS.format('sales')} UNION ALL {DISTINCT_BUYERS.format('other.sales')}"
    plan = [row[0] for row in trial.ask(f"{PUSH_ALL}; EXPLAIN {both}", cube).rows]
    requests = [line for line in plan if "Request:" in line]
    assert ["DISTINCT" in line for line in requests] == [True, False], plan
    assert [line.count("GROUP BY") for line in requests] == [1, 2], plan


def test_without_the_blacklist_no_cube_matches(trial, cube):
    gateway = trial.start_gateway(changes={"blacklist": "ship_table"})
    answer = trial.ask(DISTINCT_BUYERS.format("sales"), gateway)
    assert answer.sqlstate == "0A000" and "No realization found" in answer.message


@pytest.mark.parametrize("sql", [
    "SELECT region, grp FROM sales",
    "SELECT count(*) FROM (SELECT grp FROM sales LIMIT 100) s",
    "SELECT string_agg(region, ',') FROM sales",
    "SELECT stddev(grp) FROM sales",
    "SET pushdown = off; SELECT count(*) FROM sales",
])
def test_cube_rows_never_pass_for_source_rows(trial, cube, version, sql):
    answer = trial.ask(sql, cube)
    assert answer.sqlstate == "0A000"
    assert ("cube rows" if version == 4 else "no cube matches") in answer.message


def test_the_stand_in_has_the_traps(trial, cube):
    def rows(sql):
        return trial.subject.call("/kylin/api/query", {"sql": sql})["results"]

    assert len(rows('SELECT grp FROM "DEFAULT"."SALES"')) == 20
    assert len(rows('SELECT id FROM "DEFAULT".many')) == 50
    assert rows("""SELECT count(*) FROM "DEFAULT".sales WHERE region = 'a != b'""") == [["0"]]


def test_text_that_kylin_would_rewrite_is_not_sent(trial, cube):
    trial.check("SELECT id FROM samples WHERE name <> 'a != b'",
                "SELECT sum(1) FROM samples WHERE id < 0", gateway=cube)
    trial.check("SELECT count(*) FROM sales WHERE region = 'a != b'",
                "SELECT sum(price) FROM sales WHERE md5(region) > '8'",
                gateway=cube, settings=["on"])


def test_an_answer_past_the_cap_is_refused(trial):
    gateway = trial.start_gateway(changes={"kylin.max-rows": 100})
    assert len(trial.ask("SELECT id FROM many WHERE id <= 100", gateway).rows) == 100
    answer = trial.ask("SELECT id FROM many WHERE id <= 101", gateway)
    assert answer.sqlstate == "54000" and "kylin.max-rows" in answer.message


@pytest.mark.parametrize("sql, measure, estimate", [
    ("SELECT count(DISTINCT visitor) FROM sales", "hllc(10)", ("11",)),
    ("SELECT visitor, sum(units) FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 1", "topn",
     ("5", "16610"))])
def test_an_estimate_must_be_asked_for(trial, cube, sql, measure, estimate):
    answer = trial.ask(sql, cube)
    assert answer.sqlstate == "0A000" and measure in answer.message
    gateway = trial.start_gateway(changes={"kylin.allow-approximate": "true"})
    assert trial.ask(sql, gateway).rows == [estimate]


@pytest.mark.parametrize("version", [4])
def test_the_cubes_of_a_hybrid_are_checked(trial, cube):
    answer = trial.ask("SELECT count(DISTINCT visitor) FROM sales WHERE region <> 'hybrid'", cube)
    assert answer.sqlstate == "0A000" and "hllc(10)" in answer.message
    trial.check("SELECT count(DISTINCT buyer) FROM sales WHERE region <> 'hybrid'",
                gateway=cube, settings=["on"])


def test_version_5_is_told_to_stop(trial):
    with Relay(trial.subject.version_5_port) as relay, ThreadPoolExecutor() as pool, \
            trial.connect(trial.start_gateway(relay.port)) as connection:
        relay.stall_after(100000)
        pending = pool.submit(ask, connection, "SELECT note FROM many")
        assert relay.tripped.wait(30)
        started = trial.subject.call("/log")[-1].removeprefix("id ")
        connection.cancel()
        assert pending.result(30).sqlstate == "57014"
        assert started and eventually(lambda: f"stop {started}" in trial.subject.call("/log"))


def running(trial):
    return trial.subject.call("/kylin/api/query/runningQueries")


@pytest.mark.parametrize("others", [0, 1])
def test_version_4_is_told_to_stop_a_query_that_cannot_be_another(trial, others):
    sql = "SELECT id FROM samples WHERE name = 'slow'"
    with ThreadPoolExecutor() as pool, trial.connect() as connection:
        ask(connection, "TABLE samples")
        pending = pool.submit(ask, connection, sql)
        innocent = [pool.submit(trial.ask, sql) for _ in range(others)]
        assert eventually(lambda: len(running(trial)) == 1 + others)
        connection.cancel()
        assert pending.result(30).sqlstate == "57014"
        assert others or not running(trial)
        assert not any(each.result(30).sqlstate for each in innocent)


def test_statistics_come_from_kylin(trial, cube):
    def planned(sql):
        return trial.scans(sql, cube)[0]["Plan Rows"]

    assert planned("TABLE many") == 20000
    assert planned("SELECT grp, count(*) FROM sales GROUP BY grp") == 5
    plan = trial.ask("SET pushdown = off; EXPLAIN SELECT grp FROM sales", cube)
    assert "rows=600 " in plan.rows[0][0]


def test_an_answer_of_many_pages(trial, cube, version):
    """It has 25 MB, in rows whose text looks like the JSON around them."""
    if version == 4:
        text = '\\"],["results":[' * 300
        trial.load("wordy", {"id": "int", "body": "text"}, [(i, f"{i}{text}") for i in range(4000)])
    wait_until(lambda: not trial.ask("SELECT FROM wordy LIMIT 0", cube).sqlstate)
    trial.check("SELECT id, md5(body) FROM wordy", gateway=cube, settings=["on"])
    gateway = trial.start_gateway(changes={"kylin.max-rows": 3999})
    assert trial.ask("SELECT md5(body) FROM wordy", gateway).sqlstate == "54000"


@pytest.mark.parametrize("authority, sqlstate", [("server", None), ("other", "08001")])
def test_tls_is_verified(trial, authority, sqlstate):
    certificates, port = make_certificates(trial.lab), trial.lab.free_port()
    options = f"SSL=true&SSLTrustStorePath={certificates}/{authority}.crt"
    gateway = trial.start_gateway(
        changes={"connection-url": f"jdbc:kylin://{HOST}:{port}/shop?{options}"})
    with TlsFront(certificates, (HOST, port), (HOST, trial.subject.port)) as front:
        assert (trial.ask("TABLE samples", gateway).sqlstate or None) == sqlstate
        assert bool(front.sessions) != bool(sqlstate)
