"""Compares FerryQL with PostgreSQL on random queries.  Run it from t/: python3 -m fuzz --help"""

import argparse
import sys
import time
from collections import Counter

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
    parser.add_argument("--faults", type=int, default=10, help="stop after this many")
    parser.add_argument("--no-shrink", action="store_true")
    parser.add_argument("--explain", action="store_true", help="print the plan of each fault")
    parser.add_argument("--wait", action="store_true", help="keep the servers up after a fault")
    return parser.parse_args()


def run_seed(trial, numbers, args, counts):
    for number in numbers:
        fault = trial.run(number, shrinking=not args.no_shrink)
        if not fault:
            continue
        print(f"seed {trial.seed}, query {number}: {fault}", flush=True)
        if args.explain:
            print(trial.explain(fault), flush=True)
        counts["faults"] += 1
        if args.wait:
            input(f"The gateway is on port {trial.gateway.port}.  Press Enter to go on.")
        if counts["faults"] >= args.faults:
            return


def main():
    args = parse_arguments()
    counts = Counter(faults=0)
    with Lab() as lab:
        server = PostgresServer(lab)
        servers = server.awkward_database("source"), MariaDB(lab), server.plain
        start = time.monotonic()
        for seed, done in enumerate(range(0, args.queries, QUERIES_PER_SEED), args.seed):
            numbers = range(min(QUERIES_PER_SEED, args.queries - done))
            with Trial(lab, *servers, seed) as trial:
                run_seed(trial, numbers if args.only is None else [args.only], args, counts)
            counts.update(trial.counts)
            print(f"seed {seed}:", ", ".join(f"{count} {what}" for what, count in counts.items()),
                  f"in {time.monotonic() - start:.0f} s so far", flush=True)
            if counts["faults"] >= args.faults:
                break
    return 1 if counts["faults"] else 0


sys.exit(main())
