"""The package's exceptions. Each message names the cause and the remedy."""


class InputError(Exception):
    """A file or an argument cannot be used. The program's exit status for this is 2."""


class RunError(Exception):
    """The program could not be started, or failed while it ran."""
