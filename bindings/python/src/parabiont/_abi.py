"""Loading the library."""

import contextlib
import ctypes
import os
import sys
from ctypes import c_int32
from typing import Any

from ._errors import Invalid
from ._owned import Owned
from ._prototypes import ABI, PROTOTYPES

_FREES_THAT_NEVER_WAIT = ("buffer_free", "capsule_free", "error_free", "packed_free", "decision_free")


class Library:
    """The loaded library. A function is bound at its first use, so a build without the store works too."""

    def __init__(self, location: str) -> None:
        try:
            self._dll = ctypes.CDLL(location)
        except OSError as cause:
            raise ImportError(
                f"cannot load libparabiont; install it, or a wheel that has it: {cause}"
            ) from None
        if (abi := self.abi()) != ABI:
            raise ImportError(
                f"{location} has ABI {abi}, and this package needs {ABI}; upgrade the older one"
            )

    def __getattr__(self, name: str) -> Any:
        if name not in PROTOTYPES:
            raise AttributeError(name)
        result, *parameters = PROTOTYPES[name]
        # An accessor keeps the GIL: winning it back from a busy thread costs far more than the call.
        releases_gil = result is c_int32 or (result is None and name not in _FREES_THAT_NEVER_WAIT)
        prototype = (ctypes.CFUNCTYPE if releases_gil else ctypes.PYFUNCTYPE)(result, *parameters)
        try:
            function = prototype((f"parabiont_{name}", self._dll))
        except AttributeError:
            raise Invalid("not-built", f"this build of libparabiont has no parabiont_{name}") from None
        setattr(self, name, function)
        return function


_BUNDLED = os.path.join(os.path.dirname(__file__), "libparabiont.so")
_SYSTEM = f"libparabiont.{ABI}.dylib" if sys.platform == "darwin" else f"libparabiont.so.{ABI}"
lib = Library(_BUNDLED if os.path.exists(_BUNDLED) else _SYSTEM)

# Bound now, and kept on the classes, since a finalizer may run after this module has been torn down.
for _handle in Owned.__subclasses__():
    with contextlib.suppress(Invalid):  # A build without the store has none of its handles.
        _handle.free = getattr(lib, f"{_handle.symbol}_free")
