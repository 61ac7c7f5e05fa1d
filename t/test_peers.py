"""Gateways as each other's sources."""

import pytest

from lib.certificates import make_certificates
from lib.conformance import on
from lib.gateway import Gateway, run_ferryql
from lib.lab import HOST
from subjects.gateway import peer_properties


def error_of(gateway, sql):
    answer = gateway.ask(sql)
    return answer.sqlstate, answer.message


def test_all_catalogs_are_visible_and_joined_there(gateway, start_gateway):
    near = start_gateway({"east": peer_properties(gateway.port)})
    schemas = {row[0] for row in near.run("SHOW SCHEMAS FROM east")}
    assert {"pg__public", "mysql__test", "sqlite__main"} <= schemas
    sql = ("SELECT k.label, count(*) FROM {}pg__public.events e JOIN {}mysql__test.kinds k "
           "ON k.id = e.grp GROUP BY 1 ORDER BY 1")
    assert near.run(sql.format("east.", "east.")) == gateway.run(sql.format("", ""))
    plan = [row[0] for row in near.run("EXPLAIN " + sql.format("east.", "east."))]
    requests = [line for line in plan if "Request:" in line]
    assert len(requests) == 1 and " JOIN " in requests[0] and "GROUP BY" in requests[0], plan


def test_a_chain_of_three(gateway, start_gateway):
    middle = start_gateway({"east": peer_properties(gateway.port, "mysql")})
    near = start_gateway({"hub": peer_properties(middle.port)})
    assert near.run("SELECT count(*) FROM hub.east__test.items") == [(12,)]


def test_a_source_that_is_down_over_there_is_named(lab, start_gateway):
    url = f"jdbc:postgresql://{HOST}:{lab.free_port()}/shop"
    far = start_gateway({"shop": {"connector.name": "postgresql", "connection-url": url}})
    near = start_gateway({"east": peer_properties(far.port)})
    _, message = error_of(near, "SELECT * FROM east.shop__public.orders")
    assert 'catalog "east"' in message and 'catalog "shop": could not connect' in message


def ring(lab, pg, size, catalog=""):
    ports = [lab.free_port() for _ in range(size)]
    return [Gateway(lab, {"shop": pg, "next": peer_properties(ports[(i + 1) % size], catalog)},
                    port=port) for i, port in enumerate(ports)]


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_loop_is_detected(lab, pg, size, request):
    gateways = ring(lab, pg, size)
    for gateway in gateways:
        request.addfinalizer(gateway.stop)
    sqlstate, message = error_of(gateways[0], "SELECT * FROM next.shop__public.items")
    assert sqlstate == "42P19" and "loop" in message
    assert gateways[0].run("SELECT count(*) FROM shop.public.items") == [(12,)]


def test_two_gateways_can_read_one_catalog_of_each_other(lab, pg):
    first, second = ring(lab, pg, 2, "shop")
    with first, second:
        for gateway in first, second:
            assert gateway.run("SELECT count(*) FROM next.public.items") == [(12,)]


def test_postgresql_is_not_taken_for_a_gateway(pg, start_gateway):
    near = start_gateway({"east": peer_properties(pg.port, pg.name)})
    assert "not a FerryQL gateway" in error_of(near, "SELECT * FROM east.public.items")[1]


def test_the_other_gateway_asks_for_a_login(lab, pg, start_gateway):
    data = lab.folder("data")
    added = run_ferryql("user", "add", "test", "--admin", "--data", data, input="right-secret\n")
    assert added.returncode == 0, added.stderr
    far = start_gateway({"shop": pg}, args=(), data=data)
    keys = peer_properties(far.port)
    near = start_gateway({name: {**keys, "connection-password": f"{name}-secret"}
                          for name in ("right", "wrong")})
    assert near.run('SELECT count(*) FROM "right".shop__public.items') == [(12,)]
    sqlstate, message = error_of(near, "SELECT * FROM wrong.shop__public.items")
    assert sqlstate == "08001" and "wrong-secret" not in message


def test_the_other_gateways_certificate_is_verified(lab, pg, start_gateway):
    folder = make_certificates(lab)
    far = start_gateway({"shop": pg}, properties={"tls.certificate": folder / "server.crt",
                                                  "tls.key": folder / "server.key"})
    near = start_gateway({
        name: peer_properties(far.port, f"shop?sslmode=verify-full&sslrootcert={folder}/{name}.crt")
        for name in ("server", "other")})
    assert near.run("SELECT count(*) FROM server.public.items") == [(12,)]
    sqlstate, message = error_of(near, "SELECT * FROM other.public.items")
    assert sqlstate == "08001" and "certificate" in message


@on("ferryql")
def test_statistics_and_indexes_come_along(trial):
    plan = trial.ask("EXPLAIN SELECT note FROM many WHERE big = 5").rows
    assert "rows=20 " in plan[0][0], plan
