"""Statements that go to a Trino cluster which has the same PostgreSQL mounted."""

import pytest

from lib.answers import ask, difference
from lib.conformance import on
from lib.gateway import Gateway, add_user
from lib.sources import USER

pytestmark = on("trino")

TABLES = """
CREATE SCHEMA offload;
CREATE TABLE offload.sales AS SELECT n AS id, n % 50 AS shop, (n * 0.37)::numeric(12, 2) AS total,
    md5(n::text) AS note, n::numeric / 3 AS loose FROM generate_series(1, 5000) n;
CREATE TABLE offload.shops AS SELECT n AS id, 'shop ' || n AS name FROM generate_series(0, 49) n;
CREATE TABLE offload."Shops" AS SELECT 1 AS id;
ANALYZE offload.sales, offload.shops;
"""
# Two catalogs, so that the join needs either the gateway or the cluster.
BIG = ("SELECT name, avg(total), count(DISTINCT note) FROM east.offload.sales s "
       "JOIN west.offload.shops p ON p.id = s.shop AND s.note > p.name OR s.id = p.id GROUP BY 1")
SMALL = "SELECT total FROM east.offload.sales WHERE id = 7"


@pytest.fixture
def catalogs(trial, reference):
    if not reference.run("SELECT 1 FROM pg_namespace WHERE nspname = 'offload'"):
        reference.run(TABLES)
        trial.subject.run(
            f"CREATE CATALOG far USING postgresql WITH (\"connection-user\" = '{USER}', "
            f"\"connection-url\" = '{reference.properties['connection-url']}')")
    mounted = {**reference.properties, "offload.mounted-as": "far"}
    return {"east": mounted, "west": mounted, "near": reference,
            "cluster": trial.subject.properties(trial.subject.port, path="")}


@pytest.fixture
def start(catalogs, start_gateway):
    keys = {"offload.catalog": "cluster", "offload.threshold": "50kB"}
    return lambda **changes: start_gateway({**catalogs, **changes}, keys).connect()


def plan(connection, sql):
    return "\n".join(line for line, in connection.execute(f"EXPLAIN {sql}"))


def test_size_and_the_setting_decide(start):
    ours = start()
    assert "Execution: local (about 0.0 MB to read, within" in plan(ours, SMALL)
    assert "Execution: cluster cluster (about 0.2 MB to read, over" in plan(ours, BIG)
    ours.execute("SET execution = local")
    assert "Execution: local (execution = local)" in plan(ours, BIG)
    ours.execute("SET execution = cluster")
    assert "Execution: cluster cluster (execution = cluster)" in plan(ours, SMALL)
    assert "but no table is mounted" in plan(ours, "TABLE near.offload.shops")


@pytest.mark.parametrize("sql, said", [
    (BIG, '"far"."offload"."shops"'),
    ("SELECT shop, sum(total) / 7, max(initcap(note)) FROM east.offload.sales GROUP BY 1", '"far"'),
    ("SELECT count(*) FROM east.offload.sales s JOIN near.offload.shops USING (id)", '"far"'),
    ("SELECT sum(loose) FROM east.offload.sales", "column loose of sales has another type there"),
    ('TABLE east.offload."Shops"', "there is no table cluster.far__offload.Shops"),
])
def test_the_answer_is_the_same(start, sql, said):
    ours = start()
    ours.execute("SET execution = local")
    local = ask(ours, sql)
    ours.execute("SET execution = cluster")
    assert said in plan(ours, sql)
    assert local.rows and not difference(local, ask(ours, sql), ordered=False)


def test_a_snapshot_keeps_a_statement_here(start):
    ours = start()
    ours.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    assert "but the cluster cannot read at this transaction's snapshots" in plan(ours, BIG)
    ours.execute("SET execution = cluster")
    assert ask(ours, BIG).sqlstate == "0A000"


def test_without_its_cluster(start, start_gateway, trial, lab):
    ours = start(cluster=trial.subject.properties(lab.free_port(), path=""))
    assert "Execution: local (about" in plan(ours, BIG)
    assert len(ask(ours, BIG).rows) == 49
    ours.execute("SET execution = cluster")
    assert 'catalog "cluster"' in ask(ours, BIG).message
    assert "offload.catalog" in ask(start_gateway({}).connect(),
                                    "SET execution = cluster; SELECT 1").message


def test_rights_apply_first(catalogs, lab):
    data = lab.folder("data")
    add_user(data, "bob")
    with Gateway(lab, catalogs, {"offload.catalog": "cluster"}, args=(), data=data) as gateway:
        (gateway.etc / "access.sql").write_text("GRANT SELECT (id, total) ON east.offload.sales "
                                                "TO bob;")
        bob = gateway.connect(user="bob", password="x", options="-c execution=cluster")
        assert ask(bob, SMALL).rows == [("2.59",)]
        for sql in BIG, "TABLE cluster.far__offload.sales":
            assert ask(bob, sql).sqlstate == "42501"
