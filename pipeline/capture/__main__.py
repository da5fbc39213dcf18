"""A lane's background process, as `hook.queue` starts it. It ends when its queue is empty."""

import gc
import os
import sys
from collections.abc import Callable

from pipeline import health
from pipeline.base.errors import describe
from pipeline.base.locks import LockHeld, lock
from pipeline.hook import queue
from pipeline.hook.queue import Lane
from pipeline.settings import layers


def serve(lane: Lane) -> None:
    gc.set_threshold(100_000)  # as for commands: we make many objects, and hardly a cycle
    # Our stdin is the lock, taken for us by the hook. Whoever gets it next does the work.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    while queue.waiting(lane):
        try:
            with lock(queue.lane_lock(lane), wait=0.1):
                try:
                    _work_of(lane)()
                except Exception as error:
                    health.record_failure("capture", describe(error))
                    return
                layers.keep_for_later()
        except LockHeld:
            return


def _work_of(lane: Lane) -> Callable[[], None]:
    """Imported only now, with the lock held: it takes longer than all else."""
    from pipeline.capture import mining, worker

    return {
        "capture": worker.work,
        "compaction": mining.mine_before_compaction,
        "embedder": mining.embed_requested,
        "miner": mining.mine_requested,
        "mirror": mining.keep_up_mirror,
        "team": mining.sync_with_team,
    }[lane]


if __name__ == "__main__":
    serve(next(lane for lane in queue.LANES if lane == sys.argv[1]))
