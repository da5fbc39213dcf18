"""The `palace-keeper` program. Many repositories have a `pipeline` too, and this finds ours."""

import os
import sys


def main() -> int:
    entries = os.environ.get("PYTHONPATH", "")
    if entries and (projects := set(filter(_is_a_projects, entries.split(os.pathsep)))):
        # Neither we nor what we start may import from there.
        others = (entry for entry in entries.split(os.pathsep) if entry not in projects)
        os.environ["PYTHONPATH"] = os.pathsep.join(others)
        folders = set(map(os.path.abspath, projects))
        sys.path[:] = [entry for entry in sys.path if entry not in folders]
    from pipeline import cli

    return cli.main()


def _is_a_projects(entry: str) -> bool:
    """Whether an entry of PYTHONPATH follows the current folder, or has another `pipeline`."""
    if os.path.realpath(entry) == os.path.dirname(os.path.realpath(__file__)):
        return False
    namesakes = (os.path.join(entry, name) for name in ("pipeline", "pipeline.py"))
    return not os.path.isabs(entry) or any(map(os.path.exists, namesakes))
