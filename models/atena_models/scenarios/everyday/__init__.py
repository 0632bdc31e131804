"""Harmless traffic, with a look-alike for every kind of incident."""

from atena_models.scenarios.everyday.layout import lay_out

__all__ = ["lay_out"]
