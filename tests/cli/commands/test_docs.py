"""The manual's examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys

import pytest
import yaml
from conftest import ANY_RANKS, FULL, PROGRAM, ROOT
from libraries import QUICK_BUILD_TYPE

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# Their listings are files, each named in its first line, and their commands run just as they stand.
WALKS = [ROOT / f"docs/{name}.md" for name in ("tutorial", "how-to/fortran", "how-to/xarray")]
# These build Paraiso or need a GPU. test_install.py and test_gpu_libraries.py cover the last two.
ELSEWHERE = ("./scripts/", "cmake -S . ", "scripts/gpu-pack")
# Makes an example for a cluster or a GPU fit a test. Unless STAND_IN is empty, it also takes the place of `blast`.
SMALLER = f"""#!{sys.executable}
import os, sys
words = [word.replace("cuda", "cuda-emulated") if word == "cuda" else word for word in sys.argv[1:]]
def put(option, value):
    at = words.index(option) if option in words else len(words)
    words[at : at + 2] = [option, value]
if words[0] != "report" and "--estimate" not in words:
    put("--cells", "16x32" if "kelvin_helmholtz" in words else "16x16x16")
    if words[0] in ("run", "test"):
        put("--steps", "3")
    if words[0] == "tune" or "--tune" in words:
        put("--budget", "1s")
if os.environ["STAND_IN"] and words[1] in ("blast", "kelvin_helmholtz"):
    words[1] = os.environ["STAND_IN"]
os.execv({str(PROGRAM)!r}, ["paraiso", *words])
"""
SRUN = """#!/bin/bash
while [[ $1 == -* ]]; do shift; done
exec mpirun -n 2 --bind-to none "$@"
"""


def examples(page, language=r"\w+"):
    return re.findall(rf"^```({language})\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


def shell(paraiso, commands, programs, **environment):
    folder = paraiso.folder / "bin"
    folder.mkdir(exist_ok=True)
    for name, text in {**programs, "python3": f'#!/bin/sh\nexec {sys.executable} "$@"\n'}.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    environment |= {**ANY_RANKS, "PATH": f"{folder}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-e", "-c", commands],
        cwd=paraiso.folder,
        env=paraiso.environment | environment,
        capture_output=True,
        text=True,
        timeout=1200,
    )
    assert done.returncode == 0, commands + done.stdout + done.stderr
    return done.stdout


def walk_through(paraiso, page):
    printed = ""
    for language, text in examples(page):
        if language == "sh":
            settings = {"PYTHONPATH": f"{PROGRAM.parent}/python", "CMAKE_BUILD_TYPE": QUICK_BUILD_TYPE}
            printed += shell(paraiso, text, {"paraiso": f'#!/bin/sh\nexec "{PROGRAM}" "$@"\n'}, **settings)
        else:
            (paraiso.folder / text.split()[1]).write_text(text)
    return printed


def test_coupling_from_fortran(paraiso):
    assert float(walk_through(paraiso, WALKS[1]).split()[-1]) == pytest.approx(0.01 * 55 / 2)


def test_reading_in_xarray(paraiso):
    assert "[0.5 " in walk_through(paraiso, WALKS[2])


def test_the_tutorial_works_as_written(paraiso):
    printed = walk_through(paraiso, WALKS[0])
    assert re.findall(r"(\w+).yaml: passed", printed) == ["plate", "burgers", "bubble"]
    peaks = [float(peak) for peak in re.findall(r"greatest density (\S+)", printed)]
    # A stronger shock compresses more, but never by more than (gamma + 1) / (gamma - 1).
    assert 1 < peaks[0] < peaks[1] < peaks[2] < 6
    errors = [paraiso.json("run", "plate.yaml", f"--cells={n}x{n}")["diagnostics"]["error"] for n in (64, 128)]
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.05)


@pytest.mark.parametrize("name", [page.stem for page in PAGES if page not in WALKS and examples(page, "sh|python")])
def test_commands_run_on_a_small_grid(paraiso, name):
    page = next(page for page in PAGES if page.stem == name)
    stand_in = "" if FULL or name == "libraries" else "heat"
    paraiso("new", "blast", "--from", stand_in or "blast")
    for machine in ("laptop", "cluster") if name == "reports" else ():
        paraiso("compare", "heat", "--cells=16x16x16", "--vary=pad=0,8", "--out", machine)
    for language, text in examples(page, "sh|python"):
        if language == "python":
            (paraiso.folder / "example.py").write_text(text)
            text = f"PYTHONPATH=blast_library:{PROGRAM.parent}/python python3 example.py"
        if not text.startswith(ELSEWHERE):
            settings = {"STAND_IN": stand_in, "SLURM_CPUS_PER_TASK": "1", "CMAKE_BUILD_TYPE": QUICK_BUILD_TYPE}
            shell(paraiso, text, {"paraiso": SMALLER, "srun": SRUN}, **settings)


RECIPES = [(page, text) for page in PAGES if page not in WALKS for _, text in examples(page, "yaml")]


@pytest.mark.parametrize(
    ("page", "text"), [pytest.param(page, text, id=page.stem) for page, text in RECIPES if not text.startswith("#")]
)
def test_recipes_and_their_parts_run(paraiso, page, text):
    for _, module in examples(page, "yaml"):
        if module.startswith("#"):
            paraiso.recipe(module, module.split()[1])
    if text.startswith("version:"):
        plan = paraiso.json("run", "heat", "--cells=16x16x16", "--steps=8", "--plan", paraiso.recipe(text))["plan"]
        assert all(f"{knob}: {plan[knob]}" in text.replace('"', "") for knob in ("tile", "time_block"))
    elif "grid:" in text:
        backend = "openmp" if FULL or page.stem == "README" else "reference"
        done = paraiso("test" if "expect:" in text else "run", paraiso.recipe(text), "--backend", backend)
        assert "warning" not in done.stderr
    elif text.startswith("use:"):
        for line in text.splitlines():
            paraiso("check", paraiso.recipe(line + "\ngrid: {cells: [8, 8, 8]}\nboundary: {all: periodic}\n"))
    else:
        blast = (ROOT / "recipes/blast.yaml").read_text().replace("-0.5, 0.5", "0, 1")
        recipe = paraiso.recipe(blast + text.replace("0.25]", "0.25, 0.5]").replace("0.75]", "0.75, 0.5]"))
        assert paraiso.json("run", recipe, "--cells=8x8x8", "--steps=3", "--backend=reference")["steps"] == 3


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "benchmarks/README.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_the_references_leave_nothing_out(paraiso):
    manual = "".join(page.read_text() for page in PAGES)
    commands = re.findall(r"^  (\w+)", paraiso("--help").stdout, re.MULTILINE)
    assert "run" in commands
    for command in commands:
        assert f"| `{command}" in manual
        for option in re.findall(r"^  (--[\w-]+)", paraiso(command, "--help").stdout, re.MULTILINE):
            assert option in manual, (command, option)
    listed = paraiso.json("list")
    assert [
        name for name in [*listed["recipes"], *listed["modules"]] if not re.search(rf"[`[]{name}[`,]", manual)
    ] == []


def test_the_citation_and_the_changelog_name_this_version(paraiso):
    version = paraiso("--version").stdout.split()[1]
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == version
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text()
