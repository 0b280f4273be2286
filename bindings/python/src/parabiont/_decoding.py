"""The library's JSON as result types."""

from collections.abc import Callable
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from ._errors import Error, error_from


def decode(kind: Any, value: Any) -> Any:
    """Parsed JSON as the type `kind`. Keys that a later library adds are passed over."""
    return _decoder(kind)(value)


@cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    if kind is bytes:
        return str.encode
    if kind is str:
        return lambda value: value or ""
    if kind is Error:
        return error_from
    if hasattr(kind, "_fields"):
        hints = get_type_hints(kind, localns={"Error": Error})
        fields = [(name, _decoder(field)) for name, field in hints.items()]
        return lambda value: kind._make([convert(value[name]) for name, convert in fields])
    if get_origin(kind) is tuple:
        each = _decoder(get_args(kind)[0])
        return lambda value: tuple(map(each, value))
    if type(None) in get_args(kind):
        present = _decoder(get_args(kind)[0])
        return lambda value: None if value is None else present(value)
    return lambda value: value
