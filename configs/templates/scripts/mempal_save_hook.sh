#!/bin/sh
# Written by `palace-keeper install-workspace --scripts`. Takes a Stop hook's payload on stdin.
[ ! -f "$HOME/.palace-keeper/launcher" ] || "$HOME/.palace-keeper/launcher" hook Stop || exit 1
