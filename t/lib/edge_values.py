"""The values that t/test_functions.py tries, as SQL, by type and for particular arguments."""


def typed(name, *values):
    literals = ["'{}'".format(str(value).replace("'", "''")) for value in values]
    return [f"{literal}::{name}" for literal in [*literals, "NULL"]]


def ints(*values):
    return typed("int4", *values)


def texts(*values):
    return typed("text", *values)


def words(line):
    return texts(*line.split())


STRINGS = ["", " ", "a", "A", "b", "ab", "abc", "  padded  ", "it's", "a,b,,c", ",", "a\\b", "%",
           "a_c", "é", "Straße É", "日本語", "😀x", "Hello, wORLD 42nd time", "one\ntwo", "12",
           "select", "abcabcabcabcabcabc"]
FRACTIONS = [0, 1, -1, 2, 3, 10, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 30, 45, 90, 180, -270, 1234.5678,
             "NaN", "Infinity", "-Infinity"]
MOMENTS = ["2020-02-29 13:45:56.789", "2021-03-14 02:30", "2021-11-07 01:30", "2021-03-13 12:00",
           "2021-01-31 23:59:59.999999", "2000-01-01", "1969-12-31 23:59:59.5", "2024-12-30 12:00",
           "1900-02-28 06:00", "0001-01-01", "0044-03-15 12:00 BC", "9999-12-31 23:00", "infinity",
           "-infinity"]
DOCUMENTS = ["null", "true", "0", "-1.50", "1e3", '""', '"a"', '"é\\n\\u00e9"', "[]", "{}",
             '[1, "a", null, [2], {"a": 3}]', '["a", "b"]', '{"a": 1}', '{"a": null, "a": 2}',
             '{"b": [1, 2, {"c": null}], "a": {"b": "x", "é": [] }}', '[{"a": 1, "b": "x"}, {}]']

BY_TYPE = {
    "bool": typed("bool", "t", "f"),
    "int2": typed("int2", 0, 1, -1, 2, 7, -12, 100, 32767, -32768),
    "int4": ints(0, 1, -1, 2, 3, -2, 5, 12, 64, 65, 1000, 46341, 2**31 - 1, -2**31),
    "int8": typed("int8", 0, 1, -1, 2, -7, 12, 63, 2**32, -10**18, 2**63 - 1, -2**63),
    "oid": typed("oid", 0, 23, 2**32 - 1),
    "float4": typed("float4", *FRACTIONS, "-0", 1e-30, 3e38, 16777216),
    "float8": typed("float8", *FRACTIONS, "-0", 1e-300, 1.7e308, 2**63, 1 / 3, 1e15),
    "numeric": typed("numeric", *FRACTIONS, "0.000", "1.10", "0.999", "-0.005", "1e-20", "1e40",
                     "999999999999999999", "9" * 38, "12345678901234567890.123456789012345"),
    "text": texts(*STRINGS),
    "varchar": typed("varchar", "", "a", "a ", "é"),
    "bpchar": typed("char(4)", "", "a", "ab", "abcd", " é"),
    "name": typed("name", "", "a", "é"),
    "bytea": typed("bytea", "", "a", "abc", "%", "\\x00", "\\xff00fe", "\\xc3a9", "\\x5c",
                   "x" * 60),
    "uuid": typed("uuid", "0" * 32, "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"),
    "date": typed("date", *MOMENTS, "4713-01-01 BC", "5874897-12-31"),
    "time": typed("time", "00:00", "01:02:03.456789", "12:00", "23:59:59.999999", "24:00"),
    "timetz": typed("timetz", "00:00+00", "01:02:03.5-08", "12:00+05:30", "06:30+00", "24:00-15"),
    "timestamp": typed("timestamp", *MOMENTS),
    "timestamptz": typed("timestamptz", *MOMENTS, "2021-11-07 01:30-04"),
    "interval": typed("interval", "0", "1 microsecond", "90 minutes", "-25 hours", "1 day",
                      "24 hours", "1 month", "-1 month 35 days", "-400 days -1.5 seconds",
                      "1 year 2 months 3 days 04:05:06.7", "1000 years"),
    "json": typed("json", *DOCUMENTS),
    "jsonb": typed("jsonb", *DOCUMENTS),
    "jsonpath": typed("jsonpath", "$", "$.a", "strict $.a.b", "$[*]", "$[last]", "$.*", "$.**",
                      "$.a == 1", "$[*] ? (@ > 0)", "$.size()", "$.type()", "-$[0] / 2", "$a",
                      "$.b[0 to 1]", '$.** ? (@ like_regex "^A|x" flag "i")', "exists($.a)"),
    "record": ["ROW(1, 'a'::text)", "ROW(2, NULL::text)", "ROW(NULL::int4, 'é \"x\"'::text)"],
    "int4[]": typed("int4[]", "{}", "{1}", "{1,2,3}", "{3,NULL,1,1}", "{{1,2},{3,4}}", "{NULL}",
                    "[0:1]={2,5}"),
    "text[]": typed("text[]", "{}", "{a}", "{a,b}", "{b,0}", "{b,-1,c}", "{0}", "{a,NULL}",
                    '{"",é,"x y","NULL"}', "{{a,1},{b,2}}"),
    "numeric[]": typed("numeric[]", "{}", "{1.0,2.50}", "{1,NULL,NaN}"),
    "float8[]": typed("float8[]", "{}", "{0,0.5,1}", "{0.25,NULL}", "{{0.1},{0.9}}", "{2}"),
}

SMALL = ints(-1, 0, 1, 2, 3, 5, 20)
UNITS = words("microseconds milliseconds second minute hour day week month quarter year decade "
              "century millennium dow isodow doy isoyear epoch julian timezone timezone_hour "
              "timezone_minute YEARS fortnight")
ZONES = words("UTC America/New_York Asia/Kolkata Australia/Lord_Howe PST utc+3 Nowhere")
LIKE_PATTERNS = texts("", "%", "_", "a%", "%c", "%b%", "A_C", "a\\_c", "\\%", "%\\\\%", "__語", "É",
                      "%é", "%a%b%c", "_%_", "%o_t%")
REGEX_SUBJECTS = texts(*STRINGS, "foobarbequebaz", "abc01234xyz", "a1b22 c333", "aaa", "x.y")
REGEXES = texts("", "a", "^a", "c$", ".", "a*", "b*?", "(b)(c)?", "a|ab|abc", "(a|ab)(c|bc)?", ",",
                r"\s+", r"\d{2,}", r"(\w+) (\w+)", r"\m\w", r"\y", r"\W", r"[^a-c]+", r"[\d\s]",
                "[[:upper:]]", "[[:alpha:]]+", "[[:punct:]]", "(?i)É", "^two", "e.t", r"(.)\1",
                r"(.*?)(\d+)(.*)", r"(.*)(\d+)", "(?=b)", "(?<=a)b", "(abc){2}", "***=x.y", "[]%]",
                r"\u65e5", r"\\", "a b # c", "(", "a**", "[z-a]", r"\q", "a{3,2}", "{")
REGEX_FLAGS = texts("", "", "i", "g", "gi", "n", "x", "q", "z")
SIMILAR_PATTERNS = texts("", "%", "a_c", "%(b|é)%", "[a-c]+", "a.c", "%#\"b%#\"c", "[%_]", "a\\b",
                         "%\\\"[0-9]+\\\"%", "(abc){2,}", "#\"#\"#\"", "a#_c", "^a$")
ESCAPES = texts("", "\\", "#", "a", "é", "##")
CHARSETS = typed("name", "UTF8", "utf-8", "LATIN1", "WIN1251", "nonesuch")
NUMBER_PICTURES = texts(
    "", "9", "999", "0000", "9.99", "990.00", "FM999.99", "FM990.90", "FM0.000", "9,999.9", ".99",
    "9G999D99", "FM9,999,990.00", "S999.9", "999.9S", "999S", "FMS999", "MI999", "999MI", "PL999",
    "FM999MI", "SG99.9", "999PR", "FM999.9PR", "L999", "999th", "FM9999TH", "99V99", "9.99EEEE",
    "$99.9%", '"n="999', "9" * 25 + "." + "9" * 20, "9.9.9", "S9S", "9 9 9")
TIME_PICTURES = texts("", "YYYY-MM-DD", "YYYY-MM-DD HH24:MI:SS.US", "HH12:MI am", "Mon DD, YY",
                      "FMDay, FMDDth FMMonth Y,YYY BC", "IYYY-IW-ID", "DDD WW W D Q CC J RM",
                      'SSSS "of" MS FF2', "TZ OF TZH:TZM", "YYYYMMDD")
TIME_TEXTS = texts("", "2020-02-29", "2021-02-29", "2021-03-14 02:30:00.5", "11:30 pm", "20200101",
                   "Feb 03, 69", "2020-53-7", "x")
PRESTO_UNITS = words("second minute hour day week month year")
MODEST_MOMENTS = MOMENTS[:8]
FINITE_MOMENTS = MOMENTS[:-2]
CLOCK = {"int4": ints(0, 1, 2, 12, 29, 60, -1), "float8": typed("float8", 0, 1.5, 60, 61, -1)}
YEARS = ints(2020, 2021, 1, 0, -44, 300000)

# For the functions whose names match a pattern: values by position, or else by type.  The first
# entry that has any counts.
BY_FUNCTION = {
    "repeat|[lr]pad|[gs]et_b.*|array_fill|generate_subscripts|ntile|nth_value|lag|lead": {
        "int4": SMALL},
    "generate_series": {
        "int4": ints(0, 1, -1, 3, 10), "int8": typed("int8", 0, 2, -3, 10),
        "numeric": typed("numeric", 0, 1, "-0.5", "2.25", "NaN", "Infinity"),
        "timestamp": typed("timestamp", "2021-01-31", "2021-03-13 02:30", "2021-03-16"),
        "timestamptz": typed("timestamptz", "2021-01-31", "2021-03-13 02:30", "2021-03-16"),
        "interval": typed("interval", "0", "1 day", "-1 week", "1 month", "23 hours")},
    "factorial": {0: typed("int8", -1, 0, 1, 20, 35, 32178)},
    "chr": {0: ints(-1, 0, 65, 233, 0xd800, 0x1f600, 0x110000)},
    r"!?~~\*?": {"bytea": BY_TYPE["bytea"], 1: LIKE_PATTERNS},
    "like_escape": {"bytea": BY_TYPE["bytea"], 0: LIKE_PATTERNS, 1: ESCAPES},
    r"similar_to_escape": {0: SIMILAR_PATTERNS, 1: ESCAPES},
    r"substring\(text, text, text\)": {1: SIMILAR_PATTERNS, 2: ESCAPES},
    "regexp_replace": {2: texts("", "X", r"[\&]", r"\2\1", "\\\\", "\\x\\")},
    r"!?~\*?\(\w+, text\)|regexp_.*|substring\(text, text\)": {
        0: REGEX_SUBJECTS, 1: REGEXES, "text": REGEX_FLAGS, "int4": ints(1, 1, 1, 1, 2, 0, 4)},
    "format": {0: texts("", "%%", "%s", "%I.%L", "%2$s %1$s %s", "[%5s|%-5s]", "%*s", "%1$*2$s",
                        "%", "%d", "%0$s", "é%3L")},
    "encode|decode": {1: words("hex base64 ESCAPE rot13"),
                      "text": texts("", "00ff", "0", "YQ==", "YW Jj", "YQ", "=", "\\001a", "\\")},
    "convert.*": {"name": CHARSETS},
    "normalize|is_normalized": {0: texts("", "a", "é", "e\u0301", "ﬁ²"),
                                1: words("NFC NFD nfkc NFKD X")},
    "unistr": {0: words(r"a \0061 \u00e9 \+01F600 \U0001F600 \d83d\de00 \d83d \\ \00 \0000")},
    "parse_ident": {0: texts("", "A.b", ' "A""x" . é$1 ', "a.", "f(x)", '""', '"a', "1a")},
    r"to_char\((int|float|numeric).*|to_number": {1: NUMBER_PICTURES},
    "to_number": {0: texts("", "12", " 12.5", "-1,234.56", "12-", "<12>", "+.5", "$12.3%", "x")},
    r"to_char|to_date|to_timestamp\(text, text\)": {1: TIME_PICTURES, "text": TIME_TEXTS},
    "extract|date_part|date_trunc": {0: UNITS, "text": ZONES},
    "timezone": {"text": ZONES, 0: typed("interval", "0", "-8 hours", "05:30", "1 day")},
    # PostgreSQL lets these wrap around for infinities and huge arguments.
    "age|date_bin": {name: typed(name, *FINITE_MOMENTS) for name in ("timestamp", "timestamptz")},
    "make_interval": CLOCK,
    "make_time": CLOCK,
    "make_date|make_timestamp.*": {0: YEARS, 1: ints(1, 2, 3, 12, 13), 2: ints(1, 14, 29, 0),
                                   "text": ZONES, **CLOCK},
    "date_add|date_diff|date_format": {
        "int8": typed("int8", 0, 1, -1, 13),
        **{name: typed(name, *MODEST_MOMENTS) for name in ("date", "timestamp", "timestamptz")}},
    "jsonb_set_lax": {4: words("raise_exception use_json_null delete_key return_target x")},
    "jsonb_path_.*": {2: typed("jsonb", "{}", '{"a": 2}', "1")},
    "percentile_.*": {"float8[]": BY_TYPE["float8[]"], 0: typed("float8", 0, 0.3, 0.5, 1, 2)},
}
