"""Logins, rights, foreign sites and TLS on the HTTP port, and the editing of catalogs."""

import json
import random
import re
import ssl
import stat
from contextlib import closing

import pytest

from lib.answers import ask
from lib.certificates import make_certificates
from lib.gateway import Gateway, add_user, run_ferryql
from lib.lab import HOST, ROOT, wait_until
from lib.sources import SQLite
from lib.web import Web, log_in

SECRET = "hunter2"
ROUTES = re.findall(r'{ "([A-Z]+)", "(/[^"]*)", FOR_(\w+)',
                    (ROOT / "gateway/http/routes.c").read_text())


@pytest.fixture(scope="module")
def shop(lab):
    source = SQLite(lab.folder("sqlite") / "shop.db")
    source.run("CREATE TABLE orders (id INTEGER)", "INSERT INTO orders VALUES (1)")
    return source


@pytest.fixture(scope="module")
def locked(lab, shop):
    data = lab.folder("data")
    add_user(data, "ann", "--admin")
    add_user(data, "bob")
    with Gateway(lab, {"shop": shop, "hidden": shop}, {"audit-log": data / "audit"}, args=(),
                 data=data) as gateway:
        (gateway.etc / "access.sql").write_text(
            "GRANT SELECT ON shop, system.runtime, ferryql TO bob")
        yield gateway


@pytest.fixture
def ann(locked):
    return Web(locked, "ann")


@pytest.fixture
def bob(locked):
    return Web(locked, "bob")


def test_a_stranger_gets_only_the_login_page_and_the_health_checks(locked):
    stranger = Web(locked)
    open_paths = {path for method, path, _ in ROUTES
                  if stranger.ask(method, path.replace("*", "shop")).status != 401}
    assert open_paths == {"/healthz", "/readyz", "/v1/login"}
    assert stranger.get("/").headers["Location"] == "/login"
    for path in re.findall(r'(?:src|href)="(/[^"]+)"', stranger.get("/login").text):
        assert stranger.get(path).status == 200
    scripts = re.findall(r'src="(/[^"]+)"', Web(locked, "bob").get("/").text)
    assert scripts and {stranger.get(path).status for path in scripts} == {401}
    assert stranger.get("/v1/me").headers["WWW-Authenticate"].startswith("Basic")
    assert "WWW-Authenticate" not in stranger.get("/v1/me", X_Requested_With="x").headers


def test_a_stranger_cannot_send_much(locked):
    assert Web(locked).ask("POST", "/v1/query", Content_Length="1000000").status == 401
    assert Web(locked).ask("POST", "/v1/login", Content_Length="1000000").status == 413


def test_wrong_logins(locked):
    replies = [Web(locked, user, "wrong").get("/v1/me") for user in ("ann", "nan")]
    assert [reply.status for reply in replies] == [401, 401]
    assert replies[0].text.replace("ann", "nan") == replies[1].text
    for header in "Basic", "Basic !!!!", "Basic YW5u", "Basic /zp4", "Bearer x":
        assert Web(locked, Authorization=header).get("/v1/me").status == 401
    assert Web(locked, Cookie="ferryql=guess").get("/v1/me").status == 401


def test_a_basic_login_that_has_worked_ends_with_its_password(locked):
    add_user(locked.data, "kim")
    statuses = [Web(locked, "kim", password).get("/v1/me").status for password in "xxyx"]
    run_ferryql("user", "remove", "kim", "--data", locked.data, check=True)
    add_user(locked.data, "kim", password="y")
    statuses += [Web(locked, "kim", password).get("/v1/me").status for password in "xy"]
    assert statuses == [200, 200, 401, 200, 401, 200]


def test_a_cookie_ends_with_logout_and_with_its_password(locked):
    add_user(locked.data, "tim")
    first, second = log_in(locked, "tim"), log_in(locked, "tim")
    assert first.get("/v1/me").json()["user"] == "tim"
    assert first.headers["Cookie"][8:].encode() not in (locked.data / "console.db").read_bytes()
    first.ask("POST", "/v1/logout")
    assert (first.get("/v1/me").status, second.get("/v1/me").status) == (401, 200)
    run_ferryql("user", "remove", "tim", "--data", locked.data, check=True)
    assert second.get("/v1/me").status == 401
    add_user(locked.data, "tim")
    assert second.get("/v1/me").status == 401


def test_rights_are_those_of_the_wire(ann, bob):
    assert bob.rows("TABLE shop.main.orders") == [[1]]
    assert bob.query("TABLE hidden.main.orders").status != 200
    for method, path, audience in ROUTES:
        if audience == "ADMINISTRATORS":
            assert bob.ask(method, path.replace("*", "shop")).status == 403
    assert bob.get("/v1/catalogs/hidden/health").status == 404


def test_a_user_sees_nothing_of_other_users_or_catalogs(locked, ann):
    add_user(locked.data, "eve")
    eve = Web(locked, "eve")
    (locked.etc / "access.sql").write_text(
        "GRANT SELECT ON shop, system.runtime, ferryql TO bob, eve")
    ann.rows("CREATE VIEW shown AS TABLE hidden.main.orders")
    assert eve.rows("TABLE shown") == [[1]]
    replies = [eve.get(path) for path in ("/v1/catalogs", "/v1/queries", "/metrics")]
    replies += [eve.query(f"TABLE system.runtime.{name}") for name in ("queries", "catalogs")]
    for reply in replies:
        assert reply.status == 200 and "hidden" not in reply.text


def test_only_an_administrator_kills_another_users_statement(ann, bob):
    def running(user):
        return [each["id"] for each in ann.get("/v1/queries").json()
                if each["state"] == "running" and each["user"] == user]

    sleep = {"sql": "SELECT pg_sleep(60)"}
    with closing(ann.send("POST", "/v1/query", sleep)):
        with closing(bob.send("POST", "/v1/query", sleep)) as connection:
            wait_until(lambda: running("ann") and running("bob"))
            assert bob.ask("DELETE", f"/v1/queries/{running('ann')[0]}").status == 404
            assert ann.ask("DELETE", f"/v1/queries/{running('bob')[0]}").status == 204
            assert json.load(connection.getresponse())["error"]["sqlstate"] == "57014"
        assert running("ann")


def test_the_audit_log(locked, bob):
    bob.rows("SELECT id AS audited FROM shop.main.orders")
    events = map(json.loads, (locked.data / "audit").read_text().splitlines())
    # An earlier test's statement may still be ending.
    login, statement = [event for event in events if event["event"] != "error"][-2:]
    assert (login["event"], login["user"], login["address"]) == ("login", "bob", HOST)
    assert (statement["user"], statement["tables"]) == ("bob", ["shop.main.orders"])


def test_foreign_sites_are_refused_under_trust_too(start_gateway):
    gateway = start_gateway({}, {"http.hosts": "sql.example, other.example:8443"})
    web, own = Web(gateway), f"{HOST}:{gateway.http_port}"
    for headers in [{"Origin": "http://evil.example"}, {"Origin": "null"},
                    {"Origin": f"http://{HOST}:1"}, {"Origin": f"http://{own}.evil.example"},
                    {"Host": "evil.example"}, {"Host": "localhost.evil.example"}, {"Host": ""},
                    {"Host": "evil.example", "Origin": "http://evil.example"}]:
        assert web.ask("POST", "/v1/query", {"sql": "SELECT 1"}, **headers).status == 403, headers
        assert web.get("/", **headers).status == 403
    for headers in [{"Origin": f"http://{own}"}, {"Host": "LOCALHOST:1"}, {"Host": "[::1]:1"},
                    {"Host": "other.example", "Origin": "https://other.example"}]:
        assert web.get("/v1/me", **headers).status == 200, headers


def test_tls(lab, start_gateway):
    folder = make_certificates(lab)
    add_user(folder, "ann")
    gateway = start_gateway({}, {"tls.certificate": folder / "server.crt",
                                 "tls.key": folder / "server.key",
                                 "tls.required-on-loopback": "true"}, args=(), data=folder)
    tls = ssl.create_default_context(cafile=folder / "server.crt")
    assert len(Web(gateway, "ann", tls=tls).rows("SELECT generate_series(1, 100000)")) == 100000
    reply = Web(gateway, tls=tls).ask("POST", "/v1/login", {"user": "ann", "password": "x"})
    assert reply.headers["Set-Cookie"].endswith("; Secure")
    assert "TLS" in Web(gateway, "ann").get("/v1/me").error["message"]
    assert Web(gateway).get("/readyz").status == 200


def test_a_catalog_is_tested_added_and_changed(locked, ann, shop):
    settings = {"properties": shop.properties}
    assert ann.ask("POST", "/v1/catalogs/added/test", settings).json()["ok"]
    assert ann.get("/v1/catalogs/added").status == 404
    assert ann.ask("PUT", "/v1/catalogs/added", settings, If_None_Match="*").status == 204
    assert ann.rows("TABLE added.main.orders") == [[1]]
    assert ann.ask("PUT", "/v1/catalogs/added", settings, If_None_Match="*").status == 412
    assert stat.S_IMODE((locked.etc / "catalog/added.properties").stat().st_mode) == 0o600

    wrong = {"properties": {**shop.properties, "blacklst": "push_limit"}}
    assert "did you mean" in ann.ask("PUT", "/v1/catalogs/added", wrong).error["message"]
    assert not ann.ask("POST", "/v1/catalogs/added/test", wrong).json()["ok"]
    assert ann.get("/v1/catalogs/added").json() == settings
    ann.ask("PUT", "/v1/catalogs/added", {"properties": {**shop.properties,
                                                         "blacklist": "push_limit"}})
    assert ann.get("/v1/catalogs").json()[0]["blacklist"] == ["push_limit"]
    assert "sqlite" in [each["name"] for each in ann.get("/v1/connectors").json()]


@pytest.mark.parametrize("name", ["..", ".hidden", "a%20b", "system", "ferryql", "a__b", "Upper"])
def test_a_bad_catalog_name_writes_nothing(locked, ann, shop, name):
    before = set(locked.etc.rglob("*"))
    assert ann.ask("PUT", f"/v1/catalogs/{name}", {"properties": shop.properties}).status == 400
    assert set(locked.etc.rglob("*")) == before


def test_any_value_comes_back_as_it_was_saved(start_gateway):
    web, dice = Web(start_gateway({})), random.Random(1)
    for _ in range(30):
        user = "".join(dice.choices(" \t\n\r\f\\=:#!u0$é😀", k=dice.randint(1, 8)))
        settings = {"properties": {"connector.name": "postgresql", "connection-user": user,
                                   "connection-url": f"jdbc:postgresql://{HOST}/x"}}
        assert web.ask("PUT", "/v1/catalogs/a", settings).status == 204, user
        assert web.get("/v1/catalogs/a").json() == settings


def test_secrets_are_kept_and_never_sent_back(lab, locked, ann):
    url = f"jdbc:postgresql://{HOST}:{lab.free_port()}/x"
    path = locked.etc / "catalog/vault.properties"
    path.write_text(f"# A remark.\nconnector.name=postgresql\nconnection-url={url}\n"
                    f"connection-user=${{ENV:HOME}}\nconnection-password = {SECRET}\n"
                    f"some.other.token={SECRET}\n")
    settings = ann.get("/v1/catalogs/vault").json()["properties"]
    assert settings == {"connector.name": "postgresql", "connection-url": url,
                        "connection-user": "${ENV:HOME}", "connection-password": None,
                        "some.other.token": None}

    def save(changes):
        return ann.ask("PUT", "/v1/catalogs/vault", {"properties": {**settings, **changes}})

    before = path.read_text()
    assert save({"blacklist": "push_limit"}).status == 204
    assert path.read_text() == before + "blacklist=push_limit\n"
    assert "again" in save({"connection-url": url + "y"}).error["message"]
    awkward = " a\\b\nconnector.name=files "
    assert save({"connection-user": awkward}).status == 204
    assert ann.get("/v1/catalogs/vault").json()["properties"] == {**settings,
                                                                  "connection-user": awkward}
    assert save({"a=b": "c"}).status == 400

    for login in f"{url}?password={SECRET}", url.replace("//", f"//me:{SECRET}@"):
        path.write_text(f"connector.name=postgresql\nconnection-url={login}\n")
        assert SECRET not in ann.get("/v1/catalogs/vault").text
    assert SECRET not in locked.process.log() + (locked.data / "audit").read_text()


def test_a_form_neither_reads_nor_redirects_the_servers_secrets(lab, start_gateway):
    url = f"jdbc:postgresql://{HOST}:{lab.free_port()}/x"
    plain = {"connector.name": "postgresql", "connection-url": url}
    login = lab.folder("login") / "login.properties"
    login.write_text(f"connection-user=me\nconnection-password={SECRET}\n")
    catalogs = {
        "env": {**plain, "connection-password": "${ENV:VAULT}"},
        "file": {**plain, "credential-provider.type": "FILE", "connection-credential-file": login},
        "inherited": plain,
        "typed": {**plain, "connection-password": SECRET},
        "search": {"connector.name": "elasticsearch", "elasticsearch.host": HOST,
                   "elasticsearch.port": lab.free_port(), "elasticsearch.tls.enabled": "true",
                   "elasticsearch.security": "PASSWORD", "elasticsearch.auth.user": "me",
                   "elasticsearch.auth.password": SECRET},
    }
    web = Web(start_gateway(catalogs, env={
        "VAULT": SECRET, "PGPASSWORD": SECRET, "AWS_ACCESS_KEY_ID": SECRET}))
    shown = {name: web.get(f"/v1/catalogs/{name}").json()["properties"] for name in catalogs}

    def refusal(name, settings):
        body = {"properties": settings}
        test = web.ask("POST", f"/v1/catalogs/{name}/test", body)
        save = web.ask("PUT", f"/v1/catalogs/{name}", body)
        assert (test.status, save.status) == (400, 400) and SECRET not in test.text + save.text
        return test.error["message"]

    for name in "env", "file", "typed":
        assert "again" in refusal(name, {**shown[name], "connection-url": url + "y"})
    assert "again" in refusal("search", {**shown["search"], "elasticsearch.tls.enabled": "false"})
    for settings in shown["env"], shown["file"], {"connector.name": "${ENV:VAULT}"}:
        assert "environment or files" in refusal("new", settings)
    assert "environment or files" in refusal("env", {**shown["env"],
                                                     "connection-user": "${ENV:VAULT}"})
    assert "PGPASSWORD" in refusal("inherited", {**plain, "connection-url": url + "y"})
    assert "PGPASSWORD" in refusal("typed", plain)
    assert "AWS_ACCESS_KEY_ID" in refusal("new", {
        "connector.name": "files", "files.location": "s3://bucket/",
        "s3.endpoint": f"http://{HOST}:{lab.free_port()}"})
    for name, settings in shown.items():
        body = {"properties": {**settings, "blacklist": "push_limit", "statement.max-time": "1m"}}
        assert web.ask("PUT", f"/v1/catalogs/{name}", body).status == 204, name


def test_a_password_in_a_statement_is_not_kept(locked, ann, bob):
    bob.query(f"ALTER USER bob PASSWORD '{SECRET}'", history=True)
    with locked.connect(user="bob", password="x") as connection:
        ask(connection, f"ALTER USER bob PASSWORD '{SECRET}'")
        replies = [bob.get("/v1/history"), ann.get("/v1/queries"),
                   ann.query("TABLE system.runtime.queries"), ann.query("TABLE pg_stat_activity")]
    for reply in replies:
        assert "ALTER USER bob PASSWORD '...'" in reply.text and SECRET not in reply.text


def test_a_user_cannot_push_out_anothers_download(ann, bob):
    def address(web):
        return web.ask("POST", "/v1/downloads", {"sql": "SELECT 1"}).json()["url"]

    anns, *bobs = address(ann), *(address(bob) for _ in range(70))
    assert [bob.get(url).status for url in bobs[-9:]] == [404] + [200] * 8
    assert ann.get(anns).status == 200
