"""Fields and plans in files, with NumPy on the other side."""

import numpy as np
import pytest
from conftest import rows


def saved(paraiso, recipe, *words):
    paraiso("run", paraiso.recipe(recipe), "--save", "out/fields", *words)
    return {path.stem: np.load(path) for path in (paraiso.folder / "out/fields").iterdir()}


def test_save_puts_each_value_at_its_coordinates(paraiso, backend):
    fields = saved(
        paraiso,
        """
        precision: single
        grid:
          cells: [3, 4, 5]
          domain: [[1, 4], [-2, 0], [0, 10]]
        fields:
          u: real
          v: {type: vector, at: face}
          S: symmetric
          n: int
          odd: bool
          total: {type: int, uniform: true}
        boundary: {all: outflow, z: periodic}
        initial: |
          u = x + 10*y + 100*z
          v = position + 100
          S[i, j] = 10*i + j
          n = index[y]
          odd = n % 2 == 1
          total = 2^40
        """,
        *backend,
    )
    x, y, z = np.meshgrid([1.5, 2.5, 3.5], [-1.75, -1.25, -0.75, -0.25], [1, 3, 5, 7, 9], indexing="ij")
    assert fields["u"].dtype == np.float32 and np.array_equal(fields["u"], x + 10 * y + 100 * z)
    assert fields["v"].shape == (4, 5, 5, 3)
    assert list(fields["v"][:, 0, 0, 0]) == [101, 102, 103, 104]
    assert list(fields["v"][0, :, 0, 1]) == [98, 98.5, 99, 99.5, 100]
    assert not fields["v"][:, 4, :, 0].any() and not fields["v"][3, :, :, 1:].any()
    assert fields["S"][2, 3, 4].tolist() == [[0, 1, 2], [1, 11, 12], [2, 12, 22]]
    assert fields["n"].dtype == np.int32 and list(fields["n"][0, :, 0]) == [0, 1, 2, 3]
    assert fields["odd"][0, :, 0].tolist() == [False, True, False, True]
    assert fields["total"].shape == () and fields["total"] == 2**40


def test_an_entry_on_a_wall_is_saved_through_its_rule(paraiso, backend):
    recipe = "grid: {cells: [2]}\nfields: {u: {type: real, at: node}}\nboundary: {x: dirichlet(t)}\nrun: {steps: 3}\n"
    assert list(saved(paraiso, recipe, *backend)["u"]) == [3, 0, 3]


def test_a_nine_point_stencil_equals_a_padded_array(paraiso, backend):
    start = np.random.default_rng(1).integers(0, 100, (4, 4, 2)).astype(float)
    np.save(paraiso.folder / "start.npy", start)
    recipe = """
        grid: {cells: [4, 4]}
        fields: {u: {type: vector, from: start.npy}}
        boundary: {x: periodic, y: mirror}
        step: u = sum((1 + 3*a + b) * u@(x + a - 1, y + 2*b - 2) for a in range(3) for b in range(3))
        run: {steps: 1}
    """
    padded = np.pad(np.pad(start, [(1, 1), (0, 0), (0, 0)], "wrap"), [(0, 0), (2, 2), (0, 0)], "symmetric")
    expected = sum((1 + 3 * a + b) * padded[a : a + 4, 2 * b : 2 * b + 4] for a in range(3) for b in range(3))
    assert np.array_equal(saved(paraiso, recipe, *backend)["u"], expected)


def test_a_field_larger_than_one_portion_comes_back_whole(paraiso):
    start = np.random.default_rng(2).random((70001, 5))
    np.save(paraiso.folder / "start.npy", np.asfortranarray(start))
    recipe = "grid: {cells: [70001, 5]}\nfields: {u: {type: real, from: start.npy}}\n"
    assert np.array_equal(saved(paraiso, recipe)["u"], start)


def test_a_line_of_text_is_one_x(paraiso):
    (paraiso.folder / "start.csv").write_text("1,2,3,4\n5,6,7,8\n")
    recipe = "grid: {cells: [2, 2]}\nfields: {v: {type: vector, from: start.csv}}\n"
    assert saved(paraiso, recipe, "--backend=reference")["v"].tolist() == [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]


@pytest.mark.parametrize(
    "values, kind, expected",
    [
        (np.zeros((3, 2)), "real", "(3, 2), but the field 'u' needs (2, 3)"),
        (np.full((2, 3), 0.5), "int", "holds 0.5"),
        (np.full((2, 3), 2), "bool", "0 and 1"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(paraiso, values, kind, expected):
    np.save(paraiso.folder / "start.npy", values)
    recipe = paraiso.recipe(f"grid: {{cells: [2, 3]}}\nfields: {{u: {{type: {kind}, from: start.npy}}}}\n")
    assert expected in paraiso("check", recipe, status=2).stderr


def test_a_number_beyond_single_precision_is_refused(paraiso):
    np.save(paraiso.folder / "start.npy", [1, 1e300])
    recipe = paraiso.recipe("{precision: single, grid: {cells: [2]}, fields: {u: {type: real, from: start.npy}}}")
    assert "start.npy holds 1e+300" in paraiso("check", recipe, status=2).stderr


PROBED = "{grid: {cells: [4, 4]}, fields: {u: real}, initial: u = x + 10*y, probes: {values: [u], from: %s}}"


@pytest.mark.parametrize("name, delimiter", [("p.csv", ","), ("p.dat", " "), ("points", "\t")])
def test_points_from_savetxt_go_by_its_header(paraiso, name, delimiter):
    np.savetxt(paraiso.folder / name, [[0.25, 0.5], [0.75, 0.25]], header="y,x", delimiter=delimiter)
    paraiso("run", paraiso.recipe(PROBED % name), "--backend=reference")
    row = rows(paraiso.folder / "recipe.out/probes.csv")[0]
    assert (float(row["u@0"]), float(row["u@1"])) == (3, 7.75)


FIELD = "{grid: {cells: [3, 2]}, fields: {u: {type: real, from: %s}}, step: u += 1, run: {steps: 1}}"
TABLE = "{grid: {cells: [3, 2]}, tables: {T: {from: %s}}, fields: {u: real}, initial: 'u = at(T, index[x], index[y])'}"


@pytest.mark.parametrize(
    "name, place", [("c.npy", "entry [2, 0]"), ("f.npy", "entry [2, 0]"), ("a.dat", "line 4, column 1")]
)
@pytest.mark.parametrize("value, word", [(np.nan, "NaN"), (-np.inf, "infinity")])
@pytest.mark.parametrize("recipe", [FIELD, TABLE, PROBED], ids=["field", "table", "points"])
def test_what_is_not_finite_is_traced_to_its_entry(paraiso, recipe, value, word, name, place):
    values = np.array([[0.5, 0.5], [0.5, 0.5], [value, 0.5]])
    np.save(paraiso.folder / "c.npy", values)
    np.save(paraiso.folder / "f.npy", np.asfortranarray(values))
    np.savetxt(paraiso.folder / "a.dat", values, header="x y")
    status = 1 if recipe == TABLE and word == "infinity" else 2  # a table may hold it, but the field may not
    done = paraiso("run", paraiso.recipe(recipe % name), "--backend=reference", status=status)
    assert f"{name} holds {word} at {place}" in done.stderr


def test_initial_may_fill_the_gaps_in_a_file(paraiso):
    np.save(paraiso.folder / "gaps.npy", [1, np.nan, 3])
    recipe = "grid: {cells: [3]}\nfields: {u: {type: real, from: gaps.npy}}\ninitial: "
    assert saved(paraiso, recipe + "u = u if isfinite(u) else 0", "--backend=reference")["u"].tolist() == [1, 0, 3]
    done = paraiso("run", paraiso.recipe(recipe + "u = 2*u"), "--backend=reference", status=1)
    assert "gaps.npy holds NaN at entry [1]" in done.stderr


def test_a_distance_may_be_infinite(paraiso):
    (paraiso.folder / "known.csv").write_text("0\ninf\nInf\n")
    (paraiso.folder / "lengths.csv").write_text("0,2,inf\n2,0,3\ninf,3,0\n")
    recipe = """
        grid: {cells: [3]}
        tables: {length: {from: lengths.csv}}
        fields: {far: {type: real, from: known.csv}}
        step: far = min(at(far, k) + at(length, k, index[x]) for k in range(3))
        run: {steps: 2}
    """
    assert saved(paraiso, recipe, "--backend=reference")["far"].tolist() == [0, 2, 5]
    done = paraiso("run", "recipe.yaml", "--steps=1", "--backend=reference", status=1)
    assert "known.csv holds infinity at line 2, column 1" in done.stderr


@pytest.mark.parametrize(
    "text, expected",
    [
        ("version: 2\nwarp: 9\n", "plan.yaml:1:10: error: this plan has version '2'"),
        ("pad: 1\npad: 2\n", "plan.yaml:2:1: error: 'pad' is given twice"),
        ("pad: 1\nlayuot: soa\n", "plan.yaml:2:1: error: unknown knob 'layuot'"),
        ("tile: [1, 2]\n", "one plain value"),
        ("layout: {\n", "error"),
        ("", "a plan is a map"),
    ],
)
def test_a_bad_plan_file_is_refused(paraiso, text, expected):
    (paraiso.folder / "plan.yaml").write_text(text)
    assert expected in paraiso("check", "sod", "--plan", "plan.yaml", status=2).stderr


def test_a_folder_that_cannot_be_written_stops_the_run_before_it_starts(paraiso):
    (paraiso.folder / "taken").write_text("")
    assert "taken" in paraiso("run", "sod", "--steps", 10**12, "--save", "taken/fields", status=3).stderr
