"""The tables of TPC-H, and the layouts that spread them over the sources."""
from __future__ import annotations

KEY, MONEY = "bigint", "decimal(15,2)"


def _columns(prefix: str, **types: str | int) -> dict[str, str]:
    """Column names and SQL types; a number means varchar of that length."""
    return {f"{prefix}_{n}": f"varchar({t})" if isinstance(t, int) else t for n, t in types.items()}


TABLES = {
    "lineitem": _columns("l", orderkey=KEY, partkey=KEY, suppkey=KEY, linenumber="integer",
                         quantity=MONEY, extendedprice=MONEY, discount=MONEY, tax=MONEY,
                         returnflag=1, linestatus=1, shipdate="date", commitdate="date",
                         receiptdate="date", shipinstruct=25, shipmode=10, comment=44),
    "partsupp": _columns("ps", partkey=KEY, suppkey=KEY, availqty="integer", supplycost=MONEY,
                         comment=199),
    "nation": _columns("n", nationkey=KEY, name=25, regionkey=KEY, comment=152),
    "region": _columns("r", regionkey=KEY, name=25, comment=152),
    "orders": _columns("o", orderkey=KEY, custkey=KEY, orderstatus=1, totalprice=MONEY,
                       orderdate="date", orderpriority=15, clerk=15, shippriority="integer",
                       comment=79),
    "customer": _columns("c", custkey=KEY, name=25, address=40, nationkey=KEY, phone=15,
                         acctbal=MONEY, mktsegment=10, comment=117),
    "part": _columns("p", partkey=KEY, name=55, mfgr=25, brand=10, type=25, size="integer",
                     container=10, retailprice=MONEY, comment=23),
    "supplier": _columns("s", suppkey=KEY, name=25, address=40, nationkey=KEY, phone=15,
                         acctbal=MONEY, comment=101),
}
IN_PG = ("lineitem", "partsupp", "nation", "region")
IN_MARIADB = ("orders", "customer", "part", "supplier")
IN_SQLITE = ("supplier", "nation", "region")  # in the swapped layout
# The catalog and schema of each table, for the engines that federate.
LAYOUTS = {
    "split": {t: "pg.tpch" if t in IN_PG else "mysql.tpch" for t in TABLES},
    "far": {t: "farpg.tpch" if t in IN_PG else "farmysql.tpch" for t in TABLES},
    "swapped": {t: "small.main" if t in IN_SQLITE else "mysql.swapped" if t in IN_PG else "pg.plain"
                for t in TABLES},
    "lake": {t: "lake.tpch" for t in TABLES},
    "orc": {t: "lake.orc" for t in TABLES},
    "store": {t: "store.tpch" for t in TABLES},
}
PRIMARY = {t: next(iter(c)) for t, c in TABLES.items()} | {
    "lineitem": "l_orderkey, l_linenumber", "partsupp": "ps_partkey, ps_suppkey"}
SECONDARY = {"lineitem": "l_partkey", "orders": "o_custkey"}


def column_list(table: str, suffix: str = "") -> str:
    return ", ".join(f"{name} {kind}{suffix}" for name, kind in TABLES[table].items())
