"""One query over five kinds of source."""

from lib.conformance import CATALOG, MANY_ROWS, on, tables
from lib.lab import Lab
from subjects.mongodb import MongoDBSubject
from subjects.redis import RedisSubject


@on("virtuoso")
def test_one_query_joins_five_kinds_of_source(trial, pg, mysql, reference, start_gateway):
    with Lab() as lab:
        stores = {"documents": MongoDBSubject(lab), "cache": RedisSubject(lab)}
        columns, rows = tables()["many"]
        for store in stores.values():
            store.load("many", columns, rows[:MANY_ROWS // 10])
        subjects = {**stores, CATALOG: trial.subject}
        gateway = start_gateway({"pg": pg, "mysql": mysql, **{
            name: subject.properties(subject.port) for name, subject in subjects.items()}})
        sql = """SELECT k.label, s.name, count(*), sum(e.amount), max(d.note), sum(c.big)
                 FROM {} e JOIN {} k ON k.id = e.grp JOIN {} s ON s.id = k.id
                 JOIN {} d ON d.id = e.id AND d.id <= 2000
                 JOIN {} c ON c.id = d.big AND c.name <> 'tag 3'
                 GROUP BY 1, 2 ORDER BY 1, 2"""
        expected = reference.run(sql.format("public.events", "mysql.kinds", *(
            f"{trial.copies}.{table}" for table in ("samples", "many", "many"))))
        assert len(expected) == 5
        assert expected == gateway.run(sql.format(
            "pg.public.events", "mysql.test.kinds", "source.dba.samples", "documents.test.many",
            'cache."default".many'))
