"""The conformance suite on the emulated GPU, in both orders of its threads, against the reference's bits."""

import pytest
from conftest import FULL
from language.test_conformance import FOR_EMULATOR, LONG, each, plans


def saved(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.npy")}


def command(case):
    """A whole run of a long case would take the emulator many minutes for each plan."""
    return ["run", case, "--steps=2"] if case.stem in LONG else ["test", case]


@each(FOR_EMULATOR)
def test_on_the_emulator(paraiso, case):
    status = int(case.parent.name == "failing")
    paraiso(*command(case), "--backend=reference", "--set=subnormals=keep", "--save=wanted", status=status)
    for plan in plans(case):
        for order in "01":
            words = [*command(case), "--backend=cuda-emulated", *(plan if order == "0" else plan[:2])]
            paraiso(*words, "--save=got", status=status, PARAISO_EMULATOR_REVERSED=order)
            assert status or saved(paraiso.folder / "got") == saved(paraiso.folder / "wanted")


SHIPPED = {"blast": "22x15x13", "heat": "40x29x31", "kelvin_helmholtz": "70x30", "lorenz": "300", "mandelbrot": "50x20"}


@pytest.mark.parametrize("recipe", SHIPPED if FULL else ["blast"])
def test_shipped_recipes_with_their_deepest_passes(paraiso, recipe):
    words = ["run", recipe, "--cells", SHIPPED[recipe], "--steps=7", "--set=subnormals=keep"]
    paraiso(*words, "--backend=reference", "--save=wanted")
    deep = "stages=2" if recipe in ("blast", "kelvin_helmholtz") else "time_block=3"
    paraiso(*words, "--backend=cuda-emulated", "--with", deep, "--save=got")
    assert saved(paraiso.folder / "got") == saved(paraiso.folder / "wanted") != {}
