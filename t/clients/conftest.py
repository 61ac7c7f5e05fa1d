"""One gateway for all the real clients, which log in to it with a password."""

import os

import pytest

from lib.gateway import Gateway, run_ferryql
from lib.lab import HOST
from lib.shop import PASSWORD, SETUP, USER
from lib.sources import PostgresDatabase


@pytest.fixture(scope="session")
def shop(postgres_server):
    postgres_server.plain.run("CREATE DATABASE shop")
    database = PostgresDatabase(postgres_server.port, "shop")
    database.run(SETUP)
    return database


@pytest.fixture(scope="session")
def served(lab, shop, mysql, sqlite):
    data = lab.folder("data")
    run_ferryql("user", "add", USER, "--admin", "--data", data, input=PASSWORD, check=True)
    catalogs = {"shop": shop, "mysql": mysql, "sqlite": sqlite}
    with Gateway(lab, catalogs, args=(), data=data) as gateway:
        yield gateway


@pytest.fixture(scope="session")
def login(served):
    """As libpq's keywords."""
    return {"host": HOST, "port": served.port, "user": USER, "password": PASSWORD,
            "dbname": "ferryql"}


@pytest.fixture(scope="session")
def environment(served):
    """The same, as libpq's variables."""
    return {**os.environ, "LC_ALL": "C.UTF-8", "PGHOST": HOST, "PGPORT": str(served.port),
            "PGUSER": USER, "PGPASSWORD": PASSWORD, "PGDATABASE": "ferryql"}
