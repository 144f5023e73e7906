"""dbt-databricks on a stand-in for a SQL warehouse.

The adapter, its materializations and its connection classes are the real ones. What stands in is
the driver's connection: it sends nothing, and runs each statement on the local Spark. That has
neither Delta nor Unity Catalog, so the few statements that need them are carried out on Parquet.
"""

import contextlib
import re
import uuid
from unittest import mock

from harness.spark_project import spark_session

DATABRICKS = {
    "type": "databricks",
    "host": "127.0.0.1",
    "http_path": "/sql/1.0/warehouses/made-up",
    "token": "made-up",
    "catalog": "spark_catalog",
    "threads": 4,
}
LISTING = ["table_name", "table_type", "file_format", "table_owner", "databricks_table_type"]


@contextlib.contextmanager
def sql_warehouse():
    with mock.patch("databricks.sql.connect", return_value=Connection()):
        yield DATABRICKS


class Connection:
    def cursor(self):
        return Cursor(self)

    def get_session_id_hex(self):
        return "made-up"

    def close(self):
        pass


class Cursor:
    query_id = active_op_handle = active_command_id = None

    def __init__(self, connection):
        self.connection = connection

    def execute(self, sql, parameters=None):
        return self._holding(*_run(re.sub(r"(?s)^\s*/\*.*?\*/", "", sql).strip()))

    def schemas(self, catalog, schema=None):
        return self._holding(*_run("show databases"))

    def fetchmany(self, size):
        rows, self._rows = self._rows[:size], self._rows[size:]
        return rows

    def fetchall(self):
        return self.fetchmany(len(self._rows))

    def close(self):
        pass

    def _holding(self, description, rows):
        self.description, self._rows = description, rows
        return self


def _run(sql):
    """A statement's description and rows."""
    spark = spark_session()

    def match(pattern):
        return re.match(rf"(?is)(?:\s*--[^\n]*\n)*\s*{pattern}", sql)

    if "`information_schema`.`tables`" in sql:
        [schema] = re.findall(r"table_schema = '(\w+)'", sql)
        wanted = re.findall(r"table_name = '(\w+)'", sql)
        return [(name, "string") for name in LISTING], _listing(schema, wanted)
    assert not match("insert overwrite"), "A SQL warehouse may replace the whole table."
    if match(r"comment on|alter table \S+ (change|alter) column"):
        return None, []
    if found := match(r"insert into (\S+) replace where (.*?)\n\s*(select .*)"):
        table, condition, query = found.groups()
        outside = spark.sql(f"select 1 from ({query}) where not ({condition})")
        assert outside.isEmpty(), "Delta refuses rows that do not meet the condition."
        return _rewrite(table, f"select * from {table} where not ({condition}) union all {query}")
    if found := match(r"update (\S+) set (.*?)\s+where (.*)"):
        table, changes, condition = found.groups()
        values = dict(re.findall(r"(\w+) = (.*?)(?=, \w+ = |$)", changes))
        columns = ", ".join(
            f"if({condition}, {values[name]}, {name}) as {name}" if name in values else name
            for name in spark.table(table).columns
        )
        return _rewrite(table, f"select {columns} from {table}")
    if found := match(r"create or replace table (\S+)"):
        spark.sql(f"drop table if exists {found[1]}")
        sql = sql.replace("create or replace table", "create table", 1)
    if match("create table"):
        sql = re.sub(
            r"location '[^']*'", "", sql.replace("using delta", "using parquet", 1), count=1
        )
    result = spark.sql(sql)
    return result.dtypes, [tuple(row) for row in result.collect()]


def _listing(schema, wanted):
    spark = spark_session()
    if not spark.catalog.databaseExists(schema):
        return []
    tables, views = (
        {row[1] for row in spark.sql(f"show {kind} in {schema}").collect() if not row.isTemporary}
        for kind in ("tables", "views")
    )
    return [
        (name, "view", None, "analyst", None)
        if name in views
        else (name, "table", "delta", "analyst", "managed")
        for name in sorted(tables)
        if name in wanted or not wanted
    ]


def _rewrite(table, query):
    spark, draft = spark_session(), f"default.draft_{uuid.uuid4().hex}"
    spark.sql(f"create table {draft} using parquet as {query}")
    spark.sql(f"truncate table {table}")
    spark.sql(f"insert into {table} select * from {draft}")
    spark.sql(f"drop table {draft}")
    return None, []
