"""The labelled report in which the Gemini CLI and its forks tell how a command went."""

import re

from pipeline.hosts.reading.dialogue import Dialogue

_EXIT_CODE = re.compile(r"(?m)^Exit Code: (-?\d{1,10})\b")
_STOPPED = re.compile(r"(?m)^(?:Signal: [1-9S]|Command was \w* ?cancelled)")
_REPORT = re.compile(  # what the host writes around a command's output
    r"""(?mx) \A Command:[ ](?s:.*?)\nDirectory:[ ].*\n | ^(?:Output|Stdout|Stderr):[ ]
    | ^(?:Error:[ ]\(none\)|(?:Exit[ ]Code|Signal|Background[ ]PIDs|Process[ ]Group[ ]PGID):[ ].*)
    | </?untrusted_context>"""
)


def take_report(
    dialogue: Dialogue, call_id: str, report: str, *, failed: bool, refused: bool
) -> None:
    """A command that exits with an error may still be called a success."""
    codes = _EXIT_CODE.findall(report)
    dialogue.result(
        call_id,
        _REPORT.sub("", report),
        failed=failed or bool(_STOPPED.search(report)),
        exit_code=int(codes[-1]) if codes else 0,
        refused=refused,
    )
