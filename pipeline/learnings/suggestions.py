"""Likely decisions in past chats. Cue words are mostly wrong, so a person has to accept each."""

import re
from collections.abc import Iterator

from pipeline.archive import store
from pipeline.learnings import deciding, stored, triggers
from pipeline.learnings.deciding import Evidence, Suggestion
from pipeline.model.learning import KnownLearning, Learning
from pipeline.model.session import Exchange
from pipeline.privacy.admit import admit_learning
from pipeline.privacy.scope import Scope, visible_projects

_RULE = re.compile(
    r"(?i)^(?:(?:ok|okay|yes|no|also|and|but|please|we|you|should|must),? )*(?:always|never) "
    r"(?!mind)|\b(?:from now on|going forward|in (?:the )?future,|as a rule|by convention"
    r"|we (?:have )?(?:decided|agreed|chose|settled on|prefer|always|never|don't use|do not use)"
    r"|we've decided|^we use\b|let's (?:go with (?!option|\w\b)|stick (?:to|with)|standardi[sz]e)"
    r"|i (?:always )?prefer)"
)
_LONGEST_TYPED = 1000  # characters; a longer prompt is mostly pasted
_LONGEST = 300


def suggest(scope: Scope) -> Iterator[Suggestion]:
    """Answered questions first, then what sounds like a rule; the newest of each first."""
    known = [learning._replace(replaced_by="") for learning in stored.current(scope)]
    projects = visible_projects(scope)
    found = [
        (Learning((exchange.time or session.started)[:10], *texts), evidence, session.id)
        for session in store.sessions()
        if session.project in projects
        for exchange in session.exchanges
        if {"learned", "sensitive"}.isdisjoint(exchange.marks)
        for evidence, texts in _candidates(exchange)
    ]
    found.sort(key=lambda one: (one[1] == "choice", one[0].date), reverse=True)
    for candidate, evidence, session_id in found:
        learning = admit_learning(candidate)
        match = deciding.closest(learning, known, scope.settings.duplicate_threshold)
        if match.verdict.outcome != "duplicate":
            known.append(KnownLearning.of(learning, "private"))
            yield Suggestion(learning, evidence, session_id)


def _candidates(exchange: Exchange) -> Iterator[tuple[Evidence, tuple[str, str]]]:
    for kind, text in exchange.notes:
        question, _, answer = text.partition("\n")
        if kind == "choice" and question and answer and len(text) <= 2 * _LONGEST:
            yield "choice", (question, answer.removesuffix(" (Recommended)"))
    words = exchange.own_words
    if len(words) > _LONGEST_TYPED or triggers.dictated_in(words):
        return
    for line in triggers.prose_lines(words):
        for sentence in re.split(r"(?<=[.!?])\s+", line):
            is_whole = len(sentence.split()) > 3 and not sentence.endswith(("?", ":"))
            if is_whole and len(sentence) <= _LONGEST and _RULE.search(sentence):
                yield "rule", (deciding.DEFAULT_TOPIC, sentence)
