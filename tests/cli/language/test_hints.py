"""What users of NumPy, Athena++ and Devito type gets the way to write it here, at their own line."""

import pytest

GRID = "grid: {cells: [8, 8]}\nboundary: {all: periodic}\n"
GAS = "use: [euler, godunov, plm, hllc, vl2]\n"

# What is typed, words of the hint, and what the hint leads to.
STATEMENTS = [
    ("u = dot(w, w)", "add 'algebra' to 'use'", "u = dot(w, w)"),
    ("u = laplace(u)", "laplacian(u), and add 'central_differences'", "u = laplacian(u)"),
    ("u = where(u > 0, u, 0)", "'a if condition else b'", "u = u if u > 0 else 0"),
    ("u = np.sqrt(u)", "take no prefix", "u = sqrt(u)"),
    ("u = clip(u, 0, 1)", "min(max(a, low), high)", "u = min(max(u, 0), 1)"),
    ("u = mean(u)", "grid_mean(a)", "u = grid_mean(u)"),
    ("u = u.max()", "grid_max(u)", "u = grid_max(u)"),
    ("u = u[i+1, j]", "u@(x+1)", "u = u@(x+1)"),
    ("u = u(i+1, j)", "u@(x+1)", "u = u@(x+1)"),
    ("u = u[1:, :]", "u@(x+1)", "u = u@(x+1)"),
    ("u[i, j] = 1", "all cells at once", "u = 1"),
    ("u[u < 0] = 0", "'a if condition else b'", "u = 0 if u < 0 else u"),
    ("u = re(exp(2j * x))", "complex(0, 2)", "u = re(exp(complex(0, 2) * x))"),
    ("u = sum(k for k in range(cells[y]))", "grid_sum(e, Y)", "u = grid_sum(index[y], Y)"),
    ("u = SQR(x1)", "a^2", "u = x^2"),
    ("u = x1", "x, y and z", "u = x"),
    ("u = u / dx", "dx[x]", "u = u / dx[x]"),
    ("u = u / dy", "dx[y]", "u = u / dx[y]"),
    ("u = u.dx", "derivative(u, X)", "u = derivative(u, X)"),
    ("Real a = 1", "need no type", "u = real(1)"),
    ("print(u)", "'diagnostics'", "u = u"),
]


def refusal(paraiso, text, line):
    said = paraiso("check", paraiso.recipe(text), status=2).stderr
    assert said.startswith(f"recipe.yaml:{line}:") and "did you mean" not in said, said
    return said


@pytest.mark.parametrize(("typed", "hint", "mended"), STATEMENTS)
def test_statements(paraiso, typed, hint, mended):
    head = GRID + "fields: {u: real, w: vector}\nstep: |\n  "
    assert hint in refusal(paraiso, head + typed, 5)
    paraiso("check", paraiso.recipe("use: [algebra, central_differences]\n" + head + mended))


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("initial: pressure = 1", "'rho', 'mom' and 'energy', which conserved("),
        ("initial: velocity = [1, 0]", "would change nothing"),
        ("initial: gamma = 1.4", "under 'parameters'"),
        ("initial: 'state = conserved({rho: 1, vx: 0, p: 1})'", "no member 'v'"),
        ("equations: d_dt(pressure) = 1", "the fields are 'rho'"),
        ("run: {tlim: 1}", "until"),
        ("gamma: 1.4", "under 'parameters'"),
        ("output: {format: npy, dt: 1}", "'interval'"),
        ("output: {format: hdf5}", "'vtkhdf'"),
    ],
)
def test_a_gas(paraiso, typed, hint):
    assert hint in refusal(paraiso, GAS + GRID + typed, 4)


@pytest.mark.parametrize(
    ("modules", "hint"),
    [
        ("mhd, constrained_transport, plm, hllc, vl2", "`hlld`"),
        ("mhd, godunov, plm, hlld, vl2", "`constrained_transport` in place of `godunov`"),
        ("euler, godunov, plm, llf, vl2", "'rusanov'"),
        ("euler, godunov, plm, hllc, rk3", "'ssprk3'"),
        ("euler, plm, hllc, vl2", "add a scheme to 'use'"),
    ],
)
def test_modules(paraiso, modules, hint):
    assert hint in refusal(paraiso, f"use: [{modules}]\n{GRID}run: {{until: 1}}", 1)


def test_a_modules_check_fails_at_the_use_that_brought_it(paraiso):
    said = paraiso("run", paraiso.recipe(GAS + GRID), "--steps=1", "--backend=reference", status=1).stderr
    assert "error: recipe.yaml:1:7: in the module" in said and "the density is 0" in said
