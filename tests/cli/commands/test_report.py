"""Reports, opened in a browser and read against trials.json. Nothing here depends on how fast a plan is."""

import json
import shlex

import pytest
from browser import HOSTILE, number
from conftest import ROOT, rows

SPEED = "cell_updates_per_second"
FIXTURE = ROOT / "tests/fixtures/version-1/trials.json"


def close_to(speeds):
    return pytest.approx(speeds, rel=0.006)  # three digits


def opened(browser, folder):
    browser.get((folder / "report.html").as_uri())
    return json.loads((folder / "trials.json").read_text())


def shown_speeds(browser):
    return list(map(number, browser.texts("#ranking td.speed")))


def test_blast_over_layouts_and_tiles(paraiso, browser):
    varied = ["--vary=layout=soa,aos,aosoa", "--vary=tile=0x4x0,0x10x0"]
    printed = paraiso("compare", "blast", "--cells=24x20x16", "--threads=2", *varied, "--rounds=3").stdout
    tuning = opened(browser, paraiso.folder / "blast.out")
    ranked = sorted(tuning["trials"], key=lambda trial: -trial[SPEED])
    best = tuning["best"][SPEED]

    assert number(browser.text("#speed")) == close_to(best) and best == ranked[0][SPEED]
    assert browser.text("#over-untuned") == f"{best / tuning['default'][SPEED]:.2f}×"
    assert browser.text("#over-plain") == f"{best / tuning['plain'][SPEED]:.2f}×"
    assert tuning["plain"]["plan"]["fusion"] == "store" and browser.text("#limit") == tuning["best"]["limit"]
    assert shown_speeds(browser) == close_to([trial[SPEED] for trial in ranked])
    assert browser.texts("#ranking .tag").count("tied") == sum(trial["tied"] for trial in ranked)
    table = rows(paraiso.folder / "blast.out/trials.csv")
    assert [row["plan"] for row in sorted(table, key=lambda row: int(row["rank"]))] == browser.texts("#ranking td code")
    assert all(row["plan"] in printed for row in table) and "next: open blast.out/report.html" in printed

    by_pair = {(trial["varied"]["tile"], trial["varied"]["layout"]): trial[SPEED] for trial in ranked}
    tiles, layouts = ["0x4x0", "0x10x0"], ["aos", "aosoa", "soa"]
    assert list(map(number, browser.texts("#matrix td"))) == close_to([by_pair[t, n] for t in tiles for n in layouts])
    assert browser.texts("[data-knob=layout] .best") == [
        f"{max(by_pair[t, n] for t in tiles) / best:.2f}" for n in layouts
    ]
    browser.choose("#down", "layout")
    browser.choose("#across", "tile")
    assert list(map(number, browser.texts("#matrix td"))) == close_to([by_pair[t, n] for n in layouts for t in tiles])
    assert len(browser.texts("#roofline circle")) == len(browser.texts("#predictions circle")) == 6
    assert tuning["compiler"] in browser.text("#machine") and tuning["processor"] in browser.text("#machine")

    browser.one("#ranking th button").click()
    assert shown_speeds(browser) == close_to([trial[SPEED] for trial in reversed(ranked)])
    browser.one("#ranking tbody tr").click()
    slowest = ranked[-1]
    assert browser.texts("#parts td:nth-child(3)") == [f"{100 * part['share']:.1f}%" for part in slowest["parts"]]
    assert sum(part["share"] for part in slowest["parts"]) == pytest.approx(1)
    assert list(map(number, browser.texts("#loops td:nth-child(4)"))) == close_to(
        [each["cycles"] for each in slowest["loops"]]
    )
    assert 0 < sum(each["share"] for each in slowest["loops"]) <= 1
    assert browser.text("#conclusion") == printed.splitlines()[0]
    assert "face_flux" in browser.texts(f"#graph .{slowest['plan']['fusion']} title")
    assert paraiso.json(*shlex.split(browser.text("#command"))[1:], "--steps=1")["plan"] == slowest["plan"]
    browser.one("#filter").send_keys("layout=aosoa")
    assert len(shown_speeds(browser)) == 2

    browser.choose("#theme", "dark")
    dark = browser.style("body", "background-color")
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    printing = browser.style("body", "background-color"), browser.style("#ranking .controls", "display")
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert printing == ("rgba(255, 255, 255, 1)", "none") and dark != printing[0]
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


@pytest.mark.parametrize("own_mpirun", [False, True])
def test_halo_widths_on_two_ranks(paraiso, browser, own_mpirun):
    words = ["compare", "heat", "--cells=24x20x32", "--vary=halo=1,2,4", "--rounds=2"]
    paraiso.under_mpirun(2)(*words, "--budget=1s") if own_mpirun else paraiso(*words, "--ranks=2")
    tuning = opened(browser, paraiso.folder / "heat.out")
    by_halo = [trial[SPEED] for trial in tuning["trials"]]
    assert [trial["plan"]["halo"] for trial in tuning["trials"]] == [1, 2, 4]
    assert shown_speeds(browser) == close_to(sorted(by_halo, reverse=True))
    assert browser.texts("[data-knob=halo] .best") == [f"{speed / max(by_halo):.2f}" for speed in by_halo]
    (exchanges,) = (part["share"] for part in tuning["best"]["parts"] if part["name"] == "exchanges")
    assert 0 < exchanges < 1 and f"exchanges{100 * exchanges:.1f}%" in browser.text("#parts")
    assert "2 ranks" in browser.text("header") and "--ranks 2" in browser.text("#command")


def test_a_search_beside_a_released_file_with_names_kept_as_text(paraiso, browser):
    recipe = paraiso.recipe(
        f"""
        name: {json.dumps(HOSTILE)}
        description: {json.dumps(HOSTILE)}
        grid: {{cells: [300, 200]}}
        fields: {{u: real}}
        boundary: {{all: periodic}}
        step: u = (u@(x-1) + u@(y+1)) / 2
    """,
        "it's $HOME.yaml",
    )
    paraiso("run", recipe, "--out=warm")
    paraiso("tune", recipe, "--budget=8s", "--out=tuned")
    tuning = opened(browser, paraiso.folder / "tuned")
    assert browser.text("#recipe") == browser.text("#description") == tuning["recipe"] == HOSTILE
    assert browser.title.startswith(HOSTILE) and browser.texts("img") == []
    assert rows(paraiso.folder / "tuned/trials.csv")[0]["recipe"] == "'" + HOSTILE
    assert shlex.split(browser.text("#command"))[2] == recipe
    assert "</script>" not in paraiso("show", recipe, "--stage=code").stdout
    count = len(tuning["trials"])
    assert len(browser.texts("#progress circle")) == (count if count > 1 else 0)
    if count > 12:
        browser.one("#all").click()
    assert shown_speeds(browser) == close_to([trial[SPEED] for trial in tuning["trials"]])

    paraiso("report", "tuned/trials.json", FIXTURE, "--out=both")
    browser.get((paraiso.folder / "both/report.html").as_uri())
    released = json.loads(FIXTURE.read_text())
    assert list(map(number, browser.texts("#overview .speed"))) == close_to(
        [tuning["best"][SPEED], released["best"][SPEED]]
    )
    browser.one("#overview tbody tr:last-child").click()
    assert browser.text("#recipe") == "drift" and number(browser.text("#speed")) == close_to(released["best"][SPEED])
    assert len(rows(paraiso.folder / "both/trials.csv")) == count + len(released["trials"])


def test_compare_tunes_the_other_knobs_on_request(paraiso):
    done = paraiso("compare", "sod", "--vary=pad=0,8", "--tune", "--budget=1s", "--rounds=1", "--json")
    assert done.stderr.count("tuning sod") == 2
    assert [trial["plan"]["pad"] for trial in json.loads(done.stdout)["trials"]] == [0, 8]
    assert paraiso.json("run", "sod")["plan_origin"] == "untuned"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda text: text[:300], "parse error"),
        (lambda text: "[" * 100_000, "nested too deeply"),
        (lambda text: "[]", "'version' is missing"),
        (lambda text: text.replace('"version": 1', '"version": 9'), "version 9"),
        (lambda text: text.replace('"spread"', '"x"'), "'spread' is missing"),
        (lambda text: text.replace('"soa"', '"sofa"'), "'layout'"),
    ],
)
def test_a_damaged_file_is_refused(paraiso, change, reason):
    (paraiso.folder / "bad.json").write_text(change(FIXTURE.read_text()))
    complaint = paraiso("report", "bad.json", status=2).stderr
    assert "bad.json" in complaint and reason in complaint and not (paraiso.folder / "report.out").exists()
