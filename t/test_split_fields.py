"""Scans that a catalog file has cut into ranges of a column."""

import json

import pytest

from lib.conformance import on

SCAN = "SELECT id, grp, note FROM many"


def with_fields(trial, fields):
    return trial.start_gateway(changes={"jdbc.table-split-enabled": "true",
                                        "jdbc.table-split-fields": json.dumps(fields)})


@on("trino", "kylin", "ferryql", "virtuoso", "odbc_postgresql")
@pytest.mark.parametrize("field", [
    {"splitField": "grp", "schemaName": None},
    {"splitField": "ID", "fieldMinValue": "500", "fieldMaxValue": "501"}], ids=["nulls", "stale"])
def test_ranges_have_each_row_once(trial, field):
    gateway = with_fields(trial, [{"tableName": "many", "splitCount": "3", **field},
                                  {"tableName": "samples", "splitField": "big"},
                                  {"tableName": "vacant", "splitField": "id"}])
    trial.check(SCAN, "SELECT id, big FROM samples", "TABLE vacant",
                "SELECT count(*), max(big) FROM many WHERE id > 7 OR grp = 1",
                "SELECT count(*) FROM (SELECT id FROM many LIMIT 15000) s",
                gateway=gateway, settings=["on"])
    assert [trial.scans(SCAN, each)[0]["Splits"] for each in (gateway, None)] == [3, 1]


@on("ferryql")
@pytest.mark.parametrize("fields, words", [
    ([{"tableName": "many", "splitField": "note"}], 'no integer column "note"'),
    ([{"tableName": "many"}], "is invalid"), ({}, "is invalid")])
def test_a_wrong_declaration_is_named(trial, fields, words):
    assert words in trial.ask(SCAN, with_fields(trial, fields)).message
