"""The suite of short statements."""
from __future__ import annotations

import multiprocessing
import random
import statistics
import time
from contextlib import closing
from functools import partial

from answers import verdicts
from clients import Rows, timed
from engines import Engine, Result, failure, qualify
from work import log

# Short queries: text, and how many keys there are at scale factor 1.
SHORT = {
    "point": ("SELECT * FROM partsupp WHERE ps_partkey = {key} AND ps_suppkey = {supplier}",
              200_000),
    "join": ("SELECT c_name, o_orderkey, o_orderdate, l_linenumber, l_extendedprice"
             " FROM customer JOIN orders ON o_custkey = c_custkey"
             " JOIN lineitem ON l_orderkey = o_orderkey WHERE c_custkey = {key}", 150_000),
    "limit": ("SELECT * FROM lineitem LIMIT 10", 3),
}


def short_loop(engine: Engine, name: str, seconds: float, seed: int) -> tuple[list[float], Rows]:
    """One client asking with random keys; returns its latencies and its first answers."""
    template, keys = SHORT[name]
    ready, scale, dice = qualify(template, engine.prefix), engine.stack.scale, random.Random(seed)
    latencies: list[float] = []
    samples: Rows = []
    with closing(engine.connect()) as client:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            # Every third customer has no orders.
            key = 3 * dice.randrange(max(1, int(keys * scale) // 3)) + 1
            values = {"key": key, "supplier": key % int(10_000 * scale) + 1}
            elapsed, rows = timed(partial(client.query, ready.format(**values)))
            latencies.append(elapsed)
            if len(samples) < 5:
                samples.append((template.format(**values), rows))
    return latencies, samples


def measure_short(engine: Engine, name: str, length: float, crowd_size: int) -> Result:
    def drive(clients: int, seconds: float) -> list[tuple[list[float], Rows]]:
        with multiprocessing.Pool(clients) as pool:
            return pool.starmap(short_loop, [(engine, name, seconds, random.getrandbits(32))
                                             for _ in range(clients)], chunksize=1)
    log(name)
    try:
        drive(2, engine.warmup * length)
        [(latencies, samples)] = drive(1, length)
        crowd = drive(crowd_size, length)
    except Exception as error:
        return failure(error, engine.timeout)
    if name == "limit":  # any ten rows are right
        found = ["ok" if len(rows) == 10 else f"WRONG: {len(rows)} rows" for _, rows in samples]
    else:
        found = verdicts(engine.stack, samples)
    return {"seconds": statistics.median(latencies), "samples": len(latencies),
            "qps": sum(len(times) / sum(times) for times, _ in crowd), "clients": crowd_size,
            "status": next((v for v in found if v != "ok"), "ok")}
