"""Going round `admit`, for tests that are not about the way in."""

from pipeline.archive import store
from pipeline.archive.admitted import Admitted
from pipeline.views.table import Views


def put_in_archive(session):
    store.save(Admitted(session))


def update_views(keys=None):
    Views().update(keys)
