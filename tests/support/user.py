"""A made-up person who runs the real commands."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

PROGRAMS = Path(sysconfig.get_path("scripts"))
DOWNLOAD_VARIABLES = (
    *("HF_HUB_", "HF_ENDPOINT", "PIP_", "SSL_CERT_", "REQUESTS_CA_", "NODE_EXTRA_CA_"),
    *("HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"),
)


class User:
    def __init__(self, home):
        self.home = home
        self.data = home / "keeper"
        home.mkdir(parents=True, exist_ok=True)
        self.variables = {
            "HOME": str(home),
            "USERPROFILE": str(home),
            "APPDATA": str(home / "AppData" / "Roaming"),
            "LOCALAPPDATA": str(home / "AppData" / "Local"),
            "PALACE_KEEPER_HOME": str(self.data),
            "TZ": "UTC",
        }

    def environment(self, **extra):
        return {**os.environ, **self.variables, **extra}

    def run(self, *arguments, program="palace-keeper", cwd=None, stdin="", env=None, status=0):
        """Run a command to its end, and check its exit status unless `status` is None."""
        result = subprocess.run(
            [shutil.which(program, path=PROGRAMS) or program, *map(str, arguments)],
            cwd=cwd or self.home,
            env=self.environment(**env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=500,
        )
        assert status in (None, result.returncode), (
            result.returncode,
            result.stdout,
            result.stderr,
        )
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def write(self, path, content):
        path = self.home / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def configure(self, **values):
        return self.write(self.data / "config.yaml", json.dumps(values, default=str))

    def repository(self, path="shop", remote=None, branch="main"):
        folder = self.home / path
        folder.mkdir(parents=True)
        self.git(folder, "init", "--initial-branch", branch)
        if remote:
            self.git(folder, "remote", "add", "origin", remote)
        return folder

    def git(self, folder, *arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        return self.run(*identity, *arguments, program="git", cwd=folder).stdout

    def files_holding(self, text, *, under=None):
        """Our files (or those under another folder) with this text anywhere in their bytes."""
        files = (path for path in (under or self.data).rglob("*") if path.is_file())
        return [path for path in files if text.encode() in path.read_bytes() + bytes(path)]
