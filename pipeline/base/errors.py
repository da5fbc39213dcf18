"""The one error that is meant for people."""


class UserError(Exception):
    """An expected failure. Its message says what happened, to which file, and what to do."""


def describe(error: BaseException) -> str:
    """One line for a person. The text of an unexpected error is left out: it may quote a chat."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, FileNotFoundError) and error.errno and not error.filename:  # from `getcwd`
        return "The current folder no longer exists. Change to another, then try again."
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        cause = error.strerror or type(error).__name__
        return f"{place}{cause}. Check permissions and free disk space, then try again."
    if hasattr(error, "sqlite_errorname") or type(error).__module__ == "sqlite3":
        return f"SQLite: {error}. Check permissions and free disk space, then try again."
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    where = f" in {trace.tb_frame.f_globals.get('__name__')}:{trace.tb_lineno}" if trace else ""
    return f"Unexpected {type(error).__name__}{where}. Please report this as a bug."
