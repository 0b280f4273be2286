import os
import socket
import sys
from pathlib import Path

import pytest
from parabiont import Home

# Before any framework is imported.
os.environ.update(
    LANGSMITH_TRACING="false",
    LANGSMITH_TRACING_V2="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    OTEL_SDK_DISABLED="true",
)
sys.path.append(str(Path(__file__).resolve().parents[2] / "examples/python/frameworks"))


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError("these tests use no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert attempts == []


@pytest.fixture
def builder(tmp_path):
    with Home.init(tmp_path / "builder") as home:
        yield home


def peer_of(builder, folder):
    with Home.init(folder) as home:
        home.trust(Path(builder.path, "card.json"))
        builder.trust(folder / "card.json")
        yield home


@pytest.fixture
def planner(builder, tmp_path):
    yield from peer_of(builder, tmp_path / "planner")


@pytest.fixture
def qa(builder, tmp_path):
    yield from peer_of(builder, tmp_path / "qa")
