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
