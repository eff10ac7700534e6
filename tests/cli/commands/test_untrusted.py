"""A recipe, plan or checkpoint is data: it adds no code or flags, and writes nothing outside the output folder."""

import json

import h5py
import pytest

# Each would fail the compilation if it left a comment or a string.
BREAKOUTS = ["*/\n#error escaped\n/*", '"\n#error escaped\n"', "\\\n#error escaped", ')"; #error', "??/\r#error"]
SERIES = """
    grid: {cells: [4]}
    fields: {u: real}
    step: u += 1
    diagnostics: {peak: grid_max(u)}
    output: {format: vtkhdf, steps: 1}
    checkpoint: {steps: 2}
"""


def test_text_stays_out_of_the_code(paraiso):
    text = json.dumps("".join(BREAKOUTS))
    paraiso.recipe("define: |\n  def _twice(a):\n      return 2*a\n  def f(a):\n      return _twice(a)\n", "m*\n#.yaml")
    recipe = paraiso.recipe(
        f"name: {text}\ndescription: {text}\n"
        'use: ["m*\\n#.yaml"]\ngrid: {cells: [4]}\nfields: {u: real}\nboundary: {x: periodic}\n'
        "step: |\n  u = f(u + 1)@(x+1)\n  assert u < 3, '*/ \" \\ #error ??/'\n",
        '-DX="*\n#error.yaml',
    )
    failure = paraiso("run", "./" + recipe, "--steps=2", "--out=out", status=1).stderr
    assert 'in step 2, at cell (0): assertion failed: */ " \\ #error ??/' in failure
    paraiso("generate", "./" + recipe, "--out=library")
    for file in (paraiso.folder / "library").rglob("*"):
        assert not file.is_file() or not any(line.startswith("#error e") for line in file.read_text().splitlines())


def test_the_compilers_command_owes_nothing_to_the_recipe_or_plan(cold):
    spy = cold.folder / "spy"
    spy.write_text(f'#!/bin/sh\necho "$@" >>"{cold.folder}/commands"\nexec g++ "$@"\n')
    spy.chmod(0o755)
    recipe = cold.recipe("name: -fmarker\ngrid: {cells: [4]}\nfields: {marker: real}\n", "marker.yaml")
    cold("run", recipe, "--plan", cold.recipe("pad: 1  # -fmarker\n", "marker.plan"), PARAISO_CXX=str(spy))
    commands = (cold.folder / "commands").read_text()
    assert "-shared" in commands and "marker" not in commands
    for line in ("-fmarker: 1", "layout: soa -fmarker", "unroll: 1 -fmarker"):
        assert "marker" in cold("run", "sod", "--plan", cold.recipe(line), status=2).stderr


def test_a_group_that_the_step_lacks_is_left_out_of_a_plan_file_and_refused_when_typed(paraiso):
    done = paraiso("run", "sod", "--json", "--plan", paraiso.recipe("place.-fmarker: store\npad: 2"))
    assert "place.-fmarker in the plan file names no group" in done.stderr
    assert "marker" not in done.stdout.split('"plan":')[1] and '"pad": 2' in done.stdout
    assert "names no group" in paraiso("run", "sod", "--with=place.marker=store", status=2).stderr


@pytest.mark.parametrize(
    "line, status",
    [
        ("name: ../../escaped", 0),
        ("name: /tmp/..", 0),
        ("name: ..", 0),
        ('name: "..\\0"', 2),
        ("output: {format: npy, name: ../../escaped}", 2),
        ("output: {format: npy, values: [../../escaped]}", 2),
        ("parameters: {../../escaped: 1}", 2),
    ],
)
def test_no_name_leads_out_of_the_output_folder(paraiso, line, status):
    outer = paraiso.folder
    paraiso.folder = outer / "a/b"
    paraiso.folder.mkdir(parents=True)
    paraiso("run", paraiso.recipe(f"grid: {{cells: [2]}}\nfields: {{u: real}}\n{line}\n"), status=status)
    made = {path.relative_to(outer).parts[:3] for path in outer.rglob("*") if path.is_file()}
    assert all(parts[:2] == ("a", "b") and parts[2].endswith((".out", ".yaml")) for parts in made), made


@pytest.mark.parametrize("name", ["diagnostics.csv", "frames.csv", "fields.vtkhdf", "run.json"])
def test_a_restart_follows_no_link(paraiso, name):
    recipe = paraiso.recipe(SERIES)
    paraiso("run", recipe, "--steps=2")
    outside, inside = paraiso.folder / "precious", paraiso.folder / "recipe.out" / name
    precious = inside.read_bytes() + b"and more"
    outside.write_bytes(precious)
    inside.unlink()
    inside.symlink_to(outside)
    assert paraiso.json("run", recipe, "--steps=4", "--restart")["diagnostics"]["peak"] == 4
    assert outside.read_bytes() == precious


@pytest.mark.parametrize("way", ["link", "storage"])
def test_a_checkpoint_cannot_point_at_another_file(paraiso, way):
    recipe = paraiso.recipe(SERIES)
    paraiso("run", recipe, "--steps=2")
    other = str(paraiso.folder / "other")
    with h5py.File(paraiso.folder / "recipe.out/checkpoint-00000002.h5", "r+") as file:
        values = file.pop("fields/u")[:]
        if way == "link":
            with h5py.File(other, "w") as linked:
                linked["u"] = values
            file["fields/u"] = h5py.ExternalLink(other, "u")
        else:
            values.tofile(other)
            file.create_dataset("fields/u", values.shape, values.dtype, external=[(other, 0, values.nbytes)])
    assert "no checkpoint is good" in paraiso("run", recipe, "--steps=4", "--restart", status=2).stderr
