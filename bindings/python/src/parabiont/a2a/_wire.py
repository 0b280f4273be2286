"""The Python reference's wire: one data part with the object, answered by one text part of JSON."""

from typing import Final

EXTENSION = "https://github.com/amiencoy/parabiont-protocol/context-carrier/v0.1"
PORT = 8787

# Whoever reaches the port may be a stranger, so the real reason stays in the receiver's store and log.
DENIED: Final = "invalid_or_denied_carrier"
