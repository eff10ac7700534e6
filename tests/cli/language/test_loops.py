"""Loops, assertions, lookups, random numbers and complex values, where the conformance suite is silent."""

import re
import signal
import time
from pathlib import Path

import numpy as np
import pytest

CASES = Path(__file__).resolve().parents[1] / "cases"

DRIFTING = """
    grid: {cells: [37, 9]}
    fields: {u: int, w: int}
    boundary: {all: periodic}
    initial: |
      u = index[x] == 30 and index[y] == 4
    step: |
      u = u@(x-1)
      %s
    run: {steps: 12, max_passes: 50}
"""
SCHEDULES = [
    ["--backend=reference"],
    ["--with=time_block=1"],
    ["--with=time_block=5", "--with=tile=16x2"],
]


def failure(paraiso, recipe, *words):
    return paraiso("run", paraiso.recipe(recipe), *words, status=1).stderr


@pytest.mark.parametrize("case", sorted(CASES.glob("*.yaml")), ids=lambda case: case.stem)
def test_a_case_meets_its_expectations(paraiso, backend, case):
    assert paraiso.json("test", case, *backend)["recipes"][0]["expectations"]


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_an_assertion_names_its_line_step_and_cell(paraiso, schedule):
    message = failure(paraiso, DRIFTING % 'assert u == 0 or index[x] != 0, "it came round"', *schedule)
    assert "recipe.yaml:9:10: in step 7, at cell (0, 4): assertion failed: it came round" in message


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_an_endless_loop_names_its_line_step_and_cell(paraiso, schedule):
    message = failure(paraiso, DRIFTING % "while u == 1 and index[x] == 1:\n          w += 1", *schedule)
    assert "recipe.yaml:9:3: in step 8, at cell (1, 4): this 'while' has not ended after 50 passes" in message


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_an_assertion_is_reported_before_the_endless_loop_that_it_guards(paraiso, schedule):
    code = 'm = 3 - step_count\n      assert m >= u, "too few"\n      w = m\n      while w != u:\n          w -= 1'
    assert "in step 4, at cell (34, 4): assertion failed: too few" in failure(paraiso, DRIFTING % code, *schedule)


def test_an_assertion_acts_in_cells_that_flow_out_unread(paraiso):
    recipe = DRIFTING.replace("periodic", "0") % "assert u == 0 or index[x] != 36"
    assert "in step 6, at cell (36, 4)" in failure(paraiso, recipe, "--with=time_block=12", "--with=tile=16x2")


@pytest.mark.parametrize(
    "loop",
    [
        "k = 0\n      while k < n:\n          k += 1\n      w = k",
        "w = 0\n      while w < n:\n          w += 1",
        "k = 0\n      while k < n:\n          k += 1\n          w = w@(y+1)",
        "unread = u * 0\n      while unread < n:\n          unread += 1",
    ],
    ids=["uniform", "per_cell", "whole_grid", "unread"],
)
def test_the_limit_on_passes_is_exact_and_adjustable(paraiso, backend, loop):
    recipe = paraiso.recipe(DRIFTING % loop + "    parameters: {n: {type: int, value: 50}}\n")
    paraiso("run", recipe, *backend)
    assert "after 50 passes" in paraiso("run", recipe, "--set=n=51", *backend, status=1).stderr
    paraiso("run", recipe, "--set=n=51", "--set=run.max_passes=51", *backend)


@pytest.mark.parametrize("body", ["w = w@(x+1) + 1", "w += 1"], ids=["whole_grid", "pointwise"])
def test_an_assertion_acts_in_each_pass_of_a_uniform_loop(paraiso, backend, body):
    code = f"k = 0\n      while k < 4:\n          k += 1\n          {body}\n          assert w != 6"
    assert re.search(r"in step 2, at cell .*: assertion failed: w != 6", failure(paraiso, DRIFTING % code, *backend))


def test_the_time_step_is_not_checked_for_a_step_that_never_comes(paraiso, backend):
    recipe = paraiso.recipe("""
        grid: {cells: [5]}
        fields: {u: real}
        define: |
          def room(a):
              assert a < 3
              return 3 - a
        step: u += 1
        time_step: grid_min(room(u))
    """)
    assert paraiso.json("run", recipe, "--steps=3", *backend)["time"] == 3 + 2 + 1
    assert "in step 4" in paraiso("run", recipe, "--steps=4", *backend, status=1).stderr


def test_an_endless_loop_can_be_interrupted(paraiso, backend):
    recipe = paraiso.recipe(DRIFTING % "while u >= 0:\n          w += 1")
    paraiso("run", recipe, *backend, status=1)
    process = paraiso.start("run", recipe, "--set=run.max_passes=1e18", *backend)
    time.sleep(1)
    assert process.poll() is None
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) == -signal.SIGINT


def test_tuning_stops_at_a_false_assertion(paraiso):
    recipe = paraiso.recipe(DRIFTING % 'assert step_count == 0, "only once"')
    assert "only once" in paraiso("tune", recipe, "--budget=20s", status=1).stderr


def test_draws_follow_the_seed_and_not_the_plan_or_the_grid_size(paraiso):
    recipe = paraiso.recipe("{grid: {cells: [41, 6]}, fields: {u: real}, step: u += random(), run: {steps: 5}}")

    def drawn(*words):
        paraiso("run", recipe, *words, "--save=fields")
        return np.load(paraiso.folder / "fields/u.npy")

    wanted = drawn("--backend=reference")
    assert np.array_equal(drawn("--threads=3", "--with=tile=16x2", "--with=time_block=3"), wanted)
    assert np.array_equal(drawn("--backend=reference", "--cells=50x9")[:41, :6], wanted)
    assert not np.any(drawn("--backend=reference", "--set=run.seed=1") == wanted)


@pytest.mark.parametrize("order", "CF")
def test_a_table_of_four_subscripts_comes_from_a_file(paraiso, backend, order):
    table = np.random.default_rng(2).random((2, 3, 4, 5))
    np.save(paraiso.folder / "table.npy", np.asarray(table, order=order))
    (paraiso.folder / "column.csv").write_text("5\n7\n")
    recipe = paraiso.recipe("""
        precision: single
        grid: {cells: [21, 7]}
        tables: {a: {from: table.npy}, b: {from: column.csv}}
        fields: {u: real}
        initial: u = at(a, 1, index[y] - 2, index[x] - 3, index[y]) + at(b, index[x])
        diagnostics: {entry: "at(a, 0, 1, 2, 3)", lengths: shape(a)}
    """)
    diagnostics = paraiso.json("run", recipe, "--save=fields", *backend)["diagnostics"]
    assert diagnostics == {"entry": table[0, 1, 2, 3], "lengths": [2, 3, 4, 5]}
    i, j = np.indices((21, 7))
    wanted = table.astype("f4")[1, (j - 2).clip(0, 2), (i - 3).clip(0, 3), j.clip(0, 4)] + np.where(i, 7, 5).astype(
        "f4"
    )
    assert np.array_equal(np.load(paraiso.folder / "fields/u.npy"), wanted)


@pytest.mark.parametrize("stored", ["<c16", ">c8", "f8"])
def test_complex_fields_are_complex_in_files(paraiso, backend, stored):
    start = np.arange(30.0).reshape(5, 3, 2) * (1 if stored == "f8" else 1 - 0.5j)
    np.save(paraiso.folder / "start.npy", np.asfortranarray(start.astype(stored)))
    recipe = paraiso.recipe("""
        grid: {cells: [5, 3]}
        fields: {w: {type: "complex[2]", from: start.npy}}
        initial: w = w * complex(0, 1)
        diagnostics: {total: "grid_sum(w[1])"}
    """)
    total = (1j * start[..., 1]).sum()
    assert paraiso.json("run", recipe, "--save=fields", *backend)["diagnostics"]["total"] == [total.real, total.imag]
    assert np.array_equal(np.load(paraiso.folder / "fields/w.npy"), 1j * start)


def test_a_real_field_refuses_a_complex_file(paraiso):
    np.save(paraiso.folder / "start.npy", np.ones(5, complex))
    recipe = paraiso.recipe("{grid: {cells: [5]}, fields: {u: {type: real, from: start.npy}}}")
    assert "holds complex numbers" in paraiso("check", recipe, status=2).stderr
