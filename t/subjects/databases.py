"""PostgreSQL, MariaDB and SQLite."""

from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

from lib.conformance import Subject
from lib.lab import HOST
from lib.sources import MariaDB, PostgresServer, SQLite

BAD_LOGIN = {"connection-user": "stranger", "connection-password": "wrong-secret"}


def create_table(table, columns, native_types, key="PRIMARY KEY"):
    definitions = (f"{name} {native_types[kind]} {key * (name == 'id')}"
                   for name, kind in columns.items())
    return f"CREATE TABLE {table} ({', '.join(definitions)})"


def plain(value):
    """Times lose their zone, which is UTC."""
    if isinstance(value, datetime):
        return str(value.replace(tzinfo=None))
    return str(value) if isinstance(value, (date, Decimal)) else value


def insert(source, table, columns, rows, mark):
    with closing(source.connect()) as connection, closing(connection.cursor()) as cursor:
        cursor.execute("BEGIN")
        cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join([mark] * len(columns))})",
                           [list(map(plain, row)) for row in rows])
        cursor.execute("COMMIT")


class PostgreSQLSubject(Subject):
    name, schema, port, bad_login = "postgresql", "public", True, BAD_LOGIN

    def __init__(self, lab):
        self.source = PostgresServer(lab).awkward_database("source")
        self.port = self.source.port

    def properties(self, port):
        return {**self.source.properties,
                "connection-url": f"jdbc:postgresql://{HOST}:{port}/source"}

    def load(self, table, columns, rows):
        with self.source.connect() as connection:
            connection.execute(create_table(table, columns, Subject.types))
            with connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            connection.execute(f"ANALYZE {table}")

    def is_busy(self):
        return self.source.run("SELECT 1 FROM pg_stat_activity WHERE state = 'active' "
                               "AND query LIKE '%many%' AND pid <> pg_backend_pid()")


class MySQLSubject(Subject):
    name, schema, port, bad_login = "mysql", "test", True, BAD_LOGIN
    types = {**Subject.types, "text": "varchar(200)"}
    del types["bool"], types["timestamptz"]
    native_types = {**types, "binary": "blob", "timestamp": "datetime(6)"}

    def __init__(self, lab):
        self.source = MariaDB(lab)
        self.port = self.source.port

    def properties(self, port):
        return {**self.source.properties, "connection-url": f"jdbc:mysql://{HOST}:{port}"}

    def load(self, table, columns, rows):
        self.source.run(create_table(table, columns, self.native_types))
        insert(self.source, table, columns, rows, "%s")
        self.source.run(f"ANALYZE TABLE {table}")


class SQLiteSubject(Subject):
    name, schema = "sqlite", "main"
    types = {"int": "int8", "bigint": "int8", "text": "text", "double": "float8", "binary": "bytea"}
    native_types = {"int": "INTEGER", "bigint": "INTEGER", "text": "TEXT", "double": "REAL",
                    "binary": "BLOB"}

    def __init__(self, lab):
        self.source = SQLite(lab.folder("sqlite") / "source.db")

    def properties(self, port):
        return self.source.properties

    def load(self, table, columns, rows):
        self.source.run(create_table(table, columns, self.native_types) + " STRICT")
        insert(self.source, table, columns, rows, "?")
