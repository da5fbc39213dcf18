"""Pitfalls: a command that failed for how it was called, and the corrected one that worked.

Only a retry of the same program counts. The next command that succeeds is mostly something else.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile, islice, pairwise, takewhile
from typing import NamedTuple

from pipeline.views.index import prose
from pipeline.views.index.commands import checks
from pipeline.views.index.commands.shell import Run, Step

RETRIES = 4  # commands, among which the correction is looked for
LONGEST_ERROR, LONGEST_COMMAND, MOST_CHANGED = 70, 90, 4

# The code is at fault, or the moment, and not the command.
_FINDING = re.compile(
    r"^\S+\.\w+[:(]\d+|FAIL|\b\d+ (?:failed|failing|errors?)\b|^(?:E  |panic:|Error:\s\s)|Assertion"
    r"|ERROR task failed|^make\S*: \*\*\* \["
)
_PASSING = re.compile(
    r"(?i)timed out|timeout\b(?!: command|$)"
    r"|^CONFLICT|\.lock\b|temporar|rate limit|tool_use_error|HTTP 5"
)
_MISSING_PATH = re.compile(
    r"(?i)no such file|cannot (?:access|open|find path)|can't (?:read|open)|pathspec|not under vers"
    r"|unknown revision|could not open"
)
_MISSING_PROGRAM = re.compile(r"command not found|is not recognized as|: not found$")
_OTHER_FINDINGS = "reported errors that it did not report"
_FILTERS = ("head", "tail", "grep", "tee", "wc", "sort", "cut", "Select-Object", "Select-String")
_MANGLED_CODE = re.compile(r"IndentationError|unexpected EOF|unterminated")
_DISCARDS = re.compile(
    r"""(?ix) (?:^|[\s/'"]) (?:
        rm | rmdir | del | rimraf | shred | dd | mkfs\S* | remove-item | sudo | p?kill(?:all)?
      | truncate | drop(?:db)? | -{0,2}delete | destroy | -{0,2}prune | purge | \S*reset | flush\w*
      | --(?:force\S* | hard | no-verify | overwrite | discard\S* | mirror | accept-data-loss)
      | --?(?:auto-approve | insecure | break-system-packages) | \S*(?:theirs | [X=]ours)
      | down\s.*-v\S*
      | git\s.*\b (?: clean | restore | checkout | stash | rebase | filter-\w+ | ours
                    | abort | amend | push\s.*\s\+\S+ )
      | (?:git|mv|cp|ln)\s(?:.*\s)? (?-i: -[a-z]*[fDM][a-z]* )
    ) (?![\w/.-])"""
)


class Pitfall(NamedTuple):
    position: int
    error: str  # as it reads in any session
    remedy: str = ""  # likewise; empty where this session found none
    text: str = ""


class Correction(NamedTuple):
    remedy: str
    failed: str
    worked: str


def pitfalls_in(runs: Sequence[Run]) -> Iterator[Pitfall]:
    """Each once. An error without its remedy shows that another session's pitfall recurred."""
    found: dict[str, Pitfall] = {}
    for number, run in enumerate(runs):
        error = run.action.errors.partition("\n")[0]
        if not error or _PASSING.search(error):
            continue
        signature = "" if _is_finding(error) else _masked(error)
        may_be_misused = signature or "lint" in run.action.text
        if may_be_misused and (correction := _correction(run, runs[number + 1 :])):
            remedy, failed, worked = correction
            cause = f"failed ({_brief(error)}). It worked" if signature else _OTHER_FINDINGS
            text = prose.one_line(f"{failed} {cause} {worked}.")
            found[signature or remedy] = Pitfall(run.position, signature or remedy, remedy, text)
        elif signature and not _MISSING_PATH.search(error):
            found.setdefault(signature, Pitfall(run.position, signature))
    return iter(found.values())


def _correction(run: Run, later: Sequence[Run]) -> Correction | None:
    suspects = _suspects(run)
    for retry in _retries(later):
        if not (suspects and _has_worked(retry, run)):
            continue
        changed = [step for step in retry.steps if step not in run.steps]
        for failed in (step for step in suspects if step not in retry.steps):
            for worked in changed:
                found = _compared(failed, worked, run.action.errors)
                is_passing = found and failed.folder == worked.folder and _works(failed, later)
                if found and _is_fit_to_offer(worked, found) and not is_passing:
                    return None if any(_discards_work(s, run) for s in changed) else found
    return None


@lru_cache(maxsize=16)
def _is_finding(error: str) -> bool:
    return _FINDING.search(error) is not None and "No module named" not in error


def _suspects(run: Run) -> list[Step]:
    """The steps that the error names; if none, the only one that does more than filter."""
    error = run.action.errors.partition("\n")[0]
    steps = [step for step in run.steps if step.name[0] not in ("echo", "printf")]
    by_program = [step for step in steps if error.startswith(f"{step.name[0]}: ")]
    named = [s for s in steps if any(_is_blamed(word, error) for word in s.words if word[2:])]
    working = [step for step in steps if step.name[0] not in _FILTERS]
    inline = [step for step in working if "\n" in step.words[-1] and _MANGLED_CODE.search(error)]
    found = inline or by_program or [step for step in named if step in working] or named
    return [step for step in found or working[: len(working) == 1] if not step.is_throwaway]


def _retries(later: Sequence[Run]) -> Iterator[Run]:
    """Not those sent together with it, nor after an edit, which may be what mended it."""
    unedited = takewhile(lambda run: not run.is_edit, later)
    commands = (run for run in unedited if run.action.kind == "command")
    return islice(dropwhile(lambda run: run.action.parallel, commands), RETRIES)


def _has_worked(retry: Run, run: Run) -> bool:
    """A test that it got as far as running may still fail."""
    outcome, errors = retry.action.outcome, retry.action.errors
    if not errors:
        return outcome == "ok"
    first = run.action.errors.partition("\n")[0]
    is_another = first.split(" ", 1)[-1] not in errors
    return is_another and _is_finding(errors.partition("\n")[0])


def _works(failed: Step, later: Sequence[Run]) -> bool:
    """Then it was not the command's fault, or what it lacked has been installed."""
    clean = (run for run in later if run.action.outcome == "ok" and not run.action.errors)
    return any(failed in run.steps for run in clean if failed.text in run.action.text)


def _discards_work(step: Step, run: Run) -> bool:
    """Apart from tidying that the failed command did too."""
    is_old = step.words in (each.words for each in run.steps)
    return not is_old and _DISCARDS.search(step.text) is not None


def _is_fit_to_offer(worked: Step, correction: Correction) -> bool:
    has_gap = re.search(r"\[(?:REDACTED|PRIVATE|ERASED)\]", correction.worked)
    is_short = max(len(correction.failed), len(correction.worked)) <= LONGEST_COMMAND
    is_a_look = not {"--help", "help", "-h", "--version"}.isdisjoint(worked.words)
    return is_short and not (has_gap or is_a_look or _DISCARDS.search(worked.text))


def _compared(failed: Step, worked: Step, errors: str) -> Correction | None:
    """What was changed, if that can be what this error was about."""
    is_finding = _is_finding(errors.partition("\n")[0])
    if failed.name == worked.name and (moved := _in_another_folder(failed, worked, errors)):
        is_rerooted = failed.words != worked.words and checks.kind_of(failed) == "lint"
        return moved if is_rerooted or not is_finding else None
    if is_finding:
        return None
    return _from_a_file(failed, worked, errors) or _with_other_words(failed, worked, errors)


def _in_another_folder(failed: Step, worked: Step, errors: str) -> Correction | None:
    """Not for a file that was looked for in the wrong place, which says nothing of the next."""
    if failed.folder == worked.folder or not worked.is_inside:
        return None
    old, new = ([_leaf(word) for word in step.words] for step in (failed, worked))
    if old != new:
        return None
    is_about_a_file = _MISSING_PATH.search(errors) and not (
        checks.kind_of(failed) and failed.is_inside
    )
    if is_about_a_file or "cd:" in errors or not (len(old) > 1 or checks.kind_of(failed)):
        return None
    name = _cut(failed, ())
    place = f" in {failed.folder}" if failed.is_inside else " outside the repository"
    where = place if failed.folder else ""
    worked_in = f"after `cd {worked.folder}`" if worked.folder else "from the repository root"
    return Correction(f"{failed.name[0]} {worked_in}", f"`{name}`{where}", worked_in)


def _from_a_file(failed: Step, worked: Step, errors: str) -> Correction | None:
    """Some shells mangle code that is given on the command line."""
    *start, code = failed.words
    is_inline = start[-1:] in (["-c"], ["-e"]) and "\n" in code and _MANGLED_CODE.search(errors)
    program, other = (step.name[0].rstrip("0123456789.") for step in (failed, worked))
    is_script = any(re.search(r"\.\w{1,3}['\"]?$", word) for word in worked.words[1:2])
    if is_inline and program == other and is_script:
        inline = f"`{failed.name[0]} {start[-1]}` with several lines"
        return Correction(f"{program} script", inline, "with the code in a script file")
    return None


def _with_other_words(failed: Step, worked: Step, errors: str) -> Correction | None:
    """Another option, script, program or way of starting it."""
    if failed.name[0] != worked.name[0] and failed.words[-1] != worked.words[-1]:
        return None
    old, new = ((*step.setup, *step.words) for step in (failed, worked))
    dropped, added = [w for w in old if w not in new], [w for w in new if w not in old]
    blamed = [word for word in dropped if _is_blamed(word, errors)]
    is_alike = 2 * (len(old) - len(dropped)) >= len(old) and len(added) <= MOST_CHANGED
    if _is_started_otherwise(failed, worked, errors):
        is_remedy = True
    elif failed.name[0] != worked.name[0] or _MISSING_PATH.search(errors):
        is_remedy = False
    elif options := [word for word in blamed if word.startswith("-")]:
        is_remedy, dropped = failed.name == worked.name, options
        added = [word for word in added if word.startswith("-")]
        added = added if len(added) == 1 else []  # more are for something else
    elif failed.name != worked.name:
        is_remedy = failed.name[-1] in blamed and is_alike and failed.name[:-1] == worked.name[:-1]
    else:
        # BSD's `sed -i` wants an empty word after it.
        is_option_added = any(word.startswith(("-", "''")) for word in added)
        is_remedy = is_option_added and is_alike and not dropped
    if not is_remedy:
        return None
    about = [word for word in old if word in new and _is_blamed(word, errors) and "/" in word]
    shown = [*added, *(before for before, word in pairwise(new) if word == "''")]
    how = f"as `{_cut(worked, shown)}`" if added else f"without `{' '.join(dropped)}`"
    remedy = " ".join([*failed.name, *re.findall(r"\w+", " ".join(added or dropped))])
    return Correction(remedy, f"`{_cut(failed, [*dropped, *about[:1]])}`", how)


def _is_started_otherwise(failed: Step, worked: Step, errors: str) -> bool:
    """With the same arguments: as `uv run pytest`, after `source`, or as `python3` for `python`."""
    old, new = ((step.setup, step.words[: step.start + 1]) for step in (failed, worked))
    if old == new or failed.words[failed.start + 1 :] != worked.words[worked.start + 1 :]:
        return False
    if failed.name == worked.name:
        return failed.name[0] not in _FILTERS
    is_missing = _MISSING_PROGRAM.search(errors) and _is_blamed(failed.name[0], errors)
    return bool(is_missing and failed.words[failed.start + 1 :])


def _is_blamed(word: str, errors: str) -> bool:
    """Whether the error names it, as `illegal option -- A` names `-A`."""
    bare = word.strip("\"'").partition("=")[0].lstrip("-")
    bare = bare.removeprefix("./") if bare.strip("./") else bare
    is_bundle = "-- " in errors and re.fullmatch(r"-[A-Za-z]{2,4}", word)
    names = (name for name in (bare, *(bare if is_bundle else ())) if name and name in errors)
    return any(re.search(rf"(?<!\w){re.escape(name)}(?![\w-])", errors) for name in names)


def _cut(step: Step, wanted: Sequence[str]) -> str:
    """Its name and these words, with a mark where others are left out."""
    named = step.start + len(step.name)
    kept = [
        word if word in wanted or (number < named and "=" not in word) else "…"
        for number, word in enumerate(step.words)
    ]
    text = re.sub(r"…(?: …)+", "…", " ".join(kept)).removesuffix(" …").removeprefix("… ")
    return " && ".join([*(each for each in step.setup if each in wanted), text])


def _leaf(word: str) -> str:
    return re.sub(r".*[/\\](?=[^/\\.])", "", word.strip("\"'"))


def _masked(error: str) -> str:
    """Without what differs from one time to the next."""
    error = re.sub(r"^\S*(?:sh|\(eval\)):(?: line)? ?\d*:? ", "", error)
    return re.sub(r"\S*[/\\]\S*|\b[0-9a-f]{7,}\b|\d+", "_", error)[:120]


def _brief(error: str) -> str:
    error = re.sub(r"^(?:\S*(?:sh|\(eval\)):(?: line)? ?\d*:|(?i:error|fatal):) +", "", error)
    error = re.sub(r"(?:\S*[/\\]){2,}\S*?(?=:?(?: |$))", "…", error)
    return prose.clipped(error, LONGEST_ERROR).rstrip(".").replace("… …", "…")
