"""Which of a log's columns feeds which attribute."""
