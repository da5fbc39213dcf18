"""The words in Codex's messages, apart from what its editor, app and agents put around them."""

import re

from pipeline.hosts.reading.fields import record_at, records_at, text_at
from pipeline.hosts.reading.tools import as_arguments
from pipeline.hosts.reading.wrappers import inside, is_all_spans, without_spans

APPROVAL = "Implement the plan."  # what the button under a plan sends
IMPORT_NOTICE = "<EXTERNAL SESSION IMPORTED>"

_INJECTED = re.compile(r"# AGENTS\.md instructions|<([a-z_]+)[ >](?s:.*)</\1>\s*\Z")
_NOTICES = (
    *("subagent_notification", "codex_delegation", "codex_internal_context", "goal_context"),
    *("heartbeat", "hook_prompt", "turn_aborted", "user_action", "environment_context", "skill"),
    *("recommended_plugins", "external_codex_apps_open_page", "task-notification"),
    "in-app-browser-context",
)
_AUTOMATION = re.compile(r"Automation: .*\nAutomation ID: ")
_CONTEXT_OPENING = re.compile(r"\s*(?:# [A-Z][^\n]{0,60}:\r?\n|<[a-z]+[-_][\w-]+[ >])")
_REQUEST_HEADING = re.compile(r"(?m)^## My request(?: for Codex)?:")
_COMMENT = re.compile(r"(?ms)^Comment:\n(.*?)(?=^#{1,2} |^<[a-z]+[-_]|\Z)")
_MENTION = re.compile(r"\[([$@][\w:. -]+)\]\((?:(?:plugin|app|skill)://[^)\n]*|[^)\n]*SKILL\.md)\)")
_PLAN_OPENING = re.compile(
    r"PLEASE IMPLEMENT THIS PLAN:\n|A previous agent produced the plan below to accomplish .*\n"
)
_SUMMARY_OPENING = re.compile(r"Another language model started to solve this problem.*\n")
_MARKUP_SIGNS = ("::", "<", ":codex-", "\ue200", "†")
_MARKUP = re.compile(
    r"""(?mx)
    (?P<code> ^```(?s:.*?)^``` | `[^`\n]+` )
    | ^::[a-z]+(?:-[a-z]+)*\{.*\}[ \t]*$\n?  # a directive, which the app shows as a card
    | ^</?proposed_plan>$\n?
    | <oai-mem-citation>(?s:.*?)</oai-mem-citation>
    | ^\[(?P<tool>external_agent_tool_\w+)[^\]\n]*\]$(?s:.*?)^\[/(?P=tool)\]$\n?
    | [ ]?(?: :codex-[a-z-]+\{[^}\n]*\} | \ue200[^\ue201\n]*\ue201 | 【[^】\n]*†[^】\n]*】 )
    """
)


def is_injected(text: str) -> bool:
    """Whether Codex wrote this part of what the model was sent."""
    return _INJECTED.match(text) is not None


def is_notice(prompt: str) -> bool:
    """Whether Codex, a schedule or another agent wrote all of this prompt."""
    return is_all_spans(prompt, *_NOTICES) or _AUTOMATION.match(prompt) is not None


def shell_command_in(text: str) -> str:
    """The command that the person ran with `!`."""
    if not text.startswith("<user_shell_command>"):
        return ""
    return text.partition("<command>")[2].partition("</command>")[0].strip()


def request_in(prompt: str) -> str:
    """What the person typed. Editors put open files, selections and comments on a diff first."""
    heading = _REQUEST_HEADING.search(prompt) if _CONTEXT_OPENING.match(prompt) else None
    if heading:
        context, request = prompt[: heading.start()], prompt[heading.end() :].strip("\r\n")
        prompt = "\n\n".join(filter(None, (*_comments_in(context), request)))
    elif prompt.lstrip().startswith("<in-app-browser-context"):
        prompt = without_spans(prompt, "in-app-browser-context")
    return _MENTION.sub(r"\1", prompt)


def _comments_in(context: str) -> list[str]:
    annotations = _listed(inside(context, "response-annotations"))
    comments = _COMMENT.findall(context) if re.search(r"(?m)^# \w+ comments:", context) else []
    return [each.strip() for each in (*comments, *(text_at(a, "annotation") for a in annotations))]


def answers_in(prompt: str) -> list[tuple[str, str]]:
    """Questions and answers, where the app sends them as a message."""
    if not prompt.startswith("<send_user_message_question_reply>"):
        return []
    replies = _listed(inside(prompt, "send_user_message_question_reply"))
    return [(text_at(reply, "question"), text_at(reply, "answer")) for reply in replies]


def _listed(text: str) -> list[dict[str, object]]:
    return records_at(record_at(as_arguments(f'{{"items": {text}}}')), "items") if text else []


def plan_in(prompt: str) -> str:
    """The plan that a button sent back to be carried out."""
    opening = _PLAN_OPENING.match(prompt)
    return prompt[opening.end() :].strip() if opening else ""


def summary_in(message: str) -> str:
    opening = _SUMMARY_OPENING.match(message)
    return message[opening.end() :] if opening else message


def split_markup(reply: str) -> tuple[str, list[str]]:
    """A reply's prose, and the markup in it that is meant for Codex's own window."""
    if not any(sign in reply for sign in (*_MARKUP_SIGNS, "[external_agent_")):
        return reply, []
    markup = [found[0] for found in _MARKUP.finditer(reply) if not found["code"]]
    prose = _MARKUP.sub(lambda found: found["code"] or "", reply).strip() if markup else reply
    return prose, markup
