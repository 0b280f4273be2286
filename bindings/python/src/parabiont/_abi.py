"""include/parabiont.h in ctypes. A test holds the two against each other."""

import ctypes
import os
import sys
from ctypes import POINTER, Structure, c_bool, c_char_p, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from typing import Any, ClassVar

from ._errors import Invalid

ABI = 0
FEATURES = {"store": 1, "postgres": 2}


class Owned(c_void_p):
    """A pointer that is freed with its last reference.

    A call holds a reference to its arguments, so nothing is freed under a call: not by another thread's
    `close`, and not by the interpreter's exit.
    """

    free: ClassVar[Any]

    def __del__(self) -> None:
        if self:
            self.free(self)


class Buffer(Owned): ...


class Capsule(Owned): ...


class Decision(Owned): ...


class Error(Owned): ...


class Issuer(Owned): ...


class Node(Owned): ...


class Packed(Owned): ...


class Policy(Owned): ...


class PrivateKey(Owned): ...


class PublicKey(Owned): ...


class Receiver(Owned): ...


class Store(Owned): ...


class Verifier(Owned): ...


class VerifierBuilder(Owned): ...


class Str(Structure):
    _fields_ = (("ptr", c_void_p), ("len", c_size_t))


class Item(Structure):
    _fields_ = (("id", Str), ("kind", Str), ("topic", Str), ("text", Str))


class Withheld(Structure):
    _fields_ = (("id", Str), ("reason", Str))


class Revocation(Structure):
    _fields_ = (("seen", c_bool), ("erasure_pending", c_bool))


def _fallible(*inputs: Any, out: tuple[Any, ...] = (Buffer,)) -> tuple[Any, ...]:
    return (c_int32, *inputs, *map(POINTER, out), POINTER(Error))


_BYTES = (c_char_p, c_size_t)
_STORE_VERBS = """
    revoke_key bonds newest prune prune_folder history verify_history export_history refusals decision
    record_outcome refuse_receipt questions report_probe hand_off relationships abandon_relationship backup
    restore_to move_to undo_move
"""
_CAPSULE_STRINGS = "bond_id issuer key audience purpose policy_digest fields json"

HANDLES: dict[str, type[Owned]] = {
    "buffer": Buffer,
    "capsule": Capsule,
    "decision": Decision,
    "error": Error,
    "issuer": Issuer,
    "node": Node,
    "packed": Packed,
    "policy": Policy,
    "private_key": PrivateKey,
    "public_key": PublicKey,
    "receiver": Receiver,
    "store": Store,
    "verifier": Verifier,
    "verifier_builder": VerifierBuilder,
}

# Each function without its prefix: the result's type, then those of the parameters.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    **{f"{name}_free": (None, handle) for name, handle in HANDLES.items()},
    "abi": (c_uint32,),
    "version": (c_char_p,),
    "features": (c_uint32,),
    "capabilities": _fallible(),
    "inspect": _fallible(*_BYTES),
    "publish": _fallible(*_BYTES, *_BYTES, *_BYTES),
    "review_approve": _fallible(*_BYTES, *_BYTES),
    "schema": _fallible(*_BYTES),
    "surface_build": _fallible(*_BYTES),
    "surface_parse": _fallible(*_BYTES),
    "verify_export": _fallible(*_BYTES),
    "visible": _fallible(*_BYTES),
    "buffer_str": (Str, Buffer),
    **{f"capsule_{name}": (Str, Capsule) for name in _CAPSULE_STRINGS.split()},
    "capsule_issued_at": (c_int64, Capsule),
    "capsule_expires_at": (c_int64, Capsule),
    "capsule_item_count": (c_size_t, Capsule),
    "capsule_item": _fallible(Capsule, c_size_t, out=(Item,)),
    "capsule_policy": _fallible(Capsule, out=(Policy,)),
    "capsule_render": _fallible(Capsule, c_size_t, out=(c_size_t, Buffer)),
    "decision_bond_id": (Str, Decision),
    "decision_ref": (Str, Decision),
    "decision_json": (Str, Decision),
    "error_reason": (c_char_p, Error),
    "error_stopped_at": (c_char_p, Error),
    "error_message": (c_char_p, Error),
    "error_json": (Str, Error),
    "issuer_new": _fallible(Policy, PrivateKey, out=(Issuer,)),
    "issuer_pack": _fallible(Issuer, *_BYTES, *_BYTES, *_BYTES, out=(Packed,)),
    "issuer_parcel": _fallible(Issuer, *_BYTES, *_BYTES),
    "issuer_renew": _fallible(Issuer, *_BYTES, *_BYTES),
    "issuer_notice": _fallible(Issuer, *_BYTES, *_BYTES),
    "node_plan": _fallible(Store, PrivateKey, *_BYTES),
    "node_start": _fallible(Store, PrivateKey, *_BYTES, out=(Node,)),
    "node_started": _fallible(Node),
    "node_attest": _fallible(Node, *_BYTES),
    "node_issuer": _fallible(Node, Policy, *_BYTES, out=(Issuer,)),
    "node_close": _fallible(Node, out=()),
    "packed_envelope": (Str, Packed),
    "packed_bond_id": (Str, Packed),
    "packed_expires_at": (c_int64, Packed),
    "packed_withheld_count": (c_size_t, Packed),
    "packed_withheld": _fallible(Packed, c_size_t, out=(Withheld,)),
    "policy_parse": _fallible(*_BYTES, out=(Policy,)),
    "policy_load": _fallible(*_BYTES, out=(Policy,)),
    "policy_starter": _fallible(*_BYTES),
    "policy_describe": _fallible(Policy),
    "policy_check_tool": _fallible(Policy, *_BYTES, out=()),
    "policy_select": _fallible(Policy, *_BYTES, *_BYTES, *_BYTES),
    "private_key_generate": _fallible(out=(PrivateKey,)),
    "private_key_parse": _fallible(*_BYTES, out=(PrivateKey,)),
    "private_key_load": _fallible(*_BYTES, out=(PrivateKey,)),
    "private_key_from_raw": _fallible(*_BYTES, out=(PrivateKey,)),
    "private_key_public_key": _fallible(PrivateKey, out=(PublicKey,)),
    "private_key_to_pem": _fallible(PrivateKey),
    "private_key_save": _fallible(PrivateKey, *_BYTES),
    "public_key_parse": _fallible(*_BYTES, out=(PublicKey,)),
    "public_key_load": _fallible(*_BYTES, out=(PublicKey,)),
    "public_key_from_raw": _fallible(*_BYTES, out=(PublicKey,)),
    "public_key_to_pem": _fallible(PublicKey),
    "public_key_fingerprint": _fallible(PublicKey),
    "public_key_verify_receipt": _fallible(PublicKey, *_BYTES),
    "receiver_new": _fallible(Verifier, Store, PrivateKey, *_BYTES, out=(Receiver,)),
    "receiver_accept": _fallible(Receiver, *_BYTES, *_BYTES, out=(Decision,)),
    "receiver_accept_batch": _fallible(Receiver, POINTER(Str), c_size_t),
    "receiver_read": _fallible(Receiver, *_BYTES, c_bool, out=(Capsule,)),
    "receiver_hand_over": _fallible(Receiver, *_BYTES, out=(Buffer, Capsule)),
    "receiver_receive": _fallible(Receiver, *_BYTES, *_BYTES),
    "receiver_answer": _fallible(Receiver, *_BYTES),
    "receiver_offer": _fallible(Receiver, PublicKey, *_BYTES),
    "receiver_countersign": _fallible(Receiver, *_BYTES),
    "receiver_end_relationship": _fallible(Receiver, *_BYTES),
    "store_open": _fallible(*_BYTES, c_bool, out=(Store,)),
    "store_on_demand": _fallible(*_BYTES, out=(Store,)),
    "store_at": _fallible(Store, c_int64, out=(Store,)),
    "store_revoke": _fallible(Store, *_BYTES, out=(Revocation,)),
    "store_attach_receipt": _fallible(Store, PublicKey, *_BYTES),
    "store_publish": _fallible(Store, *_BYTES, *_BYTES, *_BYTES),
    "store_allow_envelopes": _fallible(Store, *_BYTES, out=()),
    **dict.fromkeys((f"store_{verb}" for verb in _STORE_VERBS.split()), _fallible(Store, *_BYTES)),
    "verifier_new": _fallible(Policy, PublicKey, out=(Verifier,)),
    "verifier_verify": _fallible(Verifier, *_BYTES, out=(Capsule,)),
    "verifier_verify_at": _fallible(Verifier, *_BYTES, c_int64, out=(Capsule,)),
    "verifier_builder_new": _fallible(out=(VerifierBuilder,)),
    "verifier_builder_policy": _fallible(VerifierBuilder, Policy, out=()),
    "verifier_builder_key": _fallible(VerifierBuilder, PublicKey, out=()),
    "verifier_builder_issuer": _fallible(VerifierBuilder, *_BYTES, PublicKey, out=()),
    "verifier_builder_issuer_policy": _fallible(VerifierBuilder, *_BYTES, Policy, out=()),
    "verifier_builder_leeway": _fallible(VerifierBuilder, c_uint32, out=()),
    "verifier_builder_clock": _fallible(VerifierBuilder, c_int64, out=()),
    "verifier_builder_build": _fallible(VerifierBuilder, out=(Verifier,)),
}

_FREES_THAT_CAN_WAIT = ("node_free", "receiver_free", "store_free")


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
        releases_gil = result is c_int32 or name in _FREES_THAT_CAN_WAIT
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
for _name, _handle in HANDLES.items():
    if lib.features() & FEATURES["store"] or _handle not in (Decision, Node, Receiver, Store):
        _handle.free = getattr(lib, f"{_name}_free")
