"""Agents choose the next operation. All of them run on numpy alone."""
