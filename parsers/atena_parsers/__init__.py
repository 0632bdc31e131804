"""Captures and logs, read into one table."""
