"""The likeliest mistakes of a first day.  Each message must name the cause and say what to do."""

import os
import socket
import subprocess
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from lib.answers import ask
from lib.gateway import Gateway, run_ferryql, write_etc, write_properties
from lib.lab import HOST, program

SECRET = "hunter2-sesame"
PG = "connector.name=postgresql connection-user=test connection-url=jdbc:postgresql://{host}:"
MYSQL = "connector.name=mysql connection-user=root connection-url=jdbc:mysql://{host}:"
ODBC = "connector.name=odbc connection-url="
# A catalog's name, its keys, and what must be said of it.
BROKEN = {
    "port": (PG + "{closed}/source", "{closed}", "refused", "port in connection-url"),
    "mysql_port": (MYSQL + "{closed}", "{closed}", "port in connection-url"),
    "other_server": (PG + "{mysql}/source", "{mysql}", "port in connection-url"),
    "silent_host": (PG + "{silent}/source connection-timeout=1s", "timeout", "is running"),
    "password": (MYSQL + "{mysql} connection-password=" + SECRET, "denied", "connection-password"),
    "user": (PG + "{pg}/source connection-user=zed", '"zed"', "connection-user"),
    "database": (PG + "{pg}/sorce", '"sorce"', "database that connection-url"),
    "mysql_database": (MYSQL + "{mysql}/tset", "'tset'", "database that connection-url"),
    "tls": (PG + "{pg}/source?ssl=true", "SSL", "TLS options"),
    "key": (PG + "{pg}/source conection-password=" + SECRET, ":4", 'mean "connection-password"'),
    "connector": ("connector.name=postgres", ":1", 'mean "postgresql"'),
    "no_connector": ("connector.name=zzzzzz", '"zzzzzz"', "This build has: postgresql"),
    "format": ("connector.name=csv", '"csv"', "connector.name=files"),
    "rule": (PG + "{pg}/source blacklist=push_jion", 'mean "push_join"', "SHOW RULES"),
    "variable": (PG + "{pg}/source connection-password=${{ENV:NO_SUCH}}", "NO_SUCH", "Export it"),
    "login_file": (PG + "{pg}/source connection-credential-file=gone", "gone", "etc folder"),
    "driver": (ODBC + "odbc:Driver=Gone", "'Gone'", "odbcinst -q -d"),
    "dsn": (ODBC + "gone", "not found", "odbcinst -q -s"),
    "jdbc": (ODBC + "jdbc:sqlserver://{host}:{closed};password=" + SECRET, "JDBC", "odbc:Driver="),
    "file": ("connector.name=sqlite connection-url=jdbc:sqlite:gone.db", "gone.db", "etc folder"),
    "folder": ("connector.name=files files.location=gone", "gone", "files.location"),
    "redis": ("connector.name=redis redis.nodes={host}:{closed}", "{closed}", "is running"),
    "not_redis": ("connector.name=redis redis.nodes={host}:{mysql}", "Redis", "redis.nodes"),
    "search": ("connector.name=opensearch opensearch.host={host}:{closed}", "opensearch.host"),
    "metastore": ("connector.name=hive hive.metastore.uri=thrift://{host}:{closed}", "{closed}",
                  "is running"),
    "glue": ("connector.name=hive hive.metastore=glue", "glue", "connector.name=trino"),
    "tpch": ("connector.name=tpch tpch.splits-per-node=4", "remove the file"),
    "jmx": ("connector.name=jmx", "system.runtime"),
    "memory": ("connector.name=memory memory.max-data-per-node=128MB", "connector.name=store"),
    "iceberg": ("connector.name=iceberg", "connector.name=trino"),
    "delta": ("connector.name=delta_lake", "connector.name=trino"),
    "oracle": ("connector.name=oracle", "connector.name=odbc", "odbc:Driver="),
}


@pytest.fixture(scope="module")
def places(pg, mysql):
    """`closed` refuses connections, and `silent` takes them and says nothing."""
    with socket.socket() as closed, socket.create_server((HOST, 0)) as silent:
        closed.bind((HOST, 0))
        yield {"host": HOST, "pg": pg.port, "mysql": mysql.port,
               "closed": closed.getsockname()[1], "silent": silent.getsockname()[1]}


def keys_of(text, places):
    return dict(entry.split("=", 1) for entry in text.format(**places).split())


def psql(port, sql="SELECT 1", database="ferryql", **env):
    """Returns what it complains of."""
    return subprocess.run(
        [program("psql"), "-Xw", "-h", HOST, "-p", str(port), "-U", "admin", database, "-c", sql],
        env={**os.environ, **env}, capture_output=True, text=True, timeout=30).stderr


def assert_says(message, *words):
    assert [word for word in words if word not in message] == [], message
    assert SECRET not in message


@pytest.fixture(scope="module")
def broken(lab, places, pg):
    catalogs = {name: keys_of(text, places) for name, (text, *_) in BROKEN.items()}
    with Gateway(lab, {**catalogs, "sound": pg}) as gateway:
        done = run_ferryql("check", "--etc", gateway.etc, "--data", gateway.data)
        assert done.returncode == 1 and "ok      sound" in done.stdout
        yield SimpleNamespace(gateway=gateway, report=done.stdout)


@pytest.mark.parametrize("name", BROKEN)
def test_a_mistake_in_a_catalog(broken, places, name):
    gateway, sql = broken.gateway, f'SHOW SCHEMAS FROM "{name}"'
    words = [word.format(**places) for word in BROKEN[name][1:]]
    checked, = (part for part in broken.report.split("FAILED") if f'catalog "{name}"' in part)
    queried = run_ferryql("query", "--etc", gateway.etc, "--data", gateway.data, sql).stderr
    for message in checked, queried, psql(gateway.port, sql):
        assert_says(message, f'catalog "{name}"', *words)


def test_serve_logs_broken_files_and_serves_the_rest(broken):
    assert_says(broken.gateway.process.log(), 'mean "connection-password"', 'mean "push_join"',
                "Export it", "connector.name=odbc")
    assert broken.gateway.run("SELECT count(*) FROM sound.public.kinds") == [(6,)]


@pytest.mark.parametrize("sql, advice", [
    ("SELECT * FROM pg.public.itmes", 'mean "items"'),
    ("SELECT * FROM pg.public.zzzzzzzzz", "SHOW TABLES FROM pg.public"),
    ("SELECT * FROM pg.pubilc.items", 'mean schema "public"'),
    ("SELECT * FROM pg.zzzzzzzzz.items", "SHOW SCHEMAS FROM pg"),
    ("USE pg.zzzzzzzzz", "SHOW SCHEMAS FROM pg"),
    ("SELECT * FROM mysq.test.items", 'mean "mysql"'),
    ("SELECT * FROM zzzzzzzzz.test.items", "SHOW CATALOGS"),
    ("SELECT * FROM pg.items", "catalog.schema.table"),
    ("SELECT prize FROM pg.public.items", '"items.price"'),
    ('SELECT id FROM pg.public.items WHERE name = "some text"', "single quotes"),
    ("SELECT lenght('a')", '"length"'),
    ("SELECT zzzzzzzzz(1)", "SHOW FUNCTIONS"),
    ("SET disabled_rules = 'push_jion'", 'mean "push_join"'),
    ("INSERT INTO pg.public.items (id) VALUES (1)", "allow-writes=true"),
    ("SELECT year(now())", "extract("),
    ("SELECT from_unixtime(0)", "to_timestamp("),
    ("SELECT array_join(ARRAY[1], ',')", "array_to_string("),
    ("SELECT * FROM unnest(sequence(1, 3))", "generate_series("),
    ("SELECT round(pi(), 2)", "::numeric"),
    ("SELECT listagg(name, ',') WITHIN GROUP (ORDER BY id) FROM pg.public.items", "string_agg("),
    ("SELECT transform(ARRAY[1], x -> x + 1)", "no lambdas"),
    ("SELECT CAST(NULL AS map(varchar, int))", "jsonb"),
    ("SELECT CAST(NULL AS array(int))", "integer[]"),
    ("SELECT CAST(NULL AS row(a int))", "jsonb_build_object"),
    ("SELECT `id` FROM pg.public.items", "double quotes"),
    ("SELECT * FROM `pg`.public.items", "double quotes"),
    ("SELECT TOP 1 id FROM pg.public.items", "LIMIT"),
    ("SELECT * FROM pg.public.items WHERE id = ?", "$1"),
    ("SELECT lag(1) IGNORE NULLS OVER ()", "subquery"),
    ("SELECT * FROM TABLE(pg.system.query(query => 'SELECT 1'))", "native_query("),
    ("SHOW CREATE TABLE pg.public.items", "DESCRIBE"),
    ("SHOW STATS FOR pg.public.items", "EXPLAIN"),
    ("SHOW SESSION", "SHOW ALL"),
])
def test_a_mistake_in_sql(gateway, sql, advice):
    with gateway.connect() as connection:
        assert_says(ask(connection, sql).message, "HINT", advice)


@pytest.mark.parametrize("mode", ["prefer", "disable"])
def test_psql_at_the_http_port(gateway, mode):
    assert_says(psql(gateway.http_port, PGSSLMODE=mode), "web console", f"port {gateway.port}.")


def test_a_browser_at_the_sql_port(gateway):
    with pytest.raises(HTTPError) as refusal:
        build_opener(ProxyHandler({})).open(f"http://{HOST}:{gateway.port}/")
    assert_says(refusal.value.read().decode(), "PostgreSQL clients", f"port {gateway.http_port}.")


def test_a_wrong_database(gateway):
    assert_says(psql(gateway.port, database="crm"), '"crm" does not exist', '"ferryql"')


def test_a_wrong_password(start_gateway):
    assert_says(psql(start_gateway({}, args=()).port, PGPASSWORD=SECRET), "password",
                "ferryql user")


@pytest.mark.parametrize("option", ["--port", "--http-port"])
def test_a_port_in_use(places, tmp_path, option):
    ports = {"--port": 0, "--http-port": 0, option: places["silent"]}
    done = run_ferryql("serve", "--etc", tmp_path, *sum(ports.items(), ()), cwd=tmp_path)
    assert_says(done.stderr, f"port {places['silent']}", f"another port with {option}")


@pytest.mark.parametrize("command", [["serve"], ["check"], ["query", "SELECT 1"]])
@pytest.mark.parametrize("folder, advice", [
    ("gone", "holds catalog/NAME.properties"), ("trino", "--etc trino/etc?"),
    ("trino/etc/catalog/", "--etc trino/etc?")])
def test_a_wrong_etc(tmp_path, command, folder, advice):
    write_etc(tmp_path / "trino/etc", {})
    done = run_ferryql(*command, "--etc", folder, cwd=tmp_path)
    assert done.returncode == 1
    assert_says(done.stderr, advice)


@pytest.mark.parametrize("option, advice", [
    ("-c", "query 'SELECT 1'"), ("--execute", "query 'SELECT 1'"), ("--file", "< FILE"),
    ("--catalog", "--database"), ("-x", "--help")])
def test_another_clients_option(option, advice):
    assert_says(run_ferryql("query", option, "x").stderr, f'"{option}"', advice)


TRINO_CATALOGS = {
    "crm": "connector.name=postgresql connection-url=jdbc:postgresql://{host}:{pg}/source"
           "?ssl=false&tcpKeepAlive=true&socketTimeout=30&stringtype=unspecified "
           "credential-provider.type=FILE connection-credential-file=etc/crm-login.properties "
           "case-insensitive-name-matching=true postgresql.array-mapping=AS_ARRAY "
           "unsupported-type-handling=CONVERT_TO_VARCHAR metadata.cache-ttl=10m "
           "join-pushdown.strategy=EAGER decimal-mapping=allow_overflow decimal-default-scale=6",
    "shop": "connector.name=mysql connection-user=root connection-url=jdbc:mysql://{host}:{mysql}/"
            "?useSSL=false&allowPublicKeyRetrieval=true&serverTimezone=UTC"
            "&characterEncoding=UTF-8&zeroDateTimeBehavior=convertToNull&enabledTLSProtocols="
            "TLSv1.2 mysql.auto-reconnect=true write.batch-size=1000",
    "replicas": "connector.name=mariadb connection-user=root "
                "connection-url=jdbc:mariadb:sequential://{host}:{closed},{host}:{mysql}",
    "lake": "connector.name=hive hive.metastore=thrift hive.metastore.uri=thrift://{host}:{closed} "
            "hive.s3.endpoint=http://{host}:{closed} hive.s3.path-style-access=true "
            "hive.s3.requester-pays.enabled=false hive.s3.staging-directory=/tmp "
            "hive.s3.upload-acl-type=PRIVATE hive.s3.multipart.min-part-size=5MB "
            "hive.metastore.user=hive hive.metastore-cache.cache-partitions=false "
            "hive.insert-existing-partitions-behavior=OVERWRITE hive.cache.enabled=true "
            "hive.collect-column-statistics-on-write=false hive.dfs.connect.timeout=10s "
            "hive.non-managed-table-writes-enabled=true hive.storage-format=ORC "
            "hive.split-loader-concurrency=8 hive.orc.bloom-filters.enabled=true",
}


def test_a_trino_folder_serves_as_it_is(tmp_path, places):
    catalogs = {name: keys_of(text, places) for name, text in TRINO_CATALOGS.items()}
    etc = write_etc(tmp_path / "trino/conf", catalogs)
    write_properties(etc / "crm-login.properties", {"connection-user": "test"})
    write_properties(etc / "config.properties", {"coordinator": "true"})
    write_properties(etc / "node.properties", {"node.environment": "production"})
    write_properties(etc / "access-control.properties", {"access-control.name": "file"})
    (etc / "jvm.config").write_text("-server\n-Xmx16G\n")
    report = run_ferryql("check", "--etc", etc, cwd=tmp_path).stdout
    assert_says(report, "ok      crm", "ok      shop", "ok      replicas",
                '"lake": could not connect', "in ferryql.properties", "rights in access.sql")
    assert "warning" not in report
    done = run_ferryql("query", "--etc", etc, "--format", "csv", cwd=tmp_path, input=(
        "SELECT count(*) FROM crm.public.kinds, shop.test.kinds"))
    assert done.stdout.split() == ["count", "36"], done.stderr
