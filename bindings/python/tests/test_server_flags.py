"""How the servers start, and how they say that they cannot."""

import subprocess
import sys

import pytest
from support import VECTORS, fails, flags

from parabiont import Absent, Home, Invalid, Receiver
from parabiont._flags import home_or_receiver, server_parser


def opened(*arguments):
    return home_or_receiver(server_parser("mcp", None).parse_args(arguments))


def run(*arguments, **options):
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, input="", capture_output=True, text=True, timeout=120, check=False, **options
    )


def test_flags_win_over_the_variable_and_do_not_mix_with_a_home(tmp_path, monkeypatch):
    home = Home.init(tmp_path / "builder")
    monkeypatch.setenv("PARABIONT_HOME", home.path)
    assert opened().path == home.path and opened("--now", "5").now == 5
    assert isinstance(opened(*flags(tmp_path / "bonds.db")), Receiver)
    for arguments in ["--store", "bonds.db"], ["--home", home.path, "--store", "bonds.db"], ["--leeway", "0"]:
        with fails(Invalid, "argument-invalid"):
            opened(*arguments)
    with fails(Absent, "home-absent"):
        opened("--home", str(tmp_path / "other"))


def test_a_tilde_works_with_no_shell(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "vectors").symlink_to(VECTORS)
    trust = "--policy", "~/vectors/base.yaml", "--public-key", "planner=~/vectors/issuer.pub.pem"
    opened(*trust, "--store", "~/bonds.db", "--create")
    assert (tmp_path / "bonds.db").is_file()


def test_mcp_does_not_start_on_a_mistyped_store(tmp_path):
    done = run("-m", "parabiont.mcp", *flags(tmp_path / "bnods.db"))
    assert done.returncode == 3 and done.stderr.startswith("absent (store-absent): ")


@pytest.mark.parametrize(
    ("module", "lacking", "extra"),
    [("a2a", "httpx", "a2a"), ("a2a", "uvicorn", "a2a"), ("a2a.send", "httpx", "a2a"), ("mcp", "mcp", "mcp")],
)
def test_a_missing_extra_is_named_in_one_line(tmp_path, module, lacking, extra):
    (tmp_path / f"{lacking}.py").write_text("import not_installed")
    done = run("-m", f"parabiont.{module}", "--port", "0", cwd=tmp_path)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and f"pip install 'parabiont[{extra}]'" in line
