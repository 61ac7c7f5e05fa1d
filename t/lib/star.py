"""The reports of t/reports/, and the star schema that they read."""

from lib import sqlfile, tables
from lib.lab import ROOT

FOLDER = ROOT / "t/reports"
REPORTS = {path.stem: sqlfile.parse(path.read_text())[0]
           for path in sorted(FOLDER.glob("[0-9]*.sql"))}
# A dimension's key is its first column.
FACT_KEYS = {
    "shop_sales": "receipt_id, line", "shop_returns": "receipt_id, line",
    "online_sales": "order_id, line", "online_returns": "order_id, line",
    "trade_sales": "invoice_id, line", "stock": "day_id, warehouse_id, product_id",
    "targets": "shop_id, year, month",
}
INDEXED = ("day_id", "customer_id")


def key_statements(dialect, table, columns):
    """Gives a table its key, the usual indexes of a fact table, and statistics."""
    name = table.rpartition(".")[2]
    key = FACT_KEYS.get(name, columns[0])
    if dialect == "sqlite":
        yield f"CREATE UNIQUE INDEX {name}_key ON {table} ({key})"
    else:
        yield f"ALTER TABLE {table} ADD PRIMARY KEY ({key})"
    for column in INDEXED:
        if column in columns and not key.startswith(column):
            yield f"CREATE INDEX {name}_{column} ON {table} ({column})"
    yield {"pg": f"VACUUM ANALYZE {table}", "sqlite": f"ANALYZE {table}",
           "mysql": f"ANALYZE TABLE {table} PERSISTENT FOR ALL"}[dialect]


def load(reference, sources, cleanup, scale, seed=1):
    """Makes the tables on the reference, and in their sources.  `cleanup` drops them."""
    connection = cleanup.enter_context(reference.connect())
    connection.execute(f"SET star.scale = {scale}; SET star.seed = {seed}")
    script = sqlfile.Statement(1, (FOLDER / "star.sql").read_text(), "", False, "")
    for source, table in tables.create_tables(connection, sources, [script], cleanup):
        copy = f"{sqlfile.REFERENCE_SCHEMAS[source]}.{table}"
        columns = [name for name, _ in connection.execute(tables.COLUMNS, [copy])]
        reference.run(*key_statements("pg", copy, columns))
        sources[source].run(*key_statements(source, table, columns))
