"""Calling the library, and owning what it returns."""

import json
from ctypes import string_at
from typing import Any, ClassVar, NoReturn, Self, TypeVar

from . import _prototypes
from ._abi import lib
from ._decoding import decode
from ._errors import Error, bad_argument, error_from
from ._owned import Owned
from ._types import Decision, Packed

T = TypeVar("T")


def copy(view: _prototypes.Str) -> bytes:
    """Copies a borrowed string. The caller must hold its owner until this returns."""
    return string_at(view.ptr, view.len)


def failure(error: _prototypes.Error) -> Error:
    return error_from(json.loads(copy(lib.error_json(error))))


def call(function: Any, *arguments: object) -> None:
    error = _prototypes.Error()
    if function(*arguments, error):
        del arguments  # The traceback would keep closed handles open.
        raise failure(error)


def make(kind: type[T], function: Any, *arguments: object) -> T:
    """Calls a function whose one output is a `kind`."""
    out = kind()
    try:
        call(function, *arguments, out)
    finally:
        del arguments
    return out


def fetch(function: Any, *arguments: object) -> bytes:
    """Calls a function that returns a buffer."""
    buffer = _prototypes.Buffer()
    try:
        call(function, *arguments, buffer)
    finally:
        del arguments
    return copy(lib.buffer_str(buffer))


def answer(kind: Any, function: Any, *arguments: object) -> Any:
    """Calls a function that returns JSON, and gives that as a `kind`."""
    try:
        return decode(kind, json.loads(fetch(function, *arguments)))
    finally:
        del arguments


def wrap(owned: Owned) -> Any:
    """The object that stands for a new pointer. The results of packing and accepting are copied out."""
    if isinstance(owned, _prototypes.Decision):
        return decode(Decision, json.loads(copy(lib.decision_json(owned))))
    if isinstance(owned, _prototypes.Packed):
        packed = decode(Packed, json.loads(copy(lib.packed_json(owned))))
        return packed._replace(envelope=copy(lib.packed_envelope(owned)))
    return owned.wrapper._of(owned)


def pointer(handle: Any, kind: type[Owned], name: str) -> Owned:
    """The pointer of the argument `name`, which must be an open handle of this kind."""
    if not isinstance(handle, kind.wrapper):
        raise bad_argument(name, f"expected a {kind.__name__}, not {type(handle).__name__}")
    owned: Owned = handle._pointer
    return owned


class Handle:
    """Something that the library holds. It can be used from many threads at once."""

    _owned: Owned | None = None
    _shown: ClassVar[tuple[str, ...]] = ()
    """The properties that its repr has."""

    def __init_subclass__(cls, owns: type[Owned] | None = None) -> None:
        if owns:
            owns.wrapper = cls

    def __init__(self) -> None:
        raise TypeError(f"make a {type(self).__name__} with one of its class methods")

    @classmethod
    def _of(cls, pointer: Owned) -> Self:
        handle = cls.__new__(cls)
        handle._owned = pointer
        return handle

    @property
    def _pointer(self) -> Owned:
        pointer = self._owned
        if pointer is None:
            raise bad_argument(type(self).__name__, "it is closed")
        return pointer

    def close(self) -> None:
        """Frees it, once the calls in flight have finished. Later calls raise `Invalid`.

        What was built from it keeps working. Closing again is harmless.
        """
        self._owned = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        if self._owned is None:
            return f"<{type(self).__name__}, closed>"
        shown = "".join(f" {name}={getattr(self, name)!r}" for name in self._shown)
        return f"<{type(self).__name__}{shown}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied; share it, or make another")
