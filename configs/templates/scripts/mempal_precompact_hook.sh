#!/bin/sh
# Written by `palace-keeper install-workspace --scripts`. Takes a PreCompact hook's payload on stdin.
[ ! -f "$HOME/.palace-keeper/launcher" ] || "$HOME/.palace-keeper/launcher" hook PreCompact || exit 1
