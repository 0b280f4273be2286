"""The shortest sender and receivers, each with a home."""

import sys

import parabiont

NOTES = "# Release\nCut on Mondays. Set DB_PASS=hunter2x9.\n\n# Lunch\nAt noon.\n"


def test_a_python_sender_shares_with_go_and_c_and_withdraws(desk):
    examples = desk.root / "examples"
    sources = [
        examples / name
        for name in ("python/share.py", "go/context/main.go", "c/context.c")
    ]
    assert max(len(source.read_text().splitlines()) for source in sources) < 30
    receivers = desk.build_go(sources[1].parent), desk.build_c(sources[2])

    planner, builder = (
        parabiont.Home.init(desk.path / name) for name in ("planner", "builder")
    )
    planner.trust(builder.path)
    builder.trust(planner.path)
    (desk.path / "HANDOFF.md").write_text(NOTES)

    with desk.start(
        sys.executable, sources[0], "planner", "HANDOFF.md", "builder"
    ) as sender:
        sender.stdin.write("y\nn\n")
        assert any("Shared handoff" in line for line in sender.stdout)
        from_go, from_c = (desk.run(receiver, "builder") for receiver in receivers)
        assert from_go == from_c
        assert "Cut on Mondays. Set DB_PASS=[secret]" in from_go
        assert "At noon" not in from_go
        sender.communicate("\n", timeout=60)
    assert sender.returncode == 0
    assert [desk.run(receiver, "builder") for receiver in receivers] == ["", ""]
