"""The command on mounts that lack what a local disk has, and what it asks of the kernel."""

import contextlib
import re
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="it needs strace and Linux's mounts"
)

TRUST = "--policy policy.yaml --public-key keys/issuer.pub.pem"
RECEIVER = f"{TRUST} --store bonds.db"

# Every way in which a file gets its name, with the files in the folder "mount".
WHOLE_JOB = f"""
    parabiont keygen mount/other && parabiont policy init mount/policy.yaml && mkdir mount/inbox mount/standby
    parabiont keygen mount/other && exit 1
    parabiont publish envelope.json --to mount/inbox && parabiont publish envelope.json --to mount/inbox
    parabiont receive mount/inbox --create --policy policy.yaml --public-key mount/other/issuer.pub.pem --store bonds.db
    test "$(ls mount/inbox/refused | wc -l)" = 1
    parabiont receive mount/inbox --retry {RECEIVER}
    parabiont backup mount/copy.db --store bonds.db
    parabiont list --state live --store mount/copy.db | grep -q live
    test "$(cd mount/inbox && find . -type f)" = ./.store
"""


@contextlib.contextmanager
def mounted(desk, *command):
    (desk.path / "mount").mkdir()
    if (
        not shutil.which(command[0])
        or subprocess.run([*command, "mount"], cwd=desk.path, check=False).returncode
    ):
        pytest.skip(f"this user cannot run {command[0]} here")
    try:
        yield
    finally:
        desk.run("umount", "mount")


def test_folders_need_neither_hard_links_nor_rename_flags(desk):
    (desk.path / "mount").mkdir()
    faults = [
        "-e",
        "inject=renameat2:error=EINVAL",
        "-e",
        "inject=?link,linkat:error=EPERM",
    ]
    traced = ["strace", "-fqq", "-o", "trace", "-e", "trace=renameat2,?link,linkat"]
    desk.run(*traced, *faults, "sh", "-ec", WHOLE_JOB)


def test_folders_work_on_fuse(desk):
    (desk.path / "behind").mkdir()
    with mounted(desk, "bindfs", "behind"):
        desk.run("sh", "-ec", WHOLE_JOB)


def accepted(desk, store):
    return desk.run(
        "parabiont", "accept", "envelope.json", *TRUST.split(), "--store", store
    ).split()[2]


def test_a_store_works_from_the_layer_of_an_image(desk):
    for folder in ("lower", "upper", "work"):
        (desk.path / folder).mkdir()
    bond = accepted(desk, "lower/bonds.db")
    with mounted(
        desk,
        "mount",
        "-t",
        "overlay",
        "-o",
        "lowerdir=lower,upperdir=upper,workdir=work",
        "overlay",
    ):
        desk.run("parabiont", "revoke", bond, "--store", "mount/bonds.db")
        assert "revoked" in desk.run("parabiont", "list", "--store", "mount/bonds.db")


def test_a_move_to_a_disk_that_is_too_small_leaves_the_store_in_service(desk):
    bond = accepted(desk, "bonds.db")
    (desk.path / "junk").write_text("{}")
    subprocess.run(
        ["parabiont", "accept", *["junk"] * 3000, *RECEIVER.split()],
        cwd=desk.path,
        capture_output=True,
        check=False,
    )
    with mounted(desk, "mount", "-t", "tmpfs", "-o", "size=300k", "none"):
        said = desk.run(
            "sh", "-c", "! parabiont move --store bonds.db --to mount/new.db 2>&1"
        )
    assert "stays in service" in said
    desk.run("parabiont", "read", bond, *RECEIVER.split())


def test_erasure_is_synced_before_it_is_reported(desk):
    bond = accepted(desk, "bonds.db")
    calls = "trace=ftruncate,fsync,fdatasync,write"
    desk.run(
        "strace",
        "-fy",
        "-o",
        "trace",
        "-e",
        calls,
        "parabiont",
        "revoke",
        bond,
        "--store",
        "bonds.db",
    )
    before_the_report = (desk.path / "trace").read_text().split("write(1<")[0]
    assert re.findall(r"(\w+)\(\d+<\S+-wal>", before_the_report)[-2:] == [
        "ftruncate",
        "fsync",
    ]


CLOSED_HOST = """
import os, parabiont as pb
from pathlib import Path
envelope = Path("envelope.json").read_bytes()
os.mkdir("inbox")

def closed(call, *arguments, **options):
    os.closerange(0, 3)
    return call(*arguments, **options)

os.access("BEGIN", os.F_OK)
verifier = pb.Verifier(closed(pb.Policy.load, "policy.yaml"), [closed(pb.PublicKey.load, "keys/issuer.pub.pem")])
closed(pb.PrivateKey.generate().save, "other")
store = closed(pb.Store.open, "bonds.db", create=True)
closed(pb.publish, envelope, "inbox")
(handled,) = closed(pb.Receiver(verifier, store).receive, "inbox")
closed(store.backup, "copy.db")
if os.fork() == 0:
    closed(store.revoke, handled.decision.bond_id)
    os._exit(0)
os.wait()
closed(store.export_history, "history.jsonl")
closed(pb.verify_export, "history.jsonl")
os._exit(0)
"""


def test_no_file_takes_a_standard_descriptor(desk):
    desk.run(
        "strace",
        "-f",
        "-o",
        "trace",
        "-e",
        "trace=%file",
        sys.executable,
        "-c",
        CLOSED_HOST,
    )
    trace = (desk.path / "trace").read_text().split("BEGIN")[-1]
    assert set(re.findall(r'open\w*\(.*"(.*)".* = [012]$', trace, re.MULTILINE)) == {
        "/dev/null"
    }
    assert "revoked" in desk.run("parabiont", "list", "--store", "bonds.db")
