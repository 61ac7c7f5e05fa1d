"""A real Kafka broker, from the jars of Presto, on the Java and the ZooKeeper of Trino."""

import signal
import socket
import struct
import subprocess
from contextlib import suppress

from confluent_kafka import KafkaException, Producer
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

from lib.certificates import make_certificates
from lib.gateway import write_properties
from lib.lab import HOST, START_SECONDS, program, server_home, wait_until
from lib.relay import Relay

BROKER_JARS = ["plugin/kafka/*", "plugin/delta/scala-library-2.12.11.jar",
               "plugin/delta/zstd-jni-1.5.2-2.jar", "lib/jackson-annotations-2.10.0.jar"]
# They come first, since the broker's own ZooKeeper does not run on this Java.
ZOOKEEPER_JARS = ["kafka/zookeeper-3.9.1.jar", "kafka/zookeeper-jute-3.9.1.jar", "kafka/netty-*",
                  "*/metrics-core-4.*"]
USER, PASSWORD = "reader", "secret"
DELETE_RECORDS = 21


def java_command():
    trino, presto = server_home("trino"), server_home("kafka") / "opt/presto-server"
    paths = [*(path for jars in ZOOKEEPER_JARS
               for path in (trino / "opt/trino-server/plugin").glob(jars)),
             *(presto / jar for jar in BROKER_JARS)]
    return [trino / "bin/java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
            "-Dzookeeper.jmx.log4j.disable=true", "-cp", ":".join(map(str, paths))]


class BrokerRelay(Relay):
    """Clients go to the address that a broker gives for itself, so the relay gives its own."""

    def pass_reply(self, data, client):
        theirs, ours = (HOST.encode() + struct.pack(">i", port)
                        for port in (self.target_port, self.port))
        super().pass_reply(data.replace(theirs, ours), client)


class Kafka:
    """
    `port` takes anyone, `login_port` wants SASL, `tls_port` SASL inside TLS, and `mutual_port` the
    broker's own certificate.
    """

    def __init__(self, lab):
        self.lab, self.folder, self.java = lab, lab.folder("kafka"), java_command()
        self.port, self.login_port, self.tls_port, self.mutual_port = (
            lab.free_port() for _ in range(4))
        self.properties = {"connector.name": "kafka", "kafka.nodes": f"{HOST}:{self.port}"}
        self.certificates = make_certificates(lab)
        self.settings = self.folder / "broker.properties"
        write_properties(self.settings, {
            "zookeeper.connect": f"{HOST}:{self.start_zookeeper()}", "log.dirs": "data",
            "zookeeper.session.timeout.ms": 60000, "controlled.shutdown.enable": "false",
            "transaction.state.log.replication.factor": 1, "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1, "log.cleaner.backoff.ms": 100,
            "log.cleaner.dedupe.buffer.size": 1 << 21, "log.index.size.max.bytes": 1 << 20,
            **self.listeners()})
        self.start_broker()

    def start_zookeeper(self):
        port, settings = self.lab.free_port(), self.folder / "zoo.cfg"
        write_properties(settings, {
            "dataDir": "zookeeper", "clientPort": port, "clientPortAddress": HOST,
            "admin.enableServer": "false", "forceSync": "no"})
        self.lab.start([*self.java, "org.apache.zookeeper.server.ZooKeeperServerMain", settings],
                       self.lab.folder("zookeeper"), stop_signal=signal.SIGKILL)
        return port

    def listeners(self):
        subprocess.run([program("openssl"), "pkcs12", "-export", "-in", "server.crt", "-inkey",
                        "server.key", "-out", "server.p12", "-passout", f"pass:{PASSWORD}"],
                       cwd=self.certificates, check=True)
        login = ("org.apache.kafka.common.security.plain.PlainLoginModule required "
                 f'user_{USER}="{PASSWORD}";')
        return {"listeners": f"PLAINTEXT://{HOST}:{self.port},SASL_SSL://{HOST}:{self.tls_port},"
                             f"SASL_PLAINTEXT://{HOST}:{self.login_port},"
                             f"SSL://{HOST}:{self.mutual_port}",
                "sasl.enabled.mechanisms": "PLAIN",
                "listener.name.sasl_plaintext.plain.sasl.jaas.config": login,
                "listener.name.sasl_ssl.plain.sasl.jaas.config": login,
                "listener.name.ssl.ssl.client.auth": "required",
                **{f"ssl.{kind}store.{key}": value for kind in ("key", "trust")
                   for key, value in [("type", "PKCS12"), ("password", PASSWORD),
                                      ("location", self.certificates / "server.p12")]}}

    def start_broker(self):
        self.process = self.lab.start([*self.java, "kafka.Kafka", self.settings], self.folder,
                                      stop_signal=signal.SIGKILL)
        self.process.wait_until(lambda: socket.create_connection((HOST, self.port)))
        self.admin, self.producer = AdminClient(self.client_settings()), self.new_producer()
        wait_until(lambda: self.admin.list_topics(timeout=START_SECONDS).brokers, START_SECONDS)

    def client_settings(self):
        return {"bootstrap.servers": f"{HOST}:{self.port}", "log_level": 0}

    def new_producer(self, settings=None):
        return Producer({**self.client_settings(), "linger.ms": 2, "retry.backoff.ms": 10,
                         "max.in.flight": 1, **(settings or {})})

    def topics(self):
        return self.admin.list_topics(timeout=START_SECONDS).topics

    def await_partitions(self, topic, count):
        def are_led():
            found = self.topics().get(topic)
            return found and sum(each.leader >= 0 for each in found.partitions.values()) == count
        wait_until(are_led)
        # The old one remembers the topic as it was.  Unasked, one takes a second to look it up.
        self.producer = self.new_producer()
        self.producer.list_topics(topic, START_SECONDS)

    def create(self, topic, partitions=1, config=None):
        """Waits, if a topic of this name is still being deleted."""
        def is_created():
            with suppress(KafkaException):
                new = NewTopic(topic, partitions, 1, config=config or {})
                return self.admin.create_topics([new])[topic].result() is None
        wait_until(is_created)
        self.await_partitions(topic, partitions)
        return topic

    def grow(self, topic, partitions):
        self.admin.create_partitions([NewPartitions(topic, partitions)])[topic].result()
        self.await_partitions(topic, partitions)

    def delete(self, topic):
        self.admin.delete_topics([topic], operation_timeout=START_SECONDS)[topic].result()

    def send(self, topic, messages, producer=None, **options):
        """Returns once the broker has them.  Options are partition, key, timestamp and headers."""
        producer = self.producer if producer is None else producer
        for count, message in enumerate(messages, 1):
            producer.produce(topic, message, **options)
            if count % 50000 == 0:
                producer.flush(START_SECONDS)
        assert not producer.flush(START_SECONDS)

    def trim(self, topic, partition, offset):
        """Removes the messages before an offset, as retention does.  The client has no call."""
        name = topic.encode()
        request = struct.pack(f">hhihih{len(name)}siiqi", DELETE_RECORDS, 0, 1, 0, 1, len(name),
                              name, 1, partition, offset, 10000)
        with socket.create_connection((HOST, self.port)) as connection:
            connection.sendall(struct.pack(">i", len(request)) + request)
            with connection.makefile("rb") as reply:
                body = reply.read(*struct.unpack(">i", reply.read(4)))
        assert body.endswith(struct.pack(">qh", offset, 0))
