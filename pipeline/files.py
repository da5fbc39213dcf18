"""Reading and writing files so that a crash never leaves half of one."""

import codecs
import os
import stat
import sys
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from zlib import adler32, crc32

from pipeline.errors import UserError

PARTIAL_SUFFIX = ".palace-keeper-partial"


def make_private_folder(folder: Path) -> Path:
    """Create a folder and its missing parents, each readable by the user alone."""
    if not folder.is_dir():
        if folder.parent != folder:
            make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def write_private(
    path: Path, content: str | bytes, *, durable: bool = True, mtime: float | None = None
) -> None:
    """Replace one of our own files. Only one that can be made again need not be `durable`."""
    make_private_folder(path.parent)
    data = content.encode() if isinstance(content, str) else content
    _replace(path, data, mode=0o600, durable=durable, mtime=mtime)


def write_users_file(path: Path, content: bytes) -> None:
    """Replace a file that belongs to the user, keeping its permissions and any link to it."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    clear_partial_files(target.parent)
    _replace(target, content, mode=mode, durable=True)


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
                os.fsync(file.fileno())
        if mode is not None:
            os.chmod(partial, mode)
        if mtime is not None:
            os.utime(partial, (mtime, mtime))
        _rename(partial, path)
    except BaseException as error:
        with suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)
        raise


def _rename(source: Path, target: Path) -> None:
    # Windows refuses to replace a file while another process has it open.
    for _ in range(40 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(0.05)
    return os.replace(source, target)


def read_users_text(path: Path) -> str:
    """The text of a file that a person saved: UTF-8, or what its byte order mark says."""
    data = path.read_bytes()
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}: line {line} is not UTF-8 text. Save it as UTF-8.") from None


def short_name(content: bytes) -> str:
    """A file name that stands for a key or a path. Hooks have no time to import `hashlib`."""
    return f"{crc32(content):08x}{adler32(content):08x}"


def stamp(path: Path | os.DirEntry[str]) -> str:
    """A value that changes whenever the file does, without reading it. Empty if it is gone."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{status.st_mtime_ns}:{status.st_size}:{status.st_ino}"
