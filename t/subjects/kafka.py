"""Kafka, with a login.  Each table is a topic of JSON messages in three partitions."""

import json
import struct

from lib.conformance import Subject
from lib.kafka import PASSWORD, USER, Kafka
from lib.lab import HOST
from lib.relay import Relay

PARTITIONS = 3


class BrokerRelay(Relay):
    """Clients go to the address that a broker gives for itself, so the relay gives its own."""

    def pass_reply(self, data, client):
        theirs, ours = (HOST.encode() + struct.pack(">i", port)
                        for port in (self.target_port, self.port))
        super().pass_reply(data.replace(theirs, ours), client)


class KafkaSubject(Subject):
    name, schema, port, slow = "kafka", "default", True, True
    pushes = {"limit"}
    bad_login = {"kafka.sasl.password": "wrong-secret"}
    types = {kind: name for kind, name in Subject.types.items() if kind != "binary"}

    def __init__(self, lab):
        self.broker, self.folder = Kafka(lab), lab.folder("descriptions")
        self.port = self.broker.login_port

    def properties(self, port):
        return {"connector.name": "kafka", "kafka.nodes": f"{HOST}:{port}",
                "kafka.security-protocol": "SASL_PLAINTEXT", "kafka.sasl.username": USER,
                "kafka.sasl.password": PASSWORD, "kafka.table-description-dir": self.folder}

    def relay(self):
        return BrokerRelay(self.port)

    def describe(self, table, **parts):
        (self.folder / f"{table}.json").write_text(json.dumps({"tableName": table, **parts}))

    def load(self, table, columns, rows):
        fields = [{"name": name, "type": self.types[kind]} for name, kind in columns.items()]
        self.describe(table, message={"dataFormat": "json", "fields": fields})
        self.broker.create(table, PARTITIONS)
        for partition in range(PARTITIONS):
            self.broker.send(table, (json.dumps(dict(zip(columns, row)), default=str)
                                     for row in rows[partition::PARTITIONS]), partition=partition)
