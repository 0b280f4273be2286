"""Writes the C statements that give each function of the header NULL for each pointer in turn.

The other arguments are good, so that the error must be about the NULL. They name the locals of
test_null_arguments in handles.c. Usage: nulls.py HEADER
"""

import re
import sys
from pathlib import Path

HANDLES = {
    "candidate": "candidate",
    "candidate_builder": "gatherer",
    "capsule": "capsule",
    "handover": "handover",
    "home": "home",
    "node": "node",
    "watcher": "watcher",
    "packed": "packed",
    "verifier_builder": "builder",
    "str": '(&(parabiont_str){"x", 1})',
}
TEXTS = {
    "candidate": "CANDIDATE",
    "review": "approved",
    "options": '"{}"',
    "bond_id": "bond.bond_id",
    "envelope": "bond.envelope",
    "object": "bond.envelope",
    "previous": "bond.envelope",
}
MAY_BE_NULL = {"err", "identity", "omitted"}
MAY_BE_NULL_IN = {"parabiont_home_trust_reference": {"key"}}

EMPTY_RESULT = {
    "void": "{};",
    "parabiont_str": 'SAME(copy({}), "");',
    "const char *": 'SAME({}, "");',
}


def functions(header):
    code = re.sub(r"//.*|^#.*|PARABIONT_MUST_USE", "", header, flags=re.MULTILINE)
    found = re.findall(r"([\w *]+?)(parabiont_\w+)\(([^)]*\*[^)]*)\);", code)
    for result, name, listed in found:
        parameters = re.findall(r"\s*([^,]*?) ?(\w+)(?:,|$)", listed)
        yield result.strip(), name, parameters


def is_output(kind):
    return kind.endswith("*") and not kind.startswith("const")


def good_arguments(parameters):
    length = "1"
    for kind, name in parameters:
        if is_output(kind):
            yield "&err" if name == "err" else f"&the_{name}"
        elif kind == "const char *":
            text = TEXTS.get(name, '"x"')
            length = f"strlen({text})"
            yield text
        elif kind == "const uint8_t *":
            yield '(const uint8_t *)"x"'
        elif handle := re.fullmatch(r"const parabiont_(\w+) \*", kind):
            yield HANDLES.get(handle[1], f"side.{handle[1]}")
        else:
            yield length if name.endswith("len") else "1"


def refusal(function, parameters, null):
    good = zip(good_arguments(parameters), parameters, strict=True)
    arguments = ", ".join("NULL" if name == null else it for it, (_, name) in good)
    outputs = [p for p in parameters if is_output(p[0]) and p[1] not in ("err", null)]
    handles = [name for kind, name in outputs if kind.endswith("**")]
    call, place = f"{function}({arguments})", f'"{function}, with {null} NULL"'
    yield "{"
    yield from (f"{kind[:-1]} the_{name};" for kind, name in outputs)
    yield from (f"the_{name} = UNSET;" for name in handles)
    yield f'expect({place}, {call}, PARABIONT_INVALID, "argument-invalid");'
    yield f'holds({place}, last_failure(), " is NULL");'
    for name in handles:
        yield f'if (the_{name}) fail({place}, "{name} to be NULL", "a pointer");'
    yield f"CHECK({call.replace('&err', 'NULL')} == PARABIONT_INVALID);"
    yield "}"


def statements(header):
    for result, function, parameters in functions(header):
        if result != "parabiont_status":
            yield EMPTY_RESULT.get(result, "CHECK({} == 0);").format(
                f"{function}(NULL)"
            )
            continue
        optional = MAY_BE_NULL | MAY_BE_NULL_IN.get(function, set())
        for kind, name in parameters:
            if kind.endswith("*") and name not in optional:
                yield from refusal(function, parameters, name)


print(*statements(Path(sys.argv[1]).read_text()), sep="\n")
