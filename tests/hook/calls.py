"""Calling a hook as a host does."""

import json

from tests.hook.background import wait_until_idle


def payload_for(event, chat, **fields):
    return {
        "session_id": chat.id,
        "transcript_path": str(chat.path),
        "cwd": str(chat.folder),
        "hook_event_name": event,
        **fields,
    }


def send(user, payload, *arguments, **options):
    """The reply. Whatever happens, a hook exits with 0 and prints one JSON object and no more."""
    text = payload if isinstance(payload, str) else json.dumps(payload)
    done = user.run("hook", *arguments, stdin=text, **options)
    assert done.stderr == ""
    reply = json.loads(done.stdout)
    assert isinstance(reply, dict)
    return reply


def fire(user, event, chat, *, env=None, **fields):
    return send(user, payload_for(event, chat, **fields), event, env=env)


def context_of(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def wait_for_capture(user):
    wait_until_idle(user, lanes=["capture"])
