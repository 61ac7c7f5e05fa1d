"""Makes tables on the reference PostgreSQL, and copies them to the sources that they belong to."""

import re
from contextlib import closing

from lib.sqlfile import REFERENCE_SCHEMAS

# For each source and PostgreSQL type: the source's type, and what it reads as if that differs.
TYPES = {
    "mysql": {
        "boolean": ("tinyint(1)", "smallint"), "smallint": "smallint", "integer": "int",
        "bigint": "bigint", "real": "float", "double precision": "double", "numeric": "decimal",
        "text": "text", "character varying": "varchar", "bytea": "blob", "date": "date",
        "timestamp without time zone": "datetime(6)",
        "timestamp with time zone": "timestamp(6) NULL",
    },
    "sqlite": {
        "boolean": "BOOLEAN", "smallint": ("INTEGER", "bigint"), "integer": ("INTEGER", "bigint"),
        "bigint": "INTEGER", "real": ("REAL", "float8"), "double precision": "REAL",
        "numeric": "DECIMAL", "text": "TEXT", "character varying": ("TEXT", "text"),
        "bytea": "BLOB", "date": "DATE", "timestamp without time zone": "TIMESTAMP",
    },
}
AS_TEXT = re.compile("numeric|date|time")
COLUMNS = """SELECT quote_ident(attname), format_type(atttypid, atttypmod) FROM pg_attribute
             WHERE attrelid = %s::regclass AND attnum > 0 ORDER BY attnum"""
PRIMARY_KEY = """SELECT pg_get_constraintdef(oid) FROM pg_constraint
                 WHERE conrelid = %s::regclass AND contype = 'p'"""
TABLES = "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = %s"


def list_tables(reference, source):
    return {row[0] for row in reference.execute(TABLES, [REFERENCE_SCHEMAS[source]])}


def copy_to_postgres(reference, target, table, columns):
    with target.connect() as connection:
        connection.execute(f"CREATE TABLE {table} ({', '.join(map(' '.join, columns))})")
        with reference.cursor().copy(f"COPY {table} TO STDOUT") as read, \
                connection.cursor().copy(f"COPY {table} FROM STDIN") as write:
            for block in read:
                write.write(block)
        for key, in reference.execute(PRIMARY_KEY, [table]).fetchall():
            connection.execute(f"ALTER TABLE {table} ADD {key}")
        connection.execute(f"ANALYZE {table}")


def native_type(reference, source, table, column, pg_type):
    """Also gives the reference's column the type that the source's will read as."""
    base, modifier = re.fullmatch(r"([^(]*)(.*)", pg_type).groups()
    assert base in TYPES[source], f"{source} has no type for {table}.{column} ({pg_type})"
    if isinstance(TYPES[source][base], str):
        return TYPES[source][base] + modifier
    native, reads_as = TYPES[source][base]
    using = f"{column}::int" if base == "boolean" else column
    reference.execute(f"ALTER TABLE {source}.{table} ALTER {column} TYPE {reads_as} USING {using}")
    return native


def backquoted(sql):
    """MySQL and SQLite both take backquotes, and reserve other words than PostgreSQL does."""
    return "`" + sql.strip('"') + "`"


def copy_to_other(reference, source, target, table, columns):
    definitions = [f"{backquoted(name)} {native_type(reference, source, table, name, pg_type)}"
                   for name, pg_type in columns]
    values = [f"{name}::timestamp::text" if "with time zone" in pg_type
              else f"{name}::text" if AS_TEXT.match(pg_type)
              else f"{name}::float8" if pg_type == "real" else name for name, pg_type in columns]
    rows = reference.execute(f"SELECT {', '.join(values)} FROM {source}.{table}").fetchall()
    marks = ", ".join(["?" if source == "sqlite" else "%s"] * len(columns))
    with closing(target.connect()) as connection, closing(connection.cursor()) as cursor:
        cursor.execute(f"CREATE TABLE {backquoted(table)} ({', '.join(definitions)})")
        cursor.execute("BEGIN")
        cursor.executemany(f"INSERT INTO {backquoted(table)} VALUES ({marks})", rows)
        cursor.execute("COMMIT")


def copy_table(reference, source, target, table):
    columns = reference.execute(COLUMNS, [f"{REFERENCE_SCHEMAS[source]}.{table}"]).fetchall()
    if source == "pg":
        copy_to_postgres(reference, target, table, columns)
    else:
        copy_to_other(reference, source, target, table, columns)


def drop_table(reference, source, target, table):
    reference.execute(f"DROP TABLE {REFERENCE_SCHEMAS[source]}.{table} CASCADE")
    target.run(f"DROP TABLE IF EXISTS {table if source == 'pg' else backquoted(table)}")


def create_tables(reference, sources, statements, cleanup):
    """
    Runs the statements, then copies each new table, and returns their sources and names.
    `cleanup`, an ExitStack, drops them.
    """
    before = {source: list_tables(reference, source) for source in sources}
    new = []
    try:
        for statement in statements:
            reference.execute(statement.reference_sql)
    finally:
        for source, target in sources.items():
            for table in sorted(list_tables(reference, source) - before[source]):
                new.append((reference, source, target, table))
                cleanup.callback(drop_table, *new[-1])
    for table in new:
        copy_table(*table)
    return [(source, table) for _, source, _, table in new]
