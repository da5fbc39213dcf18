"""Measurements of palace-keeper: run one with `python -m benchmarks.NAME`."""
