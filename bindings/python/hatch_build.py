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
CRATE_FILES = ["Cargo.toml", "Cargo.lock", "README.md", "src", ".cargo", *LICENCES]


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

        library, command = build(crate)
        build_data["force_include"][library] = "parabiont/libparabiont.so"
        build_data["shared_scripts"][command] = "parabiont"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")


def build(crate: Path) -> tuple[str, str]:
    """Builds the shared library and the command, and returns the files that cargo made.

    One call builds both. A `cargo rustc` for each would compile the crate twice at every install, since
    cargo keeps one fingerprint for the library, whatever its crate types.
    """
    profile = os.environ.get("PARABIONT_PROFILE", "release")
    command = ["cargo", "build", "--locked", "--features", "postgres", "--profile", profile]
    command += ["--config", f"profile.{profile}.package.parabiont.strip='symbols'"]
    command += ["--message-format", "json-render-diagnostics"]
    output = subprocess.run(command, cwd=crate, check=True, stdout=subprocess.PIPE).stdout
    artifacts = [line for line in map(json.loads, output.splitlines()) if "filenames" in line]
    ours = [artifact for artifact in artifacts if artifact["target"]["name"] == "parabiont"]
    (library,) = [file for each in ours for file in each["filenames"] if file.endswith((".so", ".dylib"))]
    (executable,) = [each["executable"] for each in ours if each["executable"]]
    return library, executable
