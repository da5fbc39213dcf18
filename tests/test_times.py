import pytest

from pipeline.base import times


@pytest.mark.parametrize(
    "written", [1772442000, 1772442000_000, "2026-03-02T10:00:00+01:00", "2026-03-02T09:00:00.0Z"]
)
def test_a_time_is_the_same_however_it_is_written(written):
    assert times.normalise(written) == "2026-03-02T09:00:00.000Z"
