"""psycopg 2 and 3, asyncpg, SQLAlchemy and pandas."""

import asyncio
from contextlib import closing

import asyncpg
import pandas
import psycopg
import psycopg2
import pytest
import sqlalchemy

from lib.shop import (ARGUMENTS, COLUMNS, JOINED, LARGE, MANY, SCHEMAS, SLOW, TABLES, join,
                      repeating)

SAMPLES = "SELECT * FROM public.samples"
LISTINGS = {
    "SELECT schema_name::text FROM information_schema.schemata WHERE schema_name ~ '__'"
    " ORDER BY 1": sorted(SCHEMAS),
    "SELECT table_name::text FROM information_schema.tables WHERE table_schema = 'shop__public'"
    " AND table_type = 'BASE TABLE' ORDER BY 1": TABLES,
    "SELECT column_name::text FROM information_schema.columns WHERE table_schema = 'shop__public'"
    " AND table_name = 'customers' ORDER BY ordinal_position": COLUMNS,
}


@pytest.fixture(params=[psycopg, psycopg2], ids=["psycopg3", "psycopg2"])
def driver(request):
    return request.param


@pytest.fixture
def connection(driver, login):
    with closing(driver.connect(**login)) as connection:
        yield connection


def fetch(connection, *statement):
    with connection.cursor() as cursor:
        cursor.execute(*statement)
        return cursor.fetchall()


def test_psycopg_listings(connection):
    for sql, names in LISTINGS.items():
        assert [row[0] for row in fetch(connection, sql)] == names


def test_psycopg_error_and_join(driver, connection):
    for sql, error in ("SELECT nothing", "UndefinedColumn"), ("SELECT 1", "InFailedSqlTransaction"):
        with pytest.raises(getattr(driver.errors, error)):
            fetch(connection, sql)
    connection.rollback()
    for _ in range(7):  # psycopg 3 prepares after five
        assert fetch(connection, join("%s", "%s"), ARGUMENTS) == [JOINED]
    connection.rollback()


def test_psycopg_large_fetch(connection):
    assert len(fetch(connection, LARGE)) == MANY
    with connection.cursor("named") as cursor:
        cursor.execute(LARGE)
        assert [row[0] for row in cursor] == list(range(1, MANY + 1))


def test_psycopg_cancel(driver, connection):
    with pytest.raises(driver.errors.QueryCanceled), repeating(connection.cancel):
        fetch(connection, SLOW)
    connection.rollback()
    assert fetch(connection, "SELECT 1") == [(1,)]


def test_psycopg2_reset(login):
    with closing(psycopg2.connect(**login)) as connection:
        fetch(connection, "SELECT set_config('application_name', 'x', false)")
        connection.commit()
        connection.reset()
        assert fetch(connection, "SHOW application_name") == [("",)]


@pytest.mark.parametrize("binary", [False, True])
def test_psycopg3_reads_and_sends_every_type(login, shop, binary):
    expected = shop.run(SAMPLES)[0]
    sent = [value for value in expected if not isinstance(value, dict)]
    echo = "SELECT " + ", ".join(["%b" if binary else "%t"] * len(sent))
    with psycopg.connect(**{**login, "dbname": "shop"}) as connection:
        assert connection.execute(SAMPLES, binary=binary).fetchone() == expected
        assert (connection.execute(echo, sent, binary=binary).fetchall()
                == fetch(shop.connect(), echo, sent))


def test_psycopg3_pipeline_and_copy(login):
    with psycopg.connect(**login) as connection:
        with connection.pipeline():
            cursors = [connection.execute("SELECT %s::int + 1", [n]) for n in range(500)]
        assert [cursor.fetchone()[0] for cursor in cursors] == list(range(1, 501))
        with connection.cursor().copy(f"COPY ({LARGE}) TO STDOUT (FORMAT binary)") as copy:
            copy.set_types(["int4", "text"])
            assert list(copy.rows())[-1] == (MANY, f"row number {MANY}")


@pytest.fixture
def with_asyncpg(login):
    """Runs a coroutine function on a pool's connection, and then has the pool reset that."""
    async def main(work, options):
        options = {**login, "database": login["dbname"], **options}
        del options["dbname"]
        async with asyncpg.create_pool(min_size=1, **options) as pool, pool.acquire() as taken:
            return await work(taken)
    return lambda work, **options: asyncio.run(main(work, options))


def test_asyncpg(with_asyncpg):
    async def work(connection):
        for sql, names in LISTINGS.items():
            assert [row[0] for row in await connection.fetch(sql)] == names
        with pytest.raises(asyncpg.UndefinedColumnError):
            await connection.fetch("SELECT nothing")
        assert tuple(await connection.fetchrow(join("$1", "$2"), *ARGUMENTS)) == JOINED
        some = "SELECT name FROM shop.public.customers WHERE id = ANY ($1) LIMIT $2"
        assert await connection.fetchval(some, [1, 7], 5) == "Ann"
        async with connection.transaction(isolation="repeatable_read", readonly=True):
            assert len([row async for row in connection.cursor(LARGE, prefetch=3000)]) == MANY
        with pytest.raises(asyncio.TimeoutError):
            await connection.fetch(SLOW, timeout=0.3)
        assert await connection.fetchval("SELECT 1", timeout=20) == 1
    with_asyncpg(work)


def test_asyncpg_reads_and_sends_every_type(with_asyncpg, shop):
    async def work(connection):
        statement = await connection.prepare(SAMPLES)
        row = await statement.fetchrow()
        types = [column.type.name for column in statement.get_attributes()]
        echo = ", ".join(f"${n}::pg_catalog.{name}" for n, name in enumerate(types, 1))
        return types, tuple(row), tuple(await connection.fetchrow(f"SELECT {echo}", *row))
    assert (with_asyncpg(work, database="shop")
            == with_asyncpg(work, database="shop", port=shop.port, user="test"))


def engine_of(login, **changes):
    return sqlalchemy.create_engine("postgresql://", connect_args={**login, **changes},
                                    poolclass=sqlalchemy.pool.NullPool)


def test_sqlalchemy_reflects_what_the_source_would_give(login, shop):
    def reflect(engine):
        inspector = sqlalchemy.inspect(engine)
        methods = ("columns", "pk_constraint", "foreign_keys", "indexes", "unique_constraints",
                   "check_constraints", "table_comment")
        return [inspector.get_schema_names(), sorted(inspector.get_table_names()),
                inspector.get_view_names(), inspector.get_table_names("archive"),
                *(repr(getattr(inspector, f"get_{method}")(table))
                  for table in [*TABLES, "numbers"] for method in methods)]
    assert (reflect(engine_of(login, dbname="shop"))
            == reflect(engine_of(login, dbname="shop", port=shop.port, user="test")))


def test_sqlalchemy_joins_reflected_tables(login):
    engine = engine_of(login)
    assert SCHEMAS <= set(sqlalchemy.inspect(engine).get_schema_names())
    metadata = sqlalchemy.MetaData()
    customers = sqlalchemy.Table("customers", metadata, schema="shop__public", autoload_with=engine)
    items = sqlalchemy.Table("items", metadata, schema="mysql__test", autoload_with=engine)
    query = (sqlalchemy.select(customers.c.name, items.c.price)
             .join_from(customers, items, customers.c.id == items.c.id).where(items.c.id == 2))
    with engine.connect() as connection:
        with pytest.raises(sqlalchemy.exc.ProgrammingError):
            connection.execute(sqlalchemy.text("SELECT nothing"))
        assert connection.execute(query).all() == [JOINED[:2]]


def test_pandas(login):
    engine = engine_of(login)
    frame = pandas.read_sql(join("%s", "%s"), engine, params=ARGUMENTS, coerce_float=False)
    assert list(frame.itertuples(index=False, name=None)) == [JOINED]
    assert list(pandas.read_sql_table("customers", engine, schema="shop__public")) == COLUMNS
    with engine.connect().execution_options(stream_results=True) as connection:
        assert sum(map(len, pandas.read_sql(LARGE, connection, chunksize=9000))) == MANY
