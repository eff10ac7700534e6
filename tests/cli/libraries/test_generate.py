"""What a generated library does with names, parameters, data and mistakes."""

import importlib
import sys

import numpy as np
import pytest
from conftest import ROOT, Paraiso
from libraries import QUICKLY, build, project, shell

AWKWARD = """
    description: "*/ <script> mysolver"
    precision: single
    use: [forward_euler]
    grid: {cells: [2*half, 3], domain: [[0, length], [-1, 1]]}
    parameters:
      length: 3*unit + 0.1
      unit: 1
      half: {type: int, value: 2}
      wind: [unit/3, 2]
      seed: 5
    fields:
      ρ: {type: real, from: start.npy}
      double: {type: vector, at: face}
      S: symmetric
      psi: complex
      do: int
      wet: bool
      rows: {type: vector, axes: [y]}
      level: {type: real, uniform: true}
    tables:
      weights: {values: [[1, 2, 3], [4, 5, 6]]}
    boundary: {all: mirror}
    define: |
      twice = 2*ρ
    initial: |
      double[i] = position[i] + seed
      S[i, j] = position[i] * position[j] + random()
      psi = complex(x, ρ)
      do = int(at(weights, index[x], index[y]))
      wet = y > 0
    equations: |
      d_dt(ρ) = wind[i] * (ρ@(i+1) - ρ@(i-1)) / 100
    step: |
      level += dt
      rows += [grid_mean(ρ, X), y]
      assert ρ < 1000, "too \\ dense??/"
    check: |
      assert ρ < 3000, "ρ is {}", ρ
    time_step: 0.25 if seed > 0 else seed
    diagnostics: {total: grid_sum(do), corner: "[[t, 1], [2, 3]]"}
    output: {format: npy, values: [twice]}
"""
START = np.arange(12.0).reshape(4, 3)


@pytest.fixture(scope="module")
def made(tmp_path_factory, cache):
    paraiso = Paraiso(tmp_path_factory.mktemp("awkward"), cache)
    np.save(paraiso.folder / "start.npy", START)
    paraiso("generate", paraiso.recipe(AWKWARD, "2d-wave.yaml"), "--out=library", "--with=layout=aos")
    build(paraiso.folder / "library", QUICKLY)
    sys.path.append(str(paraiso.folder / "library"))
    paraiso.module = importlib.import_module("solver_2d_wave")
    return paraiso


def assert_same_as_a_run(paraiso, solver, *words):
    done = paraiso.json("run", "2d-wave.yaml", "--backend=reference", "--until=0.6", "--save=end", *words)
    solver.advance_to(0.6)
    assert (solver.time, solver.step_count) == (0.6, 3)
    assert solver.diagnostic("total") == done["diagnostics"]["total"]
    assert solver.diagnostic("corner").tolist() == [[0.6, 1], [2, 3]]
    for name in set(paraiso.module.FIELDS) - {"twice"}:
        wanted = np.load(paraiso.folder / f"end/{name}.npy")
        assert np.array_equal(solver.field(name), wanted) and solver.field(name).dtype.kind == wanted.dtype.kind
    assert np.array_equal(solver.field("twice"), 2 * solver.field("ρ"))


def test_every_kind_of_field_comes_out_as_a_run_saves_it(made):
    assert_same_as_a_run(made, made.module.Solver())
    assert "first entry of ρ" in shell(made.folder / "library/build/solver_2d_wave_example_fortran")
    readme = (made.folder / "library/README.md").read_text()
    assert "`wind[1]` | parameter | 2" in readme and r"\*/ \<script\> mysolver" in readme


def test_what_depends_on_a_parameter_follows_it(made):
    start = np.random.default_rng(0).random((14, 3))
    np.save(made.folder / "other.npy", start)
    solver = made.module.Solver(unit=0.7, half=7, seed=1, fields={"ρ": start}, threads=3, **{"run.seed": 9})
    assert (solver.cells, solver.parameter("wind[0]")) == ((14, 3), 0.7 / 3)
    settings = ["unit=0.7", "half=7", "seed=1", "run.seed=9", "fields.ρ.from=other.npy"]
    assert_same_as_a_run(made, solver, *(f"--set={each}" for each in settings))


def test_fields_tables_and_parameters_can_be_set(made):
    solver = made.module.Solver((2, 2), domain=[(0, 4), (0, 1)], fields={"ρ": 1}, tables={"weights": [[7, 8], [9, 10]]})
    assert solver.field("do").tolist() == [[7, 8], [9, 10]] and solver.field("psi")[1, 0] == 3 + 1j
    for name, values in {
        "psi": [[1j, 2], [3, 4j]],
        "wet": [[1, 0], [0, 1]],
        "level": 2.5,
        "rows": [[1, 2], [3, 4]],
    }.items():
        solver.set_field(name, values)
        assert np.array_equal(solver.field(name), values)
    solver.set_field("ρ", np.array([[0, 100], [0, 100]]))
    solver.set_parameter("wind", [0, 4])
    solver.set_clock(10, 7)
    solver.step()
    assert (solver.time, solver.step_count, solver.field("ρ")[0].tolist()) == (10.25, 8, [1, 101])


@pytest.mark.parametrize(
    "call, error, expected",
    [
        ("setattr(Solver(), 'unit', 2)", AttributeError, "write solver.set_parameter"),
        ("setattr(Solver(), 'psi', 2)", AttributeError, "write solver.set_field"),
        ("setattr(Solver(), 'unti', 2)", AttributeError, "unti"),
        ("Solver(cells=(5, 3))", ValueError, "'ρ' starts from a file"),
        ("Solver(cells=(4,))", ValueError, "takes 2"),
        ("Solver(lenght=2)", ValueError, "no parameter 'lenght'; there are: length"),
        ("Solver(half=2.5)", ValueError, "whole numbers"),
        ("Solver(length=-1)", ValueError, "low < high"),
        ("Solver(cells=(10**7, 10**7))", MemoryError, "GB"),
        ("Solver().field('rho')", ValueError, "there are: ρ"),
        ("Solver().set_field('ρ', [[1] * 4] * 3)", ValueError, r"shape \(4, 3\)"),
        ("Solver().set_field('do', 0.5)", ValueError, "whole numbers"),
        ("Solver().set_field('twice', 0)", ValueError, "cannot be set"),
        ("Solver().advance_to(float('inf'))", ValueError, "not finite"),
        (
            "Solver(seed=-1).step()",
            RuntimeError,
            r"^2d-wave.yaml:\d+:\d+: before the first step: this time step is -1,",
        ),
        ("Solver(fields={'ρ': 4000}).step()", RuntimeError, r"at cell \(0, 0\), x = 0.3875, y = -0.666667: ρ is 4000$"),
        (
            "Solver(fields={'ρ': 2000}).step()",
            RuntimeError,
            r"^2d-wave.yaml:\d+:\d+: assertion failed: too .* cell \(0, 0\)",
        ),
    ],
)
def test_a_mistake_raises(made, call, error, expected):
    with pytest.raises(error, match=expected):
        eval(call, vars(made.module))


BOTH = r"""
#include <cstdio>
#include "heat.hpp"
#include "life.hpp"
int main() {
  heat::Solver warm(heat::Settings{{9, 8, 7}});
  life::Solver alive(life::Settings{{33, 21}});
  for (int step = 0; step < 4; ++step) warm.step(), alive.step();
  for (double value : warm.field("u")) std::printf("%.17g\n", value);
  for (double value : alive.field("alive")) std::printf("%.17g\n", value);
}
"""


def test_two_static_libraries_link_into_one_program(paraiso):
    commands = "add_executable(both both.cpp)\n"
    for name, cells in (("heat", "9x8x7"), ("life", "33x21")):
        paraiso("generate", name, "--out", name)
        paraiso("run", name, "--cells", cells, "--steps=4", "--save=end", "--backend=reference")
        commands += f"add_subdirectory(../{name} {name})\ntarget_link_libraries(both {name}::{name})\n"
    user = project(paraiso.folder / "user", commands)
    (user / "both.cpp").write_text(BOTH)
    found = np.array(shell(build(user, "-DHEAT_SHARED=OFF", "-DLIFE_SHARED=OFF", QUICKLY) / "both").split(), float)
    wanted = [np.load(paraiso.folder / f"end/{name}.npy").ravel() for name in ("u", "alive")]
    assert np.array_equal(found, np.concatenate(wanted))


def test_generating_again_loses_no_edit(paraiso):
    paraiso("generate", "sod", "--out=library")
    assert paraiso.json("generate", "sod", "--out=library", "--name=tube")["name"] == "tube"
    assert sorted(each.name for each in (paraiso.folder / "library").glob("*.py")) == ["tube.py", "tube_base.py"]
    (paraiso.folder / "library/examples/example.c").write_text("mine")
    assert "example.c is not as Paraiso wrote it" in paraiso("generate", "sod", "--out=library", status=2).stderr
    assert (paraiso.folder / "library/examples/example.c").read_text() == "mine"
    assert not any(str(ROOT) in file.read_text() for file in (paraiso.folder / "library").rglob("*.*"))


@pytest.mark.parametrize(
    "words, expected",
    [
        ("sod", "--out DIR"),
        ("sod --out=a --name=2d", "--name solver_2d"),
        ("sod --out=a --name=random", "--name random_solver"),
        ("sod --out=a --steps=3", "cannot apply"),
        ("sod --out=a --backend=reference", "no library"),
        ("floyd_warshall --out=a --mpi", "single rank"),
    ],
)
def test_what_cannot_be_generated_is_refused(paraiso, words, expected):
    assert expected in paraiso("generate", *words.split(), status=2).stderr
