"""Reads the files of t/sql/, whose format t/README.md gives."""

import re
from dataclasses import dataclass, replace

# Where each source keeps the tests' tables.
SCHEMAS = {"pg": "pg.public", "mysql": "mysql.test", "sqlite": "sqlite.main"}
REFERENCE_SCHEMAS = {"pg": "public", "mysql": "mysql", "sqlite": "sqlite"}
EACH = re.compile(r"\beach\.(?=[a-z_\"])")
TOKEN = re.compile(
    r"""--[^\n]* | /\*.*?\*/ | [eE]'(?:[^'\\]|\\.|'')*' | '[^']*' | "[^"]*"
        | \$(\w*)\$.*?\$\1\$ | \w+ | \S""", re.VERBOSE | re.DOTALL)


@dataclass
class Statement:
    line: int
    sql: str
    outer_words: str  # in lower case, without what stands in parentheses
    refused: bool
    like: str

    @property
    def ordered(self):
        return " order by " in self.outer_words

    @property
    def is_setup(self):
        return self.outer_words.startswith(("create table ", "insert into ")) and not self.refused

    @property
    def is_definition(self):
        return self.outer_words.startswith(("create ", "drop "))

    @property
    def reference_sql(self):
        sql = self.like or self.sql
        for source, schema in SCHEMAS.items():
            sql = sql.replace(f"{schema}.", f"{REFERENCE_SCHEMAS[source]}.")
        return sql

    def placements(self):
        if not EACH.search(self.sql):
            return [self]
        return [replace(self, sql=EACH.sub(f"{schema}.", self.sql),
                        like=EACH.sub(f"{schema}.", self.like)) for schema in SCHEMAS.values()]


def parse(text):
    statements, comments, words, start, depth = [], [], [], None, 0
    for match in TOKEN.finditer(text):
        token = match[0]
        if token.startswith("--"):
            comments.append(token[2:].strip())
        elif token != ";":
            start = match.start() if start is None else start
            depth += (token == "(") - (token == ")")
            words += [] if depth else [token.lower()]
        elif start is not None:
            like = " ".join(c.removeprefix("like:") for c in comments if c.startswith("like:"))
            statements += Statement(text.count("\n", 0, start) + 1, text[start:match.start()],
                                    " ".join(words), "refused" in comments, like).placements()
            comments, words, start, depth = [], [], None, 0
    assert start is None, "the last statement has no semicolon"
    return statements


def sources_named(statements):
    """PostgreSQL is always among them, because a name without a schema is looked up there."""
    return [source for source, schema in SCHEMAS.items()
            if source == "pg" or any(f"{schema}." in s.sql for s in statements)]
