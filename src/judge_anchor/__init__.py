"""The command line of the judge_anchor dbt package. It moves data and renders marts."""
