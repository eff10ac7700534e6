"""The conformance suite. A sample runs on one plan each, or under PARAISO_FULL all on every layout and fusion."""

import itertools
import random
import re

import pytest
from conftest import FULL, ROOT

SUITE = ROOT / "tests/conformance"
FOLDERS = ("core", "walls", "time", "use", "extended", "profiles", "geometry", "solves", "points", "failing")
RUNNABLE = sorted(case for folder in FOLDERS for case in SUITE.glob(f"{folder}/*.yaml"))
# Compiled, these take a minute or so.
LONG = ("spherical_sedov", "uniform_field", "epicycle", "jeans_growth", "taylor_green", "poiseuille")
# Compiling takes the time, so each case of the sample is compiled either for the processor or for the emulator.
FOR_PROCESSOR, FOR_EMULATOR = (
    RUNNABLE if FULL else [case for case in RUNNABLE[first::2] if case.stem not in LONG] for first in (0, 1)
)


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.stem)


def plans(case):
    dice = random.Random(case.stem)
    pairs = list(itertools.product(["soa", "aos", "aosoa"], ["window", "inline", "store"]))
    # Every fourth pair has each layout and each fusion once.
    for layout, fusion in pairs[:: 4 if case.stem in LONG else 1] if FULL else [dice.choice(pairs)]:
        tile = "x".join(str(dice.choice([0, 1, 2, 3, 4])) for _ in range(3))
        yield [f"--with={knob}" for knob in (f"layout={layout}", f"fusion={fusion}", f"tile={tile}")]


@each(RUNNABLE)
@pytest.mark.parametrize("arithmetic", [[], ["--set", "arithmetic=strict"]], ids=["own", "strict"])
def test_on_the_reference(paraiso, case, arithmetic):
    paraiso("check", case)
    paraiso("test", case, "--backend", "reference", *arithmetic, status=int(case.parent.name == "failing"))


@each(FOR_PROCESSOR)
def test_on_openmp(paraiso, case):
    for plan in [*plans(case), *([["--set", "arithmetic=strict"]] if FULL else [])]:
        paraiso("test", case, *plan, status=int(case.parent.name == "failing"))


@each(sorted(SUITE.glob("errors/*/*.yaml")))
def test_is_refused_at_its_line(paraiso, case):
    line, word = re.match(r"# error: line (\d+), mentions (.+)", case.read_text()).groups()
    assert re.search(rf"{case.name}:{line}:\d+: error: .*{re.escape(word)}", paraiso("check", case, status=2).stderr)
