"""The ctypes declarations against include/parabiont.h, and loading the library."""

import ctypes
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
from support import ROOT, fails, python

import parabiont
from parabiont import _abi

HEADER = re.sub(r"//.*|PARABIONT_MUST_USE", "", (ROOT / "include/parabiont.h").read_text())
STRUCTS = {"str": _abi.Str, "item": _abi.Item, "withheld": _abi.Withheld, "revocation": _abi.Revocation}
TYPES = {
    "void": None,
    "bool": ctypes.c_bool,
    "size_t": ctypes.c_size_t,
    "int64_t": ctypes.c_int64,
    "uint32_t": ctypes.c_uint32,
    "parabiont_status": ctypes.c_int32,
    "char*": ctypes.c_char_p,
    "uint8_t*": ctypes.c_char_p,
    **{f"parabiont_{name}": struct for name, struct in STRUCTS.items()},
    **{f"parabiont_{name}*": handle for name, handle in _abi.HANDLES.items()},
}


def ctype(spelled):
    spelled = "".join(spelled.replace("const ", "").split())
    return TYPES[spelled] if spelled in TYPES else ctypes.POINTER(TYPES[spelled.removesuffix("*")])


def declared(declaration):
    """The name and the type in "const char *name"."""
    spelled, name = re.fullmatch(r"(.*?)(\w+)", declaration.strip(), re.DOTALL).groups()
    return name, ctype(spelled)


def test_the_prototypes_are_the_headers():
    found = {}
    for head, parameters in re.findall(r"^([\w *]+parabiont_\w+)\(([^)]*)\);", HEADER, re.MULTILINE):
        name, result = declared(head)
        inputs = [declared(each)[1] for each in parameters.split(",") if each != "void"]
        found[name.removeprefix("parabiont_")] = (result, *inputs)
    assert len(found) == len(re.findall(r"parabiont_\w+\(", HEADER))
    assert found == _abi.PROTOTYPES
    assert all(callable(getattr(_abi.lib, name)) for name in found)


def test_the_structs_and_constants_are_the_headers():
    structs = {
        name: body
        for body, name in re.findall(r"typedef struct \{(.*?)\} parabiont_(\w+);", HEADER, re.DOTALL)
    }
    assert structs.keys() == STRUCTS.keys()
    for name, body in structs.items():
        # A string with a length stays an address, since c_char_p would cut it at the first NUL.
        fields = [declared(field) for field in body.split(";")[:-1]]
        fields = [(field, ctypes.c_void_p if kind is ctypes.c_char_p else kind) for field, kind in fields]
        assert fields == list(STRUCTS[name]._fields_)
    assert f"#define PARABIONT_ABI {_abi.ABI}\n" in HEADER
    assert "typedef int32_t parabiont_status;" in HEADER
    bits = re.findall(r"#define PARABIONT_FEATURE_(\w+) (\d+)", HEADER)
    assert {name.lower(): int(bit) for name, bit in bits} == _abi.FEATURES


def test_the_package_calls_all_of_the_header_but_its_shorthands():
    source = "".join(file.read_text() for file in Path(parabiont.__file__).parent.glob("*.py"))
    unused = {name for name in _abi.PROTOTYPES if not re.search(rf"(lib|self)\.{name}\b", source)}
    in_fields = "bond_id issuer key audience purpose policy_digest issued_at expires_at item".split()  # noqa: SIM905
    assert {name for name in unused if not name.endswith("_free")} == {
        *(f"capsule_{name}" for name in in_fields),
        *("decision_bond_id", "decision_ref", "error_reason", "error_stopped_at", "error_message"),
        "verifier_new",
    }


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
