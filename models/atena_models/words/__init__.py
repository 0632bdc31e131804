"""Plain sentences that are computed from rows, and that claim nothing more than the rows show."""
