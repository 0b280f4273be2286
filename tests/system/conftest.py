"""A scratch folder as the tutorial leaves it, and compilers that use the staged install."""

import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Desk:
    root = ROOT

    def __init__(self, path):
        self.path = path

    def run(self, *command, cwd=None):
        ran = subprocess.run(
            command,
            cwd=cwd or self.path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def start(self, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.path, text=True, bufsize=1, **pipes)

    def build_c(self, source):
        flags = shlex.split(self.run("pkg-config", "--cflags", "--libs", "parabiont"))
        program = self.path / "c-program"
        self.run("cc", "-std=c99", "-Wall", "-Werror", source, "-o", program, *flags)
        return program

    def build_go(self, package):
        program = self.path / "go-program"
        self.run("go", "build", "-buildvcs=false", "-o", program, ".", cwd=package)
        return program


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    shutil.copy(ROOT / "examples/candidate.json", tmp_path)
    documents = "--candidate candidate.json --review review.json --policy policy.yaml"
    for arguments in [
        "keygen keys",
        "policy init policy.yaml",
        "review candidate.json --approve branch flaky staging --out review.json",
        f"pack {documents} --private-key keys/issuer.pem --out envelope.json",
    ]:
        desk.run("parabiont", *arguments.split())
    return desk
