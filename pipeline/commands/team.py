"""Nothing is sent until you share a project, and then only its scrubbed chats. They stay in your
own palace too. docs/teams.md says how to set the server up and join.

examples:
  palace-keeper team                  what is shared, and what is waiting
  palace-keeper team share            this folder's project: shows what would be sent, and asks
  palace-keeper team unshare ~/shop   stop, and delete your drawers of it from the server
  palace-keeper team withdraw 3f2a    keep a session private, and delete it from the server
  palace-keeper team restore 3f2a     undo that
  palace-keeper team sync             send and fetch now
"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pipeline import settings, tasks
from pipeline.archive import projects
from pipeline.base import terminal, times
from pipeline.base.errors import UserError
from pipeline.base.terminal import counted
from pipeline.ingest.job import Job
from pipeline.ingest.tally import preview
from pipeline.memory import Memory
from pipeline.privacy.scope import Scope, known_scopes, project_named, scope_of
from pipeline.views.team import choices, membership, sending, syncing
from pipeline.views.team.membership import Team

ACTIONS = ("status", "share", "unshare", "withdraw", "restore", "sync")
SHOWN = 20


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "action",
        nargs="?",
        choices=tuple(ACTIONS),
        default="status",
        help="what to do (default: status)",
    )
    add(
        "subject",
        nargs="?",
        default="",
        metavar="PROJECT|SESSION",
        help="a project's folder, wing or remote (default: this folder's), or a session's id",
    )
    add("--yes", action="store_true", help="share without being asked")
    add("--dry-run", action="store_true", help="show which sessions it is about, and write nothing")
    add("--json", action="store_true", help="print the result as JSON")


def run(arguments: Namespace) -> int:
    action, subject = arguments.action, arguments.subject
    if misuse := _misuse(action, subject):
        terminal.warn(f"palace-keeper team: {misuse} See --help.")
        return 2
    team = membership.team_of(settings.load())
    fields: dict[str, Any] = {}
    if action in ("share", "unshare"):
        fields = (_share if action == "share" else _unshare)(team, arguments)
    elif action in ("withdraw", "restore"):
        fields = _set_private(team, arguments, is_private=action == "withdraw")
    synced = syncing.Synced()
    if action != "status" and not arguments.dry_run:
        synced = syncing.sync(team.settings, [str(Path.cwd())], urgent=True)
        if problem := synced.outage or synced.error:
            terminal.warn(problem)
    state = syncing.status_of(team)
    if arguments.json:
        terminal.print_json(asdict(state) | fields | {"filed": synced.filed})
    elif not (fields and arguments.dry_run):
        print(terminal.inert(_described(state)))
    return int(bool(synced.outage or synced.error))


def _misuse(action: str, subject: str) -> str:
    if action in ("withdraw", "restore") and not subject:
        return f"name the session to {action}."
    if action in ("status", "sync") and subject:
        return f"`{action}` is about every project, so name none."
    return ""


def _share(team: Team, arguments: Namespace) -> dict[str, Any]:
    scope = _scope(arguments.subject)
    if obstacle := membership.obstacle(scope):
        raise UserError(obstacle)
    if not arguments.dry_run:
        # The person must see every chat that will go, also those that are not archived yet.
        _archive_chats_of(scope.project.id)
        projects.register(scope.project)
    heading = f"To send to the team {team.namespace} as {team.author}, with every later chat"
    fields = _list(scope, arguments, heading)
    if arguments.dry_run:
        return fields | {"unarchived": _tell_of_unarchived(scope.project.id)}
    is_agreed = arguments.yes or scope.project.id in choices.shared_projects(team)
    if not (is_agreed or terminal.confirm("Everyone in the team can read these. Share?")):
        raise UserError("Nothing was shared. To go ahead without being asked, add --yes.")
    choices.set_shared(team, scope.project.id, True)
    return fields


def _tell_of_unarchived(project_id: str) -> int:
    number = sum(each.sessions for each in preview(Job())[1] if each.project == project_id)
    if number:
        terminal.warn(
            f"Also {counted(number, 'new or changed session')} that the archive lacks. "
            "`team share` imports them before it asks."
        )
    return number


def _unshare(team: Team, arguments: Namespace) -> dict[str, Any]:
    scope = _scope(arguments.subject)
    if not (
        shared := [each for each in scope.project.ids if each in choices.shared_projects(team)]
    ):
        terminal.warn(f"{scope.project.id} is not shared.")
        return {"project": scope.project.id, "wing": "", "sessions": []}
    scopes, heading = known_scopes(), "To delete from the team's server"
    listed = [_list(scopes.get(each, scope), arguments, heading) for each in shared]
    for project_id in () if arguments.dry_run else shared:
        choices.set_shared(team, project_id, False)
    return listed[0] | {"sessions": [each for fields in listed for each in fields["sessions"]]}


def _set_private(team: Team, arguments: Namespace, *, is_private: bool) -> dict[str, Any]:
    if not arguments.dry_run:
        # It may be the chat that is going on now.
        _archive_chats_of(_scope("").project.id, *choices.shared_projects(team))
    session = Memory(None, "person").session(arguments.subject)
    if not arguments.json:
        verb = "keep private" if is_private else "share whenever its project is shared"
        print(terminal.inert(f"To {verb}: {session.id} ({session.heading})"))
    if not arguments.dry_run:
        sending.set_private(team, session.key, is_private)
    return {"session": session.id}


def _archive_chats_of(*project_ids: str) -> None:
    if errors := tasks.run(Job(projects=frozenset(project_ids), mine=False)).errors:
        terminal.warn(errors[0])


def _scope(name: str) -> Scope:
    if not name:
        return scope_of(Path.cwd())
    return known_scopes().get(project_named(name)) or scope_of(Path(name).expanduser().absolute())


def _list(scope: Scope, arguments: Namespace, heading: str) -> dict[str, Any]:
    """Print the project's sessions that the team gets, newest first."""
    project = scope.project.id
    listed = [
        {
            "id": session.id,
            "title": session.heading,
            "updated": session.updated,
            "exchanges": sum("sensitive" not in each.marks for each in session.exchanges),
        }
        for session in Memory(scope, "team").sessions()
    ]
    listed.sort(key=lambda each: str(each["updated"]), reverse=True)
    lines = [f"{heading}: {counted(len(listed), 'session')} of {project}"]
    shown = listed if arguments.dry_run else listed[:SHOWN]
    lines += ["  {updated:.10}  {id:.8}  {title}".format(**each) for each in shown]
    if more := len(listed) - len(shown):
        lines.append(f"  and {more:,} more, which --dry-run lists")
    (terminal.warn if arguments.json else print)(terminal.inert("\n".join(lines)))
    return {"project": project, "wing": membership.wing_of(scope), "sessions": listed}


def _described(state: syncing.TeamStatus) -> str:
    rows = [
        ("Team", state.summary),
        ("Author", state.author),
        *(("Shared", project) for project in state.shared),
        *(("Private", key) for key in state.private),
        ("Last sync", times.ago(state.last_reached) if state.last_reached else "never"),
    ]
    return "\n".join(f"{label:12} {text}" for label, text in rows)
