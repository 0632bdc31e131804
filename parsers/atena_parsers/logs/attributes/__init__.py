"""The attributes of a network table, built from the columns that were mapped to them."""
