"""What each interface itself costs: a store's tables, beside PostgreSQL through the same client."""
from __future__ import annotations

import http.client
import json
from contextlib import ExitStack, closing
from typing import Iterator

import interfaces
from cases import PLAIN, SCRAMBLED, SHAPES, Bench, Case, generate
from interfaces import Answer, Client
from lib.sources import USER, PostgresServer
from work import HOST

# Each table's columns, and its rows at scale 1.
TABLES = {
    "narrow": ({name: PLAIN[name] for name in ("id", "code")}, 300_000),
    "wide": (SHAPES["wide"][0], 3_000),
    "long_text": (SHAPES["long"][0], 5_000),
    "mostly_null": (SHAPES["nulls"][0], 150_000),
    "numbers_and_times": ({name: PLAIN[name] for name in ("price", "ratio", "stamp")}
                          | {"instant": f"({PLAIN['stamp']})::timestamptz"}, 60_000),
    "nested": ({"document": f"jsonb_build_object('id', i, 'name', {PLAIN['name']}, "
                            f"'prices', ARRAY[{PLAIN['price']}, 1.5])",
                "counts": f"ARRAY[i, {SCRAMBLED}, NULL]",
                "words": f"ARRAY[{PLAIN['code']}, {PLAIN['name']}]"}, 60_000),
}


def http_json(undo: ExitStack, port: int) -> Client:
    """Each row has a line, between that of the columns and that of the summary."""
    connection = undo.enter_context(closing(http.client.HTTPConnection(HOST, port)))

    def ask(sql: str) -> Answer:
        connection.request("POST", "/v1/query", json.dumps({"sql": sql}).encode())
        return Answer(interfaces.read_lines(connection.getresponse().read)[0] - 2)
    return Client("HTTP", ask)


def peer_for(interface: str, undo: ExitStack, port: int) -> Client:
    """PostgreSQL speaks no HTTP and needs a server, so psql's COPY stands in for those two."""
    if interface == "query":
        argv = ["psql", "-X", "-h", HOST, "-p", port, "postgres", USER, "-c"]
        psql = interfaces.command("psql", argv)
        return Client("new psql, COPY",
                      lambda sql: psql.ask(f"COPY ({sql}) TO STDOUT (FORMAT csv, HEADER)"))
    if interface == "HTTP":
        psql = interfaces.psql(undo, port, "postgres")
        return Client("psql, COPY", lambda sql: psql.ask(f"COPY ({sql}) TO STDOUT (FORMAT csv)"))
    connect = {"psql": interfaces.psql, "JDBC": interfaces.jdbc, "ODBC": interfaces.odbc}
    return connect[interface](undo, port, "postgres")


def results(bench: Bench) -> Iterator[Case]:
    postgres = PostgresServer(bench.lab, ["--shared_buffers=256MB"]).plain
    gateway = bench.serve({"kept": {"connector.name": "store"}})
    peers = {name: peer_for(name, bench.lab, postgres.port) for name in bench.clients}
    if "JDBC" in peers:  # or the first cases would time Java's compiler
        for client in [bench.clients["JDBC"], peers["JDBC"]] * 500:
            client.ask("SELECT 1")
    for name, peer in peers.items():
        yield Case("SELECT 1", "small", "SELECT 1", peer, through=(name,))
    if "psql" in peers:
        yield Case("a new connection", "small", "\\connect\nSELECT 1", peers["psql"],
                   through=("psql",))
    for table, (columns, rows) in TABLES.items():
        query = generate(columns, bench.rows(rows))
        gateway.run(f"CREATE TABLE kept.public.{table} AS {query}")
        postgres.run(f"CREATE TABLE {table} AS {query}", f"VACUUM {table}")
        for name, peer in peers.items():
            yield Case(table.replace("_", " "), "large", f"TABLE kept.public.{table}", peer,
                       f"TABLE {table}", (name,))
    if "HTTP" in peers:
        bench.clients["HTTP"] = http_json(bench.lab, gateway.http_port)
        for table in TABLES:
            yield Case(f"{table.replace('_', ' ')}, as JSON", "large", f"TABLE kept.public.{table}",
                       peers["HTTP"], f"TABLE {table}", ("HTTP",))


GROUPS = {"results": results}
