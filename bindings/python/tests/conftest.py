import pytest
from support import NOW, VECTORS

import parabiont


@pytest.fixture
def key():
    return parabiont.PrivateKey.from_raw(bytes(range(32)))


@pytest.fixture
def identity():
    """The receiving side's own key."""
    return parabiont.PrivateKey.from_raw(bytes([7] * 32))


@pytest.fixture
def policy():
    return parabiont.Policy.load(VECTORS / "base.yaml")


@pytest.fixture
def issuer(policy, key):
    return parabiont.Issuer(policy, key)


@pytest.fixture
def verifier(policy, key):
    return parabiont.Verifier(policy, issuers={"planner": key.public_key()}, clock=NOW)


@pytest.fixture
def store(tmp_path):
    with parabiont.Store.open(tmp_path / "bonds.db", create=True) as store, store.at(NOW) as timed:
        yield timed


@pytest.fixture
def receiver(verifier, store):
    with parabiont.Receiver(verifier, store) as receiver:
        yield receiver


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"
