"""Pointers that the library has given us."""

from ctypes import c_void_p
from typing import Any, ClassVar


class Owned(c_void_p):
    """A pointer that is freed with its last reference.

    A call holds a reference to its arguments, so nothing is freed under a call: not by another thread's
    `close`, and not by the interpreter's exit.
    """

    symbol: ClassVar[str]
    """The name of its C type, without the prefix."""
    free: ClassVar[Any]
    wrapper: ClassVar[Any]
    """The class whose objects own such a pointer."""

    def __del__(self) -> None:
        if self:
            self.free(self)
