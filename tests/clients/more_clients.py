"""The real assistants that only .ci/run-more-hosts runs. A new one adds itself to `MORE`."""

import json

from tests.clients.clients import Client
from tests.conftest import CACHE


class Opencode(Client):
    installed_in = CACHE / "more-hosts"
    host, program = "opencode", "opencode-linux-x64/bin/opencode"
    options = ()
    resuming = ("--continue",)

    def variables(self):
        address = {"baseURL": "{model}/v1", "apiKey": "not-a-key"}
        models = {"mock": {"limit": {"context": 100_000, "output": 4000}}}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": address, "models": models}
        settings = {"model": "mock/mock", "share": "disabled", "provider": {"mock": provider}}
        switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        prefix = self.host.upper()
        return {
            "npm_config_offline": "true",
            f"{prefix}_CONFIG_CONTENT": json.dumps(settings),
            **{f"{prefix}_DISABLE_{name}": "1" for name in switches},
        }

    def arguments(self, prompt):
        return ["run", *self.options, prompt]

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}

    def write(self, path, content):
        return "write", {"filePath": str(path), "content": content}

    def delegate(self, prompt):
        return "task", {"description": "Look", "prompt": prompt, "subagent_type": "general"}


class Opencode2(Opencode):
    program = "@opencode/cli-linux-x64/bin/opencode"
    options = ("--standalone", "--auto")

    def shell(self, command):
        return "shell", {"command": command}

    def write(self, path, content):
        return "write", {"path": str(path), "content": content}

    def delegate(self, prompt):
        return "subagent", {"description": "Look", "prompt": prompt, "agent": "general"}


class Opencode2Service(Opencode2):
    """Two chats through the background service, as 2.x runs by default."""

    options = ("--auto",)

    def command(self):
        script = '"$0" "$@" && "$0" "$@"; status=$?; "$0" service stop; exit $status'
        return ["/bin/sh", "-c", script, *super().command()]


class Kilo(Opencode):
    host, program = "kilo", "@kilocode/cli-linux-x64/bin/kilo"
    options = ("--auto",)

    def variables(self):
        return {**super().variables(), "KILO_TELEMETRY_LEVEL": "off"}


MORE = {"opencode-1": Opencode, "opencode-2": Opencode2, "kilo": Kilo}
