"""What is not worth telling a later chat: chores, test results, verdicts and small talk.

These rules know English only. Text in other languages is judged by its length alone.
"""

import re

from pipeline.views.index.english import FUNCTION_WORDS, without_contractions
from pipeline.views.index.prose import word_count

_CHORES = """
    ok okay yes yeah yep yup nope sure please pls thanks thank thx great good nice cool perfect
    awesome fine lgtm right sorry hi hello hey well news

    continue proceed go going ahead next now let lets try undo revert keep start stop wait finish
    back still already currently maybe actually really probably quick quickly

    one two three first last second option rest everything something anything thing things stuff
    another new following necessary needed minor way effort task tasks

    sounds look looks like work works worked get getting got give tell show showing see take make
    want need think know use add added update updated create open draft write put help implement
    plan verify complete completely successfully properly correctly comprehensive

    git gh commit commits committed push pushed pull merge merged rebase squash stash amend conflict
    conflicts resolve resolved pr prs branch branches main master origin local current latest recent
    change changes changed diff status message description summary summarize summarise link init
    initial wip code file files repo

    run ran running rerun test tests testing lint linter linting fmt format formatting ci build
    clean check checks recheck double npm pnpm yarn mise cargo pytest pass passing fail fails failed
    failing failure failures broken error errors warning warnings issue issues problem root cause
    found fix fixes fixed address addressed review reviews comment comments feedback thoughts
"""
# A prompt made of nothing else asks for a chore, agrees, or points at something on the screen.
_CHORE_WORDS = FUNCTION_WORDS.union(_CHORES.split())
_VERDICT_REQUEST = (
    r"(?i)\b(?:(?:review|summari[sz]e|look (?:at|over)|check) (?:\w+ ){0,3}"
    r"(?:changes?|branch|pr|diff|commits?|pull request)\b|code.review|commit message"
    r"|\bpr (?:summary|description|comments|feedback)"
    r"|summary for the pr|review comments|review (?:\w+ )?together|reviewing http)"
)
_STATUS = (
    r"(?i)\b(?:tests?|checks|lint(?:er|ing)?|build|ci|suite|everything|compiles?)\b.{0,40}"
    r"\b(?:pass(?:es|ed|ing)?|clean(?:ly)?|green|succe\w+|happy|resolved|been fixed)\b"
    r"|\b\d+ (?:passed|failed|issues)\b"
    r"|\b(?:lgtm|looks? good|ready (?:to|for) (?:merge|commit|review)|no (?:blocking )?issues)\b"
    r"|^\W*(?:committed|pushed|merged|rebased|approved)\b|\b(?:committed and pushed|pushed to)\b"
)
_SMALL_TALK = (
    r"(?i)^\W*(?:(?:ah|oh|sorry|got it|let's|i'll|i will|would you|do you want|based on my)\b"
    r"|you(?:'re| are) (?:absolutely |totally )?(?:right|correct|welcome)|no response"
    r"|(?:now )?i (?:now )?(?:have (?:a|all|enough|the)|see|understand|can see|apologi[sz]e)\b"
    r"|(?:good|great|excellent|nice|fair) (?:catch|question|point|idea|call|find|observation)"
    r"|(?:this|that)(?: is|'s) a (?:good|great)|here(?:'s| is| are)\b"
    r"|(?:i found the \w+|the (?:\w+ ){0,2}(?:is|are) (?:now )?(?:complete|done|ready))\W*$)"
    r"|\bhere(?:'s| is| are) (?:a|the|what|how|my)\b|\blet me\b"
)
# What is done once, and leaves nothing to keep to.
_ACT = (
    r"(?:force.?push|push(?! notif)|commit|amend|rebase|squash|stash|cherry.pick|re-?run|proceed"
    r"|go ahead|(?:open|create|close|delete|merge) (?:\w+ ){0,3}(?:pr|pull request|branch|worktree)"
    r"|(?:run|retry|restart|kill|deploy|publish|continue|abort|cancel|discard|overwrite|pull|merge)"
    r"(?=\W*$| (?:it|this|that|now|anyway|the (?:\w+ )?(?:changes|tests|command|server))\b))"
    r"(?![\w-])"
)
_ASKS_LEAVE = (
    r"(?i)(?:\b(?:(?:shall|should|can|may) i|me to|(?:ok(?:ay)?|ready|safe) (?:for me )?to)"
    rf"|(?:^|[.:;—] )(?:do you want to)?) ?(?:also |now |just )?{_ACT}[^.]*\?"
)
_GIVES_LEAVE = rf"(?i)(?:yes|no|ok(?:ay)?|sure)\W+(?:please |don't |do not |just )?{_ACT}"
_FROM_NOW_ON = r"(?i)\b(?:always|never|every|each|whenever|by default|from now on|automatic\w*)\b"
_CARRIES_ON = (
    r"(?i)^\W*(?:but|and|also|or|so|hm+|no|yes|yeah|just|continue|regarding|it|its|they|both|now it"
    r"|\d)\b|\boption [0-9a-d]\b|(?<!\w)#\d\b"
)
_POINTS = r"(?i)\b(?:this|that|these|those|it|them|they|there|here|above|same|too|other|both)\b"
SELF_EXPLAINING = 7  # subject words, among which a pronoun probably finds what it stands for


def is_chore_word(word: str) -> bool:
    return word.lower() in _CHORE_WORDS


def subject_words(text: str) -> list[str]:
    """The words that could say what a text is about."""
    words = re.findall(r"[^\W\d_]{2,}", without_contractions(text.lower()))
    return [word for word in words if word not in _CHORE_WORDS]


def subject_size(text: str) -> int:
    return word_count(" ".join(subject_words(text)))


def is_chore(prompt: str) -> bool:
    """Whether a prompt has no subject, as in "commit and push", "yes please" or "fix the tests"."""
    start = prompt[:300].lstrip()
    if start.startswith("!"):  # a shell command
        return True
    if start.startswith("/") or "://" in start:
        start = re.sub(r"^/\S+|https?://\S+", "", start)
    return not subject_words(start)


def is_chore_commit(subject: str) -> bool:
    routine = r"(?i)^merge |^fixup!|\baddress\b.*\b(?:feedback|comments)\b|\b(?:lint|gofmt|typo)\b"
    return is_chore(subject) or re.search(routine, subject) is not None


def asks_for_a_verdict(prompt: str) -> bool:
    """On the code as it was that day, which says nothing about it now."""
    return re.search(_VERDICT_REQUEST, prompt[:120]) is not None


def asks_leave(question: str) -> bool:
    """To do something once, as in "Shall I force-push?"."""
    return bool(re.search(_ASKS_LEAVE, question)) and not re.search(_FROM_NOW_ON, question)


def gives_leave(answer: str) -> bool:
    return bool(re.match(_GIVES_LEAVE, answer)) and not re.search(_FROM_NOW_ON, answer)


def leans_on_context(text: str) -> bool:
    """Whether it carries on from, or points at, something that a later reader will not see."""
    return re.search(_CARRIES_ON, text) is not None or (
        re.search(_POINTS, text) is not None and subject_size(text) < SELF_EXPLAINING
    )


def is_status(sentence: str) -> bool:
    return re.search(_STATUS, sentence) is not None


def is_small_talk(sentence: str) -> bool:
    return re.search(_SMALL_TALK, sentence.replace("’", "'")) is not None
