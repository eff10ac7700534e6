"""What each rank does for a file, counted as the ranks grow, and that the file is that of one rank."""

import numpy as np
import pytest
from conftest import FULL, NFS_SHIM
from folders import contents
from network_counts import counts
from PIL import Image

SHEET = """
    grid: {cells: [512, 512]}
    fields: {u: real}
    initial: u = random()
    step: u = 1 - u
"""
FILES = {name: f"--set=output={{format: {name}, steps: 1}}" for name in ("vtkhdf", "npy", "csv", "png")}
FILES["checkpoint"] = "--set=checkpoint={steps: 1}"
SPLITS = {2: (2, 1), 4: (2, 2), 8: (4, 2)}


def per_file(paraiso, ranks, option):
    """Each rank has the same cells, however many there are."""
    x, y = SPLITS[ranks]
    words = [paraiso.recipe(SHEET), option, f"--cells={512 * x}x{512 * y}", f"--with=split={x}x{y}", "--threads=1"]
    few, many = (vars(counts(paraiso, ranks, *words, "--steps", steps, f"--out={ranks}-{steps}")) for steps in (0, 4))
    return {name: (many[name] - few[name]) / 4 for name in few} | {"first_writes": few["writes"]}


@pytest.mark.parametrize("file", FILES if FULL else ["npy", "png", "checkpoint"])
def test_a_ranks_work_for_a_file_does_not_grow_with_the_ranks(paraiso, file):
    two, *more = (per_file(paraiso, ranks, FILES[file]) for ranks in (SPLITS if FULL else (2, 8)))
    for each in more:
        # The search for NaN comes once a second, and takes a few calls.
        assert each["calls"].max() <= two["calls"].max() + 3
        assert each["writes"][1:].max() <= two["writes"][1] + 1
        # The leader also commits, as often as the clock says, so only a run with one file has a fixed count.
        assert each["first_writes"][1] > 0 and each["first_writes"][0] <= two["first_writes"][0] + 1
        # At worst, each later frame of a series has a commit of its own, as the first has.
        assert each["writes"][0] <= (two["first_writes"][0] if file == "vtkhdf" else two["writes"][0] + 4)
        assert each["written"].min() > 0 and each["written"].max() < 1.3 * two["written"].max()
        assert each["traded"].max() <= 2 * 1.1 * 8 * 512**2 and each["gathered"].max() < 1000
        assert each["ragged_writes"][1:].max() == 0 and each["writes"][1:].max() <= 2 + each["written"].max() / 2**20


@pytest.mark.parametrize("name, value", [("blast", "pressure"), ("elastic_wave", "v")])
def test_probes_add_no_collective_to_a_step(paraiso, name, value):
    cells, point = ("12x12x12", [0.1] * 3) if name == "blast" else ("24x24", [0, 0])
    words = [name, "--cells", cells, "--steps=600", "--until=1e9", "--set=log={steps: 600}", "--set=output=[]"]
    words += ["--set=boundary={all: reflect}"]
    without = counts(paraiso, 2, *words)
    probed = counts(paraiso, 2, *words, f"--set=probes={{values: [{value}], points: [{point}]}}", "--out=probed")
    assert (paraiso.folder / "probed/probes.csv").read_text().count("\n") == 602
    assert probed.collectives[0] - without.collectives[0] < 5 and probed.calls[0] - without.calls[0] < 150


# Several rounds for each rank, entries that straddle its ends, and components of unlike lengths and types.
MIXED = """
    grid: {cells: [131, 97, 83]}
    fields: {u: real, b: {type: vector, at: face}, wet: bool, level: {type: real, uniform: true}}
    boundary: {x: periodic, y: mirror, z: mirror}
    initial: |
      u = index[x] + 1000*index[y] + 1e6*index[z]
      b[i] = random()
      wet = random() > 0.5
      level = 3
    step: u += 1
    output:
      - {format: npy}
      - {format: npy, name: cut, slice: {y: 0.7}, values: [u]}
      - {format: csv, values: [u, wet]}
    run: {steps: 1}
"""


@pytest.mark.parametrize("split", ["1x1x2", "3x1x1", "2x2x2"] if FULL else ["3x1x2"])
def test_large_files_are_those_of_one_rank_on_a_network_disk(paraiso, split):
    paraiso("run", paraiso.recipe(MIXED), "--out=alone", "--save=alone")
    ranks = np.prod([int(count) for count in split.split("x")])
    words = ["--out=shared", "--save=shared", "--ranks", ranks, f"--with=split={split}"]
    paraiso("run", "recipe.yaml", *words, LD_PRELOAD=NFS_SHIM)
    alone, shared = (contents(paraiso.folder / name) for name in ("alone", "shared"))
    assert [name for name in alone if alone[name] != shared[name]] == ["run.json"]
    wanted = 1 + np.tensordot([1, 1000, 1e6], np.indices((131, 97, 83)), 1)
    assert np.array_equal(np.load(paraiso.folder / "shared/u.npy"), wanted)
    assert np.array_equal(np.load(paraiso.folder / "shared/cut-u_0000.npy"), wanted[:, 67])
    table = np.loadtxt(paraiso.folder / "shared/fields_0000.csv", delimiter=",", skiprows=1, usecols=3)
    assert np.array_equal(table, wanted.ravel())


@pytest.mark.parametrize("level", ["random()", "index[y] // 100 / 255"], ids=["noise", "less_than_a_page"])
def test_a_picture_in_bands_has_its_pixels(paraiso, level):
    words = ["run", paraiso.recipe(SHEET.replace("random()", level)), "--cells=701x903", "--steps=0", "--save=end"]
    words += ["--set=output={format: png, colormap: gray, range: [0, 1]}"]
    paraiso(*words, "--out=alone")
    paraiso(*words, "--out=shared", "--ranks=5", LD_PRELOAD=NFS_SHIM)
    alone, shared = (paraiso.folder / name / "u_0000.png" for name in ("alone", "shared"))
    assert alone.read_bytes() == shared.read_bytes()
    wanted = np.round(255 * np.load(paraiso.folder / "end/u.npy")).T[::-1]
    assert np.array_equal(np.asarray(Image.open(shared))[..., 1], wanted)
    # Paraiso's own reader is libpng, which checks the checksums.
    reader = "grid: {cells: [701, 903]}\nfields: {u: {type: real, from: shared/u_0000.png}}\nstep: u += 1"
    paraiso("check", paraiso.recipe(reader))


def test_one_rank_alone_parses_a_text_file(paraiso):
    start = np.random.default_rng(1).random((512, 512))
    np.savetxt(paraiso.folder / "u.csv", start, delimiter=",")
    recipe = paraiso.recipe("grid: {cells: [512, 512]}\nfields: {u: {type: real, from: u.csv}}\nstep: u += 1")
    read = counts(paraiso, 4, recipe, "--steps=1", "--save=end").read
    assert read[1:].max() < (paraiso.folder / "u.csv").stat().st_size / 2
    assert np.array_equal(np.load(paraiso.folder / "end/u.npy"), start + 1)


def test_no_rank_forks(cold):
    assert counts(cold, 2, "sod").forks.max() == 0
