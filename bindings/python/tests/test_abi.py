"""Loading the library, and what a type checker sees of the package."""

import subprocess
import sys
from importlib import metadata

import pytest
from support import fails, python

import parabiont
from parabiont import _abi


def test_a_misspelt_reason_fails_the_type_check(tmp_path):
    program = """import parabiont
def is_over(error: parabiont.Error, bond: parabiont.Bond) -> bool:
    return error.reason == "{}" or bond.state == "revoked"
"""
    for reason in ("revoked", "revokd"):
        (tmp_path / f"{reason}.py").write_text(program.format(reason))
    command = [sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "revoked.py", "revokd.py"]
    (complaint,) = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, check=False
    ).stdout.splitlines()
    assert complaint.startswith("revokd.py:3: error: Non-overlapping equality check")


def library_of_abi(folder, number):
    source = f"unsigned parabiont_abi(void) {{ return {number}; }}"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", folder / "stub.so", "-xc", "-"], input=source.encode(), check=True
    )
    return str(folder / "stub.so")


def test_a_missing_library_or_another_abi_is_an_import_error(tmp_path):
    with pytest.raises(ImportError, match="cannot load libparabiont"):
        _abi.Library(str(tmp_path / "none.so"))
    with pytest.raises(ImportError, match="has ABI 99"):
        _abi.Library(library_of_abi(tmp_path, 99))


def test_a_call_that_the_build_lacks_is_not_built(tmp_path):
    with fails(parabiont.Invalid, "not-built"):
        _abi.Library(library_of_abi(tmp_path, _abi.ABI)).store_open()


def test_the_package_and_the_library_are_one_release():
    assert parabiont.__version__ == metadata.version("parabiont") == parabiont.capabilities().version
    assert "store" in parabiont.features


def test_importing_needs_only_the_standard_library():
    program = "import sys; before = set(sys.modules); import parabiont; print(*set(sys.modules) - before)"
    loaded = {name.partition(".")[0] for name in python("-c", program).split()}
    assert loaded - sys.stdlib_module_names == {"parabiont"}
    assert all("extra ==" in requirement for requirement in metadata.requires("parabiont") or ())
