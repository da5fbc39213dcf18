"""Runs one client beside the stand-in model. Start it in a new network namespace.

The order comes as JSON on stdin, with `{model}` wherever the model's address belongs. What the
client printed and what it sent go to stdout.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading

from tests.clients.model import Model

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def enter():
    """Bring loopback up, in a namespace that must have nothing else."""
    names = [name for _, name in socket.if_nameindex()]
    if names != ["lo"]:
        sys.exit(f"Refusing to start a client with these network interfaces: {names}")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def main():
    enter()
    order = json.load(sys.stdin)
    model = Model(**order["model"])
    threading.Thread(target=model.serve_forever, daemon=True).start()

    def addressed(text):
        return text.replace("{model}", f"http://127.0.0.1:{model.server_port}")

    done = subprocess.run(
        [addressed(word) for word in order["command"]],
        cwd=order["folder"],
        env={name: addressed(value) for name, value in order["environment"].items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=400,
    )
    outcome = {"status": done.returncode, "printed": done.stdout + done.stderr}
    json.dump({**outcome, "requests": model.requests}, sys.stdout)


if __name__ == "__main__":
    main()
