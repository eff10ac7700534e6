"""What a run says when it goes wrong, and the notes of `check`."""

import importlib
import sys

import pytest
from conftest import FULL
from libraries import QUICKLY, build

# The depth falls by 1 a step in two cells, from 2.5.
DRAINING = """\
    grid: {cells: [8, 4], domain: [[0, 4], [1, 2]]}
    parameters: {limit: 1, root: 1}
    use: [pace.yaml]
    fields: {depth: real, wall: {type: real, at: [y]}}
    boundary: {all: outflow}
    initial: |
      depth = 2.5
    step: |
      depth -= index[x] >= 6 and index[y] == 3
    time_step: limit + root * 1e-30 * grid_max(sqrt(depth)) if root > 0 else limit
    check: |
      assert limit != 7, "a limit of {} is unlucky", limit
      assert depth > 0, "the depth is {} beside {}: fill it", depth, depth@(x-1)
      assert limit != 8 or wall + y < 2, "the wall is at {}", wall + y
      if grid_min(depth) < 2:
          note "the depth is down to {}", grid_min(depth)
    diagnostics: {least: grid_min(depth)}
    log: {steps: 1}
    run: {steps: 9}
"""
DRY = (
    "recipe.yaml:13:10: after step 3 (t = 3), at cell (6, 3), x = 3.25, y = 1.875: "
    "the depth is -0.5 beside 2.5: fill it"
)
BACKWARD = "pace.yaml:2:12: before the first step: this time step is -1, but must be positive and finite"


@pytest.fixture
def draining(paraiso):
    paraiso.recipe("parameters: {pace: 5}\ntime_step: pace\n", "pace.yaml")
    return paraiso.recipe(DRAINING)


@pytest.mark.parametrize(
    "words", ["--backend=reference", "--backend=openmp", "--backend=cuda-emulated", "--ranks=2"], ids=str
)
def test_a_bad_time_step_is_blamed_on_the_first_unphysical_value(paraiso, draining, words):
    said = paraiso("run", draining, words, status=1).stderr
    assert DRY in said
    assert said.count("note:") == 1 and "note: the depth is down to 1.5\n" in said


@pytest.mark.parametrize(
    "words, expected",
    [
        ("--set=root=0 --steps=3", DRY),
        ("--set=root=0 --set=checkpoint.steps=1", DRY),
        ("--set=limit=7", "recipe.yaml:12:10: before the first step: a limit of 7 is unlucky"),
        ("--set=limit=8", "before the first step, at cell (0, 4), x = 0.25, y = 2: the wall is at 2"),
        ("--set=pace=-1", BACKWARD),
        ("--set=limit=0/0", "recipe.yaml:10:12: before the first step: this time step is NaN"),
        ("--set=limit=inf --set=pace=inf", "nothing bounds the step"),
    ],
)
def test_a_failure_names_its_cause(paraiso, draining, words, expected):
    assert expected in paraiso("run", draining, "--backend=reference", *words.split(), status=1).stderr


def test_a_note_does_not_fail_the_run(paraiso, draining):
    assert "note:" not in paraiso("run", draining, "--backend=reference", "--steps=0").stderr
    done = paraiso("run", draining, "--backend=reference", "--steps=2", "--set=log.steps=100")
    assert "note: the depth is down to 0.5\n" in done.stderr


@pytest.mark.skipif(not FULL, reason="test_generate.py samples this, in a library that it builds anyway")
def test_a_library_says_the_same(paraiso, draining):
    paraiso("generate", draining, "--out=library", "--set=name=draining")
    build(paraiso.folder / "library", QUICKLY)
    sys.path.append(str(paraiso.folder / "library"))
    make = importlib.import_module("draining").Solver

    def failure(call):
        with pytest.raises(RuntimeError) as raised:
            call()
        return str(raised.value)

    solver = make()
    assert failure(lambda: solver.step(9)) == DRY
    assert failure(solver.step) == DRY
    assert failure(lambda: make().step(3)) == DRY
    assert failure(lambda: make(root=0).advance_to(3)) == DRY
    assert "a limit of 7 is unlucky" in failure(make(limit=7).step)
    assert failure(make(pace=-1).step).startswith(BACKWARD)
