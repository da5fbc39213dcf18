import pytest

from pipeline.views.team.connection import VARIABLE
from pipeline.views.team.palaces import table_of
from tests.hook.background import wait_until_idle
from tests.support.user import User
from tests.team import postgres

REMOTE = "git@example.com:acme/shop.git"


class Crew:
    """People in one team, and a look into their database."""

    def __init__(self, server, folder):
        self.server, self.folder, self.people = server, folder, []
        self.database = server.new_database()
        self.table = table_of("acme")

    def member(self, name, clone="shop", remote=REMOTE):
        person = self.adopt(User(self.folder / name))
        person.configure(team={"namespace": "acme", "author": name})
        person.shop = person.repository(clone, remote)
        return person

    def adopt(self, person):
        person.variables[VARIABLE] = self.server.address(self.database)
        self.people.append(person)
        return person

    def sql(self, statement, *values):
        return self.server.sql(self.database, statement, *values)

    def documents(self):
        return [text for (text,) in self.sql(f"SELECT document FROM {self.table}")]

    def copies_of(self, text):
        return sum(text in document for document in self.documents())

    def dump(self):
        return self.server.dump(self.database)


@pytest.fixture(scope="session")
def server():
    pytest.importorskip("psycopg", reason="the `team` extra is not installed")
    if not postgres.is_installed():
        pytest.skip(postgres.MISSING)
    with postgres.serving_postgres() as running:
        yield running


@pytest.fixture
def crew(server, cheap_palace, tmp_path, monkeypatch):
    monkeypatch.setenv("PALACE_KEEPER_SEARCH_TIMEOUT", "120")  # many search at once
    server.start()
    people = Crew(server, tmp_path.resolve())
    yield people
    for person in people.people:
        wait_until_idle(person)
