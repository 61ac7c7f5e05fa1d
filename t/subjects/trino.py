"""A real Trino, with tables in memory.  It takes passwords on its TLS port."""

import hashlib
import json
import signal
from urllib.request import ProxyHandler, Request, build_opener

from lib.conformance import Subject, eventually
from lib.gateway import write_properties
from lib.lab import HOST, START_SECONDS, java, program, server_home
from subjects.databases import BAD_LOGIN, plain

USER, PASSWORD = "test", "right-secret"
ROWS_PER_INSERT = 4000
NATIVE_TYPES = {"int": "integer", "bigint": "bigint", "text": "varchar", "decimal": "decimal(12,2)",
                "double": "double", "bool": "boolean", "date": "date", "timestamp": "timestamp(6)",
                "timestamptz": "timestamp(6) with time zone"}


def make_certificate(lab, folder, name):
    """Self-signed, for the loopback address; NAME.pem holds it, and NAME.key its key as well."""
    lab.start([program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2",
               "-subj", "/CN=test", "-addext", f"subjectAltName=IP:{HOST}",
               "-keyout", f"{name}.key", "-out", f"{name}.pem"], folder).wait_for_success()
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    key.write_text(key.read_text() + certificate.read_text())
    return certificate


class TrinoSubject(Subject):
    name, schema, port, bad_login = "trino", "default", True, BAD_LOGIN
    slow = True

    def __init__(self, lab):
        home = server_home("trino")
        installed, folder = home / "opt/trino-server", lab.folder("trino")
        self.port, self.plain_port = lab.free_port(), lab.free_port()
        self.certificate = make_certificate(lab, folder, "server")
        self.configure(installed, folder)
        process = lab.start(
            java("-Xmx768m", "-Djdk.attach.allowAttachSelf=true", "-cp", installed / "lib/*",
                 "-Dconfig=etc/config.properties", "io.trino.server.TrinoServer"),
            folder, stop_signal=signal.SIGKILL)
        if not eventually(lambda: not process.running() or self.is_ready(process),
                          3 * START_SECONDS) or not process.running():
            process.fail("did not start")

    def configure(self, installed, folder):
        (folder / "etc/catalog").mkdir(parents=True)
        (folder / "plugin").mkdir()
        for plugin in ("memory", "tpch", "postgresql", "hive", "password-authenticators"):
            (folder / "plugin" / plugin).symlink_to(installed / "plugin" / plugin)
        for catalog in ("memory", "tpch"):
            write_properties(folder / f"etc/catalog/{catalog}.properties",
                             {"connector.name": catalog})
        digest = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), b"salt", 1000, 64)
        (folder / "passwords").write_text(f"{USER}:1000:{b'salt'.hex()}:{digest.hex()}\n")
        write_properties(folder / "etc/password-authenticator.properties", {
            "password-authenticator.name": "file", "file.password-file": "passwords"})
        write_properties(folder / "etc/config.properties", {
            "coordinator": "true", "node.environment": "test", "node.bind-ip": HOST,
            "node.internal-address": HOST, "discovery.uri": f"http://{HOST}:{self.plain_port}",
            "http-server.http.port": self.plain_port, "http-server.https.port": self.port,
            "http-server.https.enabled": "true", "http-server.https.keystore.path": "server.key",
            "http-server.authentication.type": "PASSWORD", "http-server.log.enabled": "false",
            "http-server.authentication.allow-insecure-over-http": "true",
            "internal-communication.shared-secret": "test", "web-ui.enabled": "false",
            "catalog.management": "dynamic",
            "task.concurrency": 1, "query.max-history": 10, "query.min-expire-age": "1s"})

    def is_ready(self, process):
        try:
            return "SERVER STARTED" in process.log() and self.run("TABLE tpch.tiny.region")
        except AssertionError:
            return False

    def run(self, *statements):
        """Returns the rows of the last statement."""
        headers = {"X-Trino-User": USER, "X-Trino-Catalog": "memory", "X-Trino-Schema": "default",
                   "X-Trino-Source": "set-up", "X-Trino-Time-Zone": "UTC"}
        opener = build_opener(ProxyHandler({}))
        for statement in statements:
            rows, uri = [], f"http://{HOST}:{self.plain_port}/v1/statement"
            body = statement.encode()
            while uri:
                with opener.open(Request(uri, body, headers), timeout=120) as reply:
                    page = json.load(reply)
                assert "error" not in page, page["error"]["message"]
                rows += page.get("data", [])
                uri, body = page.get("nextUri"), None
        return rows

    def properties(self, port, path="/memory"):
        url = f"jdbc:trino://{HOST}:{port}{path}?SSL=true&SSLTrustStorePath={self.certificate}"
        return {"connector.name": "trino", "connection-user": USER, "connection-password": PASSWORD,
                "connection-url": url}

    def load(self, table, columns, rows):
        """The rows travel as JSON, since Trino is slow to parse VALUES."""
        def text(value):
            if isinstance(value, float):
                return json.dumps(value)
            return value if value is None else (
                value.hex() if isinstance(value, bytes) else str(plain(value)))

        values = ", ".join(
            f"from_hex(r[{i}]) AS {name}" if kind == "binary"
            else f"CAST(r[{i}] AS {NATIVE_TYPES[kind]}) AS {name}"
            for i, (name, kind) in enumerate(columns.items(), 1))
        for first in range(0, len(rows) or 1, ROWS_PER_INSERT):
            part = json.dumps([list(map(text, row)) for row in rows[first:first + ROWS_PER_INSERT]])
            part = part.replace("'", "''")
            self.run((f"INSERT INTO {table}" if first else f"CREATE TABLE {table} AS")
                     + f" SELECT {values} FROM UNNEST(CAST(json_parse('{part}') "
                     "AS array(array(varchar)))) t (r)")

    def is_busy(self):
        return self.run("SELECT query FROM system.runtime.queries WHERE source = 'ferryql' "
                        "AND state NOT IN ('FINISHED', 'FAILED')")
