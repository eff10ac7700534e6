"""Every shipped recipe meets its own expectations, and gives the same bits wherever it runs."""

import os
import random

import pytest
from conftest import FULL, ROOT, shipped
from gpu.test_gpu_conformance import saved

RECIPES = sorted(path.stem for path in (ROOT / "recipes").rglob("*.yaml") if path.parent.parent.name != "lib")
# Options that make a problem of physics small.
SMALL = {
    "acoustic_wave": "--cells=80x80",
    "alfven_wave": "--cells=32x16",
    "balsara_tube": "--cells=120",
    "beach": "--cells=640",
    "blast": "--cells=12x12x12",
    "bondi": "--cells=24 --set=grid.domain=[[0.1,0.6]] --until=4",
    "brio_wu": "--cells=200",
    "c_shock": "--cells=48",
    "convection": "--cells=24x12 --set=heat_flux=0.02 --set=settled=15 --until=35",
    "cooling_jet": "--cells=16x32 --set=grid.domain=[[0,4],[0,8]] --until=0.4",
    "current_sheet": "--cells=24x24 --until=8 --set=ohmic_diffusivity=0.2",
    "cylinder": "--cells=44x25 --set=grid.domain=[[0,0.72],[0,0.41]] --set=passes=8",
    "detonation": "--cells=200",
    "double_mach_reflection": "--cells=72x18",
    "dust_cloud": "--cells=48x24 --set=points.dust.count=500",
    "elastic_wave": "--cells=80x80",
    "field_loop": "--cells=32x16 --until=1",
    "gauge_wave": "--cells=25 --until=1",
    "gray_scott": "--cells=32x32 --set=grid.domain=[[0,0.4],[0,0.4]] --until=1000",
    "heat": "--cells=12x12x12",
    "jeans_collapse": "--cells=20x20 --set=solve_tolerance=1e-6",
    "kelvin_helmholtz": "--cells=12x24",
    "lid_driven_cavity": "--cells=12x12 --until=7 --set=solve_tolerance=1e-3",
    "magnetised_torus": "--cells=24x24 --until=2",
    "marshak_wave": "--cells=30 --set=grid.domain=[[0,0.3]] --until=40",
    "maxwell": "--cells=16x12x10",
    "mhd_wave": "--cells=16x9x9",
    "michel": "--cells=24 --until=20",
    "mri": "--cells=16x3x32 --until=0.5",
    "orszag_tang": "--cells=24x24",
    "planet_disc": "--cells=32x96 --set=aspect=0.15 --until=6",
    "polytrope": "--cells=14x14x14 --until=0.3",
    "puncture": "--cells=12x12x12 --set=grid.domain=[[0,6],[0,6],[0,6]] --until=0.5",
    "radiation_beam": "--cells=48x36 --until=1.4",
    "radiative_shock": "--cells=64",
    "rayleigh_benard": "--cells=12x10 --until=0.2 --set=solve_tolerance=1e-5",
    "rayleigh_taylor": "--cells=12x36 --until=4",
    "relativistic_blast": "--cells=200",
    "sedov": "--cells=32x32",
    "shallow_water": "--cells=100",
    "shu_osher": "--cells=200",
    "spherical_sedov": "--cells=64",
    "taylor_green": "--cells=20x20",
    "tov_star": "--cells=12x9x9 --until=0.5",
    "tracers": "--cells=28x56 --set=points.tracers.count=1000 --set=kick=0.3 --until=0.8",
    "turbulence": "--cells=10x10x10",
    "whistler": "--cells=32",
}
# These are quick at their own size once compiled, but not on the reference interpreter or the emulator.
SMALL_PROGRAMS = {
    "floyd_warshall": "--set=nodes=256",  # the mean path of a smaller graph scatters too much
    "jacobi": "--cells=24x24",
    "life": "--cells=192x192 --steps=3000",
    "logistic_map": "--cells=250000 --steps=100",
    "lorenz": "--cells=4000 --until=20",
    "mandelbrot": "--cells=256x256",
    "matrix_multiply": "--cells=65x65",
    "shot_gather": "--cells=120x100 --set=grid.domain=[[-0.3,0.3],[0,0.5]] --set=floor_depth=0.25 --set=spread=0.1"
    " --until=0.6",
    "water": "--cells=64x64",
}
# Lookups in fields need one rank.
ON_ONE_RANK = {"breadth_first_search", "floyd_warshall", "matrix_multiply", "row_sums"}
PLACES = {"openmp": ["--threads=2"], "3 ranks": ["--ranks=3"], "cuda-emulated": ["--backend=cuda-emulated"]}


def sample(names, count):
    return names if FULL else random.Random(os.environ.get("PARAISO_FIRST_SEED", "")).sample(names, count)


def passed(paraiso, recipe, *words):
    done = paraiso.json("test", recipe, *words)["recipes"][0]
    return done["expectations"] and done["steps"] > 0


@pytest.mark.parametrize("recipe", RECIPES if FULL else [name for name in RECIPES if name not in SMALL])
def test_at_its_own_size(paraiso, recipe):
    assert passed(paraiso, recipe)


@pytest.mark.parametrize("recipe", SMALL)
def test_at_a_small_size(paraiso, recipe):
    assert passed(paraiso, recipe, *SMALL[recipe].split(), "--backend=reference")


@pytest.mark.parametrize("recipe", sample(RECIPES, 2))
def test_everywhere(paraiso, recipe):
    # A GPU keeps subnormal numbers, which the tail of a Gaussian reaches.
    words = [*(SMALL | SMALL_PROGRAMS).get(recipe, "").split(), "--set=subnormals=keep"]
    assert passed(paraiso, recipe, *words, "--backend=reference", "--save=wanted")
    for place, options in PLACES.items():
        if place != "3 ranks" or recipe not in ON_ONE_RANK:
            assert passed(paraiso, recipe, *words, *options, "--save", place)
            assert saved(paraiso.folder / place) == saved(paraiso.folder / "wanted") != {}, place


@pytest.mark.parametrize("name", [*SMALL, "euler"])
def test_is_short_enough_to_read_beside_its_paper(name):
    assert len(shipped(name).read_text().splitlines()) < 40


@pytest.mark.parametrize("recipe", RECIPES)
def test_draws_no_warning(paraiso, recipe):
    assert paraiso("check", recipe).stderr == ""


def test_no_module_is_longer_than_a_page():
    lengths = {file.stem: len(file.read_text().splitlines()) for file in (ROOT / "recipes/lib").rglob("*.yaml")}
    assert {name: length for name, length in lengths.items() if length > 60} == {}
