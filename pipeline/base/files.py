"""Reading and writing files so that a crash never leaves half of one."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar
from zlib import adler32, crc32

PARTIAL_SUFFIX = ".palace-keeper-partial"
_F_BARRIERFSYNC = 85  # in macOS's fcntl.h
_T = TypeVar("_T")


def make_private_folder(folder: Path) -> Path:
    """Create a folder and its missing parents, each readable by the user alone."""
    if not folder.is_dir():
        if folder.parent != folder:
            make_private_folder(folder.parent)
        # A Windows profile is private already. And there 0o700 admits only the folder's owner,
        # who after a run as administrator is not the user.
        inherits = sys.platform == "win32" and folder.is_relative_to(Path.home())
        folder.mkdir(mode=0o777 if inherits else 0o700, exist_ok=True)
    return folder


def write_private(
    path: Path, content: str | bytes, *, durable: bool = True, mtime: float | None = None
) -> None:
    """Replace one of our own files. Only one that can be made again need not be `durable`."""
    make_private_folder(path.parent)
    data = content.encode() if isinstance(content, str) else content
    _replace(path, data, mode=0o600, durable=durable, mtime=mtime)


def read_private(path: Path) -> bytes:
    """One of our own files, which another process may be replacing."""
    return _patiently(path.read_bytes, attempts=10)


def delete(path: Path) -> None:
    """Delete a file, if it is there, which another process may be reading."""
    _patiently(lambda: path.unlink(missing_ok=True))


def write_users_file(path: Path, content: bytes) -> None:
    """Replace a file that belongs to the user, keeping its permissions and any link to it."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    clear_partial_files(target.parent)
    _replace(target, content, mode=mode, durable=True)


def files_in(folder: Path, suffix: str = "") -> list[Path]:
    """By name, and none if it cannot be read. A hook cannot wait for `glob` to compile."""
    with suppress(OSError):
        return [folder / name for name in sorted(os.listdir(folder)) if name.endswith(suffix)]
    return []


def clear_partial_files(folder: Path, *, and_below: bool = False) -> None:
    """Delete what killed runs left. A write that is under way notices, and starts again."""
    for parent, _, names in islice(os.walk(folder), None if and_below else 1):
        for name in names:
            if name.endswith(PARTIAL_SUFFIX):
                with suppress(OSError):
                    os.unlink(os.path.join(parent, name))


def _replace(
    path: Path, content: bytes, *, mode: int | None, durable: bool, mtime: float | None = None
) -> None:
    for _ in range(3):
        with suppress(FileNotFoundError):  # see `clear_partial_files`
            return _write_and_rename(path, content, mode, durable, mtime)
    return _write_and_rename(path, content, mode, durable, mtime)


def _write_and_rename(
    path: Path, content: bytes, mode: int | None, durable: bool, mtime: float | None
) -> None:
    partial = path.with_name(f".{os.urandom(6).hex()}{PARTIAL_SUFFIX}")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(partial, flags, 0o666 if mode is None else mode), "wb") as file:
            file.write(content)
            if durable:
                file.flush()
                _sync(file.fileno())
        if mode is not None:
            with suppress(OSError):  # a stick or a share may have no permissions
                os.chmod(partial, mode)
        if mtime is not None:
            os.utime(partial, (mtime, mtime))
        _patiently(lambda: os.replace(partial, path))
    except BaseException as error:
        with suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)
        raise


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # After its fsync the drive may still store the rename first, and the content never.
        with suppress(OSError):  # only Apple's own file systems have barriers
            fcntl.fcntl(descriptor, _F_BARRIERFSYNC)
            return
    os.fsync(descriptor)


def _patiently(action: Callable[[], _T], *, attempts: int = 45) -> _T:
    """Windows lets no file be renamed or deleted while it is open, nor opened meanwhile."""
    for attempt in range(attempts if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return action()
        time.sleep(0.005 * (attempt + 1))  # five seconds in all, for 45
    return action()


def find_program(name: str, folders: Iterable[str] | None = None) -> str | None:
    """Like `shutil.which`, which on Windows tries the current folder, perhaps a clone, first."""
    suffixes: tuple[str, ...] = (".exe", ".cmd", ".bat")
    if sys.platform != "win32" or name.lower().endswith(suffixes):
        suffixes = ("",)
    if os.path.dirname(name):
        places = [os.path.abspath(name)]
    else:
        searched = os.get_exec_path() if folders is None else folders
        places = [os.path.join(folder, name) for folder in searched if os.path.isabs(folder)]
    files = (place + suffix for place in places for suffix in suffixes)
    return next((file for file in files if os.path.isfile(file) and os.access(file, os.X_OK)), None)


def sqlite_address(path: Path) -> str:
    """A file's URI. SQLite refuses one with a host, which that of a Windows share would have."""
    address = path.as_uri()
    return address if address.startswith("file:///") else address.replace("//", "////", 1)


def short_name(content: bytes) -> str:
    """A file name that stands for a key or a path. Hooks have no time to import `hashlib`."""
    return f"{crc32(content):08x}{adler32(content):08x}"


def size_of(folder: Path) -> int:
    """In bytes, with all below it."""
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # a running miner's journal comes and goes
                size += os.lstat(os.path.join(parent, name)).st_size
    return size


def stamp(path: Path | str | os.DirEntry[str]) -> str:
    """A value that changes whenever the file does, without reading it. Empty if it is gone."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{status.st_mtime_ns}:{status.st_size}:{status.st_ino}"


def read_small(path: Path | str, limit: int) -> bytes:
    """A file that anyone may have made, so it may be huge, a pipe, or a link to a device."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise ValueError("not an ordinary file")
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
    with open(os.open(path, flags), "rb") as file:
        content = file.read(min(limit, os.fstat(file.fileno()).st_size) + 1) or b""
    if len(content) > limit:
        raise ValueError(f"larger than {limit // 1024} kB")
    return content
