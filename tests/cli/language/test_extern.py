"""Functions in the user's own C."""

import numpy as np
import pytest
from conftest import FULL, shipped
from libraries import QUICKLY, build, shell

GAS = """
#include <math.h>
#include "gas.h"

/* The internal energy is per volume. */
static inline double less_one(double value) { return value - 1; }
double eos_pressure(double rho, double energy) { (void)rho; return less_one(GAMMA) * energy; }
double eos_energy(double rho, double p) { (void)rho; return p / less_one(GAMMA); }
double eos_sound(double rho, double p) { return sqrt(GAMMA * p / rho); }
"""
TUBE = (
    shipped("sod").read_text().replace("define: |\n", """extern:
  eos_pressure: {arguments: 2}
  eos_energy: {arguments: 2}
  eos_sound: {arguments: 2}
define: |
  def euler.primitive(u):
      v = u.mom / u.rho
      return {rho: u.rho, v, p: eos_pressure(u.rho, u.energy - v[i]*u.mom[i]/2)}
  def euler.conserved(w):
      return {rho: w.rho, mom: w.rho * w.v, energy: eos_energy(w.rho, w.p) + w.rho * w.v[i]*w.v[i]/2}
  def euler.sound_speed(w):
      return eos_sound(w.rho, w.p)
""")
)  # fmt: skip
# It crashes on the zeros that lie beyond the end of a row.
TABLE = """
#ifdef __cplusplus
extern "C" {
#endif
typedef struct { double low, step; } axis;
struct pair { double first, second; };
enum { COUNT = 4 };
static const axis along = {0.5, 0.25};
static const double values[COUNT] = {1, 4, 9, 16};
static struct pair ends(const double* restrict all, int at) { struct pair both = {all[at], all[at + 1]}; return both; }
double looked_up(double u);
double looked_up(double u) {  // a '{' in a comment
  const char brace = '}';
  const int at = u < along.low ? -1000000000 : (int)((u - along.low) / along.step) + (brace - '}');
  const struct pair both = ends(values, at);
  return both.first + (both.second - both.first) * ((u - along.low) / along.step - at);
}
double weighed(double a, double b, double c, double d, double e, double f) { return a * b + c * d + e * f; }
#ifdef __cplusplus
}
#endif
"""
SMOOTHING = """
grid: {cells: [13, 7]}
extern: {looked_up: {arguments: 1}, weighed: {arguments: 6}}
fields: {u: real, w: real}
boundary: {all: neumann(0)}
initial: u = 0.5 + x*y/2
step: |
  w = looked_up(u@(x+1))
  u = weighed(u, 0.5, u@(x-1), 0.25, u@(y+1), looked_up(0.5) / 4)
run: {steps: 1}
"""


@pytest.fixture
def tube(paraiso):
    paraiso.recipe(GAS, "gas.c"), paraiso.recipe("#define GAMMA 1.4\n", "gas.h")
    return paraiso.recipe(TUBE, "tube.yaml")


def test_a_gas_in_c_agrees_with_euler(paraiso, solve, tube):
    ideal, linked = solve("sod"), solve(TUBE, "--link=gas.c", backend="openmp")
    assert np.ptp(ideal.rho) > 0.8 and np.abs(linked.rho - ideal.rho).max() < 1e-13
    paraiso.recipe("#define GAMMA 1.6\n", "gas.h")
    assert np.abs(solve(TUBE, "--link=gas.c").rho - ideal.rho).max() > 0.01


@pytest.mark.parametrize("linked", [False, True] if FULL else [False])
def test_a_library_takes_it_from_its_caller_or_holds_it(paraiso, solve, tube, linked):
    paraiso("generate", tube, "--out=library", *["--link=gas.c"] * linked)
    built = build(paraiso.folder / "library", QUICKLY, "-DMYSOLVER_EXAMPLES=OFF".replace("MYSOLVER", "TUBE"))
    paraiso.recipe(
        """
        #include <stdio.h>
        #include "tube.h"
        int main(void) {
          tube_solver* solver;
          double rho[128], next;
          if (tube_create(0, &solver) || tube_next_time_step(solver, &next)) return 1;
          while (tube_time(solver) < 0.25) if (tube_step_at_most(solver, 0.25 - tube_time(solver))) return 1;
          if (tube_field(solver, "rho", rho, 128)) return 1;
          printf("%.17g", next);
          for (int i = 0; i < 128; ++i) printf(" %.17g", rho[i]);
        }
        """,
        "main.c",
    )
    flags = ["-Ilibrary/include", f"-L{built}", f"-Wl,-rpath,{built}", "-ltube", "-lm"]
    shell("gcc", "main.c", *["gas.c"] * (not linked), *flags, cwd=paraiso.folder)
    first_step, *rho = map(float, shell(paraiso.folder / "a.out").split())
    assert first_step == pytest.approx(0.3 / 128 / 1.4**0.5, rel=1e-14)
    assert np.abs(rho - solve("sod").rho).max() < 1e-13


@pytest.mark.parametrize("precision", ["double", "single"] if FULL else ["single"])
def test_every_back_end_gives_the_same_bits(paraiso, solve, precision):
    words = [f"--link={paraiso.recipe(TABLE, 'table.c')}", f"--set=precision={precision}"]
    wanted = solve(SMOOTHING, *words)
    u = 0.5 + np.outer((np.arange(13) + 0.5) / 13, (np.arange(7) + 0.5) / 7) / 2
    assert wanted.w[:-1] == pytest.approx(np.interp(u[1:], [0.5, 0.75, 1, 1.25], [1, 4, 9, 16]), rel=1e-5)
    assert wanted.u[1:, :-1] == pytest.approx(u[1:, :-1] / 2 + u[:-1, :-1] / 4 + u[1:, 1:] / 4, rel=1e-6)
    for backend, *more in (["openmp"], ["openmp", "--ranks=2"], ["cuda-emulated"]):
        found = solve(SMOOTHING, *words, *more, backend=backend)
        assert found.u.tobytes() == wanted.u.tobytes() and found.w.tobytes() == wanted.w.tobytes()


@pytest.mark.parametrize(
    "code, words",
    [
        (None, "recipe.yaml:3:10: error: there is no code for 'looked_up'; add --link"),
        (TABLE.replace("weighed", "weighted"), "no file of --link defines 'weighed'"),
        (TABLE.replace("double f)", "float f)"), "this must be double weighed(double, double,"),
        (TABLE.replace("a * b", "a * bb"), "table.c:18:"),
    ],
)
def test_faults_name_their_cause(paraiso, code, words):
    link = [] if code is None else [f"--link={paraiso.recipe(code, 'table.c')}"]
    assert words in paraiso("run", paraiso.recipe(SMOOTHING), "--backend=reference", *link, status=2).stderr


def test_a_restart_sees_changed_code(paraiso):
    words = ["run", paraiso.recipe(SMOOTHING), "--backend=reference", "--link=table.c", "--restart"]
    paraiso.recipe(TABLE, "table.c")
    paraiso(*words)
    paraiso.recipe(TABLE + "// a comment is no change\n", "table.c")
    paraiso(*words, "--steps=2")
    paraiso.recipe(TABLE.replace("9, 16", "9, 17"), "table.c")
    assert "the code of --link has changed" in paraiso(*words, "--steps=3", status=2).stderr
