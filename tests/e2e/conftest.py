"""Fixtures for tests of the real program. Plain helpers are in harness.py."""

import functools
import itertools

import pytest

pytest.register_assert_rewrite("harness")

from harness import Served, Week, run_swhy  # noqa: E402
from postgres import postgres  # noqa: E402
from recording import database  # noqa: E402


@pytest.fixture(scope="session")
def swhy():
    """swhy("report", ..., status=0, env={}) gives the finished process."""
    return run_swhy


@pytest.fixture(scope="session")
def server():
    """One MariaDB for the whole run, on a unix socket in a temporary folder."""
    with database() as running:
        yield running


@pytest.fixture(scope="session")
def served_copy(server):
    """served_copy("limits") is a new database, which the test may change."""
    numbers = itertools.count()
    return lambda *names: Served(server, f"recording{next(numbers)}", *names)


@pytest.fixture(scope="session")
def served(served_copy):
    """served("limits").options select that recording. The database is shared: only read it."""
    return functools.cache(served_copy)


@pytest.fixture(scope="session")
def bundle(served, tmp_path_factory):
    """bundle("limits") is the folder of that recording's bundle. It is shared: only read it."""

    @functools.cache
    def export(name):
        folder = tmp_path_factory.mktemp("bundle") / name
        run_swhy("export", *served(name).options, "--out", folder)
        return folder

    return export


@pytest.fixture(scope="session")
def week(tmp_path_factory):
    return Week(tmp_path_factory.mktemp("week"))


@pytest.fixture(scope="session")
def store_server():
    """One PostgreSQL for the whole run, on a unix socket in a temporary folder."""
    with postgres() as running:
        yield running


@pytest.fixture
def store(store_server):
    """Its database, with no store in it yet: store.conninfo, store.sql()."""
    store_server.sql("SET client_min_messages = error; DROP SCHEMA IF EXISTS swhy CASCADE")
    return store_server
