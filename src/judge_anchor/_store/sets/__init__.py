"""The anchor sets that a folder declares for its user."""
