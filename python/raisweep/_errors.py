"""The exceptions. A file that can't be read or written raises Python's own `OSError`."""


class Error(Exception):
    """A command failed. The message is the command line's, so it spells options as flags."""


class RequestError(Error, ValueError):
    """The options are wrong, or would overwrite a file that must be kept."""


class DataError(Error, ValueError):
    """The data can't be understood, or doesn't suit the options."""


class ClusterError(Error, RuntimeError):
    """The workers failed, or can't reach what they need."""
