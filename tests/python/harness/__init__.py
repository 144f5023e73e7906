"""Builds temporary dbt projects that install the package as a user would."""
