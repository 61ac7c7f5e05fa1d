"""How the hive connector reaches a metastore: addresses, versions, TLS, Kerberos, bad answers."""

import random
import ssl
import threading
import time

import pytest

from lib import thrift
from lib.answers import ask
from lib.certificates import make_certificates
from lib.gateway import run_ferryql, write_etc
from lib.kerberos import REALM
from lib.lab import HOST, Lab
from lib.metastore import Metastore, Proxy
from lib.thrift import I32, Number
from lib.warehouse import ROWS, spark_folder

pytestmark = pytest.mark.slow

COUNT = "SELECT count(*) FROM hive.default.spark_orc"
ALL_ROWS = [(len(ROWS),)]
COLUMNS = ("SELECT count(*) > 0 FROM information_schema.columns "
           "WHERE table_schema = 'hive__default'")


def failure(gateway, sql=COUNT):
    answer = gateway.ask(sql)
    return f"{answer.sqlstate} {answer.message}"


def without(*methods):
    return {method: lambda arguments, name=method: thrift.message(
        thrift.EXCEPTION, name, {1: f"Invalid method name: '{name}'", 2: Number(I32, 1)})
        for method in methods}


def uris(*ports):
    return {"hive.metastore.uri": ",".join(f"thrift://{HOST}:{port}" for port in ports)}


def test_further_addresses_are_fallbacks(lab, start_gateway, metastore):
    with Proxy(metastore) as first, Proxy(metastore) as second:
        gateway = start_gateway(
            {"hive": {**metastore.properties(), **uris(lab.free_port(), first.port, second.port)}})
        assert gateway.run(COUNT) == ALL_ROWS
        first.drop_links()
        assert gateway.run(COUNT) == ALL_ROWS and not second.calls
        first.stop()
        assert gateway.run(COUNT) == ALL_ROWS and second.calls
        second.stop()
        assert failure(gateway).startswith('08001 ERROR:  catalog "hive": could not connect')


def test_a_silent_metastore(start_gateway, metastore):
    reply = metastore.exchange("get_all_databases", {})
    with Proxy(metastore, {"get_all_databases": lambda _: b""}) as silent, Proxy(
            metastore, {"get_all_databases": lambda _: thrift.message(*reply)}) as quick:
        keys = {**metastore.properties(), "hive.metastore-timeout": "500ms"}
        gateway = start_gateway({"both": {**keys, **uris(silent.port, quick.port)},
                                 "hive": {**keys, **uris(silent.port)}})
        assert ("other",) in gateway.run("SHOW SCHEMAS FROM both")
        assert "did not answer within 500 ms" in failure(gateway, "SHOW SCHEMAS FROM hive")


def test_cancel_ends_the_wait(start_gateway, metastore):
    with Proxy(metastore) as proxy:
        gateway = start_gateway({"hive": metastore.properties(proxy.port)})
        with gateway.connect() as connection:
            connection.execute(COUNT)
            proxy.rules["get_partition_names"] = (
                lambda _: threading.Thread(target=connection.cancel).start() or b"")
            start = time.monotonic()
            assert ask(connection, COUNT).sqlstate == "57014" and time.monotonic() - start < 30
            proxy.rules.clear()
            assert connection.execute(COUNT).fetchall() == ALL_ROWS


@pytest.mark.parametrize("missing", [
    ["get_table_req", "get_table_objects_by_name_req"],
    ["get_table", "get_table_objects_by_name", "get_all_tables"]], ids=["2.1", "4.0.1"])
def test_the_methods_of_other_versions(start_gateway, metastore, missing):
    with Proxy(metastore, without(*missing)) as proxy:
        gateway = start_gateway({"hive": metastore.properties(proxy.port)})
        assert gateway.run(COUNT) == ALL_ROWS and gateway.run(COLUMNS) == [(True,)]


def test_a_table_that_hive_3_keeps_from_us(start_gateway, metastore):
    def refusal(name):
        return thrift.message(thrift.REPLY, name, {1: {
            1: "Your client does not appear to support insert-only tables. To skip capability..."}})

    bulk = "get_table_objects_by_name_req"
    rules = {bulk: lambda _: refusal(bulk), "get_table_req": lambda arguments: (
        refusal("get_table_req") if arguments[1][2] == "spark_orc" else None)}
    with Proxy(metastore, rules) as proxy:
        gateway = start_gateway({"hive": metastore.properties(proxy.port)})
        assert '"spark_orc" is a transactional Hive table' in failure(gateway)
        assert gateway.run(COLUMNS) == [(True,)]


def test_the_user_and_hive_3s_catalog_are_named(start_gateway, metastore):
    def in_catalog(method):
        return lambda arguments: thrift.message(*metastore.exchange(
            method, {**arguments, 1: arguments[1].split("@lake#")[1] or "*"}))

    methods = ["get_databases", "get_table_meta", "get_partition_names", "get_partitions_by_names"]
    with Proxy(metastore, {method: in_catalog(method) for method in methods}) as proxy:
        gateway = start_gateway({"hive": {
            **metastore.properties(proxy.port), "hive.metastore.username": "ann",
            "hive.metastore.thrift.catalog-name": "lake"}})
        assert gateway.run(COUNT) == ALL_ROWS and gateway.run(COLUMNS) == [(True,)]
        assert proxy.calls[0] == ("set_ugi", {1: "ann", 2: []})
        assert proxy.asked("get_table_req")[0][1][4] == "lake"


def test_tls(lab, start_gateway, metastore):
    folder, context = make_certificates(lab), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.crt", folder / "server.key")
    with Proxy(metastore, tls=context) as proxy:
        def trusting(name):
            return {**metastore.properties(proxy.port),
                    "hive.metastore.thrift.client.ssl.enabled": "true",
                    "hive.metastore.thrift.client.ssl.trust-certificate": folder / f"{name}.crt"}

        gateway = start_gateway({"hive": trusting("server"), "wary": trusting("other")})
        assert gateway.run(COUNT) == ALL_ROWS
        assert "TLS failed" in failure(gateway, COUNT.replace("hive", "wary"))


@pytest.mark.parametrize("protection", ["authentication", "privacy"])
def test_kerberos(start_gateway, kdc, protection):
    user = f"reader-{protection}"
    with Lab() as lab:
        guarded = Metastore(lab, spark_folder() / "derby", kdc=kdc, protection=protection)
        keys = {**guarded.properties(), "hive.metastore.authentication.type": "KERBEROS",
                "hive.metastore.service.principal": f"{guarded.service}/_HOST@{REALM}",
                "hive.metastore.client.principal": f"{user}@{REALM}",
                "hive.metastore.client.keytab": kdc.keytab(user)}
        gateway = start_gateway({
            "hive": keys, "nameless": guarded.properties(),
            "stranger": {**keys, "hive.metastore.client.principal": f"nobody@{REALM}"},
            "astray": {**keys, "hive.metastore.service.principal": f"{user}@{REALM}"}}, env=kdc.env)
        assert gateway.run(COUNT) == ALL_ROWS and gateway.run(COLUMNS) == [(True,)]
        for catalog, words in (("nameless", ""), ("stranger", "could not log in with Kerberos"),
                               ("astray", "")):
            message = failure(gateway, COUNT.replace("hive", catalog))
            assert message.startswith("08") and words in message


def test_damaged_answers_are_errors(start_gateway, metastore):
    rng, known = random.Random(3), {}

    def damaged(method):
        def answer(arguments):
            key = method, repr(arguments)
            if key not in known:
                known[key] = thrift.message(*metastore.exchange(method, arguments))
            data = bytearray(known[key])
            if method == victim:
                for _ in range(rng.randint(1, 3)):
                    data[rng.randrange(len(data))] = rng.choice([0, 1, 11, 12, 15, 127, 255])
                proxy.closes_after = method
            return bytes(data)
        return answer

    methods = ["get_table_req", "get_partition_names", "get_partitions_by_names"]
    with Proxy(metastore, {method: damaged(method) for method in methods}) as proxy:
        gateway, victim = start_gateway({"hive": metastore.properties(proxy.port)}), None
        assert gateway.run(COUNT) == ALL_ROWS
        outcomes = set()
        for victim in methods * 40:
            outcomes.add(failure(gateway, COUNT.replace("count(*)", "*"))[:5].strip())
        victim = None
        assert "08P01" in outcomes and gateway.run(COUNT) == ALL_ROWS


@pytest.mark.parametrize("changes, words", [
    ({"hive.metastore.uri": "localhost:9083"}, "thrift://HOST:9083"),
    ({"hive.metastore": "glue"}, "hive.metastore=glue is not supported"),
    ({"hive.security": "sql-standard"}, "hive.security=sql-standard is not supported"),
    ({"hive.metastore.thrift.impersonation.enabled": "true"}, "impersonation"),
    ({"hive.metastore.authentication.type": "KERBEROS"}, "hive.metastore.service.principal"),
    ({"hive.parquet.time-zone": "Mars"}, 'time zone "Mars" is not known')])
def test_bad_settings(lab, changes, words):
    keys = {"connector.name": "hive-hadoop2", **uris(lab.free_port()), **changes}
    done = run_ferryql("check", "--etc", write_etc(lab.folder("etc"), {"hive": keys}))
    assert done.returncode and words in done.stdout + done.stderr
