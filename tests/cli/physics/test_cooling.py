"""Cooling tables of every form, against quadrature and closed solutions."""

import numpy as np
import pytest

GAS = """
    use: [euler, cooling]
    grid: {cells: [%d]}
    parameters: {span: 1, gamma: 2}
    tables: {cooling_table: {from: table.npy}, start: {from: start.npy}}
    initial: |
      state = conserved({rho: 1, v: [0], p: at(start, index[x])})
    time_step: span
    run: {steps: 1}
"""


def write(paraiso, table, start):
    np.save(paraiso.folder / "table.npy", np.array(table, float))
    np.save(paraiso.folder / "start.npy", np.array(start, float))
    return GAS % len(start)


@pytest.fixture
def cool(paraiso, solve):
    """The temperatures after dT/dt = -Λ(T) for a span."""
    return lambda table, start, span, *words: solve(write(paraiso, table, start), f"--set=span={span}", *words).energy


def by_quadrature(table, start, span):
    logs = np.log(table)
    ends = []
    for first in start:
        falling = np.linspace(np.log(first), logs[0, 0], 400_001)
        wait = np.exp(falling - np.interp(falling, *logs.T))
        times = np.concatenate([[0], np.cumsum(-np.diff(falling) * (wait[1:] + wait[:-1]) / 2)])
        ends.append(np.exp(np.interp(span, times, falling)))
    return np.array(ends)


def wavy(rows):
    temperature = np.geomspace(1, 100, rows)
    return np.stack([temperature, temperature**0.5 * (2 + np.sin(5 * np.log(temperature)))], 1)


START = [1.01, 2, 7, 30, 99]


@pytest.mark.parametrize("precision, error", [("double", 1e-8), ("single", 2e-4)])
@pytest.mark.parametrize("rows, span", [(9, 1.5), (2001, 0.01), (2001, 1.5)])
def test_a_step_crosses_any_number_of_rows(cool, rows, span, precision, error):
    ends = cool(wavy(rows), START, span, f"--set=precision={precision}")
    assert ends == pytest.approx(by_quadrature(wavy(rows), START, span), rel=error)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("logarithms", [False, True])
@pytest.mark.parametrize("precision, error", [("double", 1e-8), ("single", 2e-4)])
def test_a_table_has_any_order_form_and_units(cool, order, logarithms, precision, error):
    table = wavy(30)[::order] * [1e4, 1e-23]
    words = [f"--set=cooling_logarithms={str(logarithms).lower()}", f"--set=precision={precision}"]
    units = ["--set=cooling_temperature_unit=1e-4", "--set=cooling_rate_unit=1e23"]
    ends = cool(np.log10(table) if logarithms else table, START, 0.7, *words, *units)
    assert ends == pytest.approx(by_quadrature(wavy(30), START, 0.7), rel=error)


ZEROS = [[0, 0], [1, 1], [2, 0], [3, 0], [4, 2], [5, 2], [6, 0], [7, 3], [8, 0]]


def test_the_rate_goes_straight_to_a_row_of_zero(cool):
    start, span = [0.5, 1.5, 2.5, 3, 3.5, 4.2, 5.9, 6.5, 8, 9], 0.25
    wanted = [0.5 * np.exp(-span), 2 - 0.5 * np.exp(span), 2.5, 3, 3 + 0.5 * np.exp(-2 * span)]
    wanted += [3 + np.exp(-2 * (span - 0.1)), 6 - 0.1 * np.exp(2 * span), 6 + 0.5 * np.exp(-3 * span), 8, 9]
    assert cool(ZEROS, start, span) == pytest.approx(wanted, rel=1e-13)


@pytest.mark.parametrize("precision", ["double", "single"])
def test_no_gas_cools_past_a_row_of_zero(cool, precision):
    ends = cool(ZEROS, [1.5, 5.9, 7.5], 1e6, "--steps=5", f"--set=precision={precision}")
    assert ends == pytest.approx([0, 3, 6], abs=1e-5) and (ends > [0, 3, 6]).all()


@pytest.mark.parametrize("precision, span", [("double", 1e-14), ("single", 5e-6)])
def test_slight_cooling_is_kept(cool, precision, span):
    start = np.float32(np.geomspace(3, 1e7, 40)).astype(float)
    ends = cool([[1, 1], [1e8, 1e8]], start, span, f"--set=precision={precision}")
    assert (start - ends) / start == pytest.approx(span, rel=0.02, abs=0)


def test_a_cell_that_is_not_warm_is_left_alone(cool):
    assert cool(ZEROS, [-1, 0], 1).tolist() == [-1, 0]


@pytest.mark.parametrize(
    "table, words, remedy",
    [
        ([[1, 1], [3, 1], [2, 1], [4, 1]], [], "sort its rows"),
        ([[1, 1], [2, 1], [2, 3], [4, 1]], [], "repeats a temperature"),
        ([[4, -22], [5, -21]], [], "cooling_logarithms to true"),
        ([[0, 1], [5, 1]], [], "T = 0"),
        ([[1e4, 1e-22], [1e5, 1e-21]], ["--set=cooling_logarithms=true"], "cooling_logarithms to false"),
        ([[1, 1], [2, np.nan], [3, 1]], [], "NaN"),
        ([[1, 1, 1], [2, 1, 1]], [], "two columns"),
        ([1, 2, 3], [], "two columns"),
        ([[1, 1]], [], "two rows"),
        ([[1, 1e45], [2, 1e45]], ["--set=precision=single"], "cooling_rate_unit"),
    ],
)
def test_a_table_that_makes_no_sense_is_refused(paraiso, table, words, remedy):
    process = paraiso.start("run", paraiso.recipe(write(paraiso, table, [1.5])), "--backend=reference", *words)
    message = process.communicate()[1]
    assert process.returncode != 0 and "table" in message and remedy in message
