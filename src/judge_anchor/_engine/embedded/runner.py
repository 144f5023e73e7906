"""Builds the package's models in a DuckDB file, in the order of their refs."""

import contextlib
import graphlib
import itertools
import os
import queue
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import duckdb

from judge_anchor._engine.embedded import graph
from judge_anchor._engine.embedded.session import Session, Shared
from judge_anchor._engine.engine import Invocation, Progress
from judge_anchor._engine.warehouse import Model, Row, Warehouse
from judge_anchor._package import package_dir
from judge_anchor._store.schema import connect
from judge_anchor.errors import Unfinished

# Besides the ledgers, this model and the ones that it reads keep rows from run to run.
LAST_CACHE = "fct_judge_anchor__daily_sums"
# Below this size nearly all the time goes on planning, which takes one core for each query. Above
# it one query keeps every core busy, and two at once would need more memory.
SMALL_ROWS = 200_000
MOST_THREADS = 4
# Below this size, optimising the statistics' queries takes longer than running them as they stand.
TINY_ROWS = 10_000
PRIVATE = "judge_anchor_private"
ROWS_AT_A_TIME = 50_000


class Embedded:
    """`dbt_vars` hold no Jinja: each input is the name of its table."""

    def __init__(
        self,
        file: Path,
        dbt_vars: Mapping[str, Any],
        schema: str = "main",
        own_macros: Sequence[Path] = (),
        duckdb_settings: Mapping[str, Any] | None = None,
    ) -> None:
        self._dir = file.parent
        self._open = contextlib.ExitStack()
        self._db = self._open.enter_context(connect(file))
        for name, value in (duckdb_settings or {}).items():
            self._db.execute(f"set {name} = '{value}'")
        [(database,)] = self._db.execute("select current_database()").fetchall()
        # The SQL twins give what the Python models give, and spare importing pandas and scipy.
        engine = "judge_anchor__stats_engine"
        twins = {engine: "sql"} if dbt_vars.get(engine) in (None, "auto") else {}
        self._shared = shared = Shared(database, schema, {**dbt_vars, **twins}, own_macros)
        self._session = Session(self._db, shared)
        shared.nodes |= graph.read_models(package_dir(), self._session.context)
        shared.graph["nodes"] = {node["unique_id"]: node for node in shared.nodes.values()}
        self._given: set[str] = set()
        self._empty: set[str] = set()
        self._parents = graph.Parents(lambda name: self._session.parse(shared.nodes[name]))

    def build(self, select: str, progress: Progress) -> Invocation:
        chosen = graph.selected(self._shared.nodes, self._parents, select)
        return self.build_models(chosen, progress)

    def build_models(self, chosen: set[str], progress: Progress) -> Invocation:
        """What is stored is written in one transaction, so a refusal leaves none of it."""
        nodes, done = self._shared.nodes, self._start()
        self.create_empty(chosen & self._empty - self._shared.kinds.keys())
        chosen = chosen - self._given - self._empty
        ledgers = (name for name in chosen if name.startswith("ledger_") or name == LAST_CACHE)
        stateful = chosen & self._parents.above(ledgers)

        def finished(name: str) -> None:
            done.statuses[name] = "success"
            progress(len(done.statuses), len(chosen))

        row_count = self._session.builtins.largest_table()
        with _one_thread_a_query(self._db) if row_count < TINY_ROWS else contextlib.nullcontext():
            if stateful:
                with _transaction(self._db):
                    self._session.builtins.create_schema(self._shared.relation(""))
                    for name in self._sorter(stateful).static_order():
                        self._session.build(nodes[name])
                        finished(name)
            for name in self._side_by_side(chosen - stateful, row_count):
                finished(name)
        return done

    def needed(self, wanted: Iterable[str]) -> set[str]:
        """The models, and all that they read."""
        return self._parents.above(wanted)

    def between(self, first: Collection[str], wanted: Iterable[str]) -> set[str]:
        """Those of the needed models that are among `first`, or read one that is."""
        found: set[str] = set()
        for name in self._sorter(self.needed(wanted)).static_order():
            if name in first or self._parents[name] & found:
                found.add(name)
        return found

    def parents_of(self, names: Iterable[str]) -> set[str]:
        return {parent for name in names for parent in self._parents[name]}

    @contextlib.contextmanager
    def privately(self, names: set[str], dbt_vars: Mapping[str, Any]) -> Iterator[Warehouse]:
        """While it lasts, these models are those that it builds in memory, under further vars."""
        shared = self._shared
        self._db.execute(f"attach ':memory:' as {PRIVATE} (read_write)")
        self._db.execute(f"create schema if not exists {PRIVATE}.{shared.schema}")
        shared.moved, shared.vars = dict.fromkeys(names, PRIVATE), {**shared.vars, **dbt_vars}
        try:
            self.build_models(names, lambda done, total: None)
            with self.warehouse() as warehouse:
                yield warehouse
        finally:
            shared.moved = {}
            shared.vars = {k: v for k, v in shared.vars.items() if k not in dbt_vars}
            self._db.execute(f"detach {PRIVATE}")

    def create_empty(self, names: set[str]) -> None:
        """Tables without rows: as declared, or else as the model builds from no rows."""
        nodes, reached = self._shared.nodes, set(names)
        while new := self.parents_of(n for n in reached if not nodes[n]["columns"]) - reached:
            reached |= new
        for name in self._sorter(reached).static_order():
            if nodes[name]["columns"]:
                empty = self._session.call("_rows_of", name=name)
                self._db.execute(f"create table {self._shared.relation(name)} as {empty}")
                self._shared.kinds[name] = "table"
            else:
                self._session.build(nodes[name])

    def stand_in(self, name: str, macro: str, **arguments: Any) -> None:
        """The rows of a macro's query take the place of a model, which then reads nothing."""
        query = self._session.call(macro, **arguments)
        self._db.execute(f"create table {self._shared.relation(name)} as {query}")
        self.leave_out(name)

    def leave_out(self, name: str) -> None:
        """The model is not built. Its readers must find a table, or be able to do without one."""
        self._parents[name] = set()
        self._given.add(name)

    def take_as_empty(self, names: set[str]) -> None:
        """Likewise with no rows, once a model turns out to read it."""
        self._empty |= names - self._given
        self._parents.update({name: set() for name in self._empty})

    def columns_of(self, name: str) -> list[str]:
        return self._db.sql(f"from {self._shared.relation(name)}").columns

    def insert(self, name: str, rows: Iterator[Row]) -> None:
        import pandas as pd

        while some := list(itertools.islice(rows, ROWS_AT_A_TIME)):
            self._db.register("copied", pd.DataFrame(some, dtype=object))
            self._db.execute(f"insert into {self._shared.relation(name)} by name from copied")

    def drop(self, name: str) -> None:
        self._db.execute(f"drop table {self._shared.relation(name)}")

    def operation(self, macro: str, arguments: Mapping[str, Any]) -> Invocation:
        done = self._start()
        with contextlib.chdir(self._dir), contextlib.ExitStack() as until_commit:
            until_commit.enter_context(_transaction(self._db))
            self._session.commit = until_commit.close
            self._session.call(macro, **arguments)
        return done

    def settings(self) -> dict[str, Any]:
        self._session.call("_check_settings")
        return dict(self._session.call("_plain_settings"))

    def models(self) -> dict[str, Model]:
        return {
            name: Model(
                str(self._shared.relation(name)),
                {column: about["data_type"] for column, about in node["columns"].items()},
            )
            for name, node in self._shared.nodes.items()
        }

    @contextlib.contextmanager
    def warehouse(self) -> Iterator[Warehouse]:
        exists = self._relations().__contains__
        with self._db.cursor() as cursor:
            yield Warehouse("duckdb", lambda: cursor, self.models(), exists)

    def close(self) -> None:
        self._open.close()

    def _sorter(self, names: set[str]) -> graphlib.TopologicalSorter[str]:
        """Of these models alone, in the order that holds through the ones between them too."""
        above = {name: self._parents.above([name]) - {name} for name in sorted(names)}
        return graphlib.TopologicalSorter({n: sorted(names & p) for n, p in above.items()})

    def _relations(self) -> dict[str, str]:
        shared, listed = self._shared, self._session.builtins.list_relations
        stored = {n: kind for n, kind in listed(shared.database).items() if n not in shared.moved}
        return stored | (listed(PRIVATE) if shared.moved else {})

    def _start(self) -> Invocation:
        self._shared.kinds = self._relations()
        self._shared.done = Invocation(success=True)
        return self._shared.done

    def _side_by_side(self, names: set[str], row_count: int) -> Iterator[str]:
        """Builds each model in a transaction of its own, and yields it when it is built."""
        threads = min(os.cpu_count() or 1, MOST_THREADS) if row_count < SMALL_ROWS else 1
        sessions = [Session(self._db.cursor(), self._shared) for _ in range(threads)]
        idle: queue.SimpleQueue[Session] = queue.SimpleQueue()
        for session in sessions:
            idle.put(session)

        def build(name: str) -> str:
            session = idle.get()
            is_plain = row_count < TINY_ROWS and name.startswith("int_")
            try:
                session.db.execute(f"pragma {'disable' if is_plain else 'enable'}_optimizer")
                with _transaction(session.db):
                    session.build(self._shared.nodes[name])
            finally:
                idle.put(session)
            return name

        sorter, pool = self._sorter(names), ThreadPoolExecutor(threads)
        running: set[Future[str]] = set()
        sorter.prepare()
        try:
            while sorter.is_active():
                running |= {pool.submit(build, name) for name in sorter.get_ready()}
                built, running = wait(running, return_when=FIRST_COMPLETED)
                for future in built:
                    sorter.done(future.result())
                    yield future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for session in sessions:
                session.db.interrupt()
            pool.shutdown()
            for session in sessions:
                session.db.close()


@contextlib.contextmanager
def _one_thread_a_query(db: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """On few rows, handing a query's parts to other threads costs more than running them."""
    [(threads,)] = db.execute("select current_setting('threads')").fetchall()
    db.execute("set threads = 1")
    try:
        yield
    finally:
        db.execute(f"set threads = {threads}")


@contextlib.contextmanager
def _transaction(db: duckdb.DuckDBPyConnection) -> Iterator[None]:
    db.begin()
    try:
        yield
    except BaseException as error:
        db.rollback()
        if isinstance(error, duckdb.Error):
            raise Unfinished(f"DuckDB could not finish.\n{error}") from error
        raise
    db.commit()
