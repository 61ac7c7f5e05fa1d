"""Passwords and TLS, against servers of this module's own."""

import shutil
from pathlib import Path

import pytest

from lib.certificates import make_certificates
from lib.gateway import run_ferryql, write_etc
from lib.lab import HOST
from lib.sources import MariaDB, PostgresServer

PASSWORD = "p&ss w=rd%"


@pytest.fixture(scope="module")
def certificates(lab):
    return make_certificates(lab)


@pytest.fixture(scope="module")
def ports(lab, certificates):
    postgres = PostgresServer(lab)
    data = Path(postgres.plain.run("SHOW data_directory")[0][0])
    for name in "server.crt", "server.key":
        shutil.chown(shutil.copy(certificates / name, data), data.owner())
    rules = data / "pg_hba.conf"
    rules.write_text(f"hostssl all ann {HOST}/32 scram-sha-256\nhost all ann {HOST}/32 reject\n"
                     + rules.read_text())
    postgres.plain.run(f"CREATE USER ann PASSWORD '{PASSWORD}'", "CREATE SCHEMA test",
                       "CREATE TABLE test.t AS SELECT 7 AS n", "GRANT pg_read_all_data TO ann",
                       "ALTER SYSTEM SET ssl = on", "SELECT pg_reload_conf()")
    postgres.process.wait_until(lambda: postgres.plain.connect(sslmode="require"))

    mariadb = MariaDB(lab, options=[f"--ssl-cert={certificates / 'server.crt'}",
                                    f"--ssl-key={certificates / 'server.key'}"])
    mariadb.run("CREATE TABLE t AS SELECT 7 AS n",
                f"GRANT SELECT ON test.* TO ann@'{HOST}' IDENTIFIED BY '{PASSWORD}' REQUIRE SSL")
    yield {"postgresql": postgres.port, "mysql": mariadb.port, "mariadb": mariadb.port}
    postgres.process.stop()
    mariadb.process.stop()


def query(folder, kind, url, password=PASSWORD):
    etc = write_etc(folder, {"far": {"connector.name": kind, "connection-url": url,
                                     "connection-user": "ann", "connection-password": password}})
    done = run_ferryql("query", "--etc", etc, "--format", "csv", "SELECT n FROM far.test.t")
    assert password not in done.stderr
    return done


@pytest.mark.parametrize("kind, host, options, fault", [
    ("postgresql", HOST, "", None),
    ("postgresql", HOST, "ssl=true&sslrootcert=server.crt", None),
    ("postgresql", "localhost", "sslmode=verify-ca&sslrootcert=server.crt", None),
    ("postgresql", "localhost", "ssl=true&sslrootcert=server.crt", "TLS options"),
    ("postgresql", HOST, "sslmode=verify-ca&sslrootcert=other.crt", "TLS options"),
    ("postgresql", HOST, "sslmode=disable", "may connect"),
    ("mysql", HOST, "", None),
    ("mysql", HOST, "sslMode=VERIFY_IDENTITY&serverSslCert=server.crt", None),
    ("mysql", "localhost", "sslMode=VERIFY_CA&serverSslCert=server.crt", None),
    ("mysql", "localhost", "sslMode=VERIFY_IDENTITY&serverSslCert=server.crt", "TLS options"),
    ("mysql", HOST, "sslMode=VERIFY_CA&serverSslCert=other.crt", "TLS options"),
    ("mysql", HOST, "useSSL=false", "may connect"),
    ("mariadb", HOST, "sslMode=trust", None),
    ("mariadb", HOST, "useSsl=true", "TLS options"),
])
def test_tls(ports, certificates, kind, host, options, fault):
    database = "postgres" if kind == "postgresql" else ""
    done = query(certificates, kind, f"jdbc:{kind}://{host}:{ports[kind]}/{database}?{options}")
    assert fault in done.stderr if fault else done.stdout.split() == ["n", "7"], done.stderr


@pytest.mark.parametrize("kind, database", [("postgresql", "postgres"), ("mysql", "")])
def test_wrong_password(ports, tmp_path, kind, database):
    done = query(tmp_path, kind, f"jdbc:{kind}://{HOST}:{ports[kind]}/{database}", "not-the-one")
    assert done.returncode != 0 and "connection-password" in done.stderr


def test_required_tls_is_not_given_up(mysql, tmp_path):
    url = mysql.properties["connection-url"] + "?sslMode=REQUIRED"
    etc = write_etc(tmp_path, {"far": {**mysql.properties, "connection-url": url}})
    done = run_ferryql("query", "--etc", etc, "SELECT * FROM far.test.kinds")
    assert done.returncode != 0 and "TLS options" in done.stderr
