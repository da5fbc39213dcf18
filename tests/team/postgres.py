"""A scratch PostgreSQL on loopback, from the programs that .ci/install-postgres installs."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

CACHE = Path(os.environ.get("TEST_CACHE") or Path(__file__).parents[2] / ".cache")
PROGRAMS = CACHE / "postgres" / "bin"
MISSING = "PostgreSQL with pgvector is missing: run .ci/install-postgres"
UNPRIVILEGED = 65534  # PostgreSQL refuses to run as root


def is_installed():
    return (PROGRAMS / "initdb").is_file()


class Postgres:
    def __init__(self, folder, options):
        self.folder, self.data, self.process = folder, folder / "data", None
        # Characters that mean something in a URL, so that a slip in quoting shows.
        self.password = f"{secrets.token_hex(8)}/@&%"
        self.numbers, self.as_user, self.programs = count(), {}, PROGRAMS
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        place = {"port": self.port, "listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        self.options = [f"--{name}={value}" for name, value in (place | options).items()]
        if os.geteuid() == 0:
            self._give_up_root()
        (folder / "password").write_text(self.password)
        initdb = [self.programs / "initdb", self.data, "--no-sync", "--encoding=UTF8"]
        login = ["--username=admin", "--auth=scram-sha-256", f"--pwfile={folder / 'password'}"]
        subprocess.run([*initdb, *login], check=True, capture_output=True, **self._setting())

    def start(self):
        import psycopg

        if self.process:
            return
        with (self.folder / "log").open("ab") as log:
            command = [self.programs / "postgres", "-D", self.data, *self.options]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._setting())
        for _ in range(1200):
            assert self.process.poll() is None, (self.folder / "log").read_text()
            with suppress(psycopg.OperationalError):
                self.sql("postgres", "SELECT 1")
                return
            time.sleep(0.1)
        raise TimeoutError("PostgreSQL did not start")

    def crash(self):
        """Stop at once, with no checkpoint and no goodbye."""
        if self.process:
            stop = [self.programs / "pg_ctl", "stop", "-D", self.data, "--mode=immediate"]
            subprocess.run(stop, check=True, capture_output=True, **self._setting())
            self.process.wait()
            self.process = None

    def new_database(self):
        self.sql("postgres", f"CREATE DATABASE {(name := f'team{next(self.numbers)}')}")
        return name

    def address(self, database):
        login = f"user=admin password={self.password}"
        return f"host=127.0.0.1 port={self.port} {login} dbname={database}"

    def sql(self, database, statement, *values):
        import psycopg

        with psycopg.connect(self.address(database), autocommit=True) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    def dump(self, database):
        login = ["--host=127.0.0.1", f"--port={self.port}", "--username=admin", database]
        return subprocess.check_output(
            [self.programs / "pg_dump", *login], env={"PGPASSWORD": self.password}, encoding="utf-8"
        )

    def _give_up_root(self):
        os.chown(self.folder, UNPRIVILEGED, UNPRIVILEGED)
        self.as_user = {"user": UNPRIVILEGED, "group": UNPRIVILEGED, "extra_groups": []}
        if not all(parent.stat().st_mode & 1 for parent in PROGRAMS.resolve().parents):
            copy = shutil.copytree(PROGRAMS.parent, self.folder / "programs", symlinks=True)
            self.programs = copy / "bin"

    def _setting(self):
        return {"cwd": self.folder, "env": {"PATH": os.defpath}, **self.as_user}


@contextmanager
def serving_postgres(**options):
    with tempfile.TemporaryDirectory(prefix="palace-keeper-postgres-") as folder:
        server = Postgres(Path(folder), options)
        try:
            server.start()
            yield server
        finally:
            server.crash()
