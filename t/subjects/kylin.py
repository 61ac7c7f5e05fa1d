"""The stand-in for Kylin in t/kylin/.  The suite's tables are lookup tables, with real rows."""

import json
import signal
import socket
from urllib.request import ProxyHandler, Request, build_opener

from lib.conformance import Subject
from lib.lab import HOST, ROOT, java, server_home
from subjects.databases import BAD_LOGIN, plain

NATIVE_TYPES = {"int": "INTEGER", "bigint": "BIGINT", "text": "VARCHAR", "decimal": "DECIMAL",
                "double": "DOUBLE", "bool": "BOOLEAN", "date": "DATE", "timestamp": "TIMESTAMP"}


class KylinSubject(Subject):
    name, schema, port, bad_login = "kylin", "DEFAULT", True, BAD_LOGIN
    slow = True
    types = {kind: Subject.types[kind] for kind in NATIVE_TYPES}

    def __init__(self, lab):
        home, folder = server_home("trino"), lab.folder("kylin")
        trino = home / "opt/trino-server"
        calcite = f"{trino}/plugin/pinot/*:{next(trino.glob('lib/*jackson-annotations*'))}"
        self.port, self.version_5_port = lab.free_port(), lab.free_port()
        lab.start([home / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", calcite,
                   "-d", ".", *(ROOT / "t/kylin").glob("*.java")], folder).wait_for_success()
        process = lab.start(
            java("-Xmx384m", "-Dcalcite.default.charset=UTF-16LE",
                 "-Dsun.net.httpserver.nodelay=true", "-cp", f".:{calcite}", "StandIn", self.port,
                 self.version_5_port), folder, stop_signal=signal.SIGKILL)
        process.wait_until(lambda: socket.create_connection((HOST, self.version_5_port)))

    def call(self, path, body=None):
        request = Request(f"http://{HOST}:{self.port}{path}", body and json.dumps(body).encode(),
                          {"Authorization": "Basic QURNSU46S1lMSU4="})
        with build_opener(ProxyHandler({})).open(request, timeout=120) as reply:
            return json.load(reply)

    def properties(self, port):
        return {"connector.name": "kylin", "connection-url": f"jdbc:kylin://{HOST}:{port}/shop",
                "connection-user": "ADMIN", "connection-password": "KYLIN"}

    def load(self, table, columns, rows, **cube):
        self.call(f"/tables/{table.upper()}", {
            "columns": {name.upper(): NATIVE_TYPES[kind] for name, kind in columns.items()},
            "rows": [list(map(plain, row)) for row in rows], **cube})
