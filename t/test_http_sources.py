"""Replies that a healthy Trino does not give, from a scripted server, and wrong settings."""

import json
import threading
from contextlib import suppress

import pytest

from lib.answers import ask
from lib.lab import HOST
from lib.listeners import http_server

TABLE = [["c", "s", "t", 0, "", "TABLE", None], ["c", "s", "t", 1, "n", "bigint", None]]


def page(rows=None, width=1, more=True, **others):
    """The next page's address names a port on which nothing listens."""
    body = {"id": "q", "columns": [{}] * width, "data": rows,
            "nextUri": f"http://{HOST}:1/next" if more else None, **others}
    return 200, json.dumps(body)


def follow_script(handler, request):
    sql = request.decode()
    if "system.jdbc" in sql or "SHOW STATS" in sql:
        status, body = page(TABLE if "jdbc" in sql else [], 7, more=False)
    elif handler.command == "DELETE":
        status, body = 204, ""
    else:
        status, body = handler.server.script.pop(0)
    if status is None:
        handler.server.released.wait(30)
        return
    with suppress(OSError):
        handler.send_response(status)
        handler.send_header("Location", "/elsewhere")
        handler.end_headers()
        handler.wfile.write(body.encode())


@pytest.fixture
def scripted(start_gateway):
    """Gives the answer to a scan whose requests get these replies."""
    with http_server(follow_script) as server:
        server.released = threading.Event()

        def scan(*script, hosts="", options=""):
            server.script = list(script)
            url = f"jdbc:trino://{hosts}{HOST}:{server.server_port}/c?{options}"
            gateway = start_gateway({"far": {"connector.name": "trino", "connection-url": url}})
            return gateway.ask("SELECT n FROM far.s.t")

        yield scan
        server.released.set()


def test_busy_and_empty_pages_are_passed_over(scripted):
    answer = scripted((503, ""), page([[1]]), (502, ""), page(), page([]), (429, ""),
                      page([[2**63 - 1], [None]], more=False))
    assert answer.rows == [("1",), (str(2**63 - 1),), (None,)], answer.message


def test_a_host_that_is_down_gives_way(scripted, lab):
    assert scripted(page([[1]], more=False), hosts=f"{HOST}:{lab.free_port()},").rows == [("1",)]


@pytest.mark.parametrize("last, words", [
    (page(more=False, error={"errorName": "REMOTE_TASK_FAILED", "message": "lost"}), "lost"),
    ((200, page([[2], [3]], more=False)[1][:-20]), "not whole JSON"),
    ((200, "{}"), "not Trino's"),
    ((410, "abandoned"), "HTTP 410: abandoned"),
    ((302, ""), "HTTP 302"),
    (page([[2, 3]], more=False), "malformed"),
    (page([["two"]], more=False), 'column "n" of table "t"'),
])
def test_a_fault_after_rows_is_an_error(scripted, last, words):
    assert words in scripted(page([[1]]), last).message


def test_silence_times_out(scripted):
    assert "socketTimeout" in scripted(page([[1]]), (None, ""), options="socketTimeout=1").message


@pytest.mark.parametrize("connector, url, words", [
    ("trino", "host/c?password=hidden", "only over TLS"),
    ("trino", "host/c?accessToken=hidden", "only over TLS"),
    ("trino", "host/c?SSL=true&KerberosRemoteServiceName=x", "not supported"),
    ("trino", "host/c?SSLTrustStorePath=ca.pem", "not SSL=true"),
    ("kylin", "host?password=hidden", "names no project"),
])
def test_unsafe_settings_are_refused(start_gateway, connector, url, words):
    gateway = start_gateway(
        {"far": {"connector.name": connector, "connection-url": f"jdbc:{connector}://{url}"}})
    with gateway.connect() as connection:
        message = ask(connection, "SELECT * FROM far.s.t").message
    assert words in message and "hidden" not in message + gateway.process.log()
