"""What the chats of `live.py` leave in the archive, whether they are had or replayed."""

from pipeline import health

FACT = "We decided to call the invoice queue zebra-jobs, because billing owns that prefix."
BRIEF = "Recalled from earlier chats."


def archived(user):
    """Each chat as `show` gives it, oldest first."""
    assert health.last_error() is None
    listed = sorted(user.json("sessions"), key=lambda session: session["started"])
    return [user.json("show", session["id"]) for session in listed]


def said(chat):
    return [(each["prompt"], each.get("closing", "")) for each in chat["exchanges"]]


def notes(chat, kind):
    every = (note for each in chat["exchanges"] for note in each.get("notes", ()))
    return [note["text"] for note in every if note["kind"] == kind]


def assert_memory(user):
    first, second = archived(user)
    assert (first["host"], first["wing"], second["wing"]) == ("vscode", "shop", "shop")
    assert said(first) == [(FACT, "The queue has its name.")]
    assert said(second) == [
        ("Where were we?", "At the queue."),
        ("Where were we?", "At the invoice queue."),
        ("Look it up, and save it.", "It is saved."),
        ("Go on.", "Going on."),
        ("And on.", "Still going."),
    ]
    assert notes(second, "summary") == ["We talked about the queue."]


def assert_work(user):
    (chat,) = archived(user)
    assert said(chat) == [
        ("Ask a subagent.", "The subagent is done."),
        ("Edit and commit.", "One commit was made."),
        ("/explain the total", "It is a sum."),
    ]
    assert "Subagent's" not in str(chat)
    assert sorted(chat["exchanges"][1]["files"]) == ["new.py", "orders.py"]
    assert notes(chat, "commit") == ["Raise the total"]
    activity = chat["exchanges"][1]["activity"]
    assert [(each["text"], each.get("outcome", "ok")) for each in activity] == [
        ("orders.py", "ok"),
        ("new.py", "ok"),
        ('git commit -am "Raise the total"', "ok"),
        ("Raise the total", "ok"),
        ('git commit -m "Nothing staged"', "failed"),
        ('git commit --allow-empty -m "Skipped"', "refused"),
    ]
    assert (len(activity[3]["hash"]), activity[4]["exit_code"]) == (7, 1)


def assert_roots(user):
    (chat,) = archived(user)
    assert (chat["wing"], said(chat)) == ("docs", [("Mend the guide.", "It is mended.")])
    assert chat["exchanges"][0]["files"] == ["guide.md"]
