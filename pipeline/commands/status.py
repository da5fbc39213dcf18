"""It starts neither a host nor MemPalace; `palace-keeper doctor` does.

example:
  palace-keeper status
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from pipeline.base import terminal, times
from pipeline.base.terminal import counted, styled
from pipeline.doctor import status
from pipeline.doctor.status import HostStatus, Status

NAMED = 20  # unreadable files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print it as JSON")


def run(arguments: Namespace) -> int:
    state = status.gather(Path.cwd())
    if arguments.json:
        steps = [outcome._asdict() for outcome in state.steps]
        last_error = state.last_error.error if state.last_error else None
        unreadable = [file._asdict() for file in state.unreadable]
        plain = {"steps": steps, "last_error": last_error, "unreadable": unreadable}
        terminal.print_json(asdict(state) | plain)
    else:
        rows = _rows(state)
        width = max(len(label) for label, _ in rows)
        for label, text in rows:
            print(styled(label.ljust(width + 1), "bold"), text)
    return 0


def _rows(state: Status) -> list[tuple[str, str]]:
    hosts = [host for host in state.hosts if host.present or host.installed or host.sessions]
    rows = [(host.label, _host_line(host)) for host in hosts]
    if not any(host.installed for host in hosts):
        rows.append(
            ("Capture", styled("off: run `palace-keeper install-workspace --user`", "yellow"))
        )
    if state.paused:
        rows.append(("Capture", styled("paused: run `palace-keeper resume`", "yellow")))
    counts = (
        counted(state.sessions, "session"),
        counted(state.exchanges, "exchange"),
        counted(sum(state.redactions.values()), "redaction"),
    )
    waiting = f"{counted(state.unfiled, 'session')} waiting. {state.unfiled_reason}"
    unimported = f"{counted(state.unimported, 'chat')} waiting: run `palace-keeper reseed`"
    filed = "has all that is imported" if state.unimported else "up to date"
    filed = filed if state.sessions else "has nothing of ours yet"
    sizes = ", ".join(f"{part} {size / 1e6:,.1f} MB" for part, size in state.disk_bytes.items())
    rows += [
        ("Archive", f"{', '.join(counts)}, in {state.home}"),
        ("Queue", f"{counted(state.queued, 'hook call')} waiting" if state.queued else "empty"),
        *([("Import", styled(unimported, "yellow"))] if state.unimported else []),
        ("Palace", terminal.inert(waiting if state.unfiled else f"{filed}, in {state.palace}")),
        *([("Team", terminal.inert(state.team.summary))] if state.team else []),
        *(
            ("Mirror", terminal.inert(line))
            for line in (state.mirror.lines if state.mirror else ())
        ),
        ("Disk", sizes),
        *((label, styled(terminal.inert(text), "red")) for label, text in _faults(state)),
        *(("Warning", styled(terminal.inert(warning), "yellow")) for warning in state.warnings),
    ]
    if failed := state.last_error:
        error = f"{failed.step}, {times.ago(failed.time)}: {terminal.inert(failed.error)}"
        return [*rows, ("Last error", styled(error, "red"))]
    return [*rows, ("Last error", "none")]


def _faults(state: Status) -> list[tuple[str, str]]:
    rows = [("Settings", each.message) for each in state.broken_settings]
    rows += [("Unreadable", f"{path}: {reason}") for path, reason in state.unreadable[:NAMED]]
    if others := len(state.unreadable[NAMED:]):
        rows.append(("Unreadable", f"and {others:,} more, which --json names"))
    return rows


def _host_line(host: HostStatus) -> str:
    if "user" in host.installed:
        installed = styled("installed for all projects", "green")
    elif host.installed:
        installed = styled(f"installed in {counted(len(host.installed), 'workspace')}", "green")
    else:
        installed = "not installed"
    captured = f"last captured {times.ago(host.last_captured)}" if host.last_captured else ""
    latest = f"latest chat {times.ago(host.last_chat)}" if host.last_chat else ""
    captured = captured or ("nothing captured yet" if host.installed else "")
    return ", ".join(filter(None, (installed, captured, counted(host.sessions, "session"), latest)))
