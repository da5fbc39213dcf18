#!/bin/sh
# Written by `palace-keeper install-workspace --scripts`. The same as `palace-keeper reseed`:
#   [--dry-run] [--convert-only] [--extract general] [SOURCE...]
[ -f "$HOME/.palace-keeper/launcher" ] && exec "$HOME/.palace-keeper/launcher" reseed "$@"
echo 'This needs palace-keeper. Install it, then run: palace-keeper install-workspace' >&2
exit 1
