"""What users stored with a released version still opens, whole."""

import shutil

import h5py
import numpy as np
import pytest
from conftest import ROOT, rows

STORED = ROOT / "tests/fixtures/version-1"


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("how", [["--backend=reference"], ["--ranks=2", "--plan", STORED / "plan.yaml"]])
def test_a_stored_run_goes_on_under_a_stored_plan(paraiso, how, version):
    out = shutil.copytree(STORED.parent / f"version-{version}/run", paraiso.folder / "run")
    words = ["run", STORED / "drift.yaml", *how, "--out=run", "--restart", "--steps=7"]
    assert "another problem" in paraiso(*words, "--set=time_step=0.5", status=2).stderr
    done = paraiso.json(*words, "--save=end")
    assert done["time"] == 7 / 4 and (done["plan"] == {} or (done["plan"]["pad"], done["plan"]["halo"]) == (3, 2))

    def pattern(step, rows=4):
        return (np.arange(6)[:, None] - step) % 6 + 10 * np.arange(rows)

    u, b, n, total = (np.load(paraiso.folder / f"end/{name}.npy") for name in ("u", "b", "n", "total"))
    assert np.array_equal(u, pattern(7)) and np.array_equal(b[..., 1], pattern(7, 5) + 100)
    assert (n == [7, 7, 0, 0]).all() and total == 3.5
    assert [(int(row["step"]), int(row["count"])) for row in rows(out / "diagnostics.csv")] == [
        (step, 12 * step) for step in (0, 2, 4, 6, 7)
    ]
    with h5py.File(out / "fields.vtkhdf") as file:
        assert np.array_equal(file["VTKHDF/CellData/u"], [pattern(step).T for step in (0, 2, 4, 6, 7)])
        assert list(file["frames/time"]) == [0, 0.5, 1, 1.5, 1.75]
    # The stored series has no coordinates. Only a checkpoint of version 1 can vouch that nobody has added to it.
    aside = [file.read_bytes() for file in out.glob("previous-*/*.vtkhdf")]
    assert aside == [(STORED.parent / "version-2/run/fields.vtkhdf").read_bytes()] * (version == 2)


def test_a_stored_gas_goes_on_in_its_own_log(paraiso):
    out = shutil.copytree(STORED / "tube", paraiso.folder / "tube")
    for steps in (8, 10):
        words = ["--backend=reference", "--out=tube", "--restart", f"--steps={steps}"]
        assert paraiso.json("run", STORED / "tube.yaml", *words)["diagnostics"]["fallback_cells"] == 0
    log = rows(out / "diagnostics.csv")
    assert [int(row["step"]) for row in log] == [0, 2, 4, 6, 8, 10]
    assert [float(row["mass"]) for row in log] == pytest.approx([9 / 16] * 6)
    assert not list(out.glob("previous-*"))
