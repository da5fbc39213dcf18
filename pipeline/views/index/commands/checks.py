"""A session's tests, lints and builds: how the last ones ended, and which ones it usually ran."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from pipeline.views.index import prose
from pipeline.views.index.commands.shell import Run, Step

MOST_CHECKS, LONGEST_COMMAND, LONGEST_ERROR = 3, 100, 120
LOOKED_AT = 12  # of a session's commands that ran any

Checks = Sequence[tuple[Run, list[Step]]]  # the latest first, each with its steps that are checks

_KINDS = {
    "test": "test|tests|pytest|unittest|jest|vitest|mocha|rspec|phpunit|tox|nox|ctest|nextest|e2e",
    "lint": r"\w*lint|ruff|flake8|clippy|vet|mypy|pyright|tsc|typecheck|biome|rubocop|pre-commit",
    "build": "build|compile|check|verify|ci",
}
# Most commands are none, and this spares taking them apart.
_HINTS = re.findall(r"(?<!\\)[\w-]{2,}", "|".join(_KINDS.values()))
_NO_CHECKS = ("git", "gh", "glab", "test", "docker", "kubectl")


def kind_of(step: Step) -> str:
    """`test`, `lint` or `build`, or nothing."""
    kind = _kind_by_name(step.name)
    return "" if not kind or step.is_throwaway else kind


@lru_cache(maxsize=1024)
def _kind_by_name(name: tuple[str, ...]) -> str:
    words = " ".join(name)
    if name[0] in _NO_CHECKS or words == "npm ci" or " " in name[0]:
        return ""
    return next((k for k, names in _KINDS.items() if re.search(rf"\b(?:{names})\b", words)), "")


def among(runs: Sequence[Run]) -> Checks:
    return list(islice(_latest(runs), LOOKED_AT))


def _latest(runs: Sequence[Run]) -> Iterator[tuple[Run, list[Step]]]:
    for run in reversed(runs):
        kind, text, outcome, *_ = run.action
        has_run = kind == "command" and outcome != "refused"
        is_likely = has_run and any(hint in text for hint in _HINTS)
        if is_likely and (steps := list(filter(kind_of, run.steps))):
            yield run, steps


def usual(checks: Checks) -> Iterator[tuple[int, str, str, str]]:
    """The position, kind, text and bare name of each test and lint command that ran cleanly."""
    found: dict[str, tuple[int, Step]] = {}
    for run, steps in checks:
        if run.action.outcome == "ok" and not run.action.errors:
            for step in (step for step in steps if step.is_inside and kind_of(step) != "build"):
                text = _in_its_folder(step, _without_arguments(step))
                found.setdefault(text, (run.position, step))
    return ((at, kind_of(step), text, " ".join(step.name)) for text, (at, step) in found.items())


def last(checks: Checks, runs: Sequence[Run]) -> Iterator[tuple[int, str]]:
    """The latest first. One is left out where a later run of its program was as wide."""
    edits = [number for number, run in enumerate(runs) if run.is_edit]
    outdated = set(runs[: edits[-1]] if edits else ())
    seen: list[Step] = []
    told = 0
    for run, steps in checks:
        if all(any(_covers(later, step) for later in seen) for step in steps):
            continue
        seen += steps
        command = _in_its_folder(steps[0], " && ".join(step.text for step in steps))
        command = prose.clipped(command, LONGEST_COMMAND)
        since = " before the last edits" if run in outdated else ""
        yield run.position, f"Ran `{command}`{since}, and {_outcome(run)}"
        if (told := told + 1) == MOST_CHECKS:
            return


def _covers(later: Step, step: Step) -> bool:
    return later.name == step.name and len(later.words) <= len(step.words)


def _outcome(run: Run) -> str:
    action = run.action
    if action.errors:
        return f"it failed: {prose.clipped(action.errors.splitlines()[0], LONGEST_ERROR)}"
    if action.outcome == "ok":  # what follows a check hides its status
        return "no error was seen" if re.search(r"[|;\n]", action.text) else "it passed"
    return "it failed" if action.outcome == "failed" else "its outcome is not known"


def _without_arguments(step: Step) -> str:
    return " ".join(w for w in step.words[: step.start + len(step.name)] if "=" not in w)


def _in_its_folder(step: Step, text: str) -> str:
    is_below_root = step.folder and step.is_inside
    return prose.one_line(f"cd {step.folder} && {text}" if is_below_root else text)
