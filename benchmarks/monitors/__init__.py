"""Seeded error rates of the monitors, measured through the package's own SQL."""
