from functools import partial

from tests.hosts.formats import FORMATS
from tests.hosts.writers import Writer, copilot_cli

records = partial(copilot_cli.records, vscodeVersion="1.119.0")

WRITERS = {"vscode": Writer(FORMATS["vscode-transcript"].writing(records), has_outcomes=False)}
