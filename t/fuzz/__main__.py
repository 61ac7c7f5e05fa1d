"""Compares FerryQL with PostgreSQL on random queries.  Run it from t/: python3 -m fuzz --help"""

import argparse
import multiprocessing
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from fuzz.columns import PG_SETUP
from fuzz.trial import Trial
from lib.lab import Lab
from lib.sources import MariaDB, PostgresServer

QUERIES_PER_SEED = 1000


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python3 -m fuzz", description=__doc__)
    parser.add_argument("--seed", type=int, default=1,
                        help=f"the first; each has new tables and {QUERIES_PER_SEED} queries")
    parser.add_argument("--queries", type=int, default=QUERIES_PER_SEED)
    parser.add_argument("--only", type=int, help="run just the seed's query of this number")
    parser.add_argument("--jobs", type=int, default=1, help="how many seeds run at a time")
    parser.add_argument("--faults", type=int, default=10, help="stop after about this many")
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--explain", action="store_true", help="print the plan of each fault")
    return parser.parse_args()


def run_seed(seed):
    """In a forked worker, which inherits `args` and `servers`."""
    count = min(QUERIES_PER_SEED, args.queries - (seed - args.seed) * QUERIES_PER_SEED)
    with Lab() as lab, Trial(lab, *servers, seed) as trial:
        for number in range(count) if args.only is None else [args.only]:
            fault = trial.run(number, shrinking=not args.no_shrink)
            if not fault:
                continue
            plan = f"\n{trial.explain(fault)}" if args.explain else ""
            print(f"seed {seed}, query {number}: {fault}{plan}", flush=True)
            trial.counts["faults"] += 1
            if trial.counts["faults"] >= args.faults:
                break
    return trial.counts


def run_seeds():
    """Prints the totals after each seed, so that a later run can go on from the last line."""
    seeds = range(args.seed, args.seed + len(range(0, args.queries, QUERIES_PER_SEED)))
    totals, start = Counter(faults=0), time.monotonic()
    with ProcessPoolExecutor(args.jobs, multiprocessing.get_context("fork")) as workers:
        for seed, counts in zip(seeds, workers.map(run_seed, seeds)):
            totals.update(counts)
            print(f"up to seed {seed}:", ", ".join(f"{n} {what}" for what, n in totals.items()),
                  f"in {time.monotonic() - start:.0f} s", flush=True)
            if totals["faults"] >= args.faults:
                workers.shutdown(cancel_futures=True)
                break
    return totals["faults"]


args = parse_arguments()
with Lab() as shared:
    postgres = PostgresServer(shared)
    servers = postgres.awkward_database("source"), MariaDB(shared), postgres.plain
    # Workers would race to make the extension.
    servers[0].run(PG_SETUP[0])
    sys.exit(1 if run_seeds() else 0)
