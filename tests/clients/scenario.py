"""The chat that each real client has, and what must be remembered of it."""

from tests.clients.test_memory import FACT

PROMPT = f'{FACT} Say "done" when the check passes.'
ANSWER = "The invoice queue is now called zebra-jobs, and the check passes."
CHECK = "cat queue.txt"
DELEGATED = "List the callers of the queue."


def calls(client, shop):
    """A command fails, an edit mends that, and it passes. A subagent helps, if there are any."""
    steps = [client.shell(CHECK), client.write(shop / "queue.txt", "zebra\n"), client.shell(CHECK)]
    return steps + ([client.delegate(DELEGATED)] if hasattr(client, "delegate") else [])


def assert_remembered(user, host):
    (listed,) = user.json("sessions", "--host", host)
    (exchange,) = user.json("show", listed["id"])["exchanges"]
    assert exchange["prompt"] == PROMPT and ANSWER in exchange["answer"]
    done = [(each["kind"], each["text"], each["outcome"]) for each in exchange["activity"]]
    assert done == [
        ("command", CHECK, "failed"),
        ("edit", "queue.txt", "ok"),
        ("command", CHECK, "ok"),
    ]
    assert "No such file" in exchange["activity"][0]["errors"]
    assert not user.files_holding(DELEGATED)
