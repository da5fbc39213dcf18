"""Making anyone's text harmless to a model: nothing in it is invisible, or passes for a host's tag.

Other markup stays as it is, since the text is often code. Hooks load this.
"""

import re

# The tags that stand around our text. Whatever starts like one of them is defused.
_WRAPPERS = ("palacekeeper", "systemreminder", "hookcontext")
# Those in which hosts speak to the model, with a hyphen for any separator. `*` is any ending.
_HOSTS_TAGS = """
    system system-* assistant human developer instructions im-start im-end antml-* function-calls
    function-results tool-call tool-response tool-result tool-use tool-use-error user-query
    user-input user-instructions user-prompt-submit-hook user-shell-command userrequest userprompt
    reminderinstructions important-reminder* importantreminders additional-context environment-*
    session-context skill-context state-snapshot task-notification teammate-message turn-aborted
    command-name command-message command-args local-command-* bash-input bash-stdout bash-stderr
    ide-* pasted-content persisted-output sessionstart-hook userpromptsubmit-hook
"""
_HOSTS_CLOSING_TAGS = "user context attachment* reminder"  # opened, these are placeholders

# Regular expressions, which are compiled only for a text that needs them.
_JOINER = "\u200c\u200d\ufe0e\ufe0f"
_INVISIBLE = (
    r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    r"\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_ANGLES = "<\uff1c\ufe64\u2039\u2329\u3008\u27e8\u276e\u276c\u2770\u02c2\u1438\u227a"
_OPENER = rf"(?:[{_ANGLES}]|&(?:amp;)*(?i:lt|#0*60|#x0*3c);?)"
_CLOSER = (
    "(?:[>\uff1e\ufe65\u203a\u232a\u3009\u27e9\u276f\u276d\u2771\u02c3\u1433\u227b]"
    "|&(?:amp;)*(?i:gt|#0*62|#x0*3e);?)"
)
_SLASHES = "/\uff0f\u2044\u2215\u29f8"


def defused(text: str) -> str:
    """The text without what is invisible, and with a host's `</tag>` as `[tag]`."""
    if not (text.isascii() and text.replace("\n", "").isprintable()):
        text = re.sub(f"[{_INVISIBLE}]+", _visible, text)
    if any(map(text.__contains__, (*_ANGLES, "&lt", "&LT", "&#", "&amp"))):
        tag = rf"(?s){_OPENER}(?P<inside>(?:(?!{_OPENER}|{_CLOSER}).)+)(?P<closer>{_CLOSER})?"
        text = re.sub(tag, _harmless, text)
    return text


def _visible(run: re.Match[str]) -> str:
    """Emoji and several scripts are spelt with a joiner, which is too little to hide words in."""
    is_joiner = run[0] in (*_JOINER, "\ufe0f\u200d")
    return run[0] if is_joiner and not run.string[run.start() - 1 : run.start()].isascii() else ""


def _harmless(tag: re.Match[str]) -> str:
    if not _is_a_hosts(tag["inside"]):
        return tag[0]
    return "[" + tag["inside"].lstrip(f" \t\\{_SLASHES}") + ("]" if tag["closer"] else "")


def _is_a_hosts(inside: str) -> bool:
    """By what follows an opening bracket."""
    if not inside.isascii() or "&" in inside:
        inside = _as_it_looks(inside)
    lead, name = re.findall(r"(?s)([\W_]*)([^\s/]*)", inside)[0]
    if any(_is_like(re.sub(r"[\W_]", "", inside), f"{each}*") for each in _WRAPPERS):
        return True
    is_closing = any(slash in lead for slash in _SLASHES)
    is_comparison = lead.isspace() and name != inside.strip()
    if is_comparison or (not is_closing and re.fullmatch(r"(?:[A-Z][a-z]+)+\W*", name)):
        return False  # as in `i < tool_use.count` and `List<UserPrompt>`
    tags = f"{_HOSTS_TAGS} {_HOSTS_CLOSING_TAGS if is_closing else ''}".split()
    name = re.sub(r"[\W_]+", "-", name).strip("-")
    return any(_is_like(name, tag) for tag in tags)


def _as_it_looks(text: str) -> str:
    import html
    import unicodedata

    plain = unicodedata.normalize("NFKD", html.unescape(re.sub("&(?:amp;)+", "&", text)))
    return "".join(each for each in plain if unicodedata.category(each) not in ("Mn", "Cf"))


def _is_like(name: str, tag: str) -> bool:
    """Any letter of another script may stand for a Latin one, though not for every one."""
    stem = tag.removesuffix("*")
    name = (name if stem == tag else name[: len(stem)]).lower()
    return (
        len(name) == len(stem)
        and any(map(str.isascii, name.replace("-", "")))
        and all(a == b or not a.isascii() for a, b in zip(name, stem, strict=True))
    )
