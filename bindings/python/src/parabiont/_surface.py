"""The names of objects in a delivery folder."""

from typing import Self

from . import _types
from ._operations import _build_surface, _parse_surface


class Surface(_types.Surface):
    """The name that an object has in a delivery folder, and its parts."""

    __slots__ = ()

    @classmethod
    def parse(cls, name: str) -> Self:
        """Checks and splits a surface name. A refusal names the `segment` in its details."""
        return cls._make(_parse_surface(name))

    @classmethod
    def build(
        cls, *, time: str, context: str, profile: str, priority: str, extension: str | None = None
    ) -> Self:
        """Checks and joins a surface name."""
        return cls._make(_build_surface(time, context, profile, priority, extension=extension))
