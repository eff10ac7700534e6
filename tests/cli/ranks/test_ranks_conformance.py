"""The conformance suite on one seeded plan each, and on 2 or 3 ranks, or under PARAISO_FULL on both."""

import pytest
from conftest import FULL
from language.test_conformance import FOR_PROCESSOR, each, plans

LOOKS_UP = "'at' on a grid value needs a single rank"
THIN = "needs a width of at least"
# The cases that cannot be split: from how many ranks on, and what their refusal says.
SKIPS = {
    "at_pointers": (2, LOOKS_UP),
    "at_wraps_and_clamps": (2, LOOKS_UP),
    "divergence_free": (2, LOOKS_UP),
    "wall_entries_once": (2, LOOKS_UP),
    "narrow_periodic": (2, THIN),
    "narrow_walls": (2, THIN),
    "boundary_reflect": (3, THIN),
    "shifts": (3, THIN),
}


@each(FOR_PROCESSOR)
def test_on_ranks(paraiso, case):
    plan = [knob for knob in next(plans(case)) if "store" not in knob]  # storing needs thicker parts
    too_many, reason = SKIPS.get(case.stem, (4, ""))
    for ranks in (2, 3) if FULL or reason else [2 + len(case.stem) % 2]:
        status = 2 if ranks >= too_many else int(case.parent.name == "failing")
        done = paraiso("test", case, *plan, "--ranks", ranks, status=status)
        assert status != 2 or reason in done.stderr
    if reason:
        pytest.skip(f"on {too_many} ranks or more: {reason}")
