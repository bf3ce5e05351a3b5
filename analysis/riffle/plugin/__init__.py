"""What Python code that runs inside Riffle imports."""

from riffle.plugin._user_code import BadInput

__all__ = ["BadInput"]
