"""How soon a host has our MCP server's tools, beside MemPalace's server and the SDK's import."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.harness import BARE_PYTHON, Home, print_table, scratch_home

RUNS = 7
HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}
SERVERS = {
    "palace-keeper mcp": ("check_learning_exists", {"topic": "Style", "decision": "Use tabs"}),
    "mempalace-mcp --read-only": ("mempalace_status", {}),
}


def main() -> None:
    with scratch_home() as home:
        rounds = [[_measure(home, command) for command in SERVERS] for _ in range(RUNS)]
        bare, sdk = home.medians(BARE_PYTHON, (sys.executable, "-c", "import mcp"), runs=RUNS)
    rows = []
    for command, runs in zip(SERVERS, zip(*rounds, strict=True), strict=True):
        greeted, listed, idle, called, used = map(statistics.median, zip(*runs, strict=True))
        times = (f"{seconds * 1000:.0f} ms" for seconds in (greeted, listed, called))
        rows.append([f"`{command}`", *times, f"{idle:.0f} MB", f"{used:.0f} MB"])
    header = ["Server", "`initialize`", "`tools/list`", "First call", "Memory", "After the call"]
    print_table(header, rows)
    print(f"Bare Python takes {bare * 1000:.0f} ms, and {sdk * 1000:.0f} ms to import the SDK.\n")


def _measure(home: Home, command: str) -> tuple[float, ...]:
    """Seconds from the start to each answer, and the resident memory around the call."""
    (program, *options), (tool, arguments) = command.split(), SERVERS[command]
    start = time.perf_counter()
    with subprocess.Popen(
        [shutil.which(program, path=home.environment["PATH"]), *options],
        cwd=home.folder,
        env=home.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:

        def send(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def answered(method: str, **params: object) -> float:
            send(id=method, method=method, params=params)
            if "result" not in (reply := json.loads(server.stdout.readline())):
                sys.exit(f"{command} refused {method}: {reply}")
            return time.perf_counter() - start

        greeted = answered("initialize", **HELLO)
        send(method="notifications/initialized")
        listed, idle = answered("tools/list"), _megabytes(server.pid)
        called = answered("tools/call", name=tool, arguments=arguments)
        return greeted, listed, idle, called, _megabytes(server.pid)


def _megabytes(pid: int) -> float:
    """Linux only."""
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1000


if __name__ == "__main__":
    main()
