"""Writes weather/wind.parquet: a year of made-up wind at the demo's ports.  Needs pyarrow."""

import datetime
import random
from pathlib import Path

import pyarrow
import pyarrow.parquet

PORTS = "FIHEL FITKU EETLL LVRIX SESTO SEGOT SEKAA NOOSL DKCPH DKFDH DEKEL PLGDY".split()

rng = random.Random(2024)
days = [datetime.date(2024, 1, 1) + datetime.timedelta(days=day) for day in range(366)]
rows = [{"port": port, "day": day, "knots": round(rng.weibullvariate(11 + abs(day.month - 7), 2))}
        for port in PORTS for day in days]
pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows),
                            Path(__file__).parent / "weather/wind.parquet")
