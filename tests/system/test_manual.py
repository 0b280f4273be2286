"""The manual's samples run, its links lead somewhere, and the tests that it names exist.

A page's `sh` blocks run in order as one script, and so do its `python` blocks. Each `go` or `c` block
with a `main` is a program. `cargo test` runs the Rust sample. Other blocks are only for show.
"""

import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text())


def scripts(language):
    found = {page.name: "".join(blocks(page, language)) for page in PAGES}
    return [pytest.param(script, id=name) for name, script in found.items() if script]


def programs(language):
    found = [(page.name, block) for page in PAGES for block in blocks(page, language)]
    return [pytest.param(block, id=name) for name, block in found if " main(" in block]


@pytest.mark.parametrize("script", scripts("sh"))
def test_shell_samples_run(desk, script):
    desk.run("bash", "-euo", "pipefail", "-c", script)


@pytest.mark.parametrize("script", scripts("python"))
def test_python_samples_run(desk, script):
    desk.run(sys.executable, "-c", script)


@pytest.mark.parametrize("program", programs("c"))
def test_c_samples_run(desk, program):
    (desk.path / "main.c").write_text(program)
    desk.run(desk.build_c("main.c"))


@pytest.mark.parametrize("program", programs("go"))
def test_go_samples_run(desk, program):
    module = (ROOT / "examples/go/go.mod").read_text()
    (desk.path / "go.mod").write_text(module.replace("../..", str(ROOT)))
    (desk.path / "main.go").write_text(program)
    desk.run(desk.build_go(desk.path))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_every_reason_has_its_fix():
    source = "".join(
        (ROOT / "src" / path).read_text()
        for path in ("error/reason.rs", "policy/withheld.rs")
    )
    documented = re.findall(
        r"(?m)^\| `([a-z_-]+)` \|", (ROOT / "docs/reasons.md").read_text()
    )
    assert documented == re.findall(r'(?m)^ +\w+ = "([a-z_-]+)",$', source)


def test_the_tests_that_the_cep_page_names_exist():
    named = re.findall(r"`(\w+/\w+)::(\w+)`", (ROOT / "docs/cep.md").read_text())
    assert len(named) > 30
    for file, test in named:
        assert f"fn {test}(" in (ROOT / f"tests/{file}.rs").read_text()
