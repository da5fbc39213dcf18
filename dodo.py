"""The tasks, by name. `doit list` shows them, and pipeline/tasks/loader.py defines them."""

import sys

from pipeline.commands.doit import loader_for

loader = loader_for(sys.argv[1:])

DOIT_CONFIG = loader.config

task_discover = loader.task_discover
task_scrub = loader.task_scrub
task_convert = loader.task_convert
task_receive = loader.task_receive
task_secrets = loader.task_secrets
task_derive = loader.task_derive
task_index = loader.task_index
task_instructions = loader.task_instructions
task_mirror = loader.task_mirror
task_embed = loader.task_embed
task_palace = loader.task_palace
task_mine = loader.task_mine
task_sync = loader.task_sync
task_reseed = loader.task_reseed
task_capture = loader.task_capture
task_commands = loader.task_commands
