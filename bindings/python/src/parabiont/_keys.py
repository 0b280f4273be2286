"""Ed25519 keys."""

from typing import Self

from . import _abi
from ._abi import lib
from ._arguments import Document, StrPath, document, path, raw
from ._calls import Handle, fetch, make, parse
from ._results import KeyFiles, Receipt


class PublicKey(Handle):
    """An Ed25519 public key."""

    @classmethod
    def load(cls, file: StrPath) -> Self:
        """Reads a file of SPKI PEM."""
        return cls._of(make(_abi.PublicKey, lib.public_key_load, *path(file, "file")))

    @classmethod
    def parse(cls, pem: bytes | str) -> Self:
        """Reads SPKI PEM."""
        return cls._of(make(_abi.PublicKey, lib.public_key_parse, *document(pem, "pem")))

    @classmethod
    def from_raw(cls, key: bytes) -> Self:
        """Takes the 32 bytes of a public key."""
        return cls._of(make(_abi.PublicKey, lib.public_key_from_raw, *raw(key, "key")))

    @property
    def fingerprint(self) -> str:
        """The SHA-256 of the key, as 64 hex digits."""
        return fetch(lib.public_key_fingerprint, self._pointer).decode()

    def to_pem(self) -> str:
        """The key as SPKI PEM."""
        return fetch(lib.public_key_to_pem, self._pointer).decode()

    def verify_receipt(self, receipt: Document) -> Receipt:
        """Checks, offline, that the receiver with this key signed a receipt."""
        return parse(
            Receipt, fetch(lib.public_key_verify_receipt, self._pointer, *document(receipt, "receipt"))
        )


class PrivateKey(Handle):
    """An Ed25519 private key. It is wiped once it and all that was built from it are closed."""

    @classmethod
    def generate(cls) -> Self:
        """Makes a new key from the system's random source."""
        return cls._of(make(_abi.PrivateKey, lib.private_key_generate))

    @classmethod
    def load(cls, file: StrPath) -> Self:
        """Reads a file of PKCS#8 PEM. The secret never enters Python's memory."""
        return cls._of(make(_abi.PrivateKey, lib.private_key_load, *path(file, "file")))

    @classmethod
    def parse(cls, pem: bytes | str) -> Self:
        """Reads PKCS#8 PEM."""
        return cls._of(make(_abi.PrivateKey, lib.private_key_parse, *document(pem, "pem")))

    @classmethod
    def from_raw(cls, key: bytes) -> Self:
        """Takes a 32-byte seed, or 64 bytes: the seed and then its public key."""
        return cls._of(make(_abi.PrivateKey, lib.private_key_from_raw, *raw(key, "key")))

    def public_key(self) -> PublicKey:
        """The public half."""
        return PublicKey._of(make(_abi.PublicKey, lib.private_key_public_key, self._pointer))

    def to_pem(self) -> str:
        """The secret as PKCS#8 PEM. Python cannot wipe a string, so prefer `save`."""
        return fetch(lib.private_key_to_pem, self._pointer).decode()

    def save(self, folder: StrPath) -> KeyFiles:
        """Writes issuer.pem and issuer.pub.pem into a folder, with mode 0600, never overwriting."""
        return parse(KeyFiles, fetch(lib.private_key_save, self._pointer, *path(folder, "folder")))


def identity_argument(identity: PrivateKey | None) -> _abi.Owned | None:
    return None if identity is None else PrivateKey._argument(identity, "identity")
