"""A real Hive metastore (2.3, from Spark's jars), Spark itself, and a proxy that plays others."""

import fcntl
import hashlib
import shutil
import signal
import socket
import socketserver
import threading
from contextlib import suppress
from xml.sax.saxutils import escape

from lib import thrift
from lib.kerberos import REALM
from lib.lab import HOST, ROOT, Lab, java, server_home
from lib.thrift import BOOL, I16, I32, Map, Number

HIVE = "org.apache.hadoop.hive."
TEXT_INPUT = "org.apache.hadoop.mapred.TextInputFormat"
# An input format and a SerDe.
FORMATS = {
    "text": (TEXT_INPUT, HIVE + "serde2.lazy.LazySimpleSerDe"),
    "csv": (TEXT_INPUT, HIVE + "serde2.OpenCSVSerde"),
    "json": (TEXT_INPUT, "org.apache.hive.hcatalog.data.JsonSerDe"),
    "openx": (TEXT_INPUT, "org.openx.data.jsonserde.JsonSerDe"),
    "orc": (HIVE + "ql.io.orc.OrcInputFormat", HIVE + "ql.io.orc.OrcSerde"),
    "parquet": (HIVE + "ql.io.parquet.MapredParquetInputFormat",
                HIVE + "ql.io.parquet.serde.ParquetHiveSerDe")}
OWN_CLASSES = sorted((ROOT / "t/lib/metastore_java").glob("*.java"))
SPARK_SECONDS = 900


def spark_jars():
    return next(server_home("spark").glob("**/pyspark/jars")) / "*"


def write_settings(path, settings):
    path.write_text("<configuration>{}</configuration>".format("".join(
        f"<property><name>{key}</name><value>{escape(str(value))}</value></property>"
        for key, value in settings.items())))


def kept(name, recipe, make):
    """A folder beside Spark that `make` fills once for each recipe, since Java is slow."""
    home = server_home("spark")
    folder = home / "kept" / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"
    with (home / "lock").open("w") as lock:
        if not (folder / "done").exists():
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            make(folder)
            (folder / "done").touch()
    return folder


def own_classes():
    def compile_them(folder):
        with Lab() as lab:
            lab.start([server_home("trino") / "bin/javac", "-J-XX:TieredStopAtLevel=1",
                       "-proc:none", "-cp", spark_jars(), "-d", folder, *OWN_CLASSES],
                      folder).wait_for_success()
    return kept("classes", "".join(path.read_text() for path in OWN_CLASSES), compile_them)


def fields(columns):
    return [{1: name, 2: kind} for name, kind in columns.items()]


def storage(columns, location, form="text", serde=None):
    """`form` is one of FORMATS, or a pair like them."""
    input_format, library = FORMATS.get(form, form)
    return {1: fields(columns), 2: str(location), 3: input_format,
            4: HIVE + "ql.io.HiveIgnoreKeyTextOutputFormat", 6: Number(I32, -1),
            7: {2: library, 3: Map(serde or {})}, 8: [], 9: [], 10: Map()}


class Metastore:
    """It starts with a copy of `database`.  With a `kdc`, it needs Kerberos and that protection."""

    def __init__(self, lab, database=None, warehouse=None, kdc=None, protection="authentication"):
        self.folder, self.port = lab.folder("metastore"), lab.free_port()
        self.host = "localhost" if kdc else HOST
        self.database = self.folder / "derby"
        if database:
            shutil.copytree(database, self.database, ignore=shutil.ignore_patterns("*.lck"))
        settings = {
            "javax.jdo.option.ConnectionURL": f"jdbc:derby:{self.database};create=true",
            "datanucleus.schema.autoCreateAll": "true", "fs.s3a.impl": "NoS3",
            "hive.metastore.schema.verification": "false", "hive.async.log.enabled": "false",
            "hive.metastore.warehouse.dir": f"file://{warehouse or self.folder / 'warehouse'}",
            "hive.warehouse.subdir.inherit.perms": "false", "hive.stats.autogather": "false",
            "hive.metastore.server.min.threads": 4,
            "hive.metastore.disallow.incompatible.col.type.changes": "false"}
        if kdc:
            self.service = f"hive-{protection}"
            settings |= {
                "hive.metastore.sasl.enabled": "true",
                "hive.metastore.kerberos.principal": f"{self.service}/localhost@{REALM}",
                "hive.metastore.kerberos.keytab.file": kdc.keytab(f"{self.service}/localhost")}
            write_settings(self.folder / "core-site.xml", {
                "hadoop.security.authentication": "kerberos", "hadoop.rpc.protection": protection})
        write_settings(self.folder / "hive-site.xml", settings)
        self.process = lab.start(
            java("-Xmx1g", *([kdc.java_option] if kdc else []), "-Dhive.root.logger=console",
                 "-Dderby.system.durability=test", "-cp",
                 f"{self.folder}:{own_classes()}:{spark_jars()}", HIVE + "metastore.HiveMetaStore",
                 "-p", self.port),
            self.folder, stop_signal=signal.SIGKILL)
        self.process.wait_until(lambda: socket.create_connection((HOST, self.port)))

    def properties(self, port=None):
        return {"connector.name": "hive", "hive.metastore-timeout": "60s",
                "hive.metastore.uri": f"thrift://{self.host}:{port or self.port}"}

    def exchange(self, method, arguments):
        with socket.create_connection((HOST, self.port)) as link, link.makefile("rb") as stream:
            link.sendall(thrift.message(thrift.CALL, method, arguments))
            return thrift.read_message(stream)

    def call(self, method, *arguments):
        kind, _, reply = self.exchange(method, dict(enumerate(arguments, 1)))
        assert kind == thrift.REPLY and set(reply) <= {0}, reply
        return reply.get(0)

    def create_table(self, name, stored, keys=None, parameters=None):
        """An external one, unless it is transactional."""
        parameters = parameters or {}
        is_external = "transactional" not in parameters
        self.call("create_table", {
            1: name, 2: "default", 3: "test", 7: stored, 8: fields(keys or {}),
            9: Map(parameters, EXTERNAL=str(is_external).upper()),
            12: "EXTERNAL_TABLE" if is_external else "MANAGED_TABLE"})

    def add_partition(self, name, values, stored):
        self.call("add_partition", {1: values, 2: "default", 3: name, 6: stored, 7: Map()})

    def partition_names(self, name):
        return self.call("get_partition_names", "default", name, Number(I16, -1))

    def drop_partition(self, name, values):
        self.call("drop_partition", "default", name, values, Number(BOOL, False))

    def set_columns(self, name, columns):
        """Leaves the partitions as they are."""
        table = self.call("get_table", "default", name)
        table[7][1] = fields(columns)
        self.call("alter_table", "default", name, table)


def run_spark(script):
    """A folder with the `warehouse` that Spark's SQL wrote, and the metastore's `derby`."""
    def run(folder):
        with Lab() as lab:
            metastore = Metastore(lab, warehouse=folder / "warehouse")
            scratch = lab.folder("spark")
            (scratch / "script.sql").write_text(script)
            settings = {"master": "local[1]", "ui.enabled": "false", "driver.host": HOST,
                        "sql.warehouse.dir": folder / "warehouse", "sql.shuffle.partitions": 1,
                        "sql.codegen.wholeStage": "false", "local.dir": scratch,
                        "hadoop.hive.metastore.uris": f"thrift://{HOST}:{metastore.port}",
                        "hadoop.hive.exec.dynamic.partition.mode": "nonstrict"}
            spark = lab.start(
                java("-Xmx1g", *(f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in (
                         "java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util",
                         "sun.nio.ch", "sun.util.calendar")),
                     *(f"-Dspark.{key}={value}" for key, value in settings.items()),
                     "-cp", spark_jars(),
                     "org.apache.spark.sql.hive.thriftserver.SparkSQLCLIDriver", "-f",
                     "script.sql"), scratch, env={"SPARK_LOCAL_IP": HOST})
            if spark.popen.wait(SPARK_SECONDS):
                spark.fail("failed")
            metastore.process.stop_signal = signal.SIGTERM
            metastore.process.stop()
            shutil.copytree(metastore.database, folder / "derby")
    own_classes()
    return kept("tables", script, run)


class Proxy(socketserver.ThreadingTCPServer):
    """
    Notes each call as (method, arguments) and passes it on, unless `rules` has a function for its
    method: that gives the bytes of the answer, or None to pass it on after all.  A link closes
    after the method `closes_after`.
    """

    daemon_threads = True

    def __init__(self, metastore, rules=None, tls=None):
        super().__init__((HOST, 0), None)
        self.metastore, self.rules, self.tls, self.calls = metastore, rules or {}, tls, []
        self.port, self.links, self.closes_after = self.server_address[1], [], None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, link, address):
        self.links.append(link)
        with suppress(OSError), (self.tls.wrap_socket(link, True) if self.tls else link) as link:
            with link.makefile("rb") as stream:
                method = ""
                while method != self.closes_after:
                    _, method, arguments = thrift.read_message(stream)
                    self.calls.append((method, arguments))
                    answer = self.rules[method](arguments) if method in self.rules else None
                    if answer is None:
                        answer = thrift.message(*self.metastore.exchange(method, arguments))
                    link.sendall(answer)

    def drop_links(self):
        for link in self.links:
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)

    def asked(self, method):
        """The arguments of each call of it."""
        return [arguments for name, arguments in self.calls if name == method]

    def stop(self):
        self.shutdown()
        self.server_close()
        self.drop_links()

    def __exit__(self, *error):
        self.stop()
