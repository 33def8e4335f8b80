"""Why there is no result. A source that fails its tests is a verdict, and not an error."""


class Error(Exception):
    """The base of every exception that randlab raises."""

    __module__ = "randlab"


class RequestError(Error, ValueError):
    """An option is wrong, such as a suite that does not exist or a setting out of range."""

    __module__ = "randlab"


class ArgumentError(RequestError, TypeError):
    """There is no such keyword, or an argument is of a type that randlab does not take."""

    __module__ = "randlab"


class InputError(Error, ValueError):
    """The source cannot be read or decoded, or is empty."""

    __module__ = "randlab"


class OutputError(Error, OSError):
    """The folder for the results cannot be used."""

    __module__ = "randlab"
