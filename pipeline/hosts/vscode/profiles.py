"""VS Code's profiles. Each has MCP servers of its own, unless it shares the default profile's."""

import json
from contextlib import suppress
from pathlib import Path

from pipeline.base.text import decode


def with_own_servers(user: Path) -> list[Path]:
    """The folder of each such profile under a `User` folder, beginning with the default one."""
    folder = user / "profiles"
    # In a browser the list of profiles is not on disk, and only their files tell of them.
    has_own = {path.parent: True for path in folder.glob("*/mcp.json")}
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        state = json.loads(decode((user / "globalStorage" / "storage.json").read_bytes()))
        for profile in state["userDataProfiles"]:
            location = profile["location"]  # once a URI, now a folder's name
            name = Path(location if isinstance(location, str) else location["path"]).name
            has_own[folder / name] = not (profile.get("useDefaultFlags") or {}).get("mcp")
    return [user, *(path for path in sorted(folder.glob("*")) if has_own.get(path))]
