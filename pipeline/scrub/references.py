"""Values that stand for a secret without being one: variables, places, placeholders and masks."""

from pipeline.scrub.model import regex
from pipeline.scrub.vocabulary import NO_VALUE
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
