"""Values that stand where a secret would and are none: code, references and placeholders."""

from pipeline.scrub.model import Value, regex
from pipeline.scrub.vocabulary import MADE_UP, NO_VALUE, ORDINARY
from pipeline.scrub.words import MARKER, is_generated, is_random, longest_run, words_of

_TEMPLATE = r"""(?x)
      ^\$?\{[\w.:\ ]*\}?$ | ^\$\{[\w{!\#\s] | ^\{\{\s*[\w.$-]{2} | ^\{%\s | ^<%= | ^\#\{\w{2}
    | ^<[\w\ .,'/|:-]*>?$ | ^\[[\w\ .-]*\]?$ | ^\([a-z][a-z\ ]*\)?$ | ^\(\(.*\)\)$
    | ^@\w+@$ | ^__\w+__$ | ^\\\(\w | ^\$[0-9@*]$ | ^\$env: | ^@Microsoft\.
    | ^%(?:\w+%|[0-9.*-]*[a-z]|\(\w+\)[a-z]|\{\w+\}?|s\W+%s.*)$
    | ^!(?:Ref|Sub|GetAtt|ImportValue|vault|secret|[eE]nv|![a-z]{3})
    | ^ENC[\[(] | ^\$(?:2[abxy]|argon2i?d?|[156y]|apr1)\$
    | ^(?:[a-z][a-z0-9+]*://|vault:|arn:|ssm:|env:|file:|ref\+|secretref:|keyring:)
    | ^(?:secret|kv|projects)/[\w-]+[/\#] | ^[A-Z]:[\\/]\w
"""
# A generated password can hold one of these by chance.
_INTERPOLATION = r"\$\{\w|\$\([\w\s./-]{2}|\{\{\s*[\w.]{2}|#\{\w{2}|\{[a-z_][\w.]{2,}[\[(}!:]"
_PATH = r"(?:~|\.{1,2})?(?:/[\w.@-]+)+/?|[\w./-]+\.(?:[a-z]{1,4}:[0-9:]+|txt|pem|json|ya?ml|py|md)"
_VARIABLE = r"\\?[$@:*&][A-Za-z_][\w.]*(?:->\w+|[/:\[]\S*)?|[A-Z][A-Z0-9]*(?:_[A-Z][A-Z0-9]*)+"
_MASK = r"(?i)\*{3}|•{3}|●{3}|\.{3}|…|(?<![a-wyz0-9])x{4,}(?![a-wyz0-9])|^x+$|^[a-z]{2,6}[_-]$"
_REQUEST = (
    r"^your|\b(?:your|placeholder|redacted|insert|paste)\b|. here$|^replace ?(?:me|this|with)"
)
_PUBLIC = (
    r"(?i:sha(?:1|256|384|512)[-:]|md5:)|ssh-|ecdsa-|AAAA[BCE]|pk[_-]|age1|MII|MFkw|MIGf|data:"
    r"|AC[0-9a-f]{32}$"
    r"|(?:msg|req|toolu|call|chatcmpl|cus|price|prod|sub|evt|pi|ch|run|thread|asst|i|vol)[_-]"
)

_DOTTED = r"[!*&(\[]{0,2}[$@]?[A-Za-z_][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*"
_CALL = rf"({_DOTTED})(?:!?[(\[]|<[A-Z]|<[a-z]+>|\{{$)([^\"']*)"
_COLLECTION = r"[(\[{][\"'(\[{]|[(\[{]\w*,?$"
_NUMBERED_WORDS = r"[A-Z][a-z]+\.[A-Z][a-z]+[0-9]|.*[0-9]{2}(?<!32|64)(?<!256)!?$"
_NUMBERED_VARIABLE = r"(?i)(?:pass(?:word)?|pwd?|tok(?:en)?|secret|key|arg|[a-z])_?[0-9]"
_CODE_AFTER = r"\s*[,;)}|=]|\s+(?:if|or|and|as|[-+*/?%]+) "
_CODE_BEFORE = r"(?:\b(?:const|let|var|val|String|string|final) |\.)$"


def is_public(text: str) -> bool:
    """Whether the text starts as a hash, a public key or the id of something does."""
    return bool(regex(_PUBLIC).match(text))


def prints_no_secret(line: str) -> bool:
    """Whether the line runs a program that is given a key and prints something public."""
    return bool(regex(r"\b(?:sha\d+sum|md5sum|pubkey|gpg:) ").search(line))


def is_placeholder(text: str) -> bool:
    """A mask, or words that ask for a value to be filled in."""
    if regex(_MASK).search(text):
        return not any(len(part) >= 16 and is_random(part) for part in regex(_MASK).split(text))
    return bool(regex(_REQUEST).search(" ".join(words_of(text)))) and not is_generated(text)


def is_reference(text: str) -> bool:
    """Whether the text says where a secret is, or that there is none."""
    if text.lower() in NO_VALUE or MARKER.search(text) or not any(map(str.isalnum, text)):
        return True
    if regex(_TEMPLATE).match(text) or is_placeholder(text):
        return True
    if regex(_INTERPOLATION).search(text):
        return not is_generated(text)
    if regex(_PATH).fullmatch(text):
        return not is_generated(text) or (text.count("/") > 2 and "." in text)
    if regex(_VARIABLE).fullmatch(text):
        is_drawn = is_random(text) and len(longest_run(text)) >= 7
        return not is_drawn and not regex(r"(?<!_)[a-z][0-9]{2,}$(?<!32|64)(?<!256)").search(text)
    return False


def is_expression(value: Value) -> bool:
    """Whether the value is a call, a subscript, an attribute or a collection."""
    text = value.text
    if value.quote:
        return False
    if call := regex(_CALL).match(text):
        callee, inside = call.groups()
        has_noise = regex(r"[#%^~@$;|?]").search(inside[1:])
        if text.endswith((")", "]", ">")):
            return not is_generated(callee) and not (has_noise and is_random(callee + inside))
        is_named = value.setting != "tight" or len(callee) > 2
        return is_named and not has_noise and not is_random(callee + inside)
    if regex(rf"{_DOTTED}[!?]?").fullmatch(text) and regex(r"\.|::|->|^[!*&(\[]").search(text):
        return not is_generated(text) and not regex(_NUMBERED_WORDS).match(text)
    return bool(regex(_COLLECTION).match(text)) and not is_generated(text)


def is_argument(value: Value) -> bool:
    """Whether the name and value stand in a call, as in `connect(host, password=value)`."""
    follows_argument = regex(r"(?:[(,]\s*|^\s+)$").search(value.lead)
    return bool(follows_argument) and value.rest.lstrip().startswith((",", ")"))


def is_variable(value: Value) -> bool:
    """Whether a bare name is that of a variable or type, going by the code around it."""
    text, words = value.text, words_of(value.text)
    if value.quote or value.setting in ("argument", "loose"):
        return False
    if not regex(r"[A-Za-z_]\w*").fullmatch(text) or is_generated(text):
        return False
    is_code = is_argument(value) or (value.setting != "tight" and _has_code_around(value))
    if any(map(str.isdigit, text)):
        is_compound = len(words) > 1 and not text[-1].isdigit() and words[-1] in ORDINARY
        is_name = is_compound or bool(regex(_NUMBERED_VARIABLE).fullmatch(text))
        return is_name and (is_code or value.setting == "spaced")
    if is_code or (value.setting == "spaced" and 1 < len(words) < 4):
        return True
    names_a_secret = len(words) > 1 and words[-1:] == words_of(value.name)[-1:]
    return names_a_secret and not value.name.isupper() and not regex(MADE_UP).match(text)


def repeats_name(value: Value) -> bool:
    """As in `token=token` and `API_KEY = "api_key"`."""
    is_name = regex(r"[A-Za-z][A-Za-z_-]*").fullmatch(value.text)
    return bool(is_name) and words_of(value.text) == words_of(value.name)


def _has_code_around(value: Value) -> bool:
    return bool(regex(_CODE_AFTER).match(value.rest) or regex(_CODE_BEFORE).search(value.lead))
