"""Application messages as bytes, complete enough for a dissector to name and summarise them."""
