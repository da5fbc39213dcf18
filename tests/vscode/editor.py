"""The real VS Code in a browser, with a stand-in for its model. It runs only without a network."""

import json
import os
import shutil
import signal
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from urllib.parse import urlencode

from playwright.sync_api import TimeoutError as PageTimeout
from playwright.sync_api import sync_playwright

from tests.clients.model import Handler, chat_completions, server_sent
from tests.conftest import CACHE
from tests.hook.background import wait_for
from tests.hook.calls import wait_for_capture
from tests.vscode import recording
from tests.vscode.recording import USER_FOLDER

BUILD = CACHE / "vscode"
ADDRESS = "127.0.0.1:8080"  # the namespace is ours alone
INPUT_LIMIT = 100_000  # tokens
SUMMARY = "We talked about the queue."
SETTINGS = {
    "chat.disableAIFeatures": False,
    "workbench.startupEditor": "none",
    "workbench.reduceMotion": "on",
    "terminal.integrated.gpuAcceleration": "off",
}


class Model(ThreadingHTTPServer):
    """Gives each of `steps` in turn: a text, or a tool's name and arguments."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), ScriptedHandler)
        self.steps, self.requests, self.tokens_used, self.summaries = [], [], 100, 0

    def step_for(self, request):
        if "<summary>" in json.dumps([request["messages"][0], request["messages"][-1]]):
            self.summaries += 1
            return f"<summary>{SUMMARY}</summary>"
        self.requests.append(json.dumps(request, ensure_ascii=False))
        return self.steps.pop(0)


class ScriptedHandler(Handler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = self.server.step_for(request)
        delta, last, done = chat_completions(step, None if isinstance(step, str) else step)
        last["usage"]["prompt_tokens"] = self.server.tokens_used
        self.respond("text/event-stream", "".join(map(server_sent, (delta, last, done))))


class Editor:
    def __init__(self, user, page, model):
        self.user, self.page, self.model = user, page, model

    def configure(self):
        url = f"http://127.0.0.1:{self.model.server_port}/v1/chat/completions"
        model = {"id": "mock", "name": "Mock", "url": url, "toolCalling": True, "vision": False}
        model |= {"maxInputTokens": INPUT_LIMIT, "maxOutputTokens": 4000}
        group = {"name": "Mock", "vendor": "customendpoint", "models": [model]}
        self.user.write(f"{USER_FOLDER}/chatLanguageModels.json", json.dumps([group]))
        self.user.write(f"{USER_FOLDER}/settings.json", json.dumps(SETTINGS))

    def open(self, path):
        """Open a folder or a workspace file."""
        query = {"folder" if path.is_dir() else "workspace": path}
        self.page.goto(f"http://{ADDRESS}/?{urlencode(query)}")
        self.page.locator(".interactive-input-editor").wait_for()
        # This command turns the extension on. An earlier prompt would get a dialog to sign in.
        command = "Chat: Manage Language Models"
        self._wait(lambda: self._run(command))
        self.page.locator(".monaco-table-td", has_text="Mock").first.wait_for()
        self.page.keyboard.press("Escape")
        self.page.locator(".interactive-input-part", has_text="Mock").wait_for()

    def _run(self, command):
        """False while the window is still starting, and lacks the command or takes the focus."""
        self.page.keyboard.press("F1")
        try:
            self.page.locator(".quick-input-box input").fill(f">{command}", timeout=5000)
            row = self.page.locator(".quick-input-list .monaco-list-row", has_text=command)
            row.first.click(timeout=5000)
        except PageTimeout:
            self.page.keyboard.press("Escape")
            return False
        return True

    def new_chat(self):
        self.page.locator('.auxiliarybar a[aria-label^="New Chat ("]').first.click()
        self.page.locator(".interactive-request").first.wait_for(state="hidden")

    def say(self, prompt, *steps, buttons=()):
        """The requests that the model got, once the reply is captured and the chat is saved."""
        return self._turn(lambda: self._type(prompt), steps, list(buttons))

    def retry(self, *steps):
        button = self.page.locator(".interactive-response [aria-label^=Retry]").last
        return self._turn(button.click, steps, [])

    def compact(self):
        self._type("/compact ")
        self._wait_until_saved("Compacted conversation.")

    def _type(self, prompt):
        self.page.locator(".interactive-input-editor .monaco-editor").last.click()
        self.page.keyboard.insert_text(prompt)
        self.page.locator(".interactive-input-part a[aria-label^=Send]:not(.disabled)").click()

    def _turn(self, start, steps, buttons):
        stops, self.model.steps, self.model.requests = self._stops(), list(steps), []
        start()
        for name in buttons:
            button = self.page.locator(".chat-buttons .monaco-button:visible", has_text=name)
            button.wait_for()
            left = len(self.model.steps)
            button.click()
            self._wait(lambda left=left: len(self.model.steps) < left)
        self._wait(lambda: self._stops() > stops)
        self._wait_until_saved(f'"response":{json.dumps(steps[-1])}')
        wait_for_capture(self.user)
        return self.model.requests

    def _stops(self):
        events = (call["payload"]["hook_event_name"] for call in recording.calls(self.user.home))
        return sum(event == "Stop" for event in events)

    def _wait_until_saved(self, text):
        self._wait(lambda: text in self.saved_chats())

    def saved_chats(self):
        logs = (self.user.home / USER_FOLDER).glob("workspaceStorage/*/chatSessions/*")
        return "".join(log.read_text(encoding="utf-8") for log in logs)

    def _wait(self, condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline, self.page.locator(".auxiliarybar").inner_text()
            self.page.wait_for_timeout(200)


@contextmanager
def running_editor(user):
    log = user.home.parent / "code-server.log"
    command = [BUILD / "node/bin/node", BUILD / "code-server/out/node/entry.js"]
    command += ["--bind-addr", ADDRESS, "--auth", "none", "--disable-workspace-trust"]
    command += ["--disable-telemetry", "--disable-update-check"]
    # As when it is started from a menu: palace-keeper is not on its PATH.
    environment = {"HOME": str(user.home), "PATH": os.defpath, "SHELL": "/bin/bash"}
    recording.install(user)
    with Model() as model, sync_playwright() as playwright, log.open("w") as output:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        server = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1300, "height": 900})
            page.set_default_timeout(90_000)
            editor = Editor(user, page, model)
            editor.configure()
            wait_for(lambda: "listening" in log.read_text())
            yield editor
            page.screenshot(path=log.with_name("last.png"))  # to see why a test failed
        finally:
            os.killpg(server.pid, signal.SIGTERM)
            server.wait()
            model.shutdown()
