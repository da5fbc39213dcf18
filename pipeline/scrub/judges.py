"""Deciding whether a value is a secret: eager with passwords, stricter with tokens and keys."""

import binascii
from collections.abc import Callable

from pipeline.scrub.model import Value, regex
from pipeline.scrub.references import is_expression, is_placeholder, is_reference
from pipeline.scrub.vocabulary import MESSAGE, ORDINARY
from pipeline.scrub.words import is_mixed, is_random, longest_run, words_of

Judge = Callable[[Value], bool]

_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_PUBLIC = (
    r"(?i:sha(?:1|256|384|512)[-:]|md5:)|ssh-|ecdsa-|AAAA[BCE]|pk[_-]|age1|MII|MFkw|MIGf|data:"
    r"|(?:msg|req|toolu|call|chatcmpl|cus|price|prod|sub|evt|pi|ch|run|thread|asst|i|vol)[_-]"
)
_MADE_UP = r"(?i)secret|fake|dummy|test|hunter|^(?:my|super|top|dev|abc|some)"
_INFLECTED = r"(?i)[a-z-]{2,}(?:ed|ing|ly|[ai]ble|less|ive|tions?|ment|ous|ory|ful|al|ent|ity|'t)"


def _random(value: Value) -> bool:
    has_digits_inside = regex(r"[A-Z][0-9][A-Z]").search(value.text) and value.text.isalnum()
    return (bool(has_digits_inside) or is_random(value.text)) and not is_placeholder(value.text)


def _vendor(value: Value) -> bool:
    """What follows a prefix that people also put before made-up and shortened tokens."""
    body, run = value.text, longest_run(value.text)
    if is_placeholder(body) or (len(body) < 12 and value.rest.startswith(("...", "…", "**"))):
        return False
    is_numbered = regex(r"(?:^|[a-zA-Z_-])(?!20[0-3][0-9]\b)[0-9]{3,}$|[0-9]{6}|^[0-9]{3,}-[0-9]").search(body)
    return len(run) >= 16 or bool(is_numbered) or (len(run) >= 6 and is_random(run)) or (
        len(body) >= 20 and is_random(body)
    )


def _password(value: Value) -> bool:
    text = value.text
    if is_reference(text) or is_expression(value) or _repeats_name(value):
        return False
    if " " in text:
        return _is_passphrase(value)
    if value.setting == "nearby":
        return _looks_made(value) or (bool(value.quote) and _is_unusual_word(value))
    if value.setting == "stated":
        return _looks_made(value) or _is_unusual_word(value) or regex(r"\d{4,}$").match(text) is not None
    if value.quote and value.setting != "loose":
        return len(text) > 1 and not (text.istitle() and text.lower() in ORDINARY)
    if text.replace(".", "").isdigit():
        return len(text) >= 3
    if _is_variable(value):
        return False
    if value.setting in ("tight", "argument"):
        return len(text) > 1
    return is_mixed(text) or _is_drawn(text, 8) or _is_unusual_word(value)


def _short_password(value: Value) -> bool:
    """After `pass` or `pw`, which also begin test results and the stages of compilers."""
    if value.setting in ("stated", "nearby") or not value.quote:
        is_plain = value.setting in ("tight", "argument") and len(value.text) > 3
        return (is_plain or _looks_made(value)) and _password(value)
    return " " not in value.text and value.text.lower() not in ORDINARY and _password(value)


def _secret(value: Value) -> bool:
    """After a name such as `api_key`: as a password, but a plain word must be clearly assigned."""
    text = value.text
    if not _password(value) or (" " in text and value.setting not in ("tight", "spaced")):
        return False
    if value.setting == "nearby":
        return _key(value)
    if value.setting in ("tight", "argument") or (value.quote and value.setting != "stated"):
        return not text.isdigit() or len(text) >= 4
    if value.setting == "colon" and value.name.isupper() and "_" in value.name:
        return True
    return _looks_made(value) or _is_drawn(text, 12) or (text.isdigit() and len(text) >= 6)


def _token(value: Value) -> bool:
    """After `token`, which parsers and language models also use for a word of their input."""
    text = value.text
    if " " in text or not _secret(value):
        return False
    if text.replace(".", "").isdigit():
        return len(text) >= (5 if value.setting == "tight" else 8)
    is_setting = value.setting == "tight" and not _is_in_call(value)
    return is_setting or is_mixed(text) or _is_drawn(text, 8) or bool(regex(_MADE_UP).search(text)) or len(longest_run(text)) >= 16


def _key(value: Value) -> bool:
    """After a name such as `key`, which mostly holds no secret: the value must look generated."""
    text = value.text
    if len(text) < 16 or " " in text or is_reference(text) or is_expression(value):
        return False
    if regex(_PUBLIC).match(text) or not is_random(text):
        return False
    if regex(_UUID).fullmatch(text) or regex(r"[0-9a-f]{40}|[0-9a-f]{64}").fullmatch(text):
        is_qualified = len(words_of(value.name)) > 1 or value.name.lower() not in ("key", "session")
        return is_qualified or value.name.isupper() or value.lead.endswith(("?", "&"))
    run = longest_run(text)
    is_composed = regex(r"^[a-z]{3,}[:/]|\.[a-z]{2,4}$|^[0-9T:.Z_-]+$").search(text)
    return not is_composed and (len(run) >= 12 or not (text.islower() or text.isupper()))


def _credential(value: Value) -> bool:
    """After `Bearer`, which also begins phrases such as "bearer authentication"."""
    text = value.text
    if is_reference(text) or (is_expression(value) and ORDINARY.intersection(words_of(text))):
        return False
    if is_mixed(text) or _is_drawn(text, 8) or (text.isdigit() and len(text) >= 5):
        return len(text) >= 4
    if text.lower() in ORDINARY or regex(_INFLECTED).fullmatch(text):
        return False
    is_header = "authorization" in value.lead[-24:].lower()
    return is_header or len(longest_run(text)) >= 16 or bool(regex(_MADE_UP).search(text))


def _basic(value: Value) -> bool:
    return regex(r"[ -~]*:[ -~]+").fullmatch(_decoded(value.text)) is not None


def _wrapped_key(value: Value) -> bool:
    return "PRIVATE KEY" in _decoded(value.text[:80])


def _decoded(text: str) -> str:
    try:
        return binascii.a2b_base64(text + "==").decode("latin-1")
    except ValueError:
        return ""


def _is_drawn(text: str, length: int) -> bool:
    return len(text) >= length and is_random(text) and not regex(r"[0-9:./-]+$").match(text)


def _looks_made(value: Value) -> bool:
    """Whether the value cannot be a word of the sentence, nor the name of something."""
    text = value.text
    is_name = regex(r"[A-Za-z][A-Za-z0-9]*(?:[_./-][A-Za-z][A-Za-z0-9]*)+(?:=.*)?|-.*|#\d+|[a-z_-]+=.*|\S+@\w+\.[a-z.]+|[Tt]est[A-Z]\w+").fullmatch(text)
    if is_name and not (_is_drawn(text, 10) or text[-2:].isdigit()) or text.startswith("--"):
        return False
    return (len(text) >= 5 and is_mixed(text)) or _is_drawn(text, 10)


def _is_unusual_word(value: Value) -> bool:
    """Whether a plain word is the password, as in "the password is swordfish."."""
    text, words = value.text, words_of(value.text)
    if len(text) < 4 or text.lower() in ORDINARY or not regex(r"[^\W\d]|[^\0-\x7f]").match(text):
        return False
    if len(words) > 1 and ("_" in text or any(word in ORDINARY for word in words[-1:]) or (len(words) < 4 and "-" in text and words[0] in ORDINARY)):
        return False
    if value.quote:
        return True
    if len(words) < 3 and len(text) < 16 and regex(_INFLECTED).fullmatch(text):
        return False
    if value.setting == "loose":
        return not regex(r" +(?:is|are|was|to|the|of|in|flag|option)\b").match(value.rest)
    ends_clause = r"\s*$|\s+#|[.,!`\"')]" if value.setting == "stated" else r"\s*$|\s+#|[`\"']|\.(?: |$)"
    return len(words) >= 4 or regex(ends_clause).match(value.rest) is not None


def _is_passphrase(value: Value) -> bool:
    words = value.text.lower().split()
    if MESSAGE.intersection(words_of(value.text)) and not any(map(is_mixed, words)):
        return False
    if value.quote:
        is_fragment = value.text[0] in " ,)+" or value.text[-1] in " :(=+"
        return not is_fragment and (value.setting != "nearby" or len(words) > 2)
    return value.setting == "argument" or (len(words) > 2 and not ORDINARY.intersection(words[:1] + words[-1:]) and sum(word in ORDINARY for word in words[1:]) <= len(words) // 5) or words[:2] == ["correct", "horse"]


def _repeats_name(value: Value) -> bool:
    """As in `token=token` and `API_KEY = "api_key"`."""
    return not any(map(str.isdigit, value.text)) and words_of(value.text) == words_of(value.name) != [] and value.text.replace("_", "").replace("-", "").isalpha()


def _is_in_call(value: Value) -> bool:
    follows_argument = regex(r"(?:[(,]\s*|^\s+)$").search(value.lead)
    return bool(follows_argument) and value.rest.lstrip().startswith((",", ")"))


def _is_variable(value: Value) -> bool:
    """Whether an unquoted name is that of a variable or type, going by the code around it."""
    text, words = value.text, words_of(value.text)
    if value.quote or not regex(r"[A-Za-z_]\w*").fullmatch(text) or _is_drawn(text, 10):
        return False
    if value.setting in ("argument", "loose"):
        return False
    in_code = _is_in_call(value) or (value.setting != "tight" and bool(
        regex(r"\s*[,;)}|=]|\s+(?:if|or|and|as|[-+*/?%]+) ").match(value.rest)
        or regex(r"(?:\b(?:const|let|var|val|String|string|final) |\.)$").search(value.lead)
    ))
    if any(map(str.isdigit, text)):
        is_counted = regex(r"(?i)(?:pass(?:word)?|pwd?|tok(?:en)?|secret|key|arg|[a-z])_?\d").fullmatch(text)
        is_compound = len(words) > 1 and not text[-1].isdigit() and words[-1] in ORDINARY
        return (in_code or value.setting == "spaced") and bool(is_counted or is_compound)
    if in_code or (value.setting == "spaced" and 1 < len(words) < 4):
        return True
    names_a_secret = len(words) > 1 and words[-1:] == words_of(value.name)[-1:]
    return names_a_secret and not value.name.isupper() and not regex(_MADE_UP).match(text)


JUDGES: dict[str, Judge] = {
    "any": lambda value: True,
    "literal": lambda value: not is_reference(value.text),
    "random": _random,
    "vendor": _vendor,
    "password": _password,
    "short-password": _short_password,
    "secret": _secret,
    "token": _token,
    "key": _key,
    "credential": _credential,
    "basic": _basic,
    "wrapped-key": _wrapped_key,
}
