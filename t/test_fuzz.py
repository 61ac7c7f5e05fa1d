"""A short run of the query generator."""

import pytest

from fuzz.trial import Trial

QUERIES = 300


@pytest.mark.parametrize("seed", [1, 2])
def test_random_queries(seed, lab, pg, mysql, reference):
    with Trial(lab, pg, mysql, reference, seed) as trial:
        for number in range(QUERIES):
            fault = trial.run(number)
            assert not fault, f"query {number}: {fault}"
    assert trial.counts["compared"] > QUERIES * 0.8


def test_mariadb_keeps_the_conditions_of_a_nested_outer_join(lab, pg, mysql, reference):
    """It drops them when it cannot give one of the inner tables a join buffer."""
    sql = ("SELECT a.id FROM m4 a JOIN m4 b ON a.c5 = b.c5 JOIN m0 c ON a.c1 = c.c1"
           " RIGHT JOIN m0 d ON c.c5 = d.c2 ORDER BY 1")
    with Trial(lab, pg, mysql, reference, 1075) as trial:
        trial.connection.execute("SET disabled_rules = 'keep_cheaper_work, share_subtrees'")
        assert trial.connection.execute(sql).fetchall() == trial.oracle.execute(sql).fetchall()
