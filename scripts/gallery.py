"""Runs the physics recipes and draws each one's end, for docs/gallery.md.

usage: gallery.py PARAISO FOLDER [RECIPE...]
"""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from PIL import Image


@dataclass(frozen=True)
class Picture:
    value: str
    extent: tuple[float, ...]  # low and high of x, and of y if there is one
    colormap: str = "inferno"
    component: int | None = None
    options: tuple[str, ...] = ()
    on_mesh: bool = False  # The grid is stretched or curved, and the recipe's `cartesian` places it.
    is_logarithmic: bool = False
    is_cropped: bool = False  # A curve is shown only within the extent.
    cut: int = 2  # Of a grid with three axes, it shows a plane along this one.
    plane: int = 0


SQUARE, BOX = (0, 1, 0, 1), (-1, 1, -1, 1)
PICTURES = {
    "double_mach_reflection": Picture("rho", (0, 4, 0, 1), options=("--cells=960x240",)),
    "sedov": Picture("rho", SQUARE),
    "rayleigh_taylor": Picture("rho", (-0.25, 0.25, -0.75, 0.75), "cividis"),
    "shu_osher": Picture("rho", (-5, 5)),
    "detonation": Picture("pressure", (0, 1)),
    "relativistic_blast": Picture("rest_density", (0, 1)),
    "brio_wu": Picture("rho", (0, 1)),
    "orszag_tang": Picture("rho", SQUARE),
    "alfven_wave": Picture("magnetic_field", (0, 5**0.5, 0, 5**0.5 / 2), "RdBu_r", 2),
    "field_loop": Picture("loop_pressure", (-1, 1, -0.5, 0.5)),
    "mhd_wave": Picture("mom", (0, 3, 0, 1.5), "RdBu_r", 0),
    "gauge_wave": Picture("metric_xx", (0, 1)),
    "puncture": Picture("alpha", (0, 12, 0, 12), "viridis"),
    "radiation_beam": Picture("radiation", (0, 1, 0, 0.75)),
    "marshak_wave": Picture("temperature", (0, 1)),
    "acoustic_wave": Picture("p", BOX, "RdBu_r"),
    "elastic_wave": Picture("speed", BOX),
    "maxwell": Picture("energy_density", SQUARE, "viridis"),
    "shallow_water": Picture("depth", (-10, 10)),
    "cylinder": Picture("speed", (0, 2.2, 0, 0.41), options=("--set=reynolds=100", "--set=passes=100")),
    "spherical_sedov": Picture("rho", (0, 1)),
    "bondi": Picture("rho", (), on_mesh=True, is_logarithmic=True),
    "cooling_jet": Picture("rho", (), on_mesh=True, is_logarithmic=True),
    "planet_disc": Picture("excess", (), "RdBu_r", on_mesh=True),
    "magnetised_torus": Picture("rho", (), on_mesh=True, is_logarithmic=True),
    "mri": Picture(
        "magnetic_field", (-0.5, 0.5, 0, 1), "RdBu_r", 1, ("--until=9", "--cells=32x8x32", "--set=noise=0.3"), cut=1
    ),
    "convection": Picture("temperature", (0, 2, 0, 1), options=("--cells=192x96", "--until=30")),
    "jeans_collapse": Picture("rho", SQUARE, is_logarithmic=True),
    "polytrope": Picture("rho", (-1.5, 1.5, -1.5, 1.5), plane=32),
    "taylor_green": Picture("pressure", (0, 2 * np.pi, 0, 2 * np.pi), "RdBu_r"),
    "lid_driven_cavity": Picture("speed", SQUARE),
    "rayleigh_benard": Picture("warmth", (0, 2.016, 0, 1), "RdBu_r"),
    "turbulence": Picture("rho", SQUARE, is_logarithmic=True),
    "beach": Picture("surface", (-4, 8), options=("--until=55",), is_cropped=True),
    "current_sheet": Picture("rho", (-12.8, 12.8, -6.4, 6.4)),
    "c_shock": Picture("magnetic_field", (-10, 14), component=1),
    "whistler": Picture("magnetic_field", (0, 1), component=1),
    "balsara_tube": Picture("rest_density", (0, 1)),
    "michel": Picture("rest_density", (), is_logarithmic=True),
    "tov_star": Picture("rest_density", (0, 12, 0, 12)),
    "radiative_shock": Picture("temperature", (0, 1)),
    "gray_scott": Picture("v", (0, 2.5, 0, 2.5), "viridis"),
    "dust_cloud": Picture("dust_density", (0, 2, -0.5, 0.5)),
}


def run_in(scratch: Path, paraiso: str, recipe: str, *options: str) -> None:
    subprocess.run([paraiso, "run", recipe, "--out", scratch, *options], check=True)


def new_figure(is_wide: bool = False) -> Figure:
    return Figure(figsize=(8, 2.2) if is_wide else (4, 3), dpi=100, layout="compressed")


def final_values(paraiso: str, recipe: str, scratch: Path) -> tuple[np.ndarray, np.ndarray]:
    """The values and their places in space."""
    picture = PICTURES[recipe]
    output = f"--set=output={{format: npy, values: [{picture.value}, cartesian]}}"
    run_in(scratch, paraiso, recipe, output, *picture.options)
    values, places = (np.load(scratch / f"{name}_0000.npy") for name in (picture.value, "cartesian"))
    values = values if picture.component is None else values[..., picture.component]
    return (values.take(picture.plane, picture.cut) if values.ndim == 3 else values), places


def draw(values: np.ndarray, places: np.ndarray, picture: Picture) -> Figure:
    spans = np.ptp(places.reshape(-1, 3), axis=0)
    is_wide = values.ndim == 2 and not picture.on_mesh and spans[0] > 3 * spans[1]
    figure = new_figure(is_wide)
    plot = figure.add_subplot()
    label = picture.value + ("" if picture.component is None else f"[{'xyz'[picture.component]}]")
    limit = np.abs(values).max()
    scale = LogNorm() if picture.is_logarithmic else Normalize(-limit, limit) if picture.colormap == "RdBu_r" else None
    if values.ndim == 1:
        shown = places[:, 0] < picture.extent[1] if picture.is_cropped else slice(None)
        plot.plot(places[shown, 0], values[shown], linewidth=1.2)
        plot.set(xlabel="x", ylabel=label, **({"xscale": "log", "yscale": "log"} if picture.is_logarithmic else {}))
    elif picture.on_mesh:
        upward = 1 if spans[1] > 0 else 2
        mesh = plot.pcolormesh(
            places[..., 0], places[..., upward], values, cmap=picture.colormap, norm=scale, shading="gouraud"
        )
        plot.set(aspect="equal")
        figure.colorbar(mesh, label=label)
    else:
        figure.colorbar(
            plot.imshow(values.T, picture.colormap, scale, origin="lower", extent=picture.extent), label=label
        )
    return figure


def gather(paraiso: str, scratch: Path) -> Figure:
    run_in(scratch, paraiso, "shot_gather")
    traces = np.load(scratch / "probes.npy")
    figure = new_figure()
    plot = figure.add_subplot(xlabel="offset (km)", ylabel="time (s)")
    limit = np.quantile(np.abs(traces["p"]), 0.98)
    plot.imshow(traces["p"], "gray", Normalize(-limit, limit), aspect="auto", extent=(-1, 1, traces["time"][-1], 0))
    return figure


def tracers(paraiso: str, scratch: Path) -> Figure:
    run_in(scratch, paraiso, "tracers", "--set=output={format: npy, values: [tracers]}")
    position, height = (np.load(scratch / f"tracers.{name}_0000.npy") for name in ("position", "first_height"))
    figure = new_figure()
    plot = figure.add_subplot(aspect="equal", xlim=(0, 1), ylim=(0, 1))
    dots = plot.scatter(*position.T, 1.5, height, cmap="RdBu_r", norm=Normalize(0.25, 0.75), linewidths=0)
    figure.colorbar(dots, label="first_height")
    return figure


OF_POINTS = {"shot_gather": gather, "tracers": tracers}


def figure_of(paraiso: str, recipe: str, scratch: Path) -> Figure:
    if recipe in OF_POINTS:
        return OF_POINTS[recipe](paraiso, scratch)
    return draw(*final_values(paraiso, recipe, scratch), PICTURES[recipe])


if __name__ == "__main__":
    program, folder, *names = sys.argv[1:]
    Path(folder).mkdir(exist_ok=True)
    for name in names or [*PICTURES, *OF_POINTS]:
        file = Path(folder, f"{name}.png")
        with tempfile.TemporaryDirectory() as temporary:
            figure_of(program, name, Path(temporary)).savefig(file)
        Image.open(file).convert("RGB").quantize(128).save(file, optimize=True)
