"""Runs a command of ours that gets `kill -9` at one of its steps, or a while after it.

A step is a change to a file, a database or a process. Counting steps and not seconds spends no
kill on Python's start, and finds the same place again on a machine of any speed.

    dying.py STEP DELAY alone|group ARGUMENT...

With step 0 it lives, and prints the time and the file of each step as its last line.
"""

import json
import os
import signal
import sys
import threading
import time

from pipeline import cli

STEPS = {
    *("os.rename", "os.remove", "os.rmdir", "os.utime", "os.chmod"),
    *("sqlite3.connect/handle", "subprocess.Popen"),
}


def is_step(event, arguments):
    return event in STEPS or (event == "open" and arguments[2] & os.O_WRONLY)


def main(step, delay, victim, *command):
    moments, places, opening = [], [], []

    def die():
        assert os.getpgrp() == os.getpid(), "the group must be this command's own"
        (os.killpg if victim == "group" else os.kill)(os.getpid(), signal.SIGKILL)

    def count(event, arguments):
        if event == "sqlite3.connect":
            opening[:] = arguments
        elif is_step(event, arguments):
            places.append(str((opening if event.startswith("sqlite3") else arguments)[0]))
            moments.append(time.monotonic())
            if len(moments) == int(step):
                threading.Timer(float(delay), die).start() if float(delay) else die()

    sys.dont_write_bytecode = True
    sys.addaudithook(count)
    status = cli.main(list(command))
    print(json.dumps([[*moments, time.monotonic()], places]), flush=True)
    os._exit(status)  # a kill that is still to come has missed


if __name__ == "__main__":
    main(*sys.argv[1:])
