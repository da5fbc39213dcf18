"""Reading the value that belongs to a name such as `DB_PASSWORD`, in any language or in prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.scrub.judges import JUDGES, Judge
from pipeline.scrub.model import REACH, Rule, Setting, regex
from pipeline.scrub.values import Span, accepted_value, line_before, value_at
from pipeline.scrub.vocabulary import ABOUT, QUALIFIER
from pipeline.scrub.words import words_of


class Form(NamedTuple):
    """A way to get from a name to its value."""

    setting: Setting
    link: str  # from the end of the name to the value, which is the group `value` if there is one
    lead: str = ""  # what must end at the start of the name
    name: str = ""  # how the name must start


_CLOSE = r"""(?:["'`]\]?|\]|\*{1,2}|`\*\*|</(?:b|strong|code)>)?"""
_TYPE = r"(?:\??: ?&?(?:'static )?[A-Za-z][\w.\[\]<>|? ]{0,30}?| (?:string|text|String)|\[\d*\]| As String)"
_SCHEME = r"(?!.?(?:Bearer|Basic|Token) )"
_STRING = r"""(?=[rbu]?["'`])"""
_WHOSE = r"(?: (?:for|of|to|on|in|at|from|I|we|you|that)(?: [\w.@'`/-]{1,40}){1,5}?| \([^()\n]{1,40}\))?"
_MAY_BE_MADE = r"""(?=["'`]|[^\s\d!-&*+@^]{0,40}[\d!-&*+@^]|\S{10})"""
_FALLBACK = r"""["']?[\])]?(?: ?(?:\|\||\?\?|\?:|or) ?|\.(?:unwrap_or|orElse|getOrElse)\(|, ?default ?[=:] ?)"""

_FORMS = (
    Form("argument", r":[-=]?(?P<value>[^\s{}$?+-][^{}\n]{0,200})\}", lead=r"\$\{"),
    Form("argument", r"=\{(?P<value>[^{}\n]{1,200})\}(?=;|\Z|[\"'\s])", lead=r"\w=[^;=\n]+; ?"),
    Form("tight", rf"{_CLOSE}=(?![=\s]|> ){_SCHEME}"),
    Form("spaced", rf"{_CLOSE}{_TYPE}?[ \t]{{0,40}}(?:=>|[:?]?=(?![=~>])|<-(?= ))[ \t]{{0,40}}{_SCHEME}"),
    Form("spaced", rf"{_CLOSE} ?[=:] ?\(?\r?\n[ \t]{{1,40}}{_STRING}(?![^\n]{{0,80}}[\"'] ?:)"),
    Form("argument", r"""["']?: [|>][+-]?\r?\n(?P<indent>[ \t]{1,40})(?P<value>\S[^\r\n]{0,4000}(?:\r?\n(?P=indent)[^\s:]{1,200}(?![^\r\n])){0,60})"""),
    Form("colon", rf"{_CLOSE}(?:[ \t]{{0,40}}:(?![:=]|//)|：|[は是为][:：]?)(?:\*\*|</\w{{1,6}}>|[*_](?= ))?[ \t]{{0,40}}(?:\*\*(?=\w)|&\w+ )?{_SCHEME}"),
    Form("loose", r"[ \t]{1,8}(?:\\\r?\n\s{0,40})?(?![-\s])", lead=r"(?<![\w-])--?"),
    Form("argument", r"""["'],\s{1,40}(?=["'][^-])|["'],(?=["'][^-])""", lead=r"""["']--?"""),
    Form("argument", r"[ \t]{1,8}(?![=\s])", lead=r"\b(?:ENV|setx|setenv|set -[gx]+|configure set|config set) +(?:\S+:)?"),
    Form("loose", rf"""["'], ?{_STRING}(?=.[^"'\n]{{1,200}}["'] ?\))""", lead=r"""\w\(\s*["']"""),
    Form("loose", rf"\({_STRING}", name=r"(?:[sS]et|[wW]ith)[A-Z_]|(?:password|api_?[kK]ey|token|(?:client|access|auth)[ST]\w+)$"),
    Form("argument", _FALLBACK + _STRING),
    Form("argument", rf"""["']? ?[=:] ?[\w.]{{0,30}}(?:env|ENV|Env)[\w.]{{0,40}}(?:[(\[]["'][\w.]{{1,60}}(?:["'], ?)?)?(?:{_FALLBACK}|(?<=[, ])){_STRING}"""),
    Form("argument", r"(?: [^<>\n]{1,80})?>\s{0,40}(?:<!\[CDATA\[)?(?P<value>[^<>\s][^<>\n]{0,400}?)(?:\]\]>)?\s{0,40}</", lead=r"<(?:\w+:)?"),
    Form("argument", r"""["']>(?:\s{0,40}<value>)?(?P<value>[^<>\n]{1,400})</""", lead=r"""(?:name|key)=["']"""),
    Form("argument", r"</(?:key|name)>\s{0,40}<(?:string|value)>(?P<value>[^<>\n]{1,400})</"),
    Form("argument", r"""["']?,?\s{0,60}["']?(?i:(?:parameter)?value)["']? ?[ :=] ?""", lead=r"""(?i:name|key)["']? *[ :=] *["']?"""),
    Form("argument", r"""" \{[^{}]{0,200}?default {0,12}= (?=")""", lead=r'variable "'),
    Form("stated", rf"{_CLOSE} {{0,40}}\| {{0,40}}(?=(?:[^\s|]+|`[^`\n]+`) *\|)", lead=r"\|[\w *`]*"),
    Form("stated", rf"{_CLOSE}{_WHOSE}(?: (?:is|was|will be|should be|ist|es|est|é)|'s)(?: (?:now|still|just|actually|currently|probably|always))?(?: (?:(?:re)?set|changed) to)?:? (?:\*\*)?"),
    Form("stated", rf"{_WHOSE} to:? ", lead=r"(?i:\b(?:(?:re)?set(?:ting)?|changed?|updated?|rotated?)) (?:[\w'-]+ ){0,4}"),
    Form("nearby", rf"{_CLOSE}{_WHOSE}(?: is)?[:.]?[ \t]{{0,4}}(?:\r?\n[ \t>]{{0,20}}){{1,2}}(?:```\w{{0,12}}\r?\n)?(?=[^\s:]{{5,1000}}[ \t]?(?![^\r\n]))"),
    Form("nearby", rf"{_CLOSE}(?:{_WHOSE}:| [-–—→]| ->|,? (?:here|again|below|as|which is|it's|it is):?)?[ \t]{{1,40}}(?:\*\*|\((?=\S+\)))?{_MAY_BE_MADE}"),
)

_SUFFIX = r"(?:[_.-]?[A-Z0-9][A-Za-z0-9]{0,20}|[_-][a-z][a-z0-9]{0,20}){0,3}(?![A-Za-z0-9_])"
# Most names stand in a plain sentence, which this tells at the cost of one match.
_PLAIN_SENTENCE = r" (?!(?:is|was|will|should|ist|es|est|for|of|to|on|in|at|from|we|you|that|here|again|below|as|which|it|or|string|text|value)\b)[a-z]{1,9}[ .,]|[.,] [A-Za-z]{1,6} "


def read_label(rule: Rule, text: str, position: int, judge: Judge) -> Iterator[Span]:
    word = regex(f"(?i:{rule.pattern})(?P<suffix>{_SUFFIX})").match(text, position)
    if not word:
        return
    end = word.end()
    lead = text[max(position - 40, 0) : position]
    prefix = _ending(r"[\w.-]*", lead).lstrip(".-") if lead[-1:] != " " else ""
    is_flag = lead[: len(lead) - len(prefix)].endswith("-") or prefix[-1:] == "_" or word[0].isupper()
    if not is_flag and regex(_PLAIN_SENTENCE).match(text, end):
        return
    if not _is_qualified(rule, lead):
        return
    suffix = words_of(word["suffix"])
    if ABOUT.intersection(suffix[-1:]) or word["suffix"].startswith(("S", "IZ")) and word["suffix"][:2].isupper() or word["suffix"] == "S":
        return
    if not QUALIFIER.issuperset(suffix):
        judge = JUDGES["key"]
    dotted = position - len(prefix)
    name = (position - len(prefix.rpartition(".")[2]), end)
    for form in _FORMS:
        link = regex(form.link).match(text, end, end + REACH * 3)
        if link and _has_lead(form, text, dotted, name[0]) and (span := _value(form, link, judge, name)):
            yield span
            return


def _ending(pattern: str, text: str) -> str:
    """The end of the text that the pattern matches when read backwards."""
    match = regex(pattern).match(text[::-1])
    return match[0][::-1] if match else ""


def _is_qualified(rule: Rule, lead: str) -> bool:
    """Whether the word before lets the name be that of a secret: `api key`, but not `sort key`."""
    previous = _ending(r"[ _.-]?(?:[a-z]+[A-Z]?|[A-Z]+)", lead).rstrip(" _.-").lower()
    return previous in rule.after if rule.after else previous not in rule.not_after


def _has_lead(form: Form, text: str, *starts: int) -> bool:
    if not form.lead:
        return regex(form.name).match(regex(r"\w*").findall(text, starts[-1], starts[-1] + 60)[0]) is not None
    ends_with_lead = regex(rf"(?:{form.lead})\Z").search
    return any(ends_with_lead(line_before(text, start)[-60:]) for start in set(starts))


def _value(form: Form, link: re.Match[str], judge: Judge, name: Span) -> Span | None:
    text = link.string
    if "value" not in link.re.groupindex:
        return accepted_value(text, link.end(), judge, form.setting, name)
    value = value_at(text, *link.span("value"))._replace(name=text[name[0] : name[1]], quote="<")
    return link.span("value") if judge(value._replace(text=value.text.split("\n")[0])) else None
