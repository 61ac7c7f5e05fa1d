"""Tables that exist twice: in a source, in its own types, and on the reference PostgreSQL."""

import random
from contextlib import closing
from dataclasses import dataclass, field

from fuzz.columns import KINDS, PG_SETUP, STRICT_KINDS, ZERO_DATES, Kind

INTEGER_KEYS = {"pg": Kind("int4", "int4", []), "mysql": Kind("int", "int4", []),
                "sqlite": Kind("INTEGER", "int8", [])}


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


def random_table(rng, source, name):
    strict = source == "sqlite" and rng.random() < 0.6
    kinds = STRICT_KINDS if strict else KINDS[source]
    chosen = [rng.choice([kind for kind in kinds if kind.family == family])
              for family in ("int", "text")] + rng.choices(kinds, k=rng.randint(2, 6))
    columns = [Column(f"c{i}", kind, rng.random() < 0.25) for i, kind in enumerate(chosen, 1)]
    pools = [rng.sample(c.kind.values, rng.randint(2, len(c.kind.values))) for c in columns]
    rows = [[str(row)] + [rng.choice(pool) if column.not_null or rng.random() < 0.85 else None
                          for column, pool in zip(columns, pools)]
            for row in range(rng.choice([0, 1, *[6, 8, 12, 12, 16, 20, 40] * 3]))]
    indexable = [column.name for column in columns if column.kind.indexable]
    return Table(source, name, [Column("id", INTEGER_KEYS[source], True), *columns], rows,
                 primary_key=rng.random() < 0.7, strict=strict, analyzed=rng.random() < 0.7,
                 indexes=[rng.sample(indexable, rng.randint(1, min(2, len(indexable))))
                          for _ in range(rng.randint(0, 4))],
                 claimed_rows=rng.choice([0, 0, 3000, 5000000]))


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


def statistics(table, name, schema):
    if not table.analyzed:
        return []
    claimed = table.claimed_rows
    analyze, *claim = {
        "pg": [f"ANALYZE {name}",
               f"UPDATE pg_class SET reltuples = {claimed} WHERE oid = '{name}'::regclass"],
        "mysql": [f"ANALYZE TABLE {name}",
                  f"UPDATE mysql.innodb_table_stats SET n_rows = {claimed}"
                  f" WHERE database_name = '{schema}' AND table_name = '{table.name}'",
                  f"FLUSH TABLE {name}"],
        "sqlite": [f"ANALYZE {name}",
                   f"UPDATE sqlite_stat1 SET stat = {claimed} || substr(stat, instr(stat || ' ',"
                   f" ' ')) WHERE tbl = '{name}'"],
    }[table.source]
    return [analyze, *(claim if claimed else [])]


def create_native(cursor, table, schema):
    source = table.source
    name = table.name if source == "sqlite" else f"{schema}.{table.name}"
    columns = [f"{c.name} {c.kind.native.format(schema=schema)} {'NOT NULL' if c.not_null else 'NULL'}"
               for c in table.columns]
    columns[0] += " PRIMARY KEY" if table.primary_key else ""
    cursor.execute(f"CREATE TABLE {name} ({', '.join(columns)}){' STRICT' if table.strict else ''}")
    fill(cursor, name, "?" if source == "sqlite" else "%s",
         [[native_value(source, c.kind, value) for c, value in zip(table.columns, row)]
          for row in table.rows])
    for number, index in enumerate(table.indexes):
        cursor.execute(f"CREATE INDEX {table.name}_{number} ON {name} ({', '.join(index)})")
    for statement in statistics(table, name, schema):
        cursor.execute(statement)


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


def drop(sources, reference, schema):
    sources["mysql"].run(f"DROP DATABASE {schema}")
    for database in sources["pg"], reference:
        database.run(f"DROP SCHEMA {schema} CASCADE")


def search_path(schema):
    """For the gateway, so that it and the reference can be given the very same text."""
    return f"SET search_path = pg__{schema}, mysql__{schema}, sqlite__main"
