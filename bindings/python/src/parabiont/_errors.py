"""One exception for each class of failure."""

from collections.abc import Mapping
from typing import Any, ClassVar

from ._types import Progress, Reason, ShareStatus, Withheld


class Error(Exception):
    """A failure. It is always one of `Refused`, `Invalid`, `Absent` and `Unknown`.

    `reason` is a stable code such as "expired". `message` names the cause and the fix, and holds no item
    text or secret. `stopped_at` is the progress state that verification did not reach. `details` has the
    facts that go with the reason, such as `decision_ref`, `bond_id` or `successor`.
    """

    verification_state: ClassVar[str]

    def __init__(
        self,
        reason: Reason,
        message: str,
        stopped_at: Progress | None = None,
        details: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message
        self.stopped_at = stopped_at
        self.details = details or {}

    @property
    def withheld(self) -> tuple[Withheld, ...]:
        """What a failed `pack` or `propose` left out."""
        return self._listed("withheld", Withheld)

    @property
    def shares(self) -> tuple[ShareStatus, ...]:
        """After "undelivered", how the share stands with each peer."""
        return self._listed("shares", ShareStatus)

    def _listed(self, detail: str, kind: Any) -> tuple[Any, ...]:
        return tuple(kind._make(map(each.get, kind._fields)) for each in self.details.get(detail, ()))

    def __str__(self) -> str:
        return f"{self.verification_state} ({self.reason}): {self.message}"


class Refused(Error):
    """Checked; the answer is no."""

    verification_state = "refused"


class Invalid(Error):
    """The caller's own argument, file or key is wrong."""

    verification_state = "invalid"


class Absent(Error):
    """Looked for, and not there."""

    verification_state = "absent"


class Unknown(Error):
    """It could not be checked, so access is denied."""

    verification_state = "unknown"


_CLASSES = {kind.verification_state: kind for kind in (Refused, Invalid, Absent, Unknown)}


def error_from(fields: Mapping[str, Any]) -> Error:
    """The exception for an error in the library's JSON."""
    details = dict(fields)
    kind = _CLASSES[details.pop("verification_state")]
    return kind(details.pop("reason"), details.pop("message"), details.pop("stopped_at"), details)


def bad_argument(name: str, problem: str) -> Invalid:
    return Invalid("argument-invalid", f"{name}: {problem}")
