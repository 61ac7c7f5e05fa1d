"""Another gateway, in front of a PostgreSQL."""

from lib.gateway import Gateway
from lib.lab import HOST
from subjects.databases import PostgreSQLSubject


def peer_properties(port, catalog=""):
    return {"connector.name": "ferryql", "connection-user": "test",
            "connection-url": f"jdbc:ferryql://{HOST}:{port}/{catalog}"}


class GatewaySubject(PostgreSQLSubject):
    name, schema, bad_login = "ferryql", "shop__public", None

    def __init__(self, lab):
        super().__init__(lab)
        self.gateway = lab.enter_context(Gateway(lab, {"shop": self.source}))
        self.port = self.gateway.port

    def properties(self, port):
        return peer_properties(port)
