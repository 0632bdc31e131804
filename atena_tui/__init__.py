"""The terminal interface, the command line and the Python API."""
