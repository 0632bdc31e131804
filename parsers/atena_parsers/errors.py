"""The one error that users see."""


class AtenaError(Exception):
    """Bad input or a failed request. The message is one line that names the cause."""
