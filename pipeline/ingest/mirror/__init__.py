"""The mirror: one memory on all of a person's computers, through a folder that they share.

Each computer writes only its own subfolder (`files`) and reads the others'. Whatever travels can
be merged in any order and any number of times, so nothing depends on when files arrive. `visit`
does that for `sessions`, `learnings`, `marks` and `choices`.
"""
