#!/usr/bin/python3
"""
Measures how many ten-column JSON messages a second a table of a store takes from a Kafka broker
on this machine, and how soon a row can be queried.  It starts its own broker.
"""
from __future__ import annotations

import argparse
import os
import random
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "t"))

from lib.gateway import Gateway  # noqa: E402
from lib.kafka import Kafka  # noqa: E402
from lib.lab import Lab  # noqa: E402

TOPIC = "clicks"
COLUMNS = ("id bigint NOT NULL, at timestamptz, user_id int, session text, url text, "
           "country varchar(2), price numeric(10,2), quantity int, score float8, mobile boolean")
COUNTRIES = ["NO", "DE", "US", "JP", "BR", "IN", "ZA", "NA"]
PRODUCER = {"linger.ms": 20, "max.in.flight": 5, "queue.buffering.max.messages": 1000000}
TICK = 0.05
PATIENCE = 600


class Messages:
    """Makes them, and keeps what the table must then hold."""

    def __init__(self) -> None:
        self.pick, self.count, self.cents = random.Random(1), 0, 0

    def make(self, count: int) -> Iterator[bytes]:
        for number in range(self.count, self.count + count):
            bits = self.pick.getrandbits(64)
            cents = bits % 100000
            self.count, self.cents = number + 1, self.cents + cents
            yield (f'{{"id":{number},"at":"2027-01-02T10:{number // 60000 % 60:02}:'
                   f'{number // 1000 % 60:02}.{number % 1000:03}Z","user_id":{bits % 1000003},'
                   f'"session":"{bits:016x}","url":"/products/{bits % 50021}?from=search",'
                   f'"country":"{COUNTRIES[bits >> 61]}","price":{cents // 100}.{cents % 100:02},'
                   f'"quantity":{bits % 9},"score":0.{bits % 999983:06},'
                   f'"mobile":{"true" if bits & 64 else "false"}}}').encode()


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def highest_id(connection: Any, at_least: int) -> int:
    found = connection.execute(f"SELECT max(id) FROM clicks WHERE id >= {at_least}").fetchone()[0]
    return -1 if found is None else int(found)


def await_rows(connection: Any, count: int) -> None:
    deadline = time.monotonic() + PATIENCE
    while connection.execute("SELECT count(*) FROM clicks").fetchone()[0] < count:
        if time.monotonic() > deadline:
            sys.exit(str(connection.execute("TABLE system.runtime.ingest").fetchall()))
        time.sleep(TICK)


def measure_backlog(gateway: Gateway, connection: Any, count: int) -> None:
    start, cpu = time.perf_counter(), cpu_seconds(gateway.process.pid)
    connection.execute(f"CREATE TABLE clicks ({COLUMNS}) WITH (kafka_catalog = 'events', "
                       f"kafka_topic = '{TOPIC}', kafka_format = 'json')")
    await_rows(connection, count)
    seconds, cpu = time.perf_counter() - start, cpu_seconds(gateway.process.pid) - cpu
    print(f"backlog: {count / seconds:,.0f} messages a second, {count:,} in {seconds:.2f} s; "
          f"the gateway used {cpu / count * 1e6:.2f} microseconds of CPU for each")


def measure_delay(producer: Any, connection: Any, messages: Messages, rate: int,
                  seconds: float) -> None:
    """A burst goes to one partition, so all of it can be queried once its last row can."""
    first, size = messages.count, max(int(rate * TICK), 1)
    bursts = [list(messages.make(size)) for _ in range(int(seconds / TICK))]
    waiting: dict[int, float] = {}
    delays, start = [], time.perf_counter()
    for step in range(len(bursts) + int(PATIENCE / TICK)):
        time.sleep(max(start + step * TICK - time.perf_counter(), 0))
        if step < len(bursts):
            waiting[first + (step + 1) * size - 1] = time.perf_counter()
            for message in bursts[step]:
                producer.produce(TOPIC, message, partition=0)
            producer.poll(0)
            sending = time.perf_counter() - start + TICK
        elif not waiting:
            break
        highest = highest_id(connection, min(waiting))
        delays += [time.perf_counter() - waiting.pop(last) for last in list(waiting)
                   if last <= highest]
    print(f"delay at {len(bursts) * size / sending:,.0f} messages a second: median "
          f"{statistics.median(delays):.2f} s, longest {max(delays):.2f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=4000000, help="in the backlog")
    parser.add_argument("--partitions", type=int, default=4)
    parser.add_argument("--rates", type=int, nargs="*", default=[1000, 200000],
                        help="messages a second at which to measure the delay")
    parser.add_argument("--seconds", type=float, default=10, help="for each rate")
    args = parser.parse_args()
    with Lab() as lab:
        kafka, messages = Kafka(lab), Messages()
        producer = kafka.new_producer(PRODUCER)
        kafka.send(kafka.create(TOPIC, args.partitions), messages.make(args.messages), producer)
        gateway = lab.enter_context(
            Gateway(lab, {"events": kafka, "store": {"connector.name": "store"}}))
        connection = lab.enter_context(gateway.connect("store"))
        measure_backlog(gateway, connection, args.messages)
        for rate in args.rates:
            measure_delay(producer, connection, messages, rate, args.seconds)
        await_rows(connection, messages.count)
        found = connection.execute("SELECT count(*), count(DISTINCT id), sum(price) * 100, "
                                   "(SELECT count(*) FROM clicks_rejects) FROM clicks").fetchone()
    is_right = found == (messages.count, messages.count, messages.cents, 0)
    print("the count and the sum are right" if is_right else f"WRONG: {found}")
    return not is_right


if __name__ == "__main__":
    sys.exit(main())
