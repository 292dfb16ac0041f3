"""The one error that users see."""


class LipscribeError(Exception):
    """Bad input. The message is one line: the file, the cause and the remedy."""
