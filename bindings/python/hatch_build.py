"""Puts the Rust sources into the sdist, and the library and the command into the wheel.

PARABIONT_SYSTEM_LIBRARY=1 builds a pure wheel that loads the system's libparabiont instead.
PARABIONT_PROFILE names the cargo profile; it is `release` by default.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"]
CRATE_FILES = ["Cargo.toml", "Cargo.lock", "build.rs", "README.md", "src", ".cargo", *LICENCES]


class CargoHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        in_sdist = (root / "PKG-INFO").exists()
        crate = root / "crate" if in_sdist else root.parent.parent
        if self.target_name == "sdist":
            build_data["force_include"] |= {str(crate / name): f"crate/{name}" for name in CRATE_FILES}
            return

        build_data["extra_metadata"] |= {str(crate / name): f"licenses/{name}" for name in LICENCES}
        if os.environ.get("PARABIONT_SYSTEM_LIBRARY") == "1":
            return
        if version == "editable":
            sys.exit("An editable install loads the system's libparabiont: set PARABIONT_SYSTEM_LIBRARY=1.")
        if not shutil.which("cargo"):
            sys.exit("Building parabiont needs cargo (https://rustup.rs), or PARABIONT_SYSTEM_LIBRARY=1.")

        library = build(crate, "--lib", "--crate-type", "cdylib")
        build_data["force_include"][library] = "parabiont/libparabiont.so"
        build_data["shared_scripts"][build(crate, "--bin", "parabiont")] = "parabiont"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")


def build(crate: Path, *target: str) -> str:
    """Builds one target of the crate, and returns the file that cargo made."""
    command = ["cargo", "rustc", "--locked", "--features", "postgres", *target]
    command += ["--profile", os.environ.get("PARABIONT_PROFILE", "release")]
    command += ["--message-format", "json-render-diagnostics", "--", "-C", "strip=symbols"]
    output = subprocess.run(command, cwd=crate, check=True, stdout=subprocess.PIPE).stdout
    artifacts = [line for line in map(json.loads, output.splitlines()) if "filenames" in line]
    return str(artifacts[-1]["filenames"][0])
