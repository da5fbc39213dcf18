"""examples:
  palace-keeper doctor            runs the hooks and servers as a host would, and tries MemPalace
  palace-keeper doctor --deep     also compares archive, index and palace, and mends the gaps

The exit status is 1 if there is a fault. Warnings leave it at 0.
"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Literal

from pipeline.base import terminal
from pipeline.doctor.checks import CHECKS, DEEP_CHECKS, examine
from pipeline.doctor.finding import Finding
from pipeline.workspace import choosing

COLOURS: dict[str, Literal["green", "yellow", "red"]] = {
    "ok": "green",
    "warning": "yellow",
    "fault": "red",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--workspace", "-w", metavar="DIR", help="the project to check (default: this repository)"
    )
    parser.add_argument(
        "--deep", action="store_true", help="find and mend gaps in the index and the palace"
    )
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(arguments: Namespace) -> int:
    checks = CHECKS | DEEP_CHECKS if arguments.deep else CHECKS
    workspace = choosing.existing(choosing.workspace(arguments.workspace))
    rows = []
    for name, finding in examine(checks, workspace):
        rows.append({"check": name, **finding._asdict()})
        if not arguments.json:
            _print(name, finding)
    counts = Counter(row["status"] for row in rows)
    if arguments.json:
        terminal.print_json({"ok": not counts["fault"], "checks": rows})
    else:
        faults, warnings = (terminal.counted(counts[kind], kind) for kind in ("fault", "warning"))
        print(f"\n{faults}, {warnings}.")
    return 1 if counts["fault"] else 0


def _print(name: str, finding: Finding) -> None:
    status = terminal.styled(f"{finding.status:8}", COLOURS[finding.status])
    print(f"{status}{name:15}{terminal.inert(finding.message)}", flush=True)
    if finding.fix:
        print(f"{'':23}Fix: {terminal.inert(finding.fix)}", flush=True)
