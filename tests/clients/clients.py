"""The real assistants, each run with no network but loopback and no environment but its own."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.conftest import CACHE
from tests.hook.background import wait_until_idle

ROOT = Path(__file__).parents[2]
CLIENTS = CACHE / "clients"
OFFLINE = ("unshare", "--map-root-user", "--net", sys.executable, "-m", "tests.clients.offline")


class Turn(NamedTuple):
    printed: str
    requests: list

    @property
    def sent(self):
        """The whole of the request that carried the most: side calls, as for a title, are short."""
        return max((json.dumps(each, ensure_ascii=False) for each in self.requests), key=len)


def run_offline(order):
    return subprocess.run(
        OFFLINE, cwd=ROOT, input=json.dumps(order), capture_output=True, text=True, timeout=440
    )


@cache
def obstacle(folder):
    """Why no client can be run here, if there is a reason."""
    if not shutil.which("node"):
        return "node is missing"
    if not (folder / "installed").exists():
        return f"the clients are not installed: run .ci/install-clients {folder.name}"
    trial = {"model": {"answer": ""}, "command": ["true"], "folder": "/", "environment": {}}
    if not shutil.which("unshare") or run_offline(trial).returncode:
        return "no network namespace with loopback alone can be made, and clients run only in one"
    return None


class Client:
    """The editor's PATH lacks palace-keeper, as it does when it is started from a menu."""

    installed_in = CLIENTS
    host = program = ""  # the program's name, or its path below node_modules
    recorded = ""  # the files of its places that a recording holds, if more than its transcripts

    def __init__(self, user):
        if reason := obstacle(self.installed_in):
            pytest.skip(reason)
        self.user = user

    def command(self):
        below = "" if "/" in self.program else ".bin"
        return [self.installed_in / "node_modules" / below / self.program]

    def variables(self):
        return {}

    def chat(self, folder, prompt, *options, answer="Noted.", **model):
        """Say one thing, and wait until it is captured."""
        turn = self.run(folder, *self.arguments(prompt), *options, answer=answer, **model)
        assert turn.requests, turn.printed
        wait_until_idle(self.user, lanes=["capture"])
        return turn

    def run(self, folder, *arguments, answer="", **model):
        ours = {key: value for key, value in os.environ.items() if key.startswith("PALACE_KEEPER_")}
        search_path = os.pathsep.join([str(Path(shutil.which("node")).parent), os.defpath])
        order = {
            "model": {"answer": answer, **model},
            "command": [*map(str, self.command()), *map(str, arguments)],
            "folder": str(folder),
            "environment": {
                "HOME": str(self.user.home),
                "PATH": search_path,
                **ours,
                **self.variables(),
            },
        }
        done = run_offline(order)
        assert done.returncode == 0, done.stderr
        outcome = json.loads(done.stdout)
        assert outcome["status"] == 0, outcome["printed"]
        return Turn(outcome["printed"], outcome["requests"])


class ClaudeCode(Client):
    host, program = "claude-code", "claude"

    def variables(self):
        return {
            "ANTHROPIC_API_KEY": "not-a-key",
            "ANTHROPIC_BASE_URL": "{model}",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def arguments(self, prompt):
        return ["-p", prompt]


class CopilotCli(Client):
    host, program = "copilot-cli", "copilot"

    def variables(self):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",  # also trusts the folder
            "COPILOT_MODEL": "mock",
            "COPILOT_PROVIDER_BASE_URL": "{model}/v1",
            "COPILOT_CACHE_HOME": str(CLIENTS / "unpacked"),  # 235 MB, for each home otherwise
        }

    def arguments(self, prompt):
        return ["-s", "-p", prompt]


class Codex(Client):
    host, program = "codex", "codex"

    def __init__(self, user):
        super().__init__(user)
        user.write(
            ".codex/config.toml",
            'model = "mock"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
            "[analytics]\nenabled = false\n[features]\nplugins = false\napps = false\n"
            '[model_providers.mock]\nname = "mock"\nwire_api = "responses"\nenv_key = "MOCK_KEY"\n',
        )

    def variables(self):
        return {"MOCK_KEY": "not-a-key"}

    def arguments(self, prompt):
        # The flag stands in for the person, who trusts the hooks once in the interactive client.
        address = 'model_providers.mock.base_url="{model}/v1"'
        return ["exec", "--dangerously-bypass-hook-trust", "-c", address, prompt]

    def hooks(self, folder):
        """Each hook as Codex sees it, with its key, its hash and whether it is trusted."""
        messages = [
            {
                "id": 1,
                "method": "initialize",
                "params": {"clientInfo": {"name": "t", "version": "1"}},
            },
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(folder)]}},
        ]
        self.user.write("asked", "".join(f"{json.dumps(each)}\n" for each in messages))
        answer = self.user.write("answered", "")
        # It exits as soon as its input ends, answered or not.
        feed = "cat asked; until grep -q currentHash answered; do sleep 0.1; done"
        program = CLIENTS / "node_modules/.bin" / self.program
        order = {
            "model": {"answer": ""},
            "command": ["/bin/sh", "-c", f'({feed}) | "$0" app-server > answered', str(program)],
            "folder": str(self.user.home),
            "environment": {"HOME": str(self.user.home), "PATH": os.environ["PATH"]},
        }
        run_offline(order).check_returncode()
        replies = map(json.loads, answer.read_text().splitlines())
        return next(each for each in replies if each.get("id") == 2)["result"]["data"][0]["hooks"]


class Gemini(Client):
    host, program = "gemini", "gemini"

    def __init__(self, user):
        super().__init__(user)
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "tools": {"useRipgrep": False},
        }
        user.write(".gemini/settings.json", json.dumps(settings, indent=2))

    def variables(self):
        return {
            "GEMINI_API_KEY": "not-a-key",
            "GOOGLE_GEMINI_BASE_URL": "{model}",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def arguments(self, prompt):
        return ["-m", "gemini-2.5-flash", "-p", prompt]
