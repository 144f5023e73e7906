"""From a user's files to an answer, by way of a generated dbt project on DuckDB."""
