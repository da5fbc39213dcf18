"""What only Windows or macOS would do, with a stand-in for the system's part."""

import codecs
import io
import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from pipeline.base import files, folders, terminal
from pipeline.hook import stdin
from pipeline.hook.payload import call_of
from pipeline.workspace import launcher


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")


def refuse_twice(monkeypatch, owner, name):
    """As Windows does while another process, such as a virus scanner, has the file open."""
    real, refusals = getattr(owner, name), [PermissionError(13, "Sharing violation")] * 2

    def refusing(*arguments, **options):
        if refusals:
            raise refusals.pop()
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, refusing)


def test_a_file_that_is_briefly_in_use_is_replaced_read_and_deleted(user, windows, monkeypatch):
    path = user.write("folder/note", "old")
    for owner, name in ((os, "replace"), (Path, "read_bytes"), (Path, "unlink")):
        refuse_twice(monkeypatch, owner, name)
    files.write_private(path, "new")
    assert files.read_private(path) == b"new"
    files.delete(path)
    assert not list(path.parent.iterdir())


def test_no_program_is_taken_from_the_current_folder(user, windows):
    for name in ("mempalace.exe", "mempalace.bat", "env/mempalace", "env/mempalace.exe"):
        user.write(name, "").chmod(0o755)
    installed = str(user.home / "env" / "mempalace.exe")
    assert files.find_program("mempalace", ["", "."]) is None
    assert files.find_program("mempalace", [".", str(user.home / "env")]) == installed
    assert files.find_program(str(user.home / "env" / "mempalace")) == installed
    assert files.find_program(installed) == installed


def test_the_stores_python_keeps_the_archive_where_it_outlives_that_python(
    user, windows, monkeypatch
):
    def home_with(python):
        monkeypatch.setattr(sys, "base_prefix", python)
        folders._home.cache_clear()
        return folders.home()

    monkeypatch.delenv("PALACE_KEEPER_HOME")
    assert home_with(r"C:\Python312") == user.home / "AppData/Local/palace-keeper"
    kept = home_with(r"C:\Program Files\WindowsApps\PythonSoftwareFoundation.Python.3.12_x64")
    assert kept == user.home / ".palace-keeper/data"
    kept.mkdir(parents=True)
    assert home_with(r"C:\Python312") == kept


def test_the_note_for_cmd_spells_no_users_name(user, windows, monkeypatch):
    home = user.home / "José 数"
    program = user.write(home / "100%" / "palace-keeper.exe", "")
    for name, value in {
        "HOME": home,
        "USERPROFILE": home,
        "PALACE_KEEPER_HOME": home / "a",
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(launcher, "program", lambda: program)
    note = launcher.files()[launcher.folder() / "installed.cmd"].decode("ascii").replace("/", "\\")
    assert r'set "program=%USERPROFILE%\100%%\palace-keeper.exe"' in note
    assert r'set "PALACE_KEEPER_HOME=%USERPROFILE%\a"' in note


@pytest.mark.parametrize("folder", ["/c:/Users/ada/shop", "/c/Users/ada/shop", "c:/Users/ada/shop"])
def test_a_drive_is_understood_as_cursor_and_git_bash_write_it(windows, folder):
    assert call_of("Stop", {"cwd": folder}).folder == "c:/Users/ada/shop"


@pytest.mark.parametrize("name", ["José", "привет 🎉"])
@pytest.mark.parametrize("is_misread", [True, False])
def test_a_payload_that_powershell_read_by_a_code_page_is_mended(windows, name, is_misread):
    sent = json.dumps({"cwd": name}, ensure_ascii=False).encode()
    piped = sent.decode("latin-1").encode() if is_misread else sent

    def code_page(wanted):
        return codecs.lookup("latin-1") if wanted == "mbcs" else None

    if os.name == "nt":
        pytest.skip("the real code page cannot be replaced")
    codecs.register(code_page)
    try:
        assert stdin._parse(bytearray(codecs.BOM_UTF8 * 2 + piped)) == {"cwd": name}
    finally:
        codecs.unregister(code_page)


def test_output_keeps_its_line_ends_and_piped_json_survives_a_code_page(windows, monkeypatch):
    pipe = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe, "cp1252", newline="\r\n"))
    terminal.use_utf8()
    terminal.print_json("数据库")
    print("Đ\r\n", end="", flush=True)
    first, _, rest = pipe.getvalue().partition(b"\n")
    assert (json.loads(first.decode("cp437")), rest) == ("数据库", "Đ\r\n".encode())


def test_a_database_on_a_share_has_an_address_that_sqlite_takes(user):
    assert files.sqlite_address(PureWindowsPath(r"\\nas\ada\a b.db")) == "file:////nas/ada/a%20b.db"
    path = user.write("100% #1.db", "")
    with closing(sqlite3.connect(f"{files.sqlite_address(path)}?mode=rw", uri=True)) as database:
        database.execute("CREATE TABLE chats (text)")
    assert path.stat().st_size


@pytest.mark.parametrize("has_barriers", [True, False])
def test_on_macos_content_reaches_the_drive_before_its_name(user, monkeypatch, has_barriers):
    fcntl, steps = pytest.importorskip("fcntl"), []

    def control(_, request):
        if not has_barriers:
            raise OSError("Operation not supported")
        steps.append(request)

    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda _: steps.append("fsync"))
    monkeypatch.setattr(os, "replace", lambda *_: steps.append("rename"))
    files.write_private(user.data / "session.json", "{}")
    assert steps == [85 if has_barriers else "fsync", "rename"]
