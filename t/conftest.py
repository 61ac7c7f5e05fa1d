"""The fixtures, which t/README.md lists.  Each server starts when a test first needs it."""

import os
from contextlib import ExitStack, closing

import pytest

from lib import sqlfile, tables
from lib.conformance import SUBJECTS, Stage, find_subjects
from lib.gateway import Gateway
from lib.hdfs import Hdfs
from lib.kafka import Kafka
from lib.kerberos import Kdc
from lib.lab import ROOT, Lab
from lib.metastore import Metastore
from lib.s3 import S3
from lib.servers import Server
from lib.sources import MariaDB, PostgresServer, SQLite
from lib.warehouse import spark_folder


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"no test may be skipped in CI: {report.longrepr}"


def pytest_itemcollected(item):
    find_subjects()
    if "trial" in item.fixturenames and SUBJECTS[item.callspec.params["trial"]].slow:
        item.add_marker("slow")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Tests of one subject run together, so that its servers start once."""
    items.sort(key=lambda item: item.callspec.params["trial"] if "trial" in item.fixturenames
               else "")


@pytest.fixture(scope="session")
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="session")
def postgres_server(lab):
    return PostgresServer(lab)


@pytest.fixture(scope="session")
def reference(postgres_server):
    postgres_server.plain.run("CREATE SCHEMA mysql", "CREATE SCHEMA sqlite")
    return postgres_server.plain


def with_shared_tables(reference, name, source):
    shared = sqlfile.parse((ROOT / "t/tables.sql").read_text())
    own = [statement for statement in shared if f"{sqlfile.SCHEMAS[name]}." in statement.sql]
    with reference.connect() as connection:
        tables.create_tables(connection, {name: source}, own, ExitStack())
    return source


@pytest.fixture(scope="session")
def pg(postgres_server, reference):
    return with_shared_tables(reference, "pg", postgres_server.awkward_database("source"))


@pytest.fixture(scope="session")
def mysql(lab, reference):
    return with_shared_tables(reference, "mysql", MariaDB(lab))


@pytest.fixture(scope="session")
def sqlite(lab, reference):
    return with_shared_tables(reference, "sqlite", SQLite(lab.folder("sqlite") / "test.db"))


@pytest.fixture(scope="session")
def s3(lab):
    return S3(lab)


@pytest.fixture(scope="session")
def hdfs(lab):
    return Hdfs(lab)


@pytest.fixture(scope="session")
def kafka(lab):
    return Kafka(lab)


@pytest.fixture(scope="session")
def kdc(lab):
    return Kdc(lab)


@pytest.fixture(scope="session")
def servers(pg, mysql):
    with closing(Server("pg", pg)) as first, closing(Server("mysql", mysql)) as second:
        yield {"pg": first, "mysql": second}


@pytest.fixture(params=["pg", "mysql"])
def server(request, servers):
    return servers[request.param]


@pytest.fixture(scope="session")
def metastore(lab):
    return Metastore(lab, spark_folder() / "derby")


@pytest.fixture(scope="module")
def gateway(lab, pg, mysql, sqlite):
    with Gateway(lab, {"pg": pg, "mysql": mysql, "sqlite": sqlite}) as gateway:
        yield gateway


@pytest.fixture
def start_gateway(lab):
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(Gateway(lab, *args, **options))


@pytest.fixture
def shop(lab):
    source = SQLite(lab.folder("sqlite") / "shop.db")
    source.run("CREATE TABLE t (a INTEGER, b TEXT)", "INSERT INTO t VALUES (1, 'x'), (2, 'y')")
    return source


@pytest.fixture
def served(start_gateway, shop):
    return start_gateway({"shop": shop})


@pytest.fixture(scope="session")
def stage(reference):
    with closing(Stage(reference)) as stage:
        yield stage


@pytest.fixture
def trial(request, stage):
    return stage.get(request.param, request.getfixturevalue)
