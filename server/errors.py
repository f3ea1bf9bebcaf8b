"""The one exception that callers of the API are meant to catch."""


class CheckError(Exception):
    """Nothing could be done as asked: a wrong option, a path that does not exist, no plugin found."""
