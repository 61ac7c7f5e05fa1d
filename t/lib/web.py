"""A client of the HTTP API."""

import base64
import http.client
import json
from contextlib import closing

from lib.lab import HOST


class Reply:
    def __init__(self, response):
        self.status = response.status
        self.headers = response.headers
        self.body = response.read()

    @property
    def text(self):
        return self.body.decode()

    def json(self, **options):
        return json.loads(self.body, **options)

    @property
    def error(self):
        return self.json()["error"]


class Web:
    """Each request has its own connection.  `tls` is an SSL context."""

    def __init__(self, gateway, user=None, password="x", tls=None, **headers):
        self.port = gateway.http_port
        self.tls = tls
        self.headers = headers
        if user:
            secret = base64.b64encode(f"{user}:{password}".encode()).decode()
            self.headers["Authorization"] = f"Basic {secret}"

    def send(self, method, path, body=None, **headers):
        """Returns the connection, whose response has not been read."""
        if self.tls:
            connection = http.client.HTTPSConnection(HOST, self.port, timeout=30, context=self.tls)
        else:
            connection = http.client.HTTPConnection(HOST, self.port, timeout=30)
        headers = {name.replace("_", "-"): value
                   for name, value in {**self.headers, **headers}.items()}
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body,
                           headers)
        return connection

    def ask(self, method, path, body=None, **headers):
        with closing(self.send(method, path, body, **headers)) as connection:
            return Reply(connection.getresponse())

    def get(self, path, **headers):
        return self.ask("GET", path, **headers)

    def query(self, sql, accept="application/json", **members):
        return self.ask("POST", "/v1/query", {"sql": sql, **members}, Accept=accept)

    def rows(self, sql, **members):
        reply = self.query(sql, **members)
        assert reply.status == 200, reply.text
        return reply.json()["rows"]


def log_in(gateway, user="ann"):
    """A client with that user's cookie."""
    reply = Web(gateway).ask("POST", "/v1/login", {"user": user, "password": "x"})
    cookie, *attributes = reply.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes)
    return Web(gateway, Cookie=cookie)
