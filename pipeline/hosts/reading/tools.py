"""What a tool call does: its command, the files that it edits, its commits and pull requests."""

import posixpath
import re
from functools import lru_cache

from pipeline.hosts.reading.fields import Record, list_at, records_at, text_at
from pipeline.hosts.reading.records import parse

_EDITING_TOOLS = {  # in lower case, without underscores
    *("edit", "multiedit", "write", "notebookedit", "create", "replace", "strreplace"),
    *("createfile", "editfile", "writefile", "searchreplace", "editnotebookfile"),
    *("replacestringinfile", "multireplacestringinfile", "inserteditintofile"),
}
_FILE_ARGUMENTS = (
    *("file_path", "filePath", "path", "notebook_path"),
    *("target_file", "relativeWorkspacePath"),
)
_SHELL_TOOL = re.compile(r"(?i)bash|shell|terminal|exec|^run(?:_?commands?)?$")
_FOLDER_ARGUMENTS = ("cwd", "workdir", "directory", "dir_path", "working_directory")
_PATCHED_FILE = re.compile(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$")
_COMMIT = re.compile(
    r"""(?mx)
    (?:^|[;&|(])[ \t]* (?:\w{1,40}=\S{0,200}[ ]){0,5}
    git (?:[ ]-[cC][ ](?:"[^"\n]*"|[^"\s]\S*)){0,5} [ ]commit\b
    [^\n;&|]{0,200}? [ ]
    (?: (?:-[a-z]*m|--message)[ =]?
        (?: "\$\(cat[ ]<<-?[ ]?\S+\s+ (?P<here>.+)
          | "\s* (?P<double>(?:[^"\\\n]|\\.)+)
          | @?'\s* (?P<single>[^'\n]+)
          | (?P<bare>\w[^\s;&|]*) )
      | (?:-F[ ]?|--file[ =])-[ ]<<-?[ ]?\S+.*\s+ (?P<piped>.+) )
    """
)
_COMMIT_REFUSED = re.compile(
    r"(?m)^(?:nothing (?:added )?to commit|no changes added to commit|Aborting commit"
    r"|Author identity unknown|husky - \S+ (?:script failed|hook exited)"
    r"|fatal: Unable to create '.*index\.lock)"
)
_PULL_REQUEST = re.compile(r"https://[\w.-]+/[\w./-]{1,200}/(?:pull|merge_requests)/\d+")


def as_arguments(value: object) -> Record:
    """A call's arguments: hosts give an object, that object as JSON text, or a bare patch."""
    if isinstance(value, str):
        return parse(value.encode(errors="replace")) or {"input": value}
    return value if isinstance(value, dict) else {}


def edited_files(tool: str, arguments: Record) -> list[str]:
    name = tool.lower().replace("_", "").removeprefix("copilot").removesuffix("v2")
    if name == "applypatch":
        return patched_files(text_at(arguments, "input") or text_at(arguments, "patch"))
    is_edit = name == "strreplaceeditor" and arguments.get("command") != "view"
    if not (is_edit or name in _EDITING_TOOLS):
        return []
    edits = [arguments, *records_at(arguments, "replacements")]
    paths = (edit[key] for edit in edits for key in _FILE_ARGUMENTS if key in edit)
    return [path for path in paths if path and isinstance(path, str)]


def patched_files(patch: str) -> list[str]:
    return _PATCHED_FILE.findall(patch)


@lru_cache
def is_shell(tool: str) -> bool:
    """Whether its `command` is one for a shell. Editors and MCP tools have that argument too."""
    # What is sent to a terminal that is waiting may well be a password.
    return _SHELL_TOOL.search(tool) is not None and tool != "send_to_terminal"


def working_folder(arguments: Record, current: str) -> str:
    named = next((text_at(arguments, key) for key in _FOLDER_ARGUMENTS if key in arguments), "")
    return _from(current, named) or current


def with_full_path(arguments: object, folder: str) -> object:
    """For a host whose tools take a `path` from the chat's folder, which may be below the root."""
    path = text_at(arguments, "path")
    return {**as_arguments(arguments), "path": _from(folder, path)} if path else arguments


def _from(folder: str, path: str) -> str:
    is_relative = path and not (path[0] in "/\\~" or path[1:2] == ":")
    return posixpath.normpath(f"{folder}/{path}") if folder and is_relative else path


def shell_command(arguments: Record) -> str:
    command = arguments.get("command") or arguments.get("cmd") or ""
    if isinstance(command, str):
        return command
    words = [word for word in list_at(command) if isinstance(word, str)]
    if len(words) == 3 and words[1].lower() in ("-c", "-lc", "-command"):
        return words[2]
    return " ".join(f'"{word}"' if " " in word else word for word in words)


def commit_subjects(command: str) -> list[str]:
    if "commit" not in command:
        return []
    subjects = (
        re.sub(r'\\(["`$\\])', r"\1", found["double"])
        if found["double"]
        else found[found.lastindex]
        for found in _COMMIT.finditer(command)
        if found.lastindex
    )
    return [subject.strip() for subject in subjects if not subject.startswith("$")]


def was_committed(subject: str, command: str, output: str, *, failed: bool) -> bool:
    """Git's own words go before the exit status, which is that of the command's last step."""
    if re.search(rf"\b[0-9a-f]{{6,40}}\]? (?:\(.*\) )?{re.escape(subject[:40])}", output):
        return True  # as `git commit` and `git log --oneline` print it
    is_silenced = re.search(r"commit\b[^;&|]*(?: -[a-z]*q| --quiet|>)|\| *tail", command)
    refusal = _COMMIT_REFUSED.search(output)
    # After a silent commit, `git status` says "nothing to commit" too.
    return not (failed or (refusal and not (is_silenced and refusal[0].startswith("no"))))


def opens_pull_request(tool: str, command: str) -> bool:
    return "gh pr create" in command or tool.endswith("create_pull_request")


def pull_request_in(output: str) -> str:
    addresses: list[str] = _PULL_REQUEST.findall(output)
    return addresses[-1] if addresses else ""
