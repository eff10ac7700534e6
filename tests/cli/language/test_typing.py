"""Files as people and their editors write them give the clean file's result, or a message that names the cause."""

import subprocess

import pytest

RECIPE = """\
grid: {cells: [3, 2]}
parameters: {rate: -0.5}
fields:
  u: {type: real, from: start.csv}
step: |
  u = u * rate - 1.25
diagnostics: {total: grid_sum(u)}
run: {steps: 1}
"""
TABLE = "1.5,-2\n3,4.25\n-5,6000\n"
PLAN = "pad: 3\ntile: 2x1\n"
TOTAL = -0.5 * (1.5 - 2 + 3 + 4.25 - 5 + 6000) - 6 * 1.25

FOR_ALL = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "empty lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}
PASTED = {
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-be"),
    "no-break space": lambda text: text.replace(" ", "\u00a0").replace(",-", ",\u00a0-").encode(),
    "unicode minus": lambda text: text.replace("-", "\u2212").encode(),
}
FOR_TABLES = {
    "title and header": lambda text: ("Start of run 7\nleft,right\n" + text).encode(),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ",").encode(),
}


def write(folder, changed=None, change=None):
    for name, text in {"recipe.yaml": RECIPE, "start.csv": TABLE, "plan.yaml": PLAN}.items():
        (folder / name).write_bytes(change(text) if name == changed else text.encode())


@pytest.mark.parametrize(
    "name, kind",
    [("recipe.yaml", kind) for kind in FOR_ALL]
    + [("plan.yaml", kind) for kind in FOR_ALL | PASTED]
    + [("start.csv", kind) for kind in FOR_ALL | PASTED | FOR_TABLES],
)
def test_the_result_is_the_clean_files(paraiso, name, kind):
    write(paraiso.folder, name, (FOR_ALL | PASTED | FOR_TABLES)[kind])
    done = paraiso.json("run", "recipe.yaml", "--plan=plan.yaml")
    assert (done["diagnostics"]["total"], done["plan"]["pad"], done["plan"]["tile"]) == (TOTAL, 3, "2x1")


@pytest.mark.parametrize(
    "change, cause",
    [
        (PASTED["utf-16"], "UTF-16"),
        (PASTED["utf-16 without a mark"], "UTF-16"),
        (PASTED["no-break space"], "no-break space"),
        (PASTED["unicode minus"], "write '-'"),
        (lambda text: text.replace("u * rate", "u\u00a0* rate").encode(), "no-break space"),
        (lambda text: text.replace("run: ", "run:\u00a0").encode(), "no-break space"),
        (lambda text: text.replace("  u: {", "\u00a0\u00a0u: {").encode(), "no-break space"),
        (lambda text: text.replace("steps: ", "steps:\u00a0").encode(), "no-break space"),
        (lambda text: text.replace("1.25", "1,25").encode(), "decimals take a point"),
        (lambda text: text.replace("-0.5", "-0,5").encode(), "decimals take a point"),
        (lambda text: text.replace("1.25", "1.25;").encode(), "line of its own"),
        (lambda text: ("My first recipe\n" + text).encode(), "'#'"),
    ],
)
def test_a_recipe_that_cannot_be_read_names_the_cause(paraiso, change, cause):
    write(paraiso.folder, "recipe.yaml", change)
    assert cause in paraiso("check", "recipe.yaml", status=2).stderr


def test_paths_may_hold_spaces_and_accents(cold):
    folder = cold.folder / "données d'été (2)"
    folder.mkdir()
    write(folder)
    (folder / "start.csv").rename(folder / "état initial.csv")
    (folder / "ma recette.yaml").write_text(RECIPE.replace("start.csv", "état initial.csv") + "checkpoint: {steps: 1}")
    words = ["run", folder / "ma recette.yaml", "--plan", folder / "plan.yaml", "--out", folder / "résultats 1"]
    places = {"PARAISO_CACHE": str(folder / "mon cache"), "TMPDIR": str(folder)}
    assert cold.json(*words, **places)["diagnostics"]["total"] == TOTAL
    assert cold.json(*words, "--restart", "--steps=2", **places)["diagnostics"]["total"] == -TOTAL / 2 - 6 * 1.25


def test_a_german_locale_changes_nothing(paraiso):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", paraiso.folder / "de_DE.UTF-8"], check=True)
    german = {"LOCPATH": str(paraiso.folder), "LC_ALL": "de_DE.UTF-8", "LANGUAGE": "de"}
    assert subprocess.check_output(["locale", "decimal_point"], env=paraiso.environment | german) == b",\n"
    write(paraiso.folder)
    words = [
        "run",
        "recipe.yaml",
        "--set=output={format: csv}",
        "--set=rate=-0.5",
        "--until=0.5",
        "--set=precision=single",
    ]
    assert paraiso.json(*words, "--out=german", **german)["diagnostics"]["total"] == TOTAL
    paraiso(*words, "--out=plain", LC_ALL="C")
    for name in ("diagnostics.csv", "fields_0000.csv"):
        assert (paraiso.folder / "german" / name).read_bytes() == (paraiso.folder / "plain" / name).read_bytes()
