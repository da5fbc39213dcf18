"""A repository with archived sessions, for tests that are not about converting them."""

import uuid
from datetime import datetime, timedelta, timezone

from pipeline.archive import projects
from pipeline.base import times
from pipeline.brief import composing
from pipeline.brief.prompt import recall_for_prompt
from pipeline.model.session import Exchange, Session
from pipeline.privacy.scope import scope_of
from pipeline.search import recall
from tests.support.archive import put_in_archive, update_views


def said(prompt, closing="Done.", **more):
    return Exchange(prompt, closing=closing, **more)


class Place:
    def __init__(self, user, name):
        self.user, self.folder, self.count = user, user.home / name, 0
        user.write(self.folder / ".git" / "HEAD", "ref: refs/heads/main\n")

    @property
    def scope(self):
        return scope_of(self.folder)

    def chat(self, *exchanges, days_ago=1, branch="main", host="claude-code", **more):
        """Archive a session. Of two on one day, the second is the later."""
        self.count += 1
        start = datetime.now(timezone.utc) - timedelta(days=days_ago, seconds=-self.count)
        timed = tuple(
            each._replace(
                time=each.time or times.normalise((start + timedelta(milliseconds=n)).isoformat()),
                branch=each.branch or branch,
            )
            for n, each in enumerate(exchanges)
        )
        project = projects.register(self.scope.project)
        name = uuid.uuid5(uuid.NAMESPACE_URL, f"{self.folder.name}/{self.count}")
        fields = {"project": project.id, "wing": project.wing, "folder": str(self.folder)}
        fields |= {"started": timed[0].time, "updated": timed[-1].time}
        session = Session(host, str(name), timed, **fields | more)
        put_in_archive(session)
        return session

    def hits(self, query, **options):
        return recall.recall(query, self.scope, **{"keywords": True} | options).hits

    def found(self, query, **options):
        return [hit.id for hit in self.hits(query, **options)]

    def brief(self, branch="main", **options):
        update_views()
        return composing.compose(self.scope, branch=branch, **options)

    def injection(self, prompt, session_key="claude-code/current", given=()):
        update_views()
        return recall_for_prompt(prompt, self.scope, session_key=session_key, given=given)

    def run(self, *arguments, **options):
        return self.user.run(*arguments, cwd=self.folder, **options)

    def json(self, *arguments, **options):
        return self.user.json(*arguments, cwd=self.folder, **options)
