"""Who gets in: passwords, TLS and the Unix socket."""

import base64
import re
import ssl
import stat
import subprocess
import struct
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import psycopg
import pytest

from lib.gateway import run_ferryql
from lib.wire import Wire, error_of, message, query, startup, string

SSL_REQUEST = message("", struct.pack("!HH", 1234, 5679))
TLS_ONLY = {"tls.required-on-loopback": "true"}


def admin_password(gateway):
    with Wire(gateway.port) as wire:
        wire.exchange(startup(user="admin"), until="R")
    return re.search(r"Password: (\S+)", gateway.process.log())[1]


def who(connection):
    with connection:
        return connection.execute("SELECT current_user, current_setting('is_superuser')").fetchone()


def sasl_start(header):
    return message("p", string("SCRAM-SHA-256") + struct.pack("!I", len(header) + 8)
                   + header + b"n=,r=abc")


def challenge(gateway, user):
    with Wire(gateway.port) as wire:
        replies = wire.exchange(startup(user=user), sasl_start(b"n,,"), until="R", times=2)
    return dict(part.split("=", 1) for part in replies[1][1][4:].decode().split(","))


def test_the_first_start_shows_a_password_once(start_gateway):
    first = start_gateway({}, args=())
    password = admin_password(first)
    first.stop()
    second = start_gateway({}, args=(), data=first.data)
    assert who(second.connect(user="admin", password=password)) == ("admin", "on")
    assert "Password" not in second.process.log()
    assert password not in (first.data / "users").read_text()


@pytest.mark.parametrize("password",
                         ["plain", " spaces, and = signs ", "pässwörd Ⅸ\u00ad", "\x07é"])
def test_a_new_user_needs_no_restart(start_gateway, password):
    gateway = start_gateway({}, args=())
    admin_password(gateway)
    run_ferryql("user", "add", "ann", "--data", gateway.data, input=password + "\n", check=True)
    assert who(gateway.connect(user="ann", password=password)) == ("ann", "off")


def test_failures_are_slow_and_do_not_tell_which_names_exist(start_gateway):
    gateway = start_gateway({}, args=())
    for user in "admin", "nobody":
        start = time.monotonic()
        with pytest.raises(psycopg.OperationalError,
                           match=f'password authentication failed for user "{user}"'):
            gateway.connect("no_such_database", user=user, password="wrong")
        assert time.monotonic() - start > 0.4
    real, unknown, again = (challenge(gateway, user) for user in ("admin", "nobody", "nobody"))
    assert unknown["s"] == again["s"] != real["s"]
    assert (unknown["i"], len(base64.b64decode(unknown["s"]))) == (real["i"], 16)


def test_a_crowd_of_failures_is_turned_away(start_gateway):
    gateway = start_gateway({}, args=())

    def attempt():
        with pytest.raises(psycopg.OperationalError) as failure:
            gateway.connect(user="admin", password="wrong")
        return str(failure.value)

    with ThreadPoolExecutor(40) as pool:
        done = as_completed([pool.submit(attempt) for _ in range(40)])
        assert any("too many failed logins" in each.result() for each in done)
        gateway.stop()


@pytest.mark.parametrize("sent", [
    [query("SELECT 1")],
    [message("p", string("a plain password"))],
    [sasl_start(b"p=tls-server-end-point,,")],
    [sasl_start(b"n,,"), message("p", b"c=biws,r=abc,p=" + base64.b64encode(bytes(32)))],
    [b"p\x00\x10\x00\x00"],
])
def test_nothing_but_a_proof_gets_in(start_gateway, sent):
    with Wire(start_gateway({}, args=()).port) as wire:
        assert error_of(wire.exchange(startup(user="admin"), *sent))["C"] == "08P01"


def test_a_login_must_not_take_long(start_gateway):
    with Wire(start_gateway({}, properties={"login-timeout": "10ms"}).port) as wire:
        assert "timeout" in error_of(wire.exchange())["M"]


def test_tls_with_channel_binding(start_gateway):
    gateway = start_gateway({}, args=(), properties=TLS_ONLY)
    with pytest.raises(psycopg.OperationalError, match="must use TLS"):
        gateway.connect(user="admin", sslmode="disable")
    password = re.search(r"Password: (\S+)", gateway.process.log())[1]
    with gateway.connect(user="admin", password=password, sslmode="verify-full",
                         sslrootcert=gateway.data / "server.crt",
                         channel_binding="require") as connection:
        text = "x" * 3_000_000
        assert connection.execute("SELECT %s FROM generate_series(1, 5)", [text]).fetchall() == [
            (text,)] * 5
    assert stat.S_IMODE((gateway.data / "server.key").stat().st_mode) == 0o600
    names = subprocess.check_output(["openssl", "x509", "-noout", "-ext", "subjectAltName", "-in",
                                     gateway.data / "server.crt"], text=True).replace(",", " ")
    for address in subprocess.check_output(["hostname", "-I"], text=True).split():
        assert ":" in address or f"Address:{address}" in names.split()

    configured = start_gateway({}, properties={"tls.certificate": gateway.data / "server.crt",
                                               "tls.key": gateway.data / "server.key"})
    for mode in "require", "disable":
        assert who(configured.connect(sslmode=mode)) == ("test", "on")


def test_tls_cannot_be_undermined(start_gateway):
    gateway = start_gateway({}, args=(), properties=TLS_ONLY)
    with Wire(gateway.port) as wire:
        assert error_of(wire.exchange(SSL_REQUEST, startup(user="admin")))["C"] == "08P01"
    with Wire(gateway.port) as wire:
        wire.send(SSL_REQUEST)
        assert wire.socket.recv(1) == b"S"
        context = ssl.create_default_context(cafile=gateway.data / "server.crt")
        wire.socket = context.wrap_socket(wire.socket, server_hostname="localhost")
        wire.stream = wire.socket.makefile("rb")
        replies = wire.exchange(startup(user="admin"), sasl_start(b"y,,"))
        assert "channel binding" in error_of(replies)["M"]


def test_unix_socket(start_gateway, lab):
    folder = lab.folder("socket")
    gateway = start_gateway({}, properties={"socket-folder": folder, **TLS_ONLY})
    gateway.connect(sslmode="require").close()
    assert who(psycopg.connect(host=folder, port=gateway.port, user="ann")) == ("ann", "on")
    gateway.stop()
    assert not list(folder.iterdir())
