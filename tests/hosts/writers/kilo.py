from functools import partial

from tests.hosts.writers import Writer, opencode

WRITERS = {"kilo": Writer(partial(opencode.write, host="kilo"), opencode.cut_off)}
