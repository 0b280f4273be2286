"""The policy that sender and receiver both hold."""

from functools import cached_property
from typing import NamedTuple, Self

from . import _abi, _arguments
from ._abi import lib
from ._arguments import Document, StrPath, document, options
from ._calls import Handle, call, fetch, make, parse
from ._results import Selection


class _Description(NamedTuple):
    digest: str
    policy_id: str
    audience: str
    purpose: str
    lease_seconds: int


class Policy(Handle):
    """An axionorm/v0.1 policy."""

    @classmethod
    def load(cls, file: StrPath) -> Self:
        """Reads a policy file, in YAML or JSON."""
        return cls._of(make(_abi.Policy, lib.policy_load, *_arguments.path(file, "file")))

    @classmethod
    def parse(cls, policy: Document) -> Self:
        """Reads a policy in YAML or JSON, or from a dict."""
        return cls._of(make(_abi.Policy, lib.policy_parse, *document(policy, "policy")))

    @staticmethod
    def starter(audience: str, purpose: str) -> str:
        """A commented policy in YAML, to be edited."""
        return fetch(lib.policy_starter, *options(audience=audience, purpose=purpose)).decode()

    @cached_property
    def _description(self) -> _Description:
        return parse(_Description, fetch(lib.policy_describe, self._pointer))

    @property
    def digest(self) -> str:
        """What a capsule names its policy by. Sender and receiver must agree on it."""
        return self._description.digest

    @property
    def policy_id(self) -> str:
        """The policy's name."""
        return self._description.policy_id

    @property
    def audience(self) -> str:
        """Whom its capsules are for."""
        return self._description.audience

    @property
    def purpose(self) -> str:
        """What its capsules are for."""
        return self._description.purpose

    @property
    def lease_seconds(self) -> int:
        """How long its capsules stay readable."""
        return self._description.lease_seconds

    def check_tool(self, tool: str, *, bytes: int, path: StrPath | None = None) -> None:
        """Returns if the policy allows a tool call that moves this many bytes, and else raises `Refused`."""
        call(lib.policy_check_tool, self._pointer, *options(tool=tool, bytes=bytes, path=path))

    def select(self, candidate: Document, review: Document, *, strict: bool = False) -> Selection:
        """Says what packing would send and withhold, without a key."""
        inputs = *document(candidate, "candidate"), *document(review, "review"), *options(strict=strict)
        return parse(Selection, fetch(lib.policy_select, self._pointer, *inputs))
