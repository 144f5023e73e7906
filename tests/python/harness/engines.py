"""Each engine beside DuckDB: how to start it, and the kind of project that reaches it."""

import contextlib

from harness.postgres import running_postgres
from harness.user_project import UserProject

ENGINES = ["postgres", "spark", "trino", "snowflake", "bigquery"]


@contextlib.contextmanager
def running(engine):
    """Yields a function that makes a project in a folder. Only that engine's driver is imported."""
    if engine == "spark":
        from harness.spark_project import SPARK, SparkProject

        kind, server = SparkProject, contextlib.nullcontext(SPARK)
    elif engine == "trino":
        from harness.trino import TrinoProject, running_trino

        kind, server = TrinoProject, running_trino()
    elif engine == "snowflake":
        from harness.snowflake import SnowflakeProject, running_snowflake

        kind, server = SnowflakeProject, running_snowflake()
    elif engine == "bigquery":
        from harness.bigquery import BigQueryProject, running_bigquery

        kind, server = BigQueryProject, running_bigquery()
    else:
        kind, server = UserProject, running_postgres()
    with server as target:
        yield lambda folder, **settings: kind(folder, target | {"threads": 4}, **settings)
