"""Holds the order of the layers: a folder includes only from itself and those below it."""

import re

import pytest

from lib.lab import ROOT

LAYERS = ["core", "expr", "catalog", "storage", "engine", "pushdown", "connectors", "planner",
          "gateway"]
# Lower in the order, and still out of bounds.
BARRED = {"pushdown": {"engine"}, "planner": {"connectors"}}
INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)


@pytest.mark.parametrize("layer", [layer for layer in LAYERS if (ROOT / layer).is_dir()])
def test_includes_point_down(layer):
    allowed = set(LAYERS[:LAYERS.index(layer) + 1]) - BARRED.get(layer, set())
    assert not [f"{path.relative_to(ROOT)} includes {header}"
                for path in (ROOT / layer).glob("**/*.[ch]")
                for header in INCLUDE.findall(path.read_text())
                if header.split("/")[0] not in allowed or ".." in header]


def test_every_folder_of_c_is_a_layer():
    folders = {path.relative_to(ROOT).parts[0] for path in ROOT.glob("*/*.[ch]")}
    assert not {name for name in folders if not name.startswith("build")} - {*LAYERS, "t", "bench"}
