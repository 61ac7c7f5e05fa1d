"""
Runs the examples of the manual, each page's in order.  A block's language says how: see RUNNERS.
lib/desk.py has the catalogs and tables that examples may name.
"""

import json
import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from functools import cache

import pytest

from lib import manual
from lib.conformance import on
from lib.desk import PASSWORD, Desk, make_sources
from lib.gateway import Gateway, run_ferryql, run_make, write_etc
from lib.lab import HOST, ROOT, program

# Commands that are not run here, and why.  One that names a file of the project must still find it.
NOT_RUN = {
    r"sudo|\./quickstart|packaging/|ferryql-demo|\./autogen|\.\./configure|make |mkdir build":
        "it installs, or needs root; packaging/trial and test_install.py cover it",
    r"t/run|\.ci/run|SQLLOGICTEST|cd t$|\S*python3 -m fuzz|npm run|node t/|tools/function_ref":
        "it runs these tests, or rewrites the project's files",
    r"(node )?bench/": "it is a benchmark",
    r"python3 -m venv|echo python\.interpreter": "it downloads a package",
    r".*/srv/store|flock ": "test_store.py runs it, while writes go on",
}
# Their examples need another server, so each has a test of its own below.
APART = {name: f"docs/connectors/{name}.md"
         for name in ("kafka", "elasticsearch", "mongodb", "nosql")}
CODE = ("c", "m4", "")
CONNECTOR_PAGE = "docs/writing-a-connector.md"
# Settings that name an address or a file which must exist.
OF_THE_MACHINE = {"listen", "socket-folder", "spill.folder", "tls.certificate", "tls.key"}


def squeeze(text):
    return " ".join(text.split())


def run_shell(desk, text):
    for command in re.sub(r"\s+# .*", "", text.replace("\\\n", "")).splitlines():
        if any(re.match(pattern, command) for pattern in NOT_RUN):
            for path in re.findall(r"(?:^|; |node )((?:t|\.ci|bench|tools|packaging)/[\w./]+)",
                                   command):
                assert (ROOT / path).exists(), command
        elif "ferryql serve" in command:
            desk.serve(command)
        else:
            assert "ERROR" not in desk.run("bash", "-ec", command, text=(
                f"{PASSWORD}\n" if re.search("curl|user add", command) else "")), command


def run_sql(desk, text):
    """An example may fail if the page goes on to show the error."""
    if text.startswith("GRANT"):
        (desk.etc / "access.sql").write_text(text)
        desk.run("ferryql", "check")
    elif "postgres_fdw" in text:
        desk.psql(f"BEGIN; CREATE SCHEMA s; ALTER TABLE orders SET SCHEMA s; {text} "
                  "SELECT count(*) FROM orders; ROLLBACK;", desk.crm_port, "test", "crm")
    else:
        for error in re.findall("ERROR: .*", desk.psql(text, may_fail=True)):
            assert error in desk.page, f"{text}\n{error}"


def run_session(desk, text):
    """A command, what is typed at its prompt, and the output."""
    command, typed, output = re.fullmatch(r"\$ (.*?)\n\w+=# (.*?;)\n(.*)", text, re.S).groups()
    assert squeeze(output) in squeeze(desk.run("bash", "-c", command, text=typed))


def find_output(desk, text):
    """It was printed above, but for `...` and times."""
    pattern = re.escape(squeeze(text)).replace(re.escape("..."), ".*")
    pattern = re.sub(r'(?<=elapsed_ms":)[\d\\.]+', "[0-9.]+", pattern)
    assert re.search(pattern, squeeze(desk.seen)), f"{text}\nis not in\n{desk.seen}"


def find_log(desk, text):
    """The same in any figures.  It may be of a log, or of the statements that are run here."""
    desk.psql("SELECT count(*) FROM shop.sales.orders; "
              "SELECT pg_sleep(0.01), count(*) FROM shop.sales.orders; "
              "SELECT * FROM native_query('crm', 'SELECT current_query()');")
    desk.seen += desk.logs()
    desk.seen = re.sub(r"\d+", "0", desk.seen)
    find_output(desk, re.sub(r"\d+", "0", text))


def run_python(desk, text):
    desk.run(sys.executable, "-c", "import ast, asyncio, sys; "
             "rest = eval(compile(sys.stdin.read(), 'example', 'exec', "
             "ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)); rest and asyncio.run(rest)", text=text)


def run_java(desk, text):
    (desk.folder / "Example.java").write_text(
        "import java.sql.*; class Example { "
        f"public static void main(String[] args) throws Exception {{ {text} }} }}")
    desk.run(program("java"), "-XX:TieredStopAtLevel=1", "-cp", "/usr/share/java/postgresql.jar",
             "Example.java")


def run_js(desk, text):
    if not (desk.folder / "node_modules").exists():
        pytest.skip("node-postgres is missing; t/run installs it")
    desk.run(program("node"), "--input-type=module", text=text)


RUNNERS = {"sh": run_shell, "sql": run_sql, "console": run_session, "text": find_output,
           "log": find_log, "json": find_output, "python": run_python, "java": run_java,
           "js": run_js}
# These need no desk.  The last is a statement's form, which cannot run.
ELSEWHERE = {"properties", *CODE, "synopsis"}


def to_run(page):
    return [example for example in manual.examples(page) if example.language not in ELSEWHERE]


def having(*languages):
    return [page for page in manual.PAGES
            if any(example.language in languages for example in manual.examples(page))]


@pytest.fixture(scope="module")
def sources(lab, postgres_server, mysql):
    with ExitStack() as stack:
        yield make_sources(stack, lab, postgres_server, mysql)


def follow(page, lab, catalogs, prepare=None):
    with Desk(lab, catalogs) as desk:
        desk.page, desk.crm_port = (ROOT / page).read_text(), catalogs["crm"].port
        desk.serve()
        if prepare:
            prepare(desk)
        for example in to_run(page):
            RUNNERS[example.language](desk, desk.localize(example.text))
        return desk.seen


def upload_targets(desk):
    """In the console, the file would be a temporary table."""
    desk.psql("CREATE TABLE store.public.targets (route_id int, revenue_target numeric)")
    desk.env["PGOPTIONS"] = "-c search_path=store__public"


@pytest.mark.parametrize("page", [
    pytest.param(page, marks=[pytest.mark.slow] if page in having("java") else [])
    for page in manual.PAGES if to_run(page) and page not in APART.values()])
def test_examples_run(page, lab, sources):
    follow(page, lab, sources, upload_targets if page == "docs/console.md" else None)


@pytest.mark.slow
def test_kafka_examples_run(lab, sources, kafka):
    # Another test has a topic of the page's name.
    kafka.send(kafka.create("manual"), [b'{"id": 1, "url": "/prices"}'])
    assert "/prices" in follow(APART["kafka"], lab, {**sources, "events": kafka},
                               lambda desk: desk.places.update(clicks="manual"))


@on("opensearch")
def test_elasticsearch_examples_run(trial):
    mapping, search = to_run(APART["elasticsearch"])
    # Other tests have indexes of the page's names.
    trial.subject.create("manual", {"tags": {"type": "keyword"}, "title": {"type": "text"}},
                         [{"tags": ["a", "b"], "title": "A quick fox"}])
    trial.subject.call(*mapping.text.replace("orders", "manual").split(None, 2))
    gateway = trial.start_gateway()
    assert gateway.run("SELECT tags FROM source.default.manual") == [(["a", "b"],)]
    (title, _), = gateway.run(search.text.replace("search.default.books", "source.default.manual"))
    assert title == "A quick fox"


@on("mongodb")
def test_mongodb_examples_run(trial):
    declare, = to_run(APART["mongodb"])
    document = json.loads(subprocess.check_output([program("node"), "-e", (
        "const db = {_schema: {insertOne: d => console.log(JSON.stringify(d))}};" + declare.text)]))
    trial.subject.database["_schema"].insert_one({**document, "table": "manual"})
    trial.subject.database["manual"].insert_one({"total": 5, "extra": [1]})
    assert trial.ask("SELECT * FROM manual").rows == [("5.00", "[1]")]


def read_keys(text):
    return dict(re.findall(r"(?m)^([\w.-]+)=(.*)", text))


def disarm(keys, address, folder):
    """Puts an address and a folder of the test's own in place of an example's."""
    changes = {r"(:443\b.*)": r"\1?SSL=true", r"\$\{ENV:\w+\}": "secret",
               r"([\w.]+\.example\.com|localhost|metastore\d|namenode\d)(:\d+)?": address,
               r"(^|,|sqlite:)/(?!usr/bin)": rf"\1{folder}/"}
    for pattern, replacement in changes.items():
        keys = {key: re.sub(pattern, replacement, value) for key, value in keys.items()}
    if keys.get("connector.name") in ("files", "hive"):
        keys["s3.endpoint"] = f"http://{address}"
    return {key: value for key, value in keys.items() if key not in OF_THE_MACHINE}


def complaints(lab, catalogs, properties):
    """What a server logs about its files as it starts, which it does without asking a source."""
    with socket.socket() as reserved:
        reserved.bind((HOST, 0))
        places = f"{HOST}:{reserved.getsockname()[1]}", lab.folder("files")
        with Gateway(lab, {name: disarm(keys, *places) for name, keys in catalogs.items()},
                     disarm(properties, *places)) as gateway:
            return re.findall(r"(?:error|warning): .*", gateway.process.log())


@cache
def gateway_keys():
    return read_keys((ROOT / "etc/ferryql.properties").read_text().replace("\n#", "\n"))


@pytest.mark.parametrize("page", having("properties"))
def test_properties_are_accepted(page, lab):
    """An empty line parts two files.  Keys that name no connector are added to a catalog's."""
    files = [read_keys(part) for example in manual.examples(page)
             if example.language == "properties" for part in example.text.split("\n\n")]
    own, catalogs = {}, {}
    for number, keys in enumerate(files):
        if keys.keys() <= gateway_keys().keys():
            own.update(keys)
        elif "connector.name" in keys:
            catalogs[f"c{number}"] = keys
        elif any(key.startswith("fs.") for key in keys):
            catalogs[f"c{number}"] = {"connector.name": "files", "files.location": ".", **keys}
        else:
            catalogs[f"c{number}"] = {"connector.name": "odbc", "connection-url": "none", **keys}
    assert complaints(lab, catalogs, own) == []


@pytest.mark.parametrize("comment", ["\n#", "\n"], ids=["as shipped", "uncommented"])
def test_the_files_of_etc_are_accepted(lab, comment):
    def keys(path):
        return read_keys(path.read_text().replace("\n#", comment))
    catalogs = {f"c{number}": keys(path)
                for number, path in enumerate(ROOT.glob("etc/catalog/*.example"))}
    assert complaints(lab, catalogs, keys(ROOT / "etc/ferryql.properties")) == []


def test_the_example_of_settings_has_every_key():
    source = "".join(path.read_text() for path in ROOT.glob("gateway/config*.c"))
    assert set(re.findall(r'\{ "([\w.-]+)", PROPERTY_', source)) == gateway_keys().keys()


def test_the_example_of_rights_is_accepted(tmp_path):
    rights = (ROOT / "etc/access.sql").read_text().replace("-- GRANT", "GRANT")
    (tmp_path / "access.sql").write_text(rights)
    run_ferryql("check", "--etc", tmp_path, cwd=tmp_path, check=True)


@on("redis", "hbase", "kafka")
def test_descriptions_of_tables_are_accepted(trial, lab):
    kind = trial.name
    texts = [path.read_text() for path in ROOT.glob(f"etc/{kind}/*.json.example")]
    if kind == "redis":
        texts += [example.text for example in to_run(APART["nosql"])]
    if kind == "hbase":  # its tables here all have the families f and g
        trial.subject.create("manual", {"1": {"f:customer": "Ann"}})
        texts = [text.replace('"d:', '"f:').replace('"n:', '"g:').replace(
            "{", '{"storedName": "manual", ', 1) for text in texts]
    for text in texts:
        description, folder = json.loads(text), lab.folder("descriptions")
        (folder / "table.json").write_text(text)
        if "topicName" in description:
            trial.subject.broker.create(description["topicName"])
        gateway = trial.start_gateway(changes={f"{kind}.table-description-dir": folder})
        columns = gateway.run(f'DESCRIBE source."{description.get("schemaName", "default")}".'
                              + description["tableName"])
        assert [column[0] for column in columns] == re.findall(r'"name": "(\w+)"', text)
    assert texts


def test_the_consoles_examples_run(lab, sources):
    files = {name: {"connector.name": "files", "files.location": ROOT / "demo" / name}
             for name in ("office", "weather")}
    with Gateway(lab, {**sources, **files}) as gateway:
        for sql in (ROOT / "demo/examples.sql").read_text().split("\n\n"):
            assert gateway.run(sql), sql


@cache
def source_code():
    paths = [ROOT / "configure.ac", *(path for folder in ROOT.iterdir()
                                      if not folder.name.startswith("build")
                                      for path in folder.glob("**/*.[ch]"))]
    return "".join("".join(path.read_text() for path in paths).split())


def code_of(page):
    return "\n".join(example.text for example in manual.examples(page) if example.language in CODE)


@pytest.mark.parametrize("page", [page for page in having(*CODE) if page != CONNECTOR_PAGE])
def test_code_is_quoted_from_the_source(page):
    assert [line for line in code_of(page).splitlines()
            if "".join(line.split()) not in source_code()] == []


def test_the_example_of_a_connector_answers(tmp_path):
    """It is linked with the build's library, under a registry that names it alone."""
    source, linked = tmp_path / "counter.c", tmp_path / "ferryql"
    source.write_text(code_of(CONNECTOR_PAGE))
    run_make("example", "--eval", (
        f"example: ; $(COMPILE) -O0 $(AM_LDFLAGS) -o {linked} '-DCONNECTORS=CONNECTOR(counter)' "
        f"{source} $(srcdir)/gateway/gateway.c $(ferryql_OBJECTS) $(ferryql_LDADD)"))
    write_etc(tmp_path / "etc", {"demo": {"connector.name": "counter", "counter.rows": 5000}})
    assert subprocess.check_output(
        [linked, "query", "--format", "csv", "SELECT count(*) FROM demo.public.numbers; "
         "SELECT sum(n) FROM demo.public.numbers JOIN generate_series(4998, 6000) n USING (n)"],
        cwd=tmp_path, text=True).split() == ["count", "5000", "sum", "14997"]


def test_calls_give_what_their_tables_say(start_gateway):
    rows = [row for page in manual.PAGES for row in manual.table_rows(page, "Call", "Gives")]
    gateway = start_gateway({})
    for call, gives, *_ in rows:
        assert gateway.run(f"SELECT coalesce(({call.strip('`')})::text, 'NULL')") == [
            (gives.split("`")[1],)], call
    assert rows


@pytest.mark.parametrize("page", [*manual.PAGES, "CHANGELOG.md", "t/README.md"])
def test_links_resolve(page):
    path = ROOT / page
    for file, anchor in manual.links(path):
        target = path.parent / file if file else path
        assert target.exists(), file
        assert not anchor or anchor in manual.anchors(target), f"{file}#{anchor}"


def test_every_page_is_linked():
    linked = {((ROOT / page).parent / file).resolve()
              for page in manual.PAGES for file, _ in manual.links(ROOT / page)}
    assert [page for page in manual.PAGES[1:] if ROOT / page not in linked] == []
