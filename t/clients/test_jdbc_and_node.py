"""pgJDBC and node-postgres, each through a small program in this folder."""

import json
from pathlib import Path
from urllib.parse import urlencode

import pytest

from lib.lab import HOST, program
from lib.shop import (COLUMNS, JOINED, LARGE, MANY, PASSWORD, SCHEMAS, SLOW, TABLES, USER, join,
                      output_of)

HERE = Path(__file__).parent


@pytest.mark.slow
def test_pgjdbc(served, shop, environment):
    def url(port, database, **login):
        return f"jdbc:postgresql://{HOST}:{port}/{database}?{urlencode(login)}"
    text = output_of(
        program("java"), "-XX:TieredStopAtLevel=1", "-cp", "/usr/share/java/postgresql.jar",
        HERE / "Jdbc.java", url(served.port, "shop", user=USER, password=PASSWORD),
        url(shop.port, "shop", user="test"),
        url(served.port, "ferryql", user=USER, password=PASSWORD), join("?", "?"), LARGE, SLOW,
        env=environment)
    ours, sources, answers = (dict(line.split("\t") for line in part.splitlines())
                              for part in text.strip().split("\n\n"))
    assert ours == sources
    assert answers == {"schemas": f"[{', '.join(sorted(SCHEMAS))}]", "error": "42703",
                       "cancel": "57014", "join": f"[{'|'.join(map(str, JOINED))}]",
                       "large": str(MANY), "inserted": "1000", "deleted": "990",
                       "kept": "[999|1250.00]"}


def test_node_postgres(environment):
    if not (HERE / "node_modules").exists():
        pytest.skip("node-postgres is missing; t/run installs it")
    text = output_of(program("node"), HERE / "node.js", join("$1", "$2"), LARGE, SLOW,
                     env=environment)
    assert json.loads(text) == {
        "schemas": sorted(SCHEMAS), "tables": TABLES, "columns": COLUMNS, "error": "42703",
        "join": [list(map(str, JOINED))], "large": MANY, "cancel": "57014"}
