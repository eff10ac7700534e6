"""The shipped data-parallel programs, each against a plain computation of the same thing."""

import collections
import math

import numpy as np
import pytest
from conftest import shipped

PROGRAMS = [
    "life",
    "matrix_multiply",
    "mandelbrot",
    "logistic_map",
    "lorenz",
    "vector_sum",
    "dot_product",
    "row_sums",
    "floyd_warshall",
    "breadth_first_search",
    "jacobi",
]


@pytest.fixture
def fields(paraiso, backend):
    def after(*words):
        paraiso("run", *words, *backend, "--save", "fields")
        return {file.stem: np.load(file) for file in (paraiso.folder / "fields").glob("*.npy")}

    return after


@pytest.mark.parametrize("name", PROGRAMS)
def test_each_is_under_thirty_lines(name):
    assert len(shipped(name).read_text().splitlines()) < 30


def test_life(fields):
    alive = fields("life", "--cells", "45x23", "--steps", 0)["alive"]
    assert 0.3 < alive.mean() < 0.45
    for _ in range(21):
        near = sum(np.roll(alive, (a, b), (0, 1)) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b)
        alive = ((near == 3) | ((near == 2) & (alive == 1))).astype(int)
    assert np.array_equal(fields("life", "--cells", "45x23", "--steps", 21)["alive"], alive)


def test_matrix_multiply(fields):
    got = fields("matrix_multiply", "--cells", "37x37")
    np.testing.assert_allclose(got["c"], got["a"] @ got["b"], atol=1e-13)


def test_mandelbrot(fields):
    def escape_time(c):
        w, count = 0, 0
        while abs(w) <= 2 and count < 60:
            w, count = w * w + c, count + 1
        return count

    xs, ys = -2 + 2.5 * (np.arange(43) + 0.5) / 43, -1.25 + 2.5 * (np.arange(29) + 0.5) / 29
    got = fields("mandelbrot", "--cells", "43x29", "--set", "limit=60")["count"]
    assert got.tolist() == [[escape_time(complex(x, y)) for y in ys] for x in xs]


def test_logistic_map(fields):
    u = fields("logistic_map", "--cells", 203, "--steps", 0)["u"]
    assert len(set(u)) == 203
    for _ in range(150):
        u = 4 * u * (1 - u)
    assert np.array_equal(fields("logistic_map", "--cells", 203, "--steps", 150)["u"], u)


def test_lorenz(fields):
    def rate(q):
        x, y, z = q.T
        return np.stack([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z], axis=1)

    q = fields("lorenz", "--cells", 75, "--steps", 0)["q"]
    for dt in [0.01] * 100 + [0.005]:
        k1 = rate(q)
        k2 = rate(q + dt / 2 * k1)
        k3 = rate(q + dt / 2 * k2)
        q = q + dt / 6 * (k1 + 2 * k2 + 2 * k3 + rate(q + dt * k3))
    np.testing.assert_allclose(fields("lorenz", "--cells", 75, "--until", 1.005)["q"], q, atol=1e-9)


def test_vector_sum(paraiso, backend, fields):
    wanted = np.arange(41) + 0.5 ** np.arange(41)
    np.testing.assert_allclose(fields("vector_sum", "--cells", 41)["c"], wanted, rtol=1e-15)
    total = paraiso.json("run", "vector_sum", "--cells", 41, *backend)["diagnostics"]["total"]
    assert total == pytest.approx(math.fsum(wanted), rel=1e-15)


def test_dot_product(fields):
    got = fields("dot_product", "--cells", 10007)
    assert got["dot"] == math.fsum(got["a"] * got["b"])


def test_row_sums(fields):
    got = fields("row_sums", "--cells", "19x37")
    np.testing.assert_allclose(got["sums"][:, -1], got["matrix"].sum(axis=1), rtol=1e-14)


def test_floyd_warshall(fields):
    lengths = fields("floyd_warshall", "--set", "nodes=35", "--steps", 0)["path"]
    # Bellman and Ford's method, which adds the same lengths in another order.
    path = lengths
    for _ in range(35):
        path = (path[:, :, None] + lengths[None, :, :]).min(axis=1)
    np.testing.assert_allclose(fields("floyd_warshall", "--set", "nodes=35")["path"], path, rtol=1e-14)


def test_breadth_first_search(paraiso, backend, fields):
    edges = collections.defaultdict(list)
    for a, b in np.random.default_rng(1).integers(0, 150, (170, 2)):
        edges[a].append(b)
        edges[b].append(a)
    width = max(map(len, edges.values()))
    np.save(paraiso.folder / "graph.npy", [(edges[node] + [node] * width)[:width] for node in range(150)])
    depth, queue = {0: 0}, [0]
    for node in queue:
        for other in edges[node]:
            if other not in depth:
                depth[other] = depth[node] + 1
                queue.append(other)
    assert 50 < len(depth) < 150

    graph = ["--set", f"tables.neighbours={{type: int, from: {paraiso.folder / 'graph.npy'}}}"]
    assert fields("breadth_first_search", *graph)["depth"].tolist() == [depth.get(node, -1) for node in range(150)]
    assert paraiso.json("run", "breadth_first_search", *graph, *backend)["steps"] == max(depth.values()) + 1


def test_jacobi(fields):
    x, y = np.meshgrid((np.arange(13) + 0.5) / 13, (np.arange(10) + 0.5) / 10, indexing="ij")

    def residual(phi):
        p = np.pad(phi, 1, "symmetric")
        p[[0, -1]] *= -1
        p[:, [0, -1]] *= -1
        laplacian = (p[2:, 1:-1] - 2 * phi + p[:-2, 1:-1]) * 13**2 + (p[1:-1, 2:] - 2 * phi + p[1:-1, :-2]) * 10**2
        return laplacian + 5 * np.pi**2 * np.sin(np.pi * x) * np.sin(2 * np.pi * y)

    phi, passes = np.zeros((13, 10)), 0
    while np.abs(residual(phi)).max() > 1e-8:
        phi, passes = phi + 0.9 * residual(phi) / (2 * 13**2 + 2 * 10**2), passes + 1
    got = fields("jacobi", "--cells", "13x10")
    assert got["passes"] == passes
    np.testing.assert_allclose(got["phi"], phi, atol=1e-13)
