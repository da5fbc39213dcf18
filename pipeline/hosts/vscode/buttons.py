"""Prompts that VS Code writes in the person's name. Its transcripts carry no flag for them."""

import re

_MACHINE_MADE = re.compile(
    r"""(?x)
    @(?:agent|workspace)[ ]Try[ ]Again \Z
    | (?:@(?:agent|workspace)[ ])?
      (?:Continue|Pause|Accept|Dismiss|Cancel|Enable):[ ]
      "(?:Continue[ ]to[ ]iterate\?|Enable[ ].*)" \Z
    | \[Terminal[ ]\S+[ ]notification:
    """
)


def is_machine_made(prompt: str) -> bool:
    return _MACHINE_MADE.match(prompt) is not None
