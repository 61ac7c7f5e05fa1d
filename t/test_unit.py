"""Runs the C unit tests, which are built beside the program."""

import subprocess

import pytest

from lib.lab import FERRYQL, ROOT


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("t/unit/*.c")))
def test_unit(name):
    done = subprocess.run([FERRYQL.parent / "t/unit" / name], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace", timeout=300)
    assert done.returncode == 0, done.stdout
