"""One module for each command, with `add_arguments(parser)` and `run(arguments) -> exit status`.

Only the module of the command that was asked for is imported.
"""

COMMANDS = {
    "install-workspace": "Set up hooks and servers, so that every chat is captured and briefed.",
    "uninstall-workspace": "Undo install-workspace. The memories stay.",
    "reseed": "Find every chat, scrub it, archive it and file it in MemPalace.",
    "recall": "Search past chats.",
    "why": "Find the conversation behind a commit, a file or a line.",
    "brief": "Print what a new chat here would be told.",
    "handoff": "Print a chat's working state, for carrying on in another assistant.",
    "sessions": "List the archived sessions.",
    "show": "Print one session.",
    "browse": "Open a local page on everything that is remembered.",
    "remember": "Save a learning.",
    "learnings": "List, check, suggest or remove learnings.",
    "status": "Show what is captured, what is waiting and what failed.",
    "config": "Print each setting in force, and where it came from.",
    "doctor": "Test the set-up, and give the fix for each fault.",
    "scrub": "Bring everything stored up to the current scrub rules, or try them on a file.",
    "erase": "Remove a session, a project, a time span, a text or everything, for good.",
    "pause": "Stop capturing. What is said until `resume` is never stored.",
    "resume": "Capture again.",
    "export": "Write sessions as Markdown or JSON.",
    "mirror": "Share one memory between your computers through a folder, and back it up.",
    "migrate-claude-mem": "Import claude-mem's database.",
    "team": "Choose what is shared with the team's palace.",
    "demo": "Run the whole job on a made-up history, in a scratch folder.",
    "capture": "Archive the session in a hook's payload, or the queued ones.",
    "hook": "Answer a host's hook. Hosts call this.",
    "mcp": "Serve recall and learnings to a host over stdio. Hosts call this.",
    "completion": "Print a shell's completion script.",
}
