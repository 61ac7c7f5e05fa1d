"""The kinds of column that each source can have, and awkward values for them."""

from dataclasses import dataclass

# Few and small, so that joins and groups find matches.
SMALL = ["0", "1", "2", "3", "4", "-1", "7"]
INT2 = [*SMALL, "32767", "-32768"]
INT4 = [*SMALL, "-7", "2147483647", "-2147483648"]
INT8 = [*SMALL, "4294967296", "9007199254740993", "9223372036854775807", "-9223372036854775808"]
MONEY = ["0", "1", "2", "0.10", "2.50", "-2.50", "-0.01", "1.05", "99999999.99"]
FINE = ["0", "1", "2.5", "0.000001", "-0.5", "0.104", "12345678901234567890.123456"]
ANY_SCALE = ["0", "1.0", "1.00", "2.5", "0.000000000000000000000000000000031", "NaN", "Infinity",
             "123456789012345678901234567890123456789012.5"]
REAL = ["0", "1", "2", "0.7", "-2.5", "123456.75", "1.0000001", "3e38"]
DOUBLE = ["0", "1", "2", "0.1", "0.7", "-2.5", "0.30000000000000004", "9007199254740992", "1e300",
          "1e-300"]
LATIN = ["a", "A", "b", "B", "ab", "Ab", "aB", "é", "e", "É", "", "ß", "ss", "Z", "_", "5%", "it's",
         "a\\b", " a", "a\tb", "a*", "[a]", "1", "?"]
PADDED = ["a ", "a  ", " ", "ab "]
BMP = [*LATIN, *PADDED, "Ω", "漢字", "\uff5e", "€"]
TEXT = [*BMP, "🍵", "🍺", "a🍵"]
LONG = [*TEXT[:6], "x" * 20000 + "a", "x" * 20000 + "B"]
LABELS = ["b", "a", "Z", "é", "1"]
DATES = ["2020-02-29", "2020-03-01", "2019-12-31", "2021-01-03", "1970-01-01", "1582-10-10",
         "0001-01-01", "9999-12-31"]
MOMENTS = ["2020-02-29 00:00:00", "2020-02-29 23:59:59.999999", "2020-03-01 12:30:00.5",
           "2019-12-31 20:00:00", "2038-01-19 03:14:07"]
STAMPS = [*MOMENTS, "0001-01-01 00:00:00", "9999-12-31 23:59:59.999999"]
ENDLESS = ["infinity", "-infinity"]
ZERO_DATES = ["0000-00-00", "2020-00-15", "2020-02-00"]
BYTES = ["\\x", "\\x00", "\\x61", "\\x41", "\\x6100", "\\x6120", "\\xff27"]
PG_SETUP = [
    "CREATE EXTENSION IF NOT EXISTS citext SCHEMA public",
    "CREATE COLLATION {schema}.blind (provider = icu, locale = 'und-u-ks-level1',"
    " deterministic = false)",
    f"CREATE TYPE {{schema}}.label AS ENUM {tuple(LABELS)}",
]


@dataclass(frozen=True)
class Kind:
    native: str
    reads_as: str
    values: list
    indexable: bool = True

    @property
    def family(self):
        return FAMILIES[self.reads_as.split("(")[0]]


FAMILIES = {"int2": "int", "int4": "int", "int8": "int", "numeric": "numeric", "float4": "float",
            "float8": "float", "text": "text", "varchar": "text", "date": "date", "bool": "bool",
            "timestamp": "timestamp", "timestamptz": "timestamptz", "bytea": "bytea"}
# Constants of each family.  They include values that some sources cannot hold.
CONSTANTS = {
    "int": INT8, "numeric": [*MONEY, *FINE, *ANY_SCALE], "float": [*DOUBLE, "NaN", "Infinity"],
    "text": TEXT, "date": [*DATES, *ENDLESS, "0044-03-15 BC"], "timestamp": [*STAMPS, *ENDLESS],
    "timestamptz": [*STAMPS, "1969-12-31 23:00:00"], "bool": ["true", "false"], "bytea": BYTES,
}


def same(name, values):
    return Kind(name, name, values)


KINDS = {
    "pg": [
        same("int2", INT2), same("int4", INT4), same("int8", INT8),
        same("numeric(10,2)", [*MONEY, "NaN"]), same("numeric", ANY_SCALE),
        same("float4", [*REAL, "NaN"]), same("float8", [*DOUBLE, "NaN", "-Infinity"]),
        same("text", TEXT), same("varchar(20)", TEXT), Kind('text COLLATE "C"', "text", TEXT),
        Kind('text COLLATE "de-x-icu"', "text", TEXT), Kind("char(5)", "text", LATIN),
        Kind("text COLLATE {schema}.blind", "text", TEXT), Kind("public.citext", "text", TEXT),
        Kind("{schema}.label", "text", LABELS), Kind("inet", "text", ["10.0.0.1", "9.0.0.0/8"]),
        same("date", [*DATES, *ENDLESS]), same("timestamp", [*STAMPS, *ENDLESS]),
        same("timestamptz", [*STAMPS, *ENDLESS]), same("bool", ["true", "false"]),
        same("bytea", BYTES),
    ],
    "mysql": [
        Kind("smallint", "int2", INT2), Kind("int", "int4", INT4), Kind("bigint", "int8", INT8),
        Kind("tinyint(1)", "int2", [*SMALL, "-128"]),
        Kind("int unsigned", "int8", ["0", "1", "2", "4294967295"]),
        Kind("bigint unsigned", "numeric(20,0)", ["0", "1", "2", "18446744073709551615"]),
        Kind("year", "int2", ["0", "1901", "2001", "2155"]),
        Kind("bit(8)", "int8", ["0", "1", "2", "49", "255"]),
        Kind("decimal(10,2)", "numeric(10,2)", MONEY), Kind("decimal(26,6)", "numeric(26,6)", FINE),
        Kind("float", "float4", REAL), Kind("double", "float8", DOUBLE),
        Kind("varchar(20)", "varchar(20)", TEXT), Kind("char(5)", "text", LATIN),
        Kind("varchar(20) COLLATE utf8mb4_bin", "varchar(20)", TEXT),
        Kind("varchar(20) COLLATE utf8mb4_nopad_bin", "varchar(20)", TEXT),
        Kind("varchar(20) COLLATE utf8mb4_unicode_ci", "varchar(20)", TEXT),
        Kind("varchar(20) CHARACTER SET utf8mb3", "varchar(20)", BMP),
        Kind("varchar(20) CHARACTER SET latin1", "varchar(20)", [*LATIN, *PADDED, "€"]),
        Kind("varchar(20) CHARACTER SET utf16", "varchar(20)", TEXT),
        Kind("text", "text", LONG, indexable=False), Kind(f"enum{tuple(LABELS)}", "text", LABELS),
        Kind("date", "date", [*DATES, *ZERO_DATES]),
        Kind("datetime(6)", "timestamp", [*STAMPS, *ZERO_DATES]),
        Kind("timestamp(6)", "timestamptz", [*MOMENTS, ZERO_DATES[0]]),
        Kind("varbinary(9)", "bytea", BYTES),
    ],
    "sqlite": [
        Kind("INTEGER", "int8", INT8), Kind("REAL", "float8", [*DOUBLE, "Infinity"]),
        Kind("TEXT", "text", TEXT), Kind("TEXT COLLATE NOCASE", "text", TEXT),
        Kind("TEXT COLLATE RTRIM", "text", TEXT), Kind("BLOB", "bytea", BYTES),
        Kind("DECIMAL(10,2)", "numeric(10,2)", MONEY), Kind("DATE", "date", DATES),
        Kind("DATETIME", "timestamp", STAMPS), Kind("BOOLEAN", "bool", ["true", "false"]),
    ],
}
STRICT_KINDS = KINDS["sqlite"][:6]
