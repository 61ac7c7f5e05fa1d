"""Runs the long reports of t/reports/ across three sources, and compares them with PostgreSQL."""

from contextlib import ExitStack

import pytest

from lib import star
from lib.answers import ask, difference
from lib.gateway import Gateway


@pytest.fixture(scope="module")
def gateway(lab, reference, pg, mysql, sqlite):
    sources = {"pg": pg, "mysql": mysql, "sqlite": sqlite}
    with ExitStack() as stack:
        star.load(reference, sources, stack, scale=0.006)
        yield stack.enter_context(Gateway(lab, sources))


@pytest.mark.parametrize("name", star.REPORTS)
def test_report(name, reference, gateway):
    report = star.REPORTS[name]
    with reference.connect() as connection:
        expected = ask(connection, report.reference_sql)
    assert expected.rows, expected.message
    with gateway.connect() as connection:
        for setting in ("on", "off"):
            connection.execute(f"SET pushdown = {setting}")
            fault = difference(expected, ask(connection, report.sql), ordered=True)
            assert not fault, f"pushdown {setting}: {fault}"
