"""DB-API cursors on the connection that a dbt adapter has opened."""

import importlib
from collections.abc import Callable
from typing import Any


def cursors_on(connection: Any) -> Callable[..., Any]:
    """A function that gives cursors. The adapter's own `execute` would log users' text."""
    handle = connection.handle
    if connection.type == "databricks":
        return lambda: _DatabricksCursor(handle)
    if connection.type == "bigquery":
        bigquery = importlib.import_module("google.cloud.bigquery")
        limit = connection.credentials.maximum_bytes_billed
        if limit:
            handle.default_query_job_config = bigquery.QueryJobConfig(maximum_bytes_billed=limit)
        dbapi = importlib.import_module("google.cloud.bigquery.dbapi")
        handle = dbapi.connect(handle, prefer_bqstorage_client=False)
    cursor: Callable[..., Any] = handle.cursor
    return cursor


class _DatabricksCursor:
    """dbt-databricks gives a cursor only as the result of a statement."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self._result: Any = None

    def execute(self, sql: str) -> None:
        self._result = self._handle.execute(sql)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._result, name)
