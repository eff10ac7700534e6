"""The modules of differences and of algebra, and `averaged`, against NumPy and calculus."""

import numpy as np
import pytest
from exact import centres, orders

K = 2 * np.pi


@pytest.mark.parametrize("order", [2, 4, 6, 8, 10])
@pytest.mark.parametrize("kind, place", [("central", "cell"), ("staggered", "node")])
def test_a_difference_has_its_order(solve, kind, place, order):
    recipe = f"""
        use: [{kind}_differences]
        grid: {{cells: [1]}}
        constants: {{order: {order}}}
        fields: {{u: real, first: {{type: real, at: {place}}}, second: real}}
        boundary: {{all: periodic}}
        initial: |
          u = sin(2*pi*x)
          first = derivative(u, X) - 2*pi * cos(2*pi*x)
          second = laplacian(u) + (2*pi)^2 * u
    """
    ends = [solve(recipe, f"--cells={cells}") for cells in (16, 32)]
    assert orders([np.abs(end.first).max() for end in ends]) == pytest.approx(order, abs=0.15)
    assert orders([np.abs(end.second).max() for end in ends]) == pytest.approx(order, abs=0.15)


def test_an_odd_order_is_refused(paraiso):
    recipe = paraiso.recipe("use: [central_differences]\ngrid: {cells: [8]}\ndiagnostics: {s: grid_sum(laplacian(x))}")
    assert "must be 2, 4, 6" in paraiso("check", recipe, "--set=order=3", status=2).stderr


def test_grad_div_and_curl_of_polynomials_are_exact(solve):
    end = solve("""
        use: [central_differences]
        grid: {cells: [3, 4, 5]}
        constants: {order: 4}
        define: v = [y^4, x*z, x^2*z^3]
        diagnostics:
          curl_miss: max(grid_max(abs(curl(v) - [-x, -2*x*z^3, z - 4*y^3])))
          div_miss: grid_max(abs(div(v) - 3*x^2*z^2))
          grad_miss: grid_max(abs(grad(v)[y, x] - 4*y^3))
          laplacian_miss: max(grid_max(abs(laplacian(v) - [12*y^2, 0, 2*z^3 + 6*x^2*z])))
    """)
    assert max(end.curl_miss, end.div_miss, end.grad_miss, end.laplacian_miss) < 1e-12


def test_staggered_curls_have_no_divergence_and_gradients_no_curl(solve):
    end = solve("""
        use: [staggered_differences]
        grid: {cells: [5, 4, 6]}
        constants: {order: 6}
        fields: {A: {type: vector, at: edge}, phi: real}
        boundary: {all: periodic}
        initial: |
          A[i] = random()
          phi = random()
        diagnostics:
          size: max(grid_max(curl(A)))
          miss: max(grid_max(abs(div(curl(A)))), max(grid_max(abs(curl(grad(phi))))))
    """)
    assert end.miss < 1e-12 and end.size > 1


@pytest.mark.parametrize("order", [2, 4, 6])
def test_kreiss_oliger_damps_each_wave_at_its_rate(solve, order):
    end = solve(f"""
        use: [stencils]
        grid: {{cells: [12]}}
        fields: {{u: real}}
        initial: u = kreiss_oliger(sin(8*pi*x), {order})
    """)
    assert end.u == pytest.approx(-12 * np.sin(np.pi / 3) ** (order + 2) * np.sin(4 * K * centres(12)), abs=1e-11)


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_matrices(solve, size):
    end = solve(f"""
        use: [algebra]
        grid: {{cells: [20]}}
        fields:
          entries: real[{size * size}]
          b: real[{size}]
          det: real
          tr: real
          solved: real[{size}]
          undone: real[{size}]
          turned: real[{size}]
        initial: |
          entries[k] = 0 if k == 0 < {size - 1} else random_normal()
          b[k] = random_normal()
          M = [[entries[{size}*i + j] for j in range({size})] for i in range({size})]
          det = determinant(M)
          tr = trace(M)
          solved = solve(M, b)
          undone = matmul(inverse(M), b)
          turned = matmul(matmul(transpose(M), outer(b, solved)), b)
    """)
    matrix, b = end.entries.reshape(20, size, size), end.b.reshape(20, size)
    solved = np.linalg.solve(matrix, b[..., None])[..., 0]
    assert end.det == pytest.approx(np.linalg.det(matrix))
    assert end.tr == pytest.approx(np.einsum("nii->n", matrix))
    assert end.solved == pytest.approx(solved) and end.undone == pytest.approx(solved)
    assert end.turned == pytest.approx(np.einsum("nki,nk,nj,nj->ni", matrix, b, solved, b))


def test_vectors(solve):
    end = solve("""
        use: [algebra]
        grid: {cells: [1]}
        diagnostics:
          crossed: cross([1, 2, 3], [4, 5, 7])
          dotted: dot([1, 2], [3, 4])
          length: norm([2, 3, 6])
    """)
    assert (end.crossed, end.dotted, end.length) == ([-1, 5, -3], 11, 7)


def test_averaged_takes_the_mean_of_the_nearest_entries(solve):
    end = solve("""
        grid: {cells: [4, 3]}
        fields:
          u: complex
          corner: {type: complex, at: node}
          v: {type: vector, at: face}
          centre: vector
          height: {type: real, at: node}
        boundary: {all: periodic}
        initial: |
          u = complex(random(), random())
          corner = averaged(u, corner)
          v = averaged(re(u), v)
          centre = averaged(v, x)
          height = averaged(y^2, height)
    """)

    def back(values, axis):
        return (values + np.roll(values, 1, axis)) / 2

    assert end.corner == pytest.approx(back(back(end.u, 0), 1))
    for axis in range(2):
        assert end.v[..., axis] == pytest.approx(back(end.u.real, axis))
        assert end.centre[..., axis] == pytest.approx(np.roll(back(end.v[..., axis], axis), -1, axis))
    assert end.height[0] == pytest.approx([0, 1 / 9, 4 / 9])
