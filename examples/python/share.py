"""Shares a file of notes, keeps it fresh, and takes it back. Usage: share.py HOME FILE PEER"""

import sys
from pathlib import Path

import parabiont


def ask(draft):
    for item in draft.items:
        if input(f"{item.text}\nSend this? [y/N] ") == "y":
            yield item.id


folder, file, peer = sys.argv[1:]
home = parabiont.Home.open(folder)
share, *_ = home.share(Path(file), to=peer, approve=ask)
try:
    with home.keep_fresh():
        input(f"Shared {share.name}. Press Enter to withdraw it.\n")
finally:
    home.withdraw(share.name)
