"""A user's dbt project: input tables in its schema, vars, and the package in dbt_packages."""

import contextlib
import io
import os
import subprocess
import sys
import uuid
from pathlib import Path
from unittest import mock

import duckdb
import pandas as pd
import psycopg2
import yaml
from click.testing import CliRunner

from judge_anchor._engine.embedded.runner import Embedded
from judge_anchor._engine.project import Project
from judge_anchor._engine.stock_dbt import Dbt, failure
from judge_anchor.cli import main

ROOT = Path(__file__).resolve().parents[3]
INPUTS = ["outputs", "scores", "human_labels", "preferences"]
# On Trino, Snowflake and BigQuery one null makes these null, so no figure may rest on skipping it.
STRICT_EXTREMES = "".join(
    f"create macro main.{name}"
    + ", ".join(
        f"({', '.join(a)}) as "
        f"if({' is null or '.join(a)} is null, null, system.{name}({', '.join(a)}))"
        for a in ("abcdefgh"[:count] for count in (2, 3, 4, 5, 8))
    )
    + ";"
    for name in ("greatest", "least")
)


class UserProject:
    """`server` is a Postgres target; without one the project runs on DuckDB."""

    def __init__(self, folder, server=None, time_zone=None, **settings):
        self.dir = Path(folder)
        self.engine = server["type"] if server else "duckdb"
        self.schema = f"evals_{uuid.uuid4().hex[:8]}"
        self.settings = settings
        self.config = {}
        self.loaded = set()
        self.statements = []
        self.target = {
            "threads": 1,
            **(server or {"type": "duckdb", "path": str(self.dir / "evals.duckdb")}),
            "schema": self.schema,
        }
        self.environment = {"PGTZ": time_zone} if time_zone and server else {}
        if time_zone and not server:
            self.target["settings"] = {"TimeZone": time_zone}
        self.targets = {"dev": self.target}
        (self.dir / "dbt_packages").mkdir(parents=True)
        (self.dir / "dbt_packages" / "judge_anchor").symlink_to(ROOT)
        self.write("packages.yml", yaml.safe_dump({"packages": [{"local": str(ROOT)}]}))
        source = {"name": "raw", "schema": self.schema, "tables": [{"name": n} for n in INPUTS]}
        self.write("models/sources.yml", yaml.safe_dump({"sources": [source]}))
        self.sql(f"create schema if not exists {self.schema}")
        if self.engine == "duckdb":
            self.sql(STRICT_EXTREMES)

    def write(self, path, text):
        (self.dir / path).parent.mkdir(parents=True, exist_ok=True)
        (self.dir / path).write_text(text)

    def save(self):
        """Writes `settings` (vars by short name), `config` and `targets` to the project's files."""
        inputs = {name: f"{{{{ source('raw', '{name}') }}}}" for name in INPUTS}
        settings = {name: inputs[name] for name in INPUTS if name in self.loaded} | self.settings
        dbt_vars = {f"judge_anchor__{name}": value for name, value in settings.items()}
        project = {"name": "my_project", "profile": "mine", "vars": dbt_vars, **self.config}
        self.write("dbt_project.yml", yaml.safe_dump(project))
        profiles = {"mine": {"target": "dev", "outputs": self.targets}}
        self.write("profiles.yml", yaml.safe_dump(profiles))

    @contextlib.contextmanager
    def connection(self):
        """A connection of the test's own, in autocommit, with the project's schema as default."""
        if self.engine == "duckdb":
            with duckdb.connect(self.target["path"]) as connection:
                with contextlib.suppress(duckdb.CatalogException):
                    connection.execute(f"use {self.schema}")
                yield connection
        else:
            login = {key: self.target[key] for key in ("host", "port", "user", "dbname")}
            options = f"-c search_path={self.schema}"
            with contextlib.closing(psycopg2.connect(**login, options=options)) as connection:
                connection.autocommit = True
                yield connection.cursor()

    def sql(self, statement):
        """Runs SQL, and gives its rows as a DataFrame."""
        with self.connection() as cursor:
            cursor.execute(statement)
            names = [column[0] for column in cursor.description or []]
            return pd.DataFrame(cursor.fetchall() if names else [], columns=names)

    def mart(self, name):
        return self.sql(f"select * from judge_anchor__{name}")

    def load(self, append=False, **tables):
        """Stores DataFrames as tables. Outputs, scores and human_labels become the inputs."""
        for name, frame in tables.items():
            with self.connection() as cursor:
                if not append:
                    cursor.execute(f"drop table if exists {name} cascade")
                    cursor.execute(f"create table {name} ({column_definitions(frame)})")
                columns = ", ".join(f'"{column}"' for column in frame)
                if self.engine == "duckdb":
                    cursor.register("frame", frame)
                    cursor.execute(f"insert into {name} ({columns}) select * from frame")
                else:
                    rows = io.StringIO(frame.to_csv(index=False, header=False, na_rep="<null>"))
                    copy = f"copy {name} ({columns}) from stdin csv null '<null>'"
                    cursor.copy_expert(copy, rows)
            self.loaded.add(name)
        return self

    def dbt(self, *args, check=True):
        """Runs stock dbt in this process, and gives the Invocation."""
        self.save()
        with mock.patch.dict(os.environ, self.environment):
            return run_dbt(self.dir, *args, check=check, on_event=self.record)

    def record(self, event):
        if event.info.name == "SQLQuery":
            self.statements.append(event.data.sql)

    @contextlib.contextmanager
    def embedded(self):
        """While it lasts, the library runs this project without dbt, if it is on DuckDB. It
        must need nothing but its settings. test_two_engines.py holds the two ways equal."""

        def engine(opened):
            tables = {name: f"{self.schema}.{name}" for name in INPUTS if name in self.loaded}
            saved = yaml.safe_load((self.dir / "dbt_project.yml").read_text())["vars"]
            saved |= {f"judge_anchor__{n}": t for n, t in tables.items() if n not in self.settings}
            saved |= yaml.safe_load(opened._vars or "{}")
            file = Path(self.target["path"])
            return Embedded(file, saved, self.schema, (), self.target.get("settings"))

        self.save()
        with contextlib.ExitStack() as stack:
            stack.enter_context(mock.patch.dict(os.environ, self.environment))
            if self.engine == "duckdb":
                stack.enter_context(mock.patch.object(Project, "_embedded", engine))
            yield

    @contextlib.contextmanager
    def open(self):
        """The library's Project, as `embedded` runs it."""
        with self.embedded(), Project(self.dir, self.dir) as project:
            yield project

    def build(self, *select):
        """Builds the models the quickest way that the engine has. A refusal raises BadInput."""
        select = " ".join(select) or "package:judge_anchor"
        if self.engine != "duckdb":
            done = self.dbt("run", "--select", select, check=False)
            if not done.success:
                raise failure(done)
            return done
        with self.open() as project:
            return project.build(select)

    def operation(self, macro, **arguments):
        with self.open() as project:
            return project.operation(macro, **arguments)

    def command(self, *args):
        """As `cli`, but in this process, and without dbt on DuckDB."""
        with self.embedded():
            return run_command(*args, cwd=self.dir)

    def cli(self, *args, **options):
        """Runs judge-anchor in the project's folder, in a process of its own."""
        self.save()
        return run_cli(*args, cwd=self.dir, **options)


def run_dbt(folder, *args, check=True, on_event=None):
    """Stock dbt, on a project that holds its own profiles.yml."""
    folder = Path(folder).resolve()
    options = ["--profiles-dir", str(folder), "--log-level-file", "none"]
    with contextlib.closing(Dbt(folder, options)) as dbt:
        done = dbt.invoke(*args, on_event=on_event)
    assert done.success or not check, "\n".join(done.errors + done.log[-30:])
    return done


def run_command(*args, cwd="."):
    """As run_cli, but in this process."""
    args = list(map(str, args))
    with contextlib.chdir(cwd):
        done = CliRunner().invoke(main, args, catch_exceptions=False, prog_name="judge-anchor")
    return subprocess.CompletedProcess(args, done.exit_code, done.stdout, done.stderr)


def run_cli(*args, env=None, **options):
    command = [sys.executable, "-m", "judge_anchor", *map(str, args)]
    env = {**os.environ, "PYTHONPATH": str(ROOT / "src"), **(env or {})}
    return subprocess.run(command, env=env, capture_output=True, text=True, **options)


def column_definitions(frame):
    types = {"b": "boolean", "i": "bigint", "f": "float8", "M": "timestamp"}
    return ", ".join(
        f'"{name}" '
        + ("timestamptz" if getattr(dtype, "tz", None) else types.get(dtype.kind, "text"))
        for name, dtype in frame.dtypes.items()
    )
