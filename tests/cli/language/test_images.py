"""Images in and out, against Pillow and NumPy."""

import struct
import zlib

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image

LEVELS = np.random.default_rng(0).integers(0, 256, (9, 11, 3), dtype=np.uint8)  # rows from the top, columns, colour


def upright(pixels):
    """As [x, y], with y upward."""
    return np.swapaxes(np.asarray(pixels)[::-1], 0, 1)


def read(paraiso, file, kind="real", cells="11x9", status=0):
    recipe = paraiso.recipe(f'grid: {{cells: [1, 1]}}\nfields: {{u: {{type: "{kind}", from: {file}}}}}')
    done = paraiso("run", recipe, "--cells", cells, "--backend=reference", "--save=end", status=status)
    return done.stderr if status else np.load(paraiso.folder / "end/u.npy")


@pytest.mark.parametrize("mode", ["L", "LA", "1", "P", "RGB", "RGBA"])
def test_a_grey_png_of_any_mode_is_a_scalar(paraiso, mode):
    image = Image.fromarray(LEVELS[..., 0]).convert(mode)
    image.save(paraiso.folder / "a.png")
    assert np.array_equal(read(paraiso, "a.png"), upright(image.convert("L")) / 255)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_colour_png_is_three_reals(paraiso, mode):
    image = Image.fromarray(LEVELS).convert(mode)
    image.save(paraiso.folder / "a.png")
    assert np.array_equal(read(paraiso, "a.png", "real[3]"), upright(image.convert("RGB")) / 255)
    assert "(11, 9, 3), but the field 'u' needs (11, 9)" in read(paraiso, "a.png", status=2)
    assert "(11, 9, 3), but the field 'u' needs (9, 11, 3)" in read(paraiso, "a.png", "real[3]", "9x11", status=2)


@pytest.mark.parametrize("mode", ["LA", "RGBA"])
def test_a_black_shape_on_nothing_lies_over_white(paraiso, mode):
    image = Image.new(mode, (11, 9))
    image.putalpha(Image.fromarray(LEVELS[..., 0]))
    image.save(paraiso.folder / "a.png")
    assert np.array_equal(read(paraiso, "a.png"), upright(255 - LEVELS[..., 0]) / 255)


@pytest.mark.parametrize(
    "mode, clear",
    [("1", 0), ("L", int(LEVELS[0, 0, 0])), ("RGB", tuple(LEVELS[0, 0].tolist())), ("P", bytes(range(256)))],
    ids=range(4),
)
def test_a_clear_colour_or_palette_lies_over_white(paraiso, mode, clear):
    image = Image.fromarray(LEVELS if mode in ("RGB", "P") else LEVELS[..., 0]).convert(mode)
    image.save(paraiso.folder / "a.png", transparency=clear)
    colour, alpha = np.split(upright(Image.open(paraiso.folder / "a.png").convert("RGBA")) / 255, [3], -1)
    assert alpha.min() < 1
    seen = read(paraiso, "a.png", "real[3]") if mode in ("RGB", "P") else read(paraiso, "a.png")[..., None]
    assert abs(seen - (colour * alpha + 1 - alpha)).max() < 1e-15


def test_an_interlaced_png_of_16_bits_keeps_them_all(paraiso):
    deep = (LEVELS[..., 0].astype(int) * 256 + LEVELS[..., 1]).astype(">u2")
    adam7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]
    lines = b"".join(
        b"\0" + row.tobytes() for top, left, down, across in adam7 for row in deep[top::down, left::across]
    )
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 11, 9, 16, 0, 0, 0, 1), b"IDAT" + zlib.compress(lines), b"IEND"]
    framed = (struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in chunks)
    (paraiso.folder / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    assert np.array_equal(read(paraiso, "a.png"), upright(deep) / 65535)


@pytest.mark.parametrize(
    "text, white",
    [
        (b"P2\r\n# from a scanner\r\n3 2\r\n40\r\n10 20 30\r\n32 13 0\r\n", 40),
        (b"P5 3 2 255\n" + bytes([10, 20, 30, 32, 13, 0]), 255),
        (b"P5\n3 2\n1000\n" + bytes([0, 10, 0, 20, 0, 30, 0, 32, 0, 13, 0, 0]), 1000),
    ],
)
def test_pgm_is_plain_or_raw(paraiso, text, white):
    (paraiso.folder / "a.pgm").write_bytes(text)
    assert np.array_equal(read(paraiso, "a.pgm", cells="3x2"), np.array([[32, 10], [13, 20], [0, 30]]) / white)


@pytest.mark.parametrize(
    "name, content, expected",
    [
        ("a.pgm", b"P5 3 2 255\nabc", "cut short"),
        ("a.pgm", b"P2 2000000000 2000000000 255 1", "cut short"),
        ("a.pgm", b"P2 1 1 9 10", "above its greatest"),
        ("a.pgm", b"P2 1 1 9 1 2", "more than its 1x1"),
        ("a.pgm", b"P6 1 1 255 abc", "P2 or P5"),
        ("a.png", b"\xff\xd8\xff\xe0 a JPEG by another name", "Not a PNG"),
        ("a.png", (ROOT / "recipes/programs/data/shapes.png").read_bytes()[:-40], "cut short"),
    ],
    ids=range(7),
)
def test_a_bad_image_is_refused(paraiso, name, content, expected):
    (paraiso.folder / name).write_bytes(content)
    assert expected in read(paraiso, name, status=2)


def test_sobel_finds_the_edges_of_a_users_image(paraiso):
    Image.fromarray(LEVELS[..., 0]).save(paraiso.folder / "mine.png")
    paraiso("run", "sobel", "--set", "fields.image.from=mine.png", "--cells", "11x9")
    padded = np.pad(LEVELS[..., 0] / 255, 1, "edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3))
    kernel = np.outer([1, 2, 1], [-1, 0, 1])
    edges = np.hypot(*((windows * each).sum((2, 3)) for each in (kernel, kernel.T)))
    shown = np.asarray(Image.open(paraiso.folder / "sobel.out/edges_0000.png").convert("L"))
    assert abs(shown - 255 * (edges - edges.min()) / np.ptp(edges)).max() <= 0.501


def test_water_refracts_its_floor(paraiso):
    paraiso("new", "pool", "--from", "water")
    floor = upright(Image.open(paraiso.folder / "data/tiles.png"))
    paraiso("run", "pool.yaml", "--until", 0.1, "--set", "refractive_index=1")
    assert np.array_equal(upright(Image.open(paraiso.folder / "pool.out/colour_0002.png")), floor)

    paraiso("run", "pool.yaml", "--until", 0.1, "--save", "end")
    slopes = np.gradient(np.pad(np.load(paraiso.folder / "end/height.npy"), 1, "edge"), 1 / 256)
    seen = np.indices((256, 256)) + 256 * 0.3 * (1 - 1 / 1.33) * np.array(slopes)[:, 1:-1, 1:-1]
    (i, j), (a, b) = np.floor(seen).astype(int), (seen % 1)[..., None]
    corners = ((p, q, (a if p else 1 - a) * (b if q else 1 - b)) for p in (0, 1) for q in (0, 1))
    expected = sum(weight * floor[np.clip(i + p, 0, 255), np.clip(j + q, 0, 255)] for p, q, weight in corners)
    assert abs(expected - floor).max() > 100
    assert abs(upright(Image.open(paraiso.folder / "pool.out/colour_0002.png")) - expected).max() <= 0.501
