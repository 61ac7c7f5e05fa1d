"""What a healthy OpenSearch without security never says, from a scripted server."""

import base64
import json

import pytest

from lib.lab import HOST
from lib.listeners import http_server

KEYWORD = {"type": "keyword"}
LONG = {"type": "long"}
HITS = {"total": {"value": 1}, "hits": [{"_source": {"v": 1}}]}
TABLE = 'es."default".t'


def mapped(field, **others):
    return {"mappings": {"properties": {"v": field}, **others}}


def reply_by_path(handler, request):
    reply = next((one for part, one in handler.server.replies.items() if part in handler.path), {})
    reply = reply(handler) if callable(reply) else reply
    handler.send_response(reply if isinstance(reply, int) else 200)
    handler.end_headers()
    handler.wfile.write(json.dumps(reply, separators=(",", ":")).encode())


@pytest.fixture
def scripted(start_gateway):
    """Answers SQL.  A reply goes by a part of the path: a body, a status, or a function."""
    with http_server(reply_by_path) as server:
        def answer(sql, keys=None, **replies):
            server.replies = {"_mapping": {"t": mapped(LONG)}, "_count": {"count": 10**6},
                              "_search": {"hits": {"total": {"value": 0}, "hits": []}}, **replies}
            gateway = start_gateway({"es": {
                "connector.name": "elasticsearch", "elasticsearch.host": HOST,
                "elasticsearch.port": server.server_address[1], **(keys or {})}})
            return gateway.ask(sql)

        yield answer


@pytest.mark.parametrize("reply", [
    {"timed_out": True, "hits": HITS},
    {"_shards": {"total": 2, "successful": 1, "failed": 1}, "hits": HITS},
    {"_shards": {"total": 2, "successful": 1, "failed": 0}, "hits": HITS},
    {"_scroll_id": "s", "hits": {**HITS, "total": {"value": 2}}}])
def test_a_partial_result_is_an_error(scripted, reply):
    assert "only a part" in scripted(f"SELECT v FROM {TABLE}", _search=reply).message


def test_an_index_that_fits_a_page_needs_no_scroll(scripted):
    hits = [{"_index": "t", "_source": {"o": {"v": [2]}, "v": 1}, "sort": [0]}, {"_source": {}}]
    answer = scripted(f"SELECT sum(v % 2), count(*) FROM {TABLE}", _count={"count": 4000},
                      _search=lambda handler: 400 if "scroll" in handler.path
                      else {"hits": {"max_score": None, "hits": hits * 2000}})
    assert answer.rows == [("2000", "4000")]


def test_logins_and_backing_off(scripted):
    refusals = [429, 429]

    def search(request):
        if request.headers["Authorization"] != "Basic " + base64.b64encode(b"ann:right").decode():
            return 401
        return refusals.pop() if refusals else {"hits": HITS}

    def log_in(password):
        keys = {"elasticsearch.auth.user": "ann", "elasticsearch.auth.password": password}
        return scripted(f"SELECT v FROM {TABLE} LIMIT 5", keys, _search=search)

    assert log_in("right").rows == [("1",)] and not refusals
    refused = log_in("wrong-secret")
    assert refused.sqlstate == "08001" and "wrong-secret" not in refused.message


def test_a_search_says_who_asks(scripted):
    labels = []
    scripted(f"SELECT v FROM {TABLE} LIMIT 5",
             _search=lambda call: labels.append(call.headers["X-Opaque-Id"]) or {"hits": HITS})
    assert labels[-1].startswith("ferryql user=test")


def is_pushed(scripted, condition, **replies):
    plan = scripted("SET disabled_rules = 'keep_cheaper_work'; "
                    f"EXPLAIN SELECT v FROM {TABLE} WHERE {condition}", **replies)
    assert not plan.sqlstate, plan.message
    return "match_all" not in str(plan.rows)


SHORT = {"mapping": {"ignore_above": "3"}}
LOGS = {"mode": "logsdb"}


@pytest.mark.parametrize("settings, field, condition, pushed", [
    ({}, KEYWORD, "v > 'a'", True),
    (SHORT, KEYWORD, "v > 'a'", False),
    (SHORT, KEYWORD, "v = 'abc'", True),
    (SHORT, KEYWORD, "v = 'abcd'", False),
    (SHORT, {**KEYWORD, "ignore_above": 4}, "v = 'abcd'", True),
    (SHORT, {"type": "text", "fields": {"raw": KEYWORD}}, "v = 'abcd'", False),
    (LOGS, KEYWORD, "v IS NULL", False),
    (LOGS, KEYWORD, "v = 'abcd'", True),
    (LOGS, LONG, "v IS NULL", False),
    (LOGS, {**LONG, "ignore_malformed": False}, "v IS NULL", True),
    ({"mapping": {"ignore_malformed": "true"}}, LONG, "v IS NULL", False)])
def test_settings_of_an_index_are_defaults_of_its_fields(scripted, settings, field, condition,
                                                         pushed):
    assert pushed == is_pushed(scripted, condition, _mapping={"t.1": mapped(field)},
                               _settings={"t.1": {"settings": {"index": settings}}})


def test_settings_that_cannot_be_read_are_not_guessed(scripted):
    assert not is_pushed(scripted, "v = 1", _settings=403)


@pytest.mark.parametrize("other, pushed", [
    ({"mappings": {}}, True),
    ({"mappings": {"dynamic": "false"}}, False),
    (mapped({"type": "alias", "path": "w"}), False),
    (mapped(LONG, runtime={"v": LONG}), False)])
def test_a_field_that_one_index_holds_differently(scripted, other, pushed):
    assert pushed == is_pushed(scripted, "v = 1", _mapping={"a": other, "b": mapped(LONG)})
