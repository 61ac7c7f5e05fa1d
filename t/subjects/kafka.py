"""Kafka, with a login.  Each table is a topic of JSON messages in three partitions."""

import json

from lib.conformance import Subject
from lib.kafka import PASSWORD, USER, BrokerRelay
from lib.lab import HOST

PARTITIONS = 3


class KafkaSubject(Subject):
    name, schema, port, slow = "kafka", "default", True, True
    fixtures = ["kafka"]
    pushes = {"limit"}
    bad_login = {"kafka.sasl.password": "wrong-secret"}
    types = {kind: name for kind, name in Subject.types.items() if kind != "binary"}

    def __init__(self, lab, kafka):
        self.broker, self.folder = kafka, lab.folder("descriptions")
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
