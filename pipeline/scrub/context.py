"""The reader that starts from the value: a word that looks like a secret, judged by its context.

The rules know particular labels, commands and vendors. This weighs what holds for all of them: how
the word looks, what it is called, what was last spoken of, and the place that it stands in.
"""

from collections.abc import Iterator
from typing import NamedTuple

from pipeline.scrub.candidates import Looks, candidates
from pipeline.scrub.model import Value, regex
from pipeline.scrub.prose import is_pointed_at
from pipeline.scrub.topics import NO_SECRETS, SECRETS, first_topic, last_topic, topics_of
from pipeline.scrub.values import line_before
from pipeline.scrub.vocabulary import ABOUT, GRAMMAR, OTHER_THINGS, QUALIFIER
from pipeline.scrub.words import MARKER, is_unguessable, words_of

_BEHIND, _AHEAD, _MOST_LINES = 200, 60, 3
_CLOSE = 70  # characters from a topic to a value that could be something else
_ID_LENGTHS = (36, 40)  # of a UUID and a commit

_OWN_NAME = r"""([\w.-]+)["'\]]{0,2} {0,20}(?:=>|:=|[=:]) {0,20}[bru]?["'`]?$|--([\w-]+) ["']?$"""
_PROMPT = r"(?:PS )?\S{0,40} ?[$%>#❯] \S|\$\w"
_CALL = r"""(\w+)\((?:[^()]*, ?)?(?:\w+[=:] ?)?[bru]?["']$"""
_LOOKS_UP = r"(?:get|find|fetch|load|retrieve|delete|remove|open|search|doc|ref|select|update)"
_AFTER_AN_ACCOUNT = (
    r"(?i)(?:\b(?:admin\w*|root|user\w*|login|sa|guest|deploy|postgres)|\w@[a-z][\w.-]*)"
    r"""(?:[ :=,]+[\w.@=-]+)?["'`]?(?: ?[/:,|] ?| (?:and |with |using )?)["'`]?$"""
)
_AS_THE_PASSWORD = r".{0,30}\b(?:as|is|for) (?:the|my|our|your) (?:\w+ ){0,2}(?:password|pw)\b"
_AS_THE_SECRET = r"""["'`]? as (?:the|my|our|your) (?:\w+ ){0,2}(?:token|secret|(?i:api) key)\b"""
_WITH_AN_ACCOUNT = r"\b(?:with|as|using) (?:root|admin|user \S+) (?:and|with) $|/user:\S+ $"
_HEADING = r"(?i)  (?:pass(?:word)?|secret|token|api.?key)(?:  |\s*$)"
# What leads from a secret to another: "the new one is", or to its next part or line.
_ANOTHER = r"[^\n]{0,30}\b(?:new|other|old|second|current) (?:one|value) (?:is|was)? ?:? ?[\"'`]?"
_NEXT_PART = r"[:|][\w:|]{0,12}"
_ONE_MORE = {
    "generated": rf"{_ANOTHER}|{_NEXT_PART}|\r?\n",
    "hash": rf"{_ANOTHER}|{_NEXT_PART}",
    "password": _ANOTHER,
    "numbered": _ANOTHER,
}
_IN_A_BLOCK = r"[A-Za-z0-9+/]{60}\s+\Z"  # as of a certificate, where any word turns up by chance
_OPERAND = r"(?:[0-9]+[a-z]*|[A-Za-z][a-z_-]*(?:[A-Z][a-z]*)?[0-9]*)"
_FORMULA = rf"(?:&|(?=[a-z0-9])){_OPERAND}(?:[*+&^%@]{_OPERAND})*"  # `a1*b2+c3`, `ann@Server01`
_GENERATOR = r"\brand\b|random|token_hex|pwgen|genkey|keygen|generate"


class _Word(NamedTuple):
    value: Value
    before: str  # a few lines, back to the last secret at most
    topic: str  # what was last spoken of there: a topic, or nothing
    distance: int  # how many characters ago


class Suspect(NamedTuple):
    start: int
    end: int
    kind: str
    is_doubtful: bool  # it could be a commit, or nothing but its place speaks for it


def secrets_in_context(text: str) -> Iterator[Suspect]:
    previous = 0
    for start, end, looks in candidates(text):
        lead, rest = line_before(text, start), text[end : end + _AHEAD].partition("\n")[0]
        name = _own_name(lead)
        if _is_something_else(name, lead):
            continue
        quote = lead[-1] if lead.endswith(("'", '"', "`")) else ""
        value = Value(text[start:end], "nearby", quote, name, lead, rest)
        *earlier, before = MARKER.split(text[max(start - _BEHIND, previous) : start])
        follows_a_secret = bool(earlier) or start - _BEHIND < previous > 0
        before = "\n".join(before.split("\n")[-_MOST_LINES - 1 :])
        word = _Word(value, before, *last_topic(before))
        if follows_a_secret and regex(_ONE_MORE[looks]).fullmatch(before):
            is_secret = True
        elif regex(_IN_A_BLOCK).search(before[-80:]):
            is_secret = False
        else:
            is_secret = _TESTS[looks](word) or _is_under_a_heading(text, start, lead)
        if is_secret:
            kind = "key" if looks in ("generated", "hash") else "password"
            yield Suspect(start, end, kind, _is_doubtful(word, looks))
            previous = end


def _is_doubtful(word: _Word, looks: Looks) -> bool:
    value = word.value
    if looks == "generated" or _is_named(value) or _command(word):
        return False
    if looks == "hash":
        return len(value.text) in _ID_LENGTHS
    return not (word.topic or _follows_an_account(value) or is_unguessable(value.text))


def _generated_is_secret(word: _Word) -> bool:
    value = word.value
    if _is_named(value):
        return True
    if word.topic == "row" and len(value.text) >= 32:  # Azure's secrets are "primary keys"
        return True
    if word.topic in NO_SECRETS or _is_public_output(word):
        return False
    if word.topic or first_topic(value.rest) in SECRETS:
        return True
    is_given = len(value.name) > 2 or _is_argument(value) or bool(_command(word))
    return (is_given and len(value.text) >= 20) or _is_made(word)


def _hash_is_secret(word: _Word) -> bool:
    value = word.value
    if value.name.lower() == "key" or _is_public_output(word):  # the rule for that label decides
        return False
    if _is_named(value) or _is_made(word):
        return True
    if word.topic in NO_SECRETS:
        return False
    if command := _command(word):
        return last_topic(command)[0] in SECRETS
    if _is_assigned(value):  # other lengths are those of commits, digests and ids
        has_comment = first_topic(value.rest) in SECRETS
        return has_comment or (value.name.isupper() and len(value.text) in (32, 48))
    if regex(_AS_THE_SECRET).match(value.rest):
        return True
    if word.topic == "account" and word.distance < 3 and _is_command(value.lead):
        return True
    if len(value.text) in _ID_LENGTHS and (_is_prose(value.lead) or _starts_a_row(value)):
        return False  # the rules weigh these in English, and a log of commits has one on each row
    return word.topic in SECRETS and word.distance < _CLOSE and _is_shown(word)


def _password_is_secret(word: _Word) -> bool:
    value = word.value
    if _is_a_formula(word):
        return False
    if word.topic in NO_SECRETS:
        if word.distance < _CLOSE and not _follows_an_account(value):
            return False
    elif word.topic or first_topic(value.rest) in ("password", "account"):
        return True
    is_in_a_row = bool(value.lead.strip()) and not _is_prose(value.lead)
    return bool(value.name or is_in_a_row or _follows_an_account(value) or _command(word))


def _numbered_is_secret(word: _Word) -> bool:
    value = word.value
    if _is_assigned(value):
        return "password" in topics_of(value.name) or "cred" in value.name.lower()
    if regex(_AS_THE_PASSWORD).match(value.rest):
        return True
    if word.topic == "password":
        return bool(_command(word)) or (word.distance < _CLOSE and _is_shown(word))
    if word.topic == "account" and regex(r"\w:$").search(value.lead):
        return True
    if regex(_WITH_AN_ACCOUNT).search(value.lead[-60:]):
        return True
    is_given = value.quote and regex(_CALL).search(value.lead[-120:])
    return bool(is_given or word.topic == "account") and _follows_an_account(value, closely=True)


_TESTS = {
    "generated": _generated_is_secret,
    "hash": _hash_is_secret,
    "password": _password_is_secret,
    "numbered": _numbered_is_secret,
}


def _own_name(lead: str) -> str:
    """The name that the value is assigned to or labelled with. `value` itself is none."""
    match = regex(_OWN_NAME).search(lead[-80:])
    name = match[1] or match[2] if match else ""
    return "" if name.lower() in ("value", "data", "default") else name


def _is_something_else(name: str, lead: str) -> bool:
    """As after `client_id=`, "the commit is" and `getUser(`, and in an address."""
    if regex(r"(?:://|\bwww\.)\S*$").search(lead):
        return True
    if name:
        *others, last = [word for word in words_of(name) if word not in QUALIFIER] or [""]
        is_secret_code = last == "code" and first_topic(" ".join(others)) in SECRETS
        return (last in ABOUT or last in OTHER_THINGS) and not is_secret_code
    if call := regex(_CALL).search(lead[-120:]):
        return bool(regex(_LOOKS_UP).match(call[1])) and "," not in call[0]
    words = words_of(lead[-40:])[-2:]
    subject = words if words[-1:] in (["is"], ["was"]) else {*words[-1:]} - {"type"}
    return not OTHER_THINGS.isdisjoint(subject) and not regex(r"[,/|] ?\W?$").search(lead)


def _is_under_a_heading(text: str, start: int, lead: str) -> bool:
    """Whether it is in the column of secrets, in a table that spaces align."""
    if not lead.endswith("  ") or not lead.strip():
        return False
    above = text[max(start - 1000, 0) : start].rpartition("\n\n")[2].split("\n")[:-1]
    return any(regex(_HEADING).match(line, len(lead) - 2) for line in above)


def _is_a_formula(word: _Word) -> bool:
    """Whether it is names and numbers with operators, where nothing suggests a password."""
    value, topics = word.value, {word.topic, first_topic(word.value.rest)}
    if topics & {"password", "account"} or _is_named(value) or _follows_an_account(value):
        return False
    return value.lead.endswith((" ", "(", "[")) and bool(regex(_FORMULA).fullmatch(value.text))


def _is_named(value: Value) -> bool:
    return last_topic(value.name)[0] in SECRETS


def _is_assigned(value: Value) -> bool:
    """Whether its name is that of a setting, and not the last word of a sentence."""
    in_a_sentence = regex(r"""(?:\S +|[^\0-~])[\w.-]+ ?: ?["'`]?$|["'`][\w.-]+:$""")
    return bool(value.name) and not in_a_sentence.search(value.lead[-80:])


def _is_shown(word: _Word) -> bool:
    """Whether the sentence presents the value. In another language, closeness has to do."""
    sentence = word.before[-word.distance - 12 :]
    is_foreign = not sentence.isascii() or (not _is_prose(sentence) and word.distance < 20)
    return is_pointed_at(word.value) or is_foreign


def _starts_a_row(value: Value) -> bool:
    return not value.lead and bool(regex(r"\s+\w").match(value.rest))


def _is_prose(line: str) -> bool:
    return not GRAMMAR.isdisjoint(line.lower().split())


def _is_argument(value: Value) -> bool:
    follows_a_program = value.lead.endswith((" ", '"', "'")) and _is_command(value.lead)
    return follows_a_program or bool(regex(_CALL).search(value.lead[-120:]))


def _is_command(line: str) -> bool:
    has_a_program = regex(r"[a-z./~][\w./-]* [^:=]").match(line) and not _is_prose(line)
    return bool(has_a_program or regex(_PROMPT).match(line))


def _follows_an_account(value: Value, *, closely: bool = False) -> bool:
    account = regex(_AFTER_AN_ACCOUNT).search(value.lead[-80:])
    is_loose = regex(r"\w $").search(value.lead) and "@" not in value.lead
    return bool(account and not (closely and is_loose))


def _command(word: _Word) -> str:
    """The command that printed the value, if it is alone on its line below one."""
    is_first = regex(r"""\s*(?:\d\) )?["']?""").fullmatch(word.value.lead)
    if not is_first or not regex(r"""["']?%?\s*""").fullmatch(word.value.rest):
        return ""
    return next(filter(_is_command, reversed(word.before.split("\n")[:-1])), "")


def _is_made(word: _Word) -> bool:
    return bool(regex(_GENERATOR).search(_command(word)))


def _is_public_output(word: _Word) -> bool:
    return "public" in topics_of(_command(word))
