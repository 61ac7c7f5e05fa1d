"""A folder of Parquet files, which Apache Arrow writes."""

from lib.arrow import run_arrow
from lib.conformance import Subject


class FilesSubject(Subject):
    name, schema = "files", "public"
    pushes = {"lookup", "filter", "keys"}

    def __init__(self, lab):
        self.folder = lab.folder("files")

    def properties(self, port):
        return {"connector.name": "files", "files.location": self.folder}

    def load(self, table, columns, rows):
        run_arrow("store", self.folder / f"{table}.parquet", (columns, rows))
