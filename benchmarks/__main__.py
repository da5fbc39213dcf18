"""Run every benchmark, or those that are named: `python -m benchmarks [NAME...]`."""

import subprocess
import sys

BENCHMARKS = {
    "importing": [],
    "mining": [],
    "capturing": [],
    "hooks": [],
    "plugins": [],
    "recall_speed": [],
    "scale": [],
    "scrubbing": [],
    "questions": [],
    "locomo": [],
    "replay": ["--prompts", "--wake-up"],
    "brief_size": [],
    "activity": [],
    "learnings": [],
    "mcp_start": [],
    "migration": [],
    "mirror": [],
    "web_export": [],
    "page": [],
    "team": [],
    "peer": [],
}


def main(names: list[str]) -> int:
    if unknown := set(names) - BENCHMARKS.keys():
        sys.exit(f"There is no {', '.join(unknown)}. Choose from: {', '.join(BENCHMARKS)}.")
    failed = []
    for name in names or BENCHMARKS:
        print(f"## {name}\n", flush=True)
        if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *BENCHMARKS[name]]):
            failed.append(name)
    if failed:
        print(f"These did not finish: {', '.join(failed)}.", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
