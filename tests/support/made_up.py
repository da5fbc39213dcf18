"""Secrets for tests, made at run time so that none is in the repository."""

import random
import string


def random_text(seed, length=24):
    return "".join(random.Random(seed).choices(string.ascii_letters + string.digits, k=length))


def github_token(seed=0):
    return "ghp" + "_" + random_text(seed, 36)
