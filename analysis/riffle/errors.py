"""The package's exceptions. Each message names the cause and the remedy."""


class InputError(Exception):
    """A file or an argument cannot be used. The program's exit status for this is 2."""


class RunError(Exception):
    """The program could not be started, or failed while it ran."""


class BadInput(Exception):
    """The user's mistake rather than the plugin's: exit status 2, and no traceback.

    Say what is wrong and what to do. The host adds the line of `parameter`, if one is named.
    """

    def __init__(self, message: str, parameter: str = "") -> None:
        super().__init__(message)
        self.parameter = parameter
