"""A store, which another gateway fills."""

from lib.conformance import Subject
from lib.gateway import Gateway


class StoreSubject(Subject):
    name, schema = "store", "public"
    pushes = {"lookup", "filter", "keys"}

    def __init__(self, lab):
        self.folder = lab.folder("store")
        self.writer = lab.enter_context(Gateway(lab, {"store": self.properties(None)}))

    def properties(self, port):
        return {"connector.name": "store", "store.location": self.folder}

    def load(self, table, columns, rows):
        definitions = ", ".join(f"{name} {self.types[kind]}" for name, kind in columns.items())
        with self.writer.connect("store") as connection:
            connection.execute(f"CREATE TABLE {table} ({definitions}) WITH (indexes = 'id, name')")
            with connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
