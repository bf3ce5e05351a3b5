"""The engine inside the caller's own Python: riffle.answer, riffle.stream, and the command."""
