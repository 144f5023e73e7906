"""Stored rows are corrected, renamed, removed or erased."""
