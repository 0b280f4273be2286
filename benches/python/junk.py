"""What one junk request at the size cap costs `parabiont serve`, and how long it delays another client."""

import http.client
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import parabiont

CAP = 4 << 20
ROUNDS = 9
HEAD = b'{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":{"message":{"parts":[{"data":'
TAIL = b"}]}}}"


def filled(before, unit, after):
    count = (CAP - len(HEAD + before + after + TAIL)) // len(unit)
    return HEAD + before + unit * count + after + TAIL


def forgery():
    """A well-formed envelope, so that it gets as far as the check of its signature."""
    starter = parabiont.Policy.starter("a", "b")
    policy = parabiont.Policy.parse(
        starter.replace("max_item_chars: 2000", "max_item_chars: 10000")
    )
    item = {
        "kind": "fact",
        "topic": "notes",
        "labels": ["technical"],
        "text": "word " * 1650,
    }
    items = [item | {"id": f"item-{number}"} for number in range(500)]
    candidate = {"version": "parabiont-candidate/v0.1", "items": items}
    review = parabiont.approve(candidate, [item["id"] for item in items])
    packed = parabiont.Issuer(policy, parabiont.PrivateKey.generate()).pack(
        candidate, review
    )
    return HEAD + packed.envelope + TAIL


def milliseconds(port, method, path, body=None):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    start = time.perf_counter()
    connection.request(method, path, body)
    response = connection.getresponse()
    assert response.status == 200 and response.read()
    connection.close()
    return 1000 * (time.perf_counter() - start)


def processor_milliseconds(pid):
    user, system = (
        Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    )
    return 1000 * (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(pid, port, body):
    """The server's processor time for a request, and the median of a probe's longest wait during one."""
    start = processor_milliseconds(pid)
    for _ in range(ROUNDS):
        milliseconds(port, "POST", "/", body)
    cost, waits = (processor_milliseconds(pid) - start) / ROUNDS, []
    with ThreadPoolExecutor(1) as pool:
        for _ in range(ROUNDS):
            junk, longest = pool.submit(milliseconds, port, "POST", "/", body), 0
            while not junk.done():
                longest = max(longest, milliseconds(port, "GET", "/health"))
                time.sleep(0.002)
            waits.append(longest)
    return cost, statistics.median(waits)


def main():
    bodies = {
        "An array of zeros": filled(b"[", b"0,", b"0]"),
        "An array of empty strings": filled(b"[", b'"",', b"0]"),
        "One string of escapes": filled(b'{"a":"', b'\\"', b'"}'),
        "Escapes in a capsule's field": filled(
            b'{"signature":"","capsule":{"audience":"', b"\\n", b'"}}'
        ),
        "One string of letters": filled(b'{"a":"', b"a", b'"}'),
        "An envelope under an untrusted key": forgery(),
    }
    with tempfile.TemporaryDirectory() as folder:
        home, peer = (
            parabiont.Home.init(Path(folder, name)) for name in ("home", "peer")
        )
        home.trust(Path(peer.path, "card.json"))
        command = [
            sys.executable,
            "-m",
            "parabiont.a2a",
            "--home",
            home.path,
            "--port",
            "0",
        ]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as server:
            try:
                port = int(server.stdout.readline().rpartition(b":")[2].strip(b"/\n"))
                for name, body in bodies.items():
                    print(
                        "| {} | {:.0f} ms | {:.0f} ms |".format(
                            name, *measure(server.pid, port, body)
                        ),
                        flush=True,
                    )
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
