"""Running and timing whole processes, in a scratch home with a cleared environment."""

import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

PROGRAMS = sysconfig.get_path("scripts")
CACHE = Path(os.environ.get("TEST_CACHE") or Path(__file__).parent.parent / ".cache")
PASSED_ON = ("SYSTEMROOT", "HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "REQUESTS_CA_", "HTTPS_PROXY")
BARE_PYTHON = (sys.executable, "-c", "pass")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process, which may be a child
    output: str


@dataclass
class Home:
    folder: Path
    environment: dict[str, str]

    @property
    def data(self) -> Path:
        return Path(self.environment["PALACE_KEEPER_HOME"])

    def run(self, *command: object, stdin: str = "", cwd: Path | None = None) -> Cost:
        """Run a command, which must succeed. Needs `os.wait4`, and so Linux or macOS."""
        program = shutil.which(str(command[0]), path=self.environment["PATH"]) or str(command[0])
        with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as output:
            given.write(stdin)
            given.seek(0)
            start = time.perf_counter()
            process = subprocess.Popen(
                [program, *map(str, command[1:])],
                cwd=cwd or self.folder,
                env=self.environment,
                stdin=given,
                stdout=output,
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                raise subprocess.CalledProcessError(process.returncode, process.args)
            output.seek(0)
            megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
            return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes, output.read())

    def medians(
        self, *commands: Sequence[object], runs: int = 11, cwd: Path | None = None
    ) -> list[float]:
        """Each command's median seconds. They take turns, so that a busy moment hits all alike."""
        rounds = [[self.run(*each, cwd=cwd).seconds for each in commands] for _ in range(runs)]
        return [statistics.median(column) for column in zip(*rounds, strict=True)]


@contextmanager
def scratch_home(keep: Path | None = None, /, **variables: str) -> Iterator[Home]:
    """A temporary one, unless it is to be kept in a folder."""
    with tempfile.TemporaryDirectory(prefix="palace-keeper-bench-") as name:
        folder = Path(keep or name).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        environment = {k: v for k, v in os.environ.items() if k.startswith(PASSED_ON)} | {
            "HOME": str(folder),
            "PALACE_KEEPER_HOME": str(folder / "keeper"),
            "PATH": os.pathsep.join([PROGRAMS, os.defpath]),
            "ANONYMIZED_TELEMETRY": "False",
        }
        if (CACHE / "models").is_dir():
            environment["PALACE_KEEPER_MODEL_DIR"] = str(CACHE / "models")
        yield Home(folder, environment | variables)


def median(costs: Sequence[Cost]) -> Cost:
    seconds, cpu_seconds, megabytes, _ = zip(*costs, strict=True)
    return Cost(*map(statistics.median, (seconds, cpu_seconds, megabytes)), output="")


def programs() -> dict[str, str]:
    """Ours, and an earlier release's to compare with, if `BASELINE` names its `palace-keeper`."""
    found = {"now": os.path.join(PROGRAMS, "palace-keeper"), "baseline": os.environ.get("BASELINE")}
    return {label: program for label, program in found.items() if program}


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
