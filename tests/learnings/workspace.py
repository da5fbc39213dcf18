"""A repository with a log, and short ways to save and read its learnings in this process."""

from pipeline.learnings import deciding, saving, stored
from pipeline.learnings.log import places, template
from pipeline.privacy.scope import scope_of

LOG = ".github/copilot-instructions.md"
HEADING = "## Session Learnings Log\n\n"
HEADER = "| Date | Topic | Decision | Rationale |\n|---|---|---|---|\n"


def row(topic, decision, date="2026-01-05"):
    return f"| {date} | {topic} | {decision} |  |\n"


def with_log(user, *rows, name="shop"):
    folder = user.repository(name)
    user.write(folder / LOG, HEADING + HEADER + "".join(rows))
    return folder


def install(user, folder, *hosts):
    scope = scope_of(folder)
    log = places.required_log_path(scope)
    planned = {log: template.planned_log(log)[0], **template.planned_imports(scope, hosts)}
    edits = {path: new for path, new in planned.items() if new != places.content_of(path)}
    for path, content in edits.items():
        user.write(path, content)
    return edits


def save(folder, topic, decision, rationale="", *, audience=None, replaces=""):
    proposal = deciding.proposed(topic, decision, rationale, day="2026-02-01", replaces=replaces)
    return saving.save(scope_of(folder), [proposal], audience).outcomes[0]


def standing(folder, audience=None):
    return [
        known.decision
        for known in stored.current(scope_of(folder))
        if not known.replaced_by and audience in (None, known.audience)
    ]


def made_up_key():
    return "ghp_" + "".join("aB3dE6gH9jK2mN5pQ8sT"[n * 7 % 20] for n in range(36))
