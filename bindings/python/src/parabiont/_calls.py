"""Calling the library, and owning what it returns."""

import json
from ctypes import string_at
from typing import Any, NoReturn, Self, TypeVar

from . import _abi
from ._abi import Owned, lib
from ._errors import Error, bad_argument, error_from
from ._results import decode

T = TypeVar("T")


def copy(view: _abi.Str) -> bytes:
    """Copies a borrowed string. The caller must hold its owner until this returns."""
    return string_at(view.ptr, view.len)


def failure(error: _abi.Error) -> Error:
    return error_from(json.loads(copy(lib.error_json(error))))


def call(function: Any, *arguments: object) -> None:
    error = _abi.Error()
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
    buffer = _abi.Buffer()
    try:
        call(function, *arguments, buffer)
    finally:
        del arguments
    return copy(lib.buffer_str(buffer))


def parse(kind: type[T], data: bytes) -> T:
    """A JSON result, as a `kind`."""
    result: T = decode(kind, json.loads(data))
    return result


class Handle:
    """Something that the library holds. It can be used from many threads at once."""

    _owned: Owned | None = None

    def __init__(self) -> None:
        raise TypeError(f"make a {type(self).__name__} with one of its class methods")

    @classmethod
    def _of(cls, pointer: Owned) -> Self:
        handle = cls.__new__(cls)
        handle._owned = pointer
        return handle

    @classmethod
    def _argument(cls, handle: object, name: str) -> Owned:
        if not isinstance(handle, cls):
            raise bad_argument(name, f"expected a {cls.__name__}, not {type(handle).__name__}")
        return handle._pointer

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

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled or copied; share it, or make another")
