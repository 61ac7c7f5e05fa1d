"""Runs inside the sandbox, and calls functions on the batches that the gateway sends.

A request has its numbers of rows and of arguments, and then fields, each after its length; all
these numbers have 32 bits and are big-endian. The fields are the function's name, body and result
type, each argument's name and type, and, unless there are no rows, each argument's column.

A column is a byte for each row that is 1 for NULL, and then the values: as they lie in memory, or
as texts that each end in a zero byte. A reply is its kind, its length, and that many bytes.
"""

import ast
import datetime
import faulthandler
import functools
import json
import numbers
import os
import re
import signal
import struct
import sys
import traceback
import types
import uuid
from array import array
from decimal import Decimal
from typing import Any, Callable, Iterable, NoReturn

REQUESTS, REPLIES = 3, 4
# Replies: two that are empty, two with a message, a SQLSTATE with a message, and two columns.
READY, PROGRESS, NOTICE, WARNING, ERROR, WORDS, TEXTS = range(1, 8)
PROGRESS_SECONDS = 0.1
MAX_MESSAGE = 511  # bytes in one of the gateway's messages
MAX_PLACE = 260
MAX_DIMENSIONS = 6
BODY_FILE = "<function "

Reader = Callable[[str], Any]
Writer = Callable[[Any], str]
Column = tuple[bytes, bytes]


class WrongResult(Exception):
    """A result that the declared type cannot hold."""


def lenient(read: Reader) -> Reader:
    """Leaves as text what Python has no value for, such as infinity or a year BC."""
    def read_or_keep(text: str) -> Any:
        try:
            return read(text)
        except ValueError:
            return text
    return read_or_keep


# The codes of the array module for the types that arrive as they lie in memory.
RAW = {"boolean": "?", "smallint": "q", "integer": "q", "bigint": "q", "real": "d",
       "double precision": "d"}
# A type that is not here stays a str.
READERS: dict[str, Reader] = {
    "boolean": "t".__eq__, "smallint": int, "integer": int, "bigint": int,
    "real": lambda text: array("f", [float(text)])[0], "double precision": float,
    "numeric": Decimal, "bytea": lambda text: bytes.fromhex(text[2:]),
    "date": lenient(datetime.date.fromisoformat),
    "time without time zone": lenient(datetime.time.fromisoformat),
    "time with time zone": lenient(datetime.time.fromisoformat),
    "timestamp without time zone": lenient(datetime.datetime.fromisoformat),
    "timestamp with time zone": lenient(datetime.datetime.fromisoformat),
}
FLAT_ARRAY = re.compile(r'\{[^{"]+\}')
ARRAY_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*+)"|([{}]|[^{},]+)', re.DOTALL)
ESCAPE = re.compile(r"\\(.)", re.DOTALL)


def read_array(read: Reader, text: str) -> list[Any]:
    """Gives a list for each dimension. Lower bounds are lost."""
    if FLAT_ARRAY.fullmatch(text) and "NULL" not in text:
        return list(map(read, text[1:-1].split(",")))
    open_lists: list[list[Any]] = [[]]
    for quoted, bare in ARRAY_TOKEN.findall(text, text.index("{")):
        if bare == "{":
            open_lists.append([])
        elif bare == "}":
            open_lists[-2].append(open_lists.pop())
        else:
            open_lists[-1].append(
                None if bare == "NULL" else read(bare or ESCAPE.sub(r"\1", quoted)))
    return open_lists[0][0]


def read_column(kind: str, column: Column) -> Iterable[Any]:
    nulls, data = column
    values: Any = (memoryview(data).cast(RAW[kind]).tolist() if kind in RAW
                   else data.decode().split("\0")[:-1])
    read = None if kind in RAW else READERS.get(kind)
    if kind.endswith("[]"):
        read = functools.partial(read_array, READERS.get(kind[:-2], str))
    if 1 not in nulls:
        return map(read, values) if read else values
    return [None if null else read(value) if read else value for null, value in zip(nulls, values)]


def plain(value: Any) -> Any:
    """NumPy's scalars and arrays, and their like, as Python's own values."""
    return value.tolist() if hasattr(value, "tolist") else value


def refuse(value: Any) -> NoReturn:
    raise WrongResult(f"a value of type {type(value).__name__}")


def write_scalar(value: Any) -> str:
    if isinstance(value, (str, Decimal, datetime.date, datetime.time, uuid.UUID, numbers.Real)):
        return str(value)
    if isinstance(value, datetime.timedelta):
        sign, span = "-" if value.days < 0 else "+", abs(value)
        return f"{sign}{span.days} days {sign}{span.seconds}.{span.microseconds:06} seconds"
    refuse(value)


def write_boolean(value: Any) -> str:
    """By Python's truth, which would make 'false' true, so a str is refused."""
    return refuse(value) if isinstance(value, (str, bytes)) else "t" if value else "f"


def write_bytes(value: Any) -> str:
    return "\\x" + value.hex() if isinstance(value, (bytes, bytearray)) else refuse(value)


encode_plain_json = json.JSONEncoder(ensure_ascii=False).encode


def encode_json(value: Any) -> str:
    """Also takes what the json module does not, and keeps the digits of a Decimal."""
    try:
        return encode_plain_json(value)
    except TypeError:
        pass
    if isinstance(value, dict):
        return "{%s}" % ", ".join(f"{encode_json(write_scalar(key))}: {encode_json(item)}"
                                  for key, item in value.items())
    if isinstance(value, (list, tuple)):
        return "[%s]" % ", ".join(encode_json(item) for item in value)
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, (datetime.date, datetime.time)):
        return encode_json(value.isoformat())
    return encode_json(plain(value) if hasattr(value, "tolist") else write_scalar(value))


def write_json(value: Any) -> str:
    return value if isinstance(value, str) else encode_json(value)


WRITERS: dict[str, Writer] = {"boolean": write_boolean, "bytea": write_bytes, "json": write_json,
                              "jsonb": write_json}
# Those whose str() can be read as it is, even inside an array.
PLAIN_SCALARS = {int, float, Decimal, datetime.date, datetime.datetime}
# The results that need no conversion to go as words, and their codes in the array module.
WORD_TYPES = {"boolean": (bool, "q"), "smallint": (int, "q"), "integer": (int, "q"),
              "bigint": (int, "q"), "double precision": (float, "d")}


def write_array(write: Writer, value: Any, depth: int = 1) -> str:
    if not isinstance(value, (list, tuple, set, frozenset, range)) or depth > MAX_DIMENSIONS:
        refuse(value)
    if write is write_scalar and PLAIN_SCALARS.issuperset(map(type, value)):
        return "{%s}" % ",".join(map(str, value))
    return "{%s}" % ",".join(
        "NULL" if item is None else
        write_array(write, item, depth + 1) if isinstance(item, (list, tuple)) else
        '"%s"' % write(item).replace("\\", "\\\\").replace('"', '\\"')
        for item in map(plain, value))


def keeper(kind: str, results: list[Any]) -> Callable[[Any], None]:
    """What may be a list or the like is converted at once, since the next call may change it."""
    write = WRITERS.get(kind.removesuffix("[]"), write_scalar)
    if kind.endswith("[]"):
        write = functools.partial(write_array, write)
    if write is write_scalar:
        return results.append
    ready = {types.NoneType, bool} if write is write_boolean else {types.NoneType}
    return lambda value: results.append(value if type(value) in ready else write(plain(value)))


def write_texts(results: list[Any], found: set[type]) -> bytes:
    if found <= PLAIN_SCALARS:
        results = list(map(str, results))
    elif found != {str}:
        results = ["" if value is None else write_scalar(plain(value)) for value in results]
    text = "\0".join([*results, ""])
    if text.count("\0") != len(results):
        raise WrongResult("a str with a zero character")
    return text.encode(errors="surrogatepass")


def write_column(kind: str, results: list[Any]) -> tuple[int, bytes]:
    found = set(map(type, results))
    has_nulls = types.NoneType in found
    nulls = bytes([value is None for value in results]) if has_nulls else bytes(len(results))
    wanted, code = WORD_TYPES.get(kind, (None, ""))
    if found - {types.NoneType} == {wanted}:
        try:
            words = [0 if value is None else value for value in results] if has_nulls else results
            return WORDS, nulls + array(code, words).tobytes()
        except OverflowError:
            pass  # as text, the gateway says which number is out of range
    return TEXTS, nulls + write_texts(results, found)


def reply(kind: int, data: bytes = b"") -> None:
    rest = memoryview(struct.pack("II", kind, len(data)) + data)
    while rest:
        rest = rest[os.write(REPLIES, rest):]


def printable(text: str, limit: int) -> bytes:
    data = text.replace("\0", "\\x00").encode(errors="backslashreplace")
    if len(data) <= limit:
        return data
    return data[:limit - 3].decode(errors="ignore").encode() + b"..."


class Error(Exception):
    """Raised by plpy.error."""


def make_plpy() -> types.ModuleType:
    """The part of PL/Python's module that needs no database."""
    def report(kind: int | None, *words: Any, **details: Any) -> None:
        message = str(words[0] if len(words) == 1 else words)
        if kind == ERROR:
            raise Error(message)
        if kind:
            reply(kind, printable(message, MAX_MESSAGE))

    module = sys.modules["plpy"] = types.ModuleType("plpy")
    kinds = {"debug": None, "log": None, "info": NOTICE, "notice": NOTICE, "warning": WARNING,
             "error": ERROR, "fatal": ERROR}
    vars(module).update({name: functools.partial(report, kind) for name, kind in kinds.items()},
                        Error=Error)
    return module


SHARED: dict[str, Any] = {"plpy": make_plpy(), "GD": {}}


def parse_body(body: str, file: str) -> list[ast.stmt]:
    """An indented body is read as a block, since to strip it would change its strings."""
    is_indented = bool(re.match(r"(?:[ \t]*(?:#.*)?\r?\n)*+[ \t]+[^\s#]", body))
    try:
        tree = ast.parse("if 1:\n" * is_indented + body, file)
    except SyntaxError as error:
        error.lineno = (error.lineno or 1) - is_indented
        raise
    return ast.increment_lineno(tree, -is_indented).body


@functools.lru_cache(maxsize=64)
def compile_function(name: str, body: str, signature: tuple[str, ...]) -> Callable[..., Any]:
    """As in PL/Python, the arguments are also in `args`, and `global` may name them."""
    file = f"{BODY_FILE}{name}>"
    names = [given or f"${i + 1}" for i, given in enumerate(signature[1::2])]
    module: Any = ast.parse("def f(): args = []")
    function = module.body[0]
    function.name, function.args.args = name, [ast.arg(each) for each in names]
    function.body[0].value.elts = [ast.Name(each, ast.Load()) for each in names]
    if "args" in names or not re.search(r"\bargs\b", body):
        function.body = [ast.Pass()]
    function.body += parse_body(body, file)
    free_arguments(function, {*names, "args"})
    scope = {**SHARED, "SD": {}, "__name__": name}
    made: dict[str, Any] = {}
    exec(compile(ast.fix_missing_locations(module), file, "exec"), scope, made)
    return made[name]


def free_arguments(node: ast.AST, names: set[str]) -> None:
    """Takes the names out of the `global` statements of one function. None may be left empty."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Global):
            child.names = [name for name in child.names if name not in names] or ["__name__"]
        elif not isinstance(child, (ast.FunctionDef, ast.ClassDef, ast.expr)):
            free_arguments(child, names)


@functools.cache
def row_loop(width: int) -> Callable[..., None]:
    """A loop that spells out its arguments is the fastest that lets StopIteration through."""
    names = ", ".join(f"a{i}" for i in range(width))
    scope: dict[str, Any] = {}
    exec(f"def loop(call, keep, count, columns):\n"
         f"    for _, {names} in zip(range(count), *columns): keep(call({names}))", scope)
    return scope["loop"]


class Progress:
    """Tells the gateway now and then that a batch has got to a further row."""

    def __init__(self) -> None:
        self.results: list[Any] = []
        self.told = 0
        signal.signal(signal.SIGALRM, self.tell)

    def tell(self, *_: Any) -> None:
        if len(self.results) > self.told:
            self.told = len(self.results)
            reply(PROGRESS)

    def __enter__(self) -> list[Any]:
        signal.setitimer(signal.ITIMER_REAL, PROGRESS_SECONDS, PROGRESS_SECONDS)
        return self.results

    def __exit__(self, *_: Any) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        self.results, self.told = [], 0


def describe_line(body: str, place: str, number: int | None) -> bytes:
    lines = body.split("\n")
    shown = lines[number - 1].strip() if number and number <= len(lines) else ""
    return printable(f"\n  {place}" + f"\n    {shown[:80]}" * bool(shown), MAX_PLACE)


def describe_failure(error: BaseException, body: str, room: int) -> bytes:
    """Always has the body's innermost frame. The exception, then outer frames, get the rest."""
    places = [describe_line(body, f'File "{frame.f_code.co_filename}", line {line}, '
                                  f"in {frame.f_code.co_name}", line)
              for frame, line in traceback.walk_tb(error.__traceback__)
              if frame.f_code.co_filename.startswith(BODY_FILE)]
    if isinstance(error, SyntaxError) and not places:
        place = describe_line(body, f"at line {error.lineno}", error.lineno)
        said = f"{type(error).__name__}: {error.msg}"
        return b"42601" + printable(said, room - len(place)) + place
    said = next(line for line in traceback.format_exception_only(type(error), error)
                if not line.startswith(" "))
    heading = b"\nTraceback (most recent call last):" * bool(places)
    shown = places.pop() if places else b""
    summary = printable(said.strip(), room - len(heading + shown)) + heading
    while places and len(summary + places[-1] + shown) <= room:
        shown = places.pop() + shown
    return (b"53200" if isinstance(error, MemoryError) else b"38000") + summary + shown


def answer(count: int, definition: list[str], columns: list[Column],
           progress: Progress) -> tuple[int, bytes]:
    name, body, *signature = definition
    kind = signature[0]
    room = MAX_MESSAGE - len(f'function "{name}": '.encode())
    try:
        function = compile_function(name, body, tuple(signature))
        arguments = list(map(read_column, signature[2::2], columns))
        with progress as results:
            row_loop(len(arguments))(function, keeper(kind, results), count, arguments)
        return write_column(kind, results)
    except WrongResult as error:
        return ERROR, b"42804" + printable(f"cannot return {error} as {kind}", room)
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)  # makes room, if memory has run out
        return ERROR, describe_failure(error, body, room)


def serve() -> None:
    requests = open(REQUESTS, "rb")
    progress = Progress()

    def field() -> bytes:
        return requests.read(int.from_bytes(requests.read(4), "big"))

    reply(READY)
    while header := requests.read(8):
        count, width = struct.unpack("!II", header)
        definition = [field().decode() for _ in range(3 + 2 * width)]
        columns = [(field(), field()) for _ in range(width if count else 0)]
        reply(*answer(count, definition, columns, progress))


def main() -> None:
    """What functions print is dropped. Standard error is kept for the stack at the end."""
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    diagnostics = os.dup(2)
    faulthandler.enable(diagnostics)
    faulthandler.register(signal.SIGTERM, diagnostics, chain=True)
    os.dup2(1, 2)
    os.dup2(1, 0)  # this script, in memory that could grow past the limit
    serve()


if __name__ == "__main__":
    main()
