"""Runs on several ranks under the shim that counts what each does."""

import json
from types import SimpleNamespace

import numpy as np
from conftest import SHIM


def counts(paraiso, ranks, *words):
    """Each count is an array by rank."""
    paraiso("run", *words, "--ranks", ranks, LD_PRELOAD=SHIM, SHIM_COUNTS=str(paraiso.folder / "counts"))
    each = [json.loads((paraiso.folder / f"counts.{rank}").read_text()) for rank in range(ranks)]
    return SimpleNamespace(**{name: np.array([own[name] for own in each]) for name in each[0]})
