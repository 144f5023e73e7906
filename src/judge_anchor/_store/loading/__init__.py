"""The rows of a file get their ids, times, releases and judges, and are added to the store."""
