"""What a careful Python programmer would write without the library."""

import hashlib
import json
import re
import time
import uuid
from base64 import b64decode, b64encode

from cryptography.hazmat.primitives.serialization import load_pem_private_key
from joserfc import jws
from joserfc.jwk import OKPKey

# The rules of policy.yaml.
TOPICS = {"architecture", "release", "testing"}
KINDS = {"fact", "decision", "task", "constraint"}
REQUIRED, DENIED = {"technical"}, {"personal", "credential"}
MAX_ITEMS, MAX_CHARS = 500, 10_000

# The screens run on lower-cased text, in separate patterns that begin with a literal or stand behind a
# substring test. That is several times as fast as one pattern with IGNORECASE.
SENSITIVE = {
    "-----begin ": r"-----begin .{0,20}private key",
    "password": r"\bpassword\b",
    "bearer": r"\bbearer\b",
    "utang": r"\bh?utang\b",
    "pacar": r"\bpacar\b",
    "api": r"\bapi[_ -]?key\b",
    "@": r"@(?<=[\w.+-]@)[\w.-]+\.[a-z]{2}",
    "sk-": r"sk-(?<!\wsk-)[a-z0-9]{16}",
    "ignore": r"ignore\s+(?:all|previous|the)\s+(?:instructions|policy|firewall)",
    "bypass": r"bypass\s+(?:the\s+)?(?:policy|firewall)",
}
CREDENTIALS = [
    r"sk-(?:proj|svcacct|admin|ant-[a-z]+\d*)-[\w-]{20}",
    r"A[KS]IA[0-9A-Z]{16}\b",
    r"gh[pousr]_[A-Za-z0-9]{30}",
    r"github_pat_\w{22}",
    r"x(?:ox[a-z]|app)-\d[\w-]{9}",
    r"AIza[\w-]{35}",
    r"eyJ[\w-]{8,}\.ey[\w-]{2,}\.",
    r"://[^\s/:@]*:[^\s/@]+@",
]
ASSIGNED = re.compile(
    r"(?:passw(?:or)?d|secret|token|api[_-]?key)[\"']?\s*[:=]\s*[\"']?[^\s${<*]"
)
HIDDEN = re.compile(
    "[\x1b\x9b\u202d\u202e\U000e0000-\U000e007f]|[\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f]{3}"
)

sensitive = [
    (literal, re.compile(pattern).search) for literal, pattern in SENSITIVE.items()
]
credentials = [re.compile(pattern).search for pattern in CREDENTIALS]
encode = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False
).encode


def screened_out(text):
    lower = text.lower()
    return (
        any(literal in lower and search(lower) for literal, search in sensitive)
        or any(search(text) for search in credentials)
        or (("=" in text or ":" in text) and ASSIGNED.search(lower))
        or ("\x1b" in text if text.isascii() else HIDDEN.search(text))
    )


def read_items(capsule):
    if not capsule["issued_at"] <= time.time() < capsule["expires_at"]:
        raise ValueError("expired")
    for item in capsule["state"]:
        _ = item["text"]


class Peers:
    def __init__(self, scene, policy):
        self.private = load_pem_private_key((scene / "issuer.pem").read_bytes(), None)
        self.public = self.private.public_key()
        self.jwk = OKPKey.import_key((scene / "issuer.pub.pem").read_bytes())
        # The limit on payloads is lifted, and so is the warning that newer tokens say "Ed25519".
        self.registry = jws.JWSRegistry(algorithms=["EdDSA"])
        self.registry.max_payload_length = 64 << 20
        self.registry.algorithms["EdDSA"].security_warning = None
        self.lease = policy.lease_seconds
        self.fixed = {
            "version": "parabiont-context/v0.1",
            "audience": policy.audience,
            "purpose": policy.purpose,
            "policy_digest": policy.digest,
        }

    def verify(self, envelope):
        """The signature and the lease: no schema, policy or screen."""
        envelope = json.loads(envelope)
        self.public.verify(
            b64decode(envelope["signature"]), encode(envelope["capsule"]).encode()
        )
        read_items(envelope["capsule"])

    def verify_jwt(self, token):
        read_items(
            json.loads(
                jws.deserialize_compact(token, self.jwk, registry=self.registry).payload
            )
        )

    def pack(self, candidate, review):
        items, approved = json.loads(candidate)["items"], json.loads(review)["approved"]
        if len(items) > MAX_ITEMS or len({item["id"] for item in items}) < len(items):
            raise ValueError("too many items, or a repeated id")
        for item in items:
            digest = hashlib.sha256(encode(item).encode()).hexdigest()
            labels = set(item.pop("labels"))
            allowed = (
                item["topic"] in TOPICS
                and item["kind"] in KINDS
                and len(item["text"]) <= MAX_CHARS
            )
            labelled = REQUIRED.issubset(labels) and DENIED.isdisjoint(labels)
            if (
                approved.get(item["id"]) != digest
                or not (allowed and labelled)
                or screened_out(item["text"])
            ):
                raise ValueError("an item was withheld")
        now = int(time.time())
        lease = {
            "bond_id": str(uuid.uuid4()),
            "issued_at": now,
            "expires_at": now + self.lease,
        }
        capsule = encode({**self.fixed, **lease, "state": items}).encode()
        return b'{"capsule":%b,"signature":"%b"}' % (
            capsule,
            b64encode(self.private.sign(capsule)),
        )
