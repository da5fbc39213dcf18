"""Hooks as each plugin calls them, and what hosts cost a reseed that has nothing to do."""

import json
import shutil
import statistics
import time
import uuid
from collections.abc import Iterator
from unittest import mock

from benchmarks.harness import BARE_PYTHON, Home, print_table, scratch_home
from benchmarks.history import PROJECTS, write_history
from benchmarks.hooks import dismiss_worker, taken
from pipeline import settings
from pipeline.hosts import HOSTS
from pipeline.ingest.discover import discover
from tests.hosts.writers import Prompt, Reply, opencode

RUNS = 21
CHATS = 500
NODE = shutil.which("node") or "node"
RESEED = ("palace-keeper", "reseed", "--convert-only")
# Appended to an installed plugin. The first start of a process is not timed: a host is warm.
TIMING = """
const [event, fields, program, ...words] = process.argv.slice(2);
const bare = () => new Promise((done) => spawn(program, words).on("close", done));
async function timed(action) {
  const start = performance.now();
  return [await action(), performance.now() - start];
}
await bare();
const hook = () => callHook(event, JSON.parse(fields));
console.log(JSON.stringify([await timed(bare), await timed(hook)]));
"""


def main() -> None:
    with scratch_home() as home, mock.patch.dict("os.environ", home.environment):
        write_history(home.folder)
        home.run(*RESEED)
        print_table(("Reseed", "CPU, ms"), list(reseeds(home)))
        opencode.file_of().unlink()
        with taken("miner"):
            rows = [
                row for name in HOSTS if HOSTS[name].setup(None).plugin for row in hooks(home, name)
            ]
        print_table(("Plugin", "Hook", "ms", "× bare Python (limit: 5)"), rows)


def hooks(home: Home, name: str) -> Iterator[tuple[str, ...]]:
    home.run("palace-keeper", "install-workspace", "--user", "--no-import", "--host", name)
    script = home.folder / "timed.mjs"
    script.write_bytes(HOSTS[name].setup(None).hook_file.read_bytes() + TIMING.encode())
    folder = str(home.folder / "work" / PROJECTS[0])
    for event in HOSTS[name].EVENTS:
        times = []
        for run in range(RUNS):
            fields = {"session_id": str(uuid.uuid4()), "cwd": folder, "source": "load"}
            timed = home.run(NODE, script, event, json.dumps(fields), *BARE_PYTHON)
            (_, bare), (reply, whole) = json.loads(timed.output)
            assert event != "SessionStart" or "hookSpecificOutput" in reply
            times.append((bare, whole))
            if run or event != "SessionStart":
                dismiss_worker()
            else:
                with taken("capture"):  # the first worker prepares the brief, as it does in use
                    pass
        bare, whole = map(statistics.median, zip(*times, strict=True))
        yield name, event, f"{whole:.0f}", f"{whole / bare:.1f}"


def reseeds(home: Home) -> Iterator[tuple[str, str]]:
    def cpu() -> str:
        return f"{1000 * statistics.median(home.run(*RESEED).cpu_seconds for _ in range(5)):.0f}"

    yield "Nothing to do", cpu()
    with mock.patch.dict(HOSTS):
        del HOSTS["claude-code"]  # the only one that is present
        chosen, start = settings.load(), time.process_time()
        assert not discover((), chosen).transcripts
        yield (
            f"Of that, looking for {len(HOSTS)} absent hosts",
            f"{1000 * (time.process_time() - start):.1f}",
        )
    folder = str(home.folder / "work" / PROJECTS[0])
    events = [each for n in range(10) for each in (Prompt(f"Why {n}?", n), Reply("Because. " * 80))]
    for number in range(CHATS):
        opencode.write(events, folder, chat=f"ses_{number}")
    yield f"Importing a database of {CHATS} chats", f"{1000 * home.run(*RESEED).cpu_seconds:.0f}"
    yield "Nothing to do, with it", cpu()
    opencode.write([*events, Prompt("And now?", 11)], folder, chat="ses_0")
    yield "One of its chats has grown", f"{1000 * home.run(*RESEED).cpu_seconds:.0f}"


if __name__ == "__main__":
    main()
