"""`sweep`, and the schema that `new` names."""

import json

import jsonschema
import pytest
import yaml
from conftest import FULL, ROOT, rows

DECAY = """
use: [forward_euler]
grid: {cells: [4]}
parameters: {rate: 1, wind: [1, 2]}
constants: {power: 1}
fields: {u: real}
initial: |
  assert rate > 0
  u = 1 + x
equations: d_dt(u) = -rate * u^power
time_step: 0.125
diagnostics: {total: grid_sum(u), carried: total * wind}
run: {until: 1}
"""


@pytest.mark.parametrize("who", ["--backend=reference"] + FULL * ["--ranks=2"])
def test_a_sweep_gives_the_rows_of_single_runs_and_repeats_none(paraiso, who):
    words = [paraiso.recipe(DECAY), who]
    done = paraiso("sweep", *words, "--vary=rate=1,-1,1/3", "--vary=power=1,2", status=1)
    assert "4 of 6 runs finished" in done.stdout and "rate > 0" in done.stderr
    table = rows(paraiso.folder / "recipe.out/sweep.csv")
    assert [(row["rate"], row["power"], row["status"]) for row in table][1:4] == [
        ("1", "2", "0"),
        ("-1", "1", "1"),
        ("-1", "2", "1"),
    ]
    assert float(table[0]["total"]) == 6 * (7 / 8) ** 8
    for row in table[:2] + table[4:]:
        single = paraiso.json("run", *words, f"--set=rate={row['rate']}", f"--set=power={row['power']}", "--out=single")
        assert [float(row[key]) for key in ("total", "carried[1]")] == [
            single["diagnostics"]["total"],
            single["diagnostics"]["carried"][1],
        ]
        assert (paraiso.folder / "recipe.out" / row["folder"] / "diagnostics.csv").exists()

    def skipped(*more):
        return [
            run["skipped"] for run in paraiso.json("sweep", *words, "--vary=rate=1,2", "--vary=power=1", *more)["runs"]
        ]

    assert skipped() == [True, False] and skipped() == [True, True]
    assert rows(paraiso.folder / "recipe.out/sweep.csv")[0] == table[0]
    assert rows(paraiso.folder / "recipe.out/previous-1/sweep.csv") == table
    assert skipped("--cells=8") == skipped("--cells=8", "--until=2") == [False, False]
    paraiso.recipe(DECAY.replace("1 + x", "2 + x"))
    assert skipped("--cells=8", "--until=2") == [False, False]


def test_a_sweep_takes_lists_and_refuses_unknown_names(paraiso):
    words = ["sweep", paraiso.recipe(DECAY), "--backend=reference"]
    runs = paraiso.json(*words, "--vary=wind=[1, 0], [0, 1]", "--steps=0")["runs"]
    assert [run["diagnostics"]["carried"] for run in runs] == [[6, 0], [0, 6]]
    assert "did you mean 'rate'" in paraiso(*words, "--vary=rates=1,2", status=2).stderr


def test_the_schema_takes_every_shipped_recipe_and_finds_slips(paraiso):
    paraiso("new", "mine")
    named = (paraiso.folder / "mine.yaml").read_text().splitlines()[0].removeprefix("# yaml-language-server: $schema=")
    schema = json.loads((paraiso.folder / named).read_text())
    assert schema == json.loads(paraiso("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for file in set((ROOT / "recipes").rglob("*.yaml")) - set((ROOT / "recipes/lib").rglob("*.yaml")):
        validator.validate(yaml.safe_load(file.read_text()))
    for slip in ("precison: single", "precision: half", "output: [{format: vtk}]", "fields: {u: {typ: real}}"):
        assert not validator.is_valid(yaml.safe_load("grid: {cells: 4}\n" + slip))
    assert "hllc" in json.dumps(schema["properties"]["use"])
