"""What one call of riffle.answer or riffle.stream has for the plugins that call Python."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Visit:
    interrupt: Callable[[BaseException], None]
    # By the name that the experiment gives each: the function, and all that decides its results.
    functions: dict[str, tuple[Callable[..., Any], str]] = field(default_factory=dict)
    classes: dict[str, type[Any]] = field(default_factory=dict)
    # What the plugins need until the run is destroyed.
    kept: dict[object, Any] = field(default_factory=dict)

    def end(self) -> None:
        """The host never destroys a call that it has abandoned, which must not pin a model."""
        for kept in self.kept.values():
            getattr(kept, "__dict__", {}).clear()
        for held in (self.functions, self.classes, self.kept):
            held.clear()


# Set while the host works on the caller's thread.
current: ContextVar[Visit | None] = ContextVar("visit", default=None)
