"""Tables that exist twice: in a source, in its own types, and on the reference PostgreSQL."""

import random
from contextlib import closing
from dataclasses import dataclass, field

from fuzz.columns import KINDS, PG_SETUP, STRICT_KINDS, ZERO_DATES, Kind

INTEGER_KEYS = {"pg": Kind("int4", "int4", []), "mysql": Kind("int", "int4", []),
                "sqlite": Kind("INTEGER", "int8", [])}
# The gateway counts a small table of MySQL or SQLite itself, whatever its statistics claim.  So
# such a table holds these extra rows until the gateway has seen it.
FILLER = {"mysql": "seq_1000_to_3100",
          "sqlite": "(WITH RECURSIVE s (seq) AS (SELECT 1000 UNION ALL"
                    " SELECT seq + 1 FROM s WHERE seq < 20000) SELECT seq FROM s) s"}
LAST_ID = 100000


@dataclass
class Column:
    name: str
    kind: Kind
    not_null: bool = False


@dataclass
class Table:
    """Its first column is `id`, which numbers the rows.  Values are text, or None."""

    source: str
    name: str
    columns: list
    rows: list
    primary_key: bool = True
    strict: bool = False
    indexes: list = field(default_factory=list)
    analyzed: bool = True
    claimed_rows: int = 0  # what the statistics say, so that plans for big tables are tried

    @property
    def is_inflated(self):
        return self.source in FILLER and self.analyzed and self.claimed_rows and len(self.rows) > 1

    def native_name(self, schema):
        return self.name if self.source == "sqlite" else f"{schema}.{self.name}"


def row_ids(count):
    """SQLite's size is guessed from its range of rowids, so the last one lies past the filler."""
    return [str(LAST_ID if 0 < row == count - 1 else row) for row in range(count)]


def random_table(rng, source, name):
    strict = source == "sqlite" and rng.random() < 0.6
    kinds = STRICT_KINDS if strict else KINDS[source]
    chosen = [rng.choice([kind for kind in kinds if kind.family == family])
              for family in ("int", "text")] + rng.choices(kinds, k=rng.randint(2, 6))
    columns = [Column(f"c{i}", kind, rng.random() < 0.25) for i, kind in enumerate(chosen, 1)]
    pools = [rng.sample(c.kind.values, rng.randint(2, len(c.kind.values))) for c in columns]
    rows = [[row] + [rng.choice(pool) if column.not_null or rng.random() < 0.85 else None
                     for column, pool in zip(columns, pools)]
            for row in row_ids(rng.choice([0, 1, *[6, 8, 12, 12, 16, 20, 40] * 3]))]
    indexable = [column.name for column in columns if column.kind.indexable]
    return Table(source, name, [Column("id", INTEGER_KEYS[source], True), *columns], rows,
                 primary_key=rng.random() < 0.7, strict=strict, analyzed=rng.random() < 0.7,
                 indexes=[rng.sample(indexable, rng.randint(1, min(2, len(indexable))))
                          for _ in range(rng.randint(0, 4))],
                 claimed_rows=rng.choice([0, 3000, 5000000]))


def random_tables(seed, per_source=5):
    rng = random.Random(f"tables {seed}")
    return [random_table(rng, source, f"{source[0]}{number}")
            for source in KINDS for number in range(per_source)]


def native_value(source, kind, value):
    """As the source's Python driver should be handed it."""
    if value is None or source == "pg":
        return value
    if kind.family == "bytea":
        return bytes.fromhex(value[2:])
    if kind.family == "bool":
        return value == "true"
    if kind.family == "int":
        return int(value)
    return float(value) if kind.family == "float" else value


def fill(cursor, name, mark, rows):
    if rows:
        cursor.executemany(f"INSERT INTO {name} VALUES ({', '.join([mark] * len(rows[0]))})", rows)


def claim(table, schema):
    name, claimed = table.native_name(schema), table.claimed_rows
    return {
        "pg": [f"UPDATE pg_class SET reltuples = {claimed} WHERE oid = '{name}'::regclass"],
        "mysql": [f"UPDATE mysql.innodb_table_stats SET n_rows = {claimed}"
                  f" WHERE database_name = '{schema}' AND table_name = '{table.name}'",
                  f"FLUSH TABLE {name}"],
        "sqlite": [],
    }[table.source] if claimed else []


def create_native(cursor, table, schema):
    source, name = table.source, table.native_name(schema)
    columns = [f"{c.name} {c.kind.native.format(schema=schema)} {'NOT' if c.not_null else ''} NULL"
               for c in table.columns]
    columns[0] += " PRIMARY KEY" if table.primary_key else ""
    options = "STRICT" if table.strict else "STATS_AUTO_RECALC = 0" if source == "mysql" else ""
    cursor.execute(f"CREATE TABLE {name} ({', '.join(columns)}) {options}")
    rows = [[native_value(source, c.kind, value) for c, value in zip(table.columns, row)]
            for row in table.rows]
    mark = "?" if source == "sqlite" else "%s"
    fill(cursor, name, mark, rows[:-1])
    if table.is_inflated:
        copied = ", ".join(column.name for column in table.columns[1:])
        cursor.execute(f"INSERT INTO {name} SELECT seq, {copied}"
                       f" FROM {FILLER[source]} JOIN {name} ON id = seq % {len(rows) - 1}")
    fill(cursor, name, mark, rows[-1:])
    for number, index in enumerate(table.indexes):
        cursor.execute(f"CREATE INDEX {table.name}_{number} ON {name} ({', '.join(index)})")
    if table.analyzed:
        for sql in f"ANALYZE {'TABLE' if source == 'mysql' else ''} {name}", *claim(table, schema):
            cursor.execute(sql)


def create_reference(cursor, table, schema):
    name = f"{schema}.{table.name}"
    columns = ", ".join(f"{column.name} {column.kind.reads_as}" for column in table.columns)
    cursor.execute(f"CREATE TABLE {name} ({columns})")
    fill(cursor, name, "%s", [[None if v in ZERO_DATES else v for v in row] for row in table.rows])
    cursor.execute(f"ANALYZE {name}")


def create(tables, sources, reference, schema):
    """`sources` has pg, mysql and sqlite.  SQLite's tables go in `main`, the others in `schema`."""
    sources["pg"].run(f"CREATE SCHEMA {schema}", *(sql.format(schema=schema) for sql in PG_SETUP))
    sources["mysql"].run(f"CREATE DATABASE {schema} COLLATE utf8mb4_general_ci")
    reference.run(f"CREATE SCHEMA {schema}")
    for name, source in sources.items():
        with closing(source.connect()) as connection, closing(connection.cursor()) as cursor:
            if name == "pg":
                cursor.execute("SET timezone = 'UTC'")
            for table in tables:
                if table.source == name:
                    create_native(cursor, table, schema)
    with reference.connect() as connection:
        for table in tables:
            create_reference(connection.cursor(), table, schema)


def deflate(tables, sources, gateway, schema):
    """Has a connection to the gateway read the statistics, and then takes the filler out."""
    for table in tables:
        if table.is_inflated:
            gateway.execute(f"EXPLAIN SELECT * FROM {table.name}")
            sources[table.source].run(
                f"DELETE FROM {table.native_name(schema)} WHERE id >= 1000 AND id < {LAST_ID}",
                *claim(table, schema))


def drop(sources, reference, schema):
    sources["mysql"].run(f"DROP DATABASE {schema}")
    for database in sources["pg"], reference:
        database.run(f"DROP SCHEMA {schema} CASCADE")


def search_path(schema):
    """For the gateway, so that it and the reference can be given the very same text."""
    return f"SET search_path = pg__{schema}, mysql__{schema}, sqlite__main"
