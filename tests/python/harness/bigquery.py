"""bqemulator, an emulator of BigQuery that runs on DuckDB, on loopback."""

import contextlib
import datetime as dt
import os
import re
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

from harness.data import unavailable
from harness.remote_project import RemoteProject
from harness.servers import free_port, started
from harness.user_project import ROOT

ENVIRONMENT = Path(os.environ.get("BQEMULATOR_VENV", ROOT / ".venv-bqemulator"))
IN_A_WEEK = dt.datetime.now(dt.UTC) + dt.timedelta(7)
# The emulator would otherwise download this extension when it starts.
INSTALL_SPATIAL = """
import duckdb, importlib.resources
[file] = importlib.resources.files("duckdb_extension_spatial").rglob("*.duckdb_extension")
duckdb.install_extension(str(file))
"""
# The emulator takes an apostrophe in a comment for a string, and no columns in `create table as`.
STATEMENT = r"""
{% macro statement(name=none, fetch_result=false, auto_begin=true, language='sql') %}
    {% if execute %}
        {% set written = caller() %}
        {% do log('statement ' ~ written) %}
        {% set sql = modules.re.sub('(?m)^ *--.*', '', written) %}
        {% set with_columns = '(?s)(create or replace table \\S+)\\s+[(][^)]*[)](?=.* as [(])' %}
        {% set sql = modules.re.sub(with_columns, '\\1', sql) %}
        {% set response, table = adapter.execute(sql, auto_begin=auto_begin, fetch=fetch_result) %}
        {% do store_result(name, response=response, agate_table=table) if name %}
    {% endif %}
{% endmacro %}
"""


@contextlib.contextmanager
def running_bigquery():
    """Yields a dbt target without a schema."""
    if not ENVIRONMENT.exists():
        unavailable(f"{ENVIRONMENT} is absent. make test-more installs it.")
    port = free_port()
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "BQEMU_ENABLE_FORMAT_EXTENSIONS": "false"}
        subprocess.run([ENVIRONMENT / "bin/python", "-c", INSTALL_SPATIAL], env=env, check=True)
        command = [ENVIRONMENT / "bin/bqemulator", "start", f"--rest-port={port}", "--grpc-port=0"]
        with started(command, "rest.listen", env=env):
            login = {"method": "oauth-secrets", "token": "made-up", "database": "evals"}
            limits = {"job_retries": 0, "api_endpoint": f"http://127.0.0.1:{port}"}
            yield {"type": "bigquery", **login, **limits}


class Dataset:
    """What the emulator leaves out, by BigQuery's documentation: a dataset with a default expiry
    for tables and one for partitions, and each table's key. `tables` has the options of every
    table that was ever created, and `limits` each job's maximum_bytes_billed."""

    CREATE = re.compile(r"(?is)\bcreate (or replace )?table (if not exists )?(\S+)(.*?)(\bas\b|$)")
    ALTER = re.compile(r"(?is)\balter table (\S+) set options")
    DROP = re.compile(r"(?is)\bdrop table (?:if exists )?(\S+)")
    OPTION = re.compile(
        r"(expiration_timestamp|partition_expiration_days|kms_key_name) ?= ?'?([^,')\s]+)"
    )

    def __init__(self):
        self.tables, self.limits, self._live = {}, [], set()

    def take(self, sql):
        def name(quoted):
            return quoted.replace("`", "").split(".")[-1]

        options = {k: None if v == "null" else v for k, v in self.OPTION.findall(sql)}
        if created := self.CREATE.search(sql):
            table, is_partitioned = name(created[3]), "partition by" in created[4]
            if not (created[2] and table in self._live):
                default = "partition_expiration_days" if is_partitioned else "expiration_timestamp"
                self.tables[table] = {
                    default: "default",
                    "is_partitioned": is_partitioned,
                } | options
                self._live.add(table)
        elif altered := self.ALTER.search(sql):
            table = self.tables[name(altered[1])]
            assert table["is_partitioned"] or "partition_expiration_days" not in options
            table |= options
        elif dropped := self.DROP.search(sql):
            self._live.discard(name(dropped[1]))

    def describe(self, table):
        from google.cloud import bigquery

        options = self.tables.get(table.table_id, {})
        key, days = options.get("kms_key_name"), options.get("partition_expiration_days")
        table.expires = IN_A_WEEK if options.get("expiration_timestamp") else None
        table.encryption_configuration = bigquery.EncryptionConfiguration(key) if key else None
        if options.get("is_partitioned"):
            table.time_partitioning = bigquery.TimePartitioning(expiration_ms=days and 86_400_000)
        return table

    @contextlib.contextmanager
    def in_use(self):
        """It sees each job as the client posts it, and adds its options to each table fetched."""
        from google.cloud.bigquery import Client

        call, get_table = Client._call_api, Client.get_table

        def seen(client, *args, **request):
            data = request.get("data") or {}
            job = data.get("configuration", data)
            job = job["query"] if isinstance(job.get("query"), dict) else job
            if "query" in job:
                self.limits.append(job.get("maximumBytesBilled"))
                self.take(job["query"])
            return call(client, *args, **request)

        def described(client, *args, **options):
            return self.describe(get_table(client, *args, **options))

        with mock.patch.multiple(Client, _call_api=seen, get_table=described):
            yield self


class BigQueryProject(RemoteProject):
    TYPES = (("text", "string"), ("double", "float64"))

    def save(self):
        self.write("macros/for_the_emulator.sql", STATEMENT)
        super().save()

    def record(self, event):
        if event.info.name == "JinjaLogDebug" and event.data.msg.startswith("statement "):
            self.statements.append(event.data.msg.removeprefix("statement "))

    def client(self):
        from google.auth.credentials import AnonymousCredentials
        from google.cloud import bigquery

        options = {"api_endpoint": self.target["api_endpoint"]}
        return bigquery.Client("evals", AnonymousCredentials(), client_options=options)

    def connect(self):
        from google.cloud.bigquery import dbapi

        return dbapi.connect(self.client(), prefer_bqstorage_client=False)
