"""fakesnow, an emulator of Snowflake that runs on DuckDB, on loopback."""

import contextlib
import os
import sys

from harness.remote_project import RemoteProject
from harness.servers import free_port, started

# The connector would otherwise look for a cloud's metadata service.
os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
LOGIN = {"account": "made-up", "user": "analyst", "password": "made-up", "database": "EVALS"}


@contextlib.contextmanager
def running_snowflake():
    """Yields a dbt target without a schema."""
    port = free_port()
    with started([sys.executable, "-m", "fakesnow", "--server", "--port", str(port)], "running on"):
        yield {"type": "snowflake", "host": "127.0.0.1", "port": port, "protocol": "http", **LOGIN}


class SnowflakeProject(RemoteProject):
    def save(self):
        # The emulator takes no apostrophe in a description.
        own = {"marts": {"+persist_docs": {"relation": False, "columns": False}}}
        self.config["models"] = {"judge_anchor": own}
        super().save()

    def sql(self, statement):
        """The emulator sends a null time as the start of 1970."""
        rows = super().sql(statement)
        for name in rows.select_dtypes("datetime"):
            rows[name] = rows[name].mask(rows[name] == "1970-01-01")
        return rows

    def connect(self):
        import snowflake.connector

        login = {key: self.target[key] for key in (*LOGIN, "host", "port", "protocol")}
        quiet = {"CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED": False}
        return snowflake.connector.connect(**login, schema=self.schema, session_parameters=quiet)
