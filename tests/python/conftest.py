import gc

import pytest
from dbt_common.tests import enable_test_caching
from harness import made_up
from harness.data import unavailable
from harness.postgres import NO_BINARIES, find_binaries, running_postgres
from harness.user_project import UserProject

# Each takes seconds off every dbt invocation in this process.
enable_test_caching()
gc.set_threshold(200_000)


IN_CI = pytest.param("postgres", marks=pytest.mark.ci_only)
SLOWEST_FILES = ["test_every_engine", "test_anchor_events", "test_release_simulations"]


def pytest_collection_modifyitems(items):
    """A slow file that started last would keep one worker busy long after the other."""
    order = {name: place for place, name in enumerate(SLOWEST_FILES)}
    items.sort(key=lambda item: order.get(item.path.stem, len(order)))


@pytest.fixture
def case(tmp_path, monkeypatch):
    """Moves into a folder with the files of one made-up case, and gives their names."""

    def enter(name):
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        return made_up.write(name, ".")

    return enter


@pytest.fixture(scope="module")
def browser():
    from harness.browser import running_chromium

    with running_chromium() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def postgres():
    if not find_binaries():
        unavailable(NO_BINARIES)
    with running_postgres() as target:
        yield target


@pytest.fixture(scope="session")
def new_project(request, tmp_path_factory):
    """Makes a UserProject on an engine, with settings by their short names."""

    def make(engine="duckdb", **settings):
        server = request.getfixturevalue("postgres") if engine == "postgres" else None
        return UserProject(tmp_path_factory.mktemp(engine), server, **settings)

    return make


@pytest.fixture(scope="module", params=["duckdb", IN_CI])
def engine(request):
    return request.param
