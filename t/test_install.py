"""What `make install` puts in place."""

import os
import re
import subprocess

import pytest

from lib.gateway import FERRYQL, run_ferryql, run_make
from lib.lab import ROOT


def output(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


def make(target, root):
    run_make(target, f"DESTDIR={root}", "prefix=/usr/local", "sysconfdir=/usr/local/etc",
             "localstatedir=/usr/local/var")
    return root / "usr/local"


def test_the_demo_runs_from_anywhere(tmp_path):
    prefix = make("install-data", tmp_path)
    env = {**os.environ, "FERRYQL": str(FERRYQL), "XDG_STATE_HOME": str(tmp_path / "state")}
    assert "Stockholm - Helsinki" in output(prefix / "bin/ferryql-demo", "--once", cwd="/", env=env)
    assert (prefix / "share/doc/ferryql/etc/catalog/mysql.properties.example").exists()


def test_man_pages_completion_and_the_unit_are_in_place(tmp_path):
    prefix = make("install-data", tmp_path)
    for path in ("share/man/man1/ferryql.1", "share/man/man1/ferryql-demo.1",
                 "share/man/man5/ferryql.properties.5", "share/bash-completion/completions/ferryql",
                 "share/doc/ferryql/docs/connectors/mysql.md", "lib/sysusers.d/ferryql.conf"):
        assert (prefix / path).is_file()
    assert {"ExecStart=/usr/local/bin/ferryql serve --etc /usr/local/etc/ferryql",
            "ReadWritePaths=/usr/local/var/lib/ferryql /usr/local/etc/ferryql/catalog",
            "User=ferryql", "ProtectSystem=strict", "NoNewPrivileges=yes"} <= set(
        (prefix / "lib/systemd/system/ferryql.service").read_text().splitlines())


def test_settings_are_private_and_never_replaced(tmp_path):
    etc = make("install-data", tmp_path) / "etc/ferryql"
    settings = etc / "ferryql.properties"
    assert "\ndata=/usr/local/var/lib/ferryql\n" in settings.read_text()
    assert not etc.stat().st_mode & 0o007
    settings.write_text("port=1\n")
    make("install-data", tmp_path)
    make("uninstall", tmp_path)
    assert [path for path in tmp_path.rglob("*") if not path.is_dir()] == [settings]
    assert settings.read_text() == "port=1\n"


def test_the_man_page_has_every_option():
    page = (ROOT / "packaging/ferryql.1").read_text().replace("\\-", "-")
    options = set(re.findall(r"--[a-z-]+", run_ferryql("--help").stdout))
    assert options and options <= set(re.findall(r"--[a-z-]+", page))


@pytest.mark.parametrize("typed, offered", [
    ("re", "reload"), ("serve --t", "--takeover --trust"), ("query --t", ""), ("user r", "remove"),
    ("query --format j", "json"), ("user add ann --a", "--admin")])
def test_completion(typed, offered):
    script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ferryql; echo "${COMPREPLY[@]}"'
    assert output("bash", "-c", script, ROOT / "packaging/completion.bash", FERRYQL,
                  *typed.split()).strip() == offered
