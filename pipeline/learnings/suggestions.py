"""Likely decisions in past chats. Cue words are mostly wrong, so a person has to accept each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from pipeline.archive import store
from pipeline.learnings import deciding, stored, triggers
from pipeline.learnings.compare.contrast import jaccard
from pipeline.learnings.compare.wording import is_number, normal_set, wording_of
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
# A request about how to work. Most other sentences that recur are routine, or pasted.
_REQUEST = re.compile(
    r"(?i)^(?:(?:ok|okay|yes|no|also|and|but|please|again|can|could|we|you|let's),? )*"
    r"(?:(?:don'?t|do not) (?!know|think|see|worry|understand)|(?:avoid|stop|use|prefer|keep"
    r"|make sure|ensure|remember to|should|must|only|add|write|run|follow|ask) )"
    r"(?!.*\bfor now\b)"
)
_POLITE = normal_set("can could let ok okay yes again")
_LONGEST_TYPED = 1000  # characters; a longer prompt is mostly pasted
_LONGEST = 300
_ALIKE = 0.5  # of their words, for two sentences to be one request


class Candidate(NamedTuple):
    time: str
    learning: Learning
    evidence: Evidence | None  # none if it counts only when it is repeated
    session: str
    sessions: int = 1


def suggest(scope: Scope) -> Iterator[Suggestion]:
    """What was asked for in several sessions, answered questions, then what sounds like a rule."""
    known = [learning._replace(replaced_by="") for learning in stored.current(scope)]
    found = sorted(_candidates(scope), reverse=True, key=lambda each: each.time)
    groups = _grouped([each for each in found if each.evidence != "choice"])
    repeated = [
        group[0]._replace(evidence="repeated", sessions=sessions)
        for group in groups
        if (sessions := len({each.session for each in group})) > 1
    ]
    choices = (each for each in found if each.evidence == "choice")
    once = (group for group in groups if len({each.session for each in group}) == 1)
    rules = (each for group in once for each in group if each.evidence)
    for each in chain(sorted(repeated, key=lambda each: -each.sessions), choices, rules):
        assert each.evidence
        learning = admit_learning(each.learning)
        match = deciding.closest(learning, known, scope.settings.duplicate_threshold)
        if match.verdict.outcome != "duplicate":
            known.append(KnownLearning.of(learning, "private"))
            yield Suggestion(learning, each.evidence, each.session, each.sessions)


def _candidates(scope: Scope) -> Iterator[Candidate]:
    projects, seen = visible_projects(scope), set()
    for session in (each for each in store.sessions() if each.project in projects):
        for ref in session.refs():
            time = ref.exchange.time or session.started
            is_new = ref.identity not in seen  # a fork's copy was not said again
            seen.add(ref.identity)
            if is_new and {"learned", "sensitive"}.isdisjoint(ref.exchange.marks):
                for evidence, texts in _said_in(ref.exchange):
                    yield Candidate(time, Learning(time[:10], *texts), evidence, session.id)


def _said_in(exchange: Exchange) -> Iterator[tuple[Evidence | None, tuple[str, str]]]:
    for kind, text in exchange.notes:
        question, _, answer = text.partition("\n")
        if kind == "choice" and question and answer and len(text) <= 2 * _LONGEST:
            yield "choice", (question, answer.removesuffix(" (Recommended)"))
    words = exchange.own_words
    if len(words) > _LONGEST_TYPED or triggers.dictated_in(words):
        return
    for line in triggers.prose_lines(words):
        for sentence in re.split(r"(?<=[.!?])\s+", line):
            if len(sentence.split()) < 4 or len(sentence) > _LONGEST or sentence.endswith(":"):
                continue
            if _RULE.search(sentence) and not sentence.endswith("?"):
                yield "rule", (deciding.DEFAULT_TOPIC, sentence)
            elif _REQUEST.search(sentence):
                yield None, (deciding.DEFAULT_TOPIC, sentence)


def _grouped(candidates: list[Candidate]) -> list[list[Candidate]]:
    """Each with those that ask for the same as an earlier one in the list."""
    groups: list[list[Candidate]] = []
    having: defaultdict[str, list[list[Candidate]]] = defaultdict(list)
    for each in candidates:
        terms = sorted(wording_of(each.learning.decision).terms - _POLITE)
        near = chain.from_iterable(having[term] for term in terms)
        if group := next((one for one in near if _ask_the_same(one[0], each)), None):
            group.append(each)
        else:
            groups.append([each])
            for term in terms:
                having[term].append(groups[-1])
    return groups


def _ask_the_same(*both: Candidate) -> bool:
    a, b = (wording_of(each.learning.decision) for each in both)
    is_turned = a.denied & b.terms != b.denied & a.terms or any(map(is_number, a.terms ^ b.terms))
    ours, theirs = a.terms - _POLITE, b.terms - _POLITE
    return len(ours & theirs) > 1 and jaccard(ours, theirs) >= _ALIKE and not is_turned
