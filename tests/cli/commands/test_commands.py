"""What the commands print, and how they refuse."""

import re

import pytest

DECAY = """
    grid: {cells: [5, 3]}
    parameters: {factor: 0.5}
    fields: {u: real}
    initial: u = 8
    step: u *= factor
    diagnostics:
      peak: grid_max(u)
      both: "[peak, 2*peak]"
      sizeable: peak > 1
    run: {steps: 2}
    expect:
      - peak < 1.5
"""


def test_run_reports_its_outcome(paraiso, backend):
    done = paraiso.json("run", paraiso.recipe(DECAY), *backend)
    assert (done["steps"], done["time"]) == (2, 2)
    assert done["diagnostics"] == {"peak": 2, "both": [2, 4], "sizeable": True}
    assert done["cell_updates_per_second"] == pytest.approx(15 * 2 / done["stepping_seconds"])
    assert "both = [2, 4]" in paraiso("run", "recipe.yaml", *backend).stdout


def test_options_replace_parameters_and_the_stopping_rule(paraiso, backend):
    done = paraiso.json("run", paraiso.recipe(DECAY), "--set", "factor=2", "--until", 3, "--cells", 7, *backend)
    assert (done["steps"], done["cells"], done["diagnostics"]["peak"]) == (3, [7], 64)


def test_knobs_given_by_hand_are_used(paraiso):
    (paraiso.folder / "plan.yaml").write_text("layout: aos\ntile: 0x2\npad: 1\n")
    done = paraiso.json("run", paraiso.recipe(DECAY), "--plan", "plan.yaml", "--with", "pad=3")
    assert done["plan"].items() >= {"layout": "aos", "tile": "0x2", "pad": 3}.items()


@pytest.mark.parametrize("block", [1, 2, 3])
@pytest.mark.parametrize("stop", [["--steps", 7], ["--until", 6.5]])
def test_time_blocks_land_on_the_right_step(paraiso, block, stop):
    recipe = paraiso.recipe("""
        grid: {cells: [40, 9]}
        fields: {u: real}
        boundary: {x: periodic, y: t}
        initial: u = index[x]
        step: u = u@(x-1, y-1)
        expect:
          - step_count == 7 and grid_all(u == (6 - index[y] if index[y] < 7 else (index[x] - 7) % 40))
    """)
    paraiso("test", recipe, *stop, "--with", f"time_block={block}", "--with", "tile=16x4")


def test_stages_that_a_reduction_separates_are_not_fused(paraiso):
    recipe = paraiso.recipe("grid: {cells: [8]}\nfields: {u: real}\nstep: u -= grid_min(u)\n")
    assert "reduction" in paraiso("run", recipe, "--with", "stages=2", status=2).stderr


def test_a_failed_expectation_prints_both_sides(paraiso):
    done = paraiso("test", paraiso.recipe(DECAY), "sod", "--backend", "reference", status=1)
    assert re.search(r"recipe.yaml:13:\d+: failed: peak < 1.5\n  peak = 2\n", done.stderr)
    assert done.stdout.endswith("1 passed, 1 failed\n")


def test_a_lost_nan_names_the_field_the_step_and_the_cell(paraiso, backend):
    recipe = paraiso.recipe("""
        grid: {cells: [9, 4]}
        fields: {depth: real}
        step: depth = sqrt(-1 - depth) if step_count == 2 and index[x] == 6 and index[y] == 3 else 1
        time_step: 1 / (1 + grid_max(depth))
        run: {steps: 10}
    """)
    assert re.search(r"step 3\b.*'depth' is NaN at cell \(6, 3\)", paraiso("run", recipe, *backend, status=1).stderr)


def test_a_time_step_too_small_to_advance_ends_the_run(paraiso, backend):
    recipe = paraiso.recipe("grid: {cells: [1]}\ntime_step: 1 if t < 1 else 1e-30\nrun: {until: 2}\n")
    assert "too small" in paraiso("run", recipe, *backend, status=1).stderr


def test_uniforms_and_single_precision_sum_exactly(paraiso, backend):
    recipe = paraiso.recipe("""
        precision: single
        grid: {cells: [300, 300, 300]}
        parameters: {tenth: 0.1, big: {type: int, value: 3000000000}}
        fields: {u: real}
        initial: u = 1
        diagnostics: {ones: grid_sum(u), tenths: grid_sum(tenth), bigs: grid_sum(big), most: grid_max(big)}
    """)
    expected = {
        "ones": 27_000_000,
        "tenths": 0.1 * 27_000_000,
        "bigs": 3_000_000_000 * 27_000_000,
        "most": 3_000_000_000,
    }
    assert paraiso.json("run", recipe, *backend)["diagnostics"] == expected


def test_a_long_run_shows_its_progress(paraiso):
    with paraiso.start("run", paraiso.recipe(DECAY), "--steps", 10**12, "--backend", "reference") as process:
        line = process.stderr.readline()
        process.kill()
    assert re.match(r"\[ +\] +0% step \d+, t = .*, .* left", line)


def test_check_needs_no_compiler_and_counts_in_64_bits(paraiso):
    summary = paraiso.json("check", "blast", "--cells", "1291x1291x1291", PARAISO_CXX="/nonexistent")
    assert summary["fields"] == {"rho": "real", "mom": "real[3]", "energy": "real"}
    assert summary["reach"] == [3, 3, 3]  # two for the slopes, and one to see whether a neighbour falls back
    assert summary["memory_bytes"] == pytest.approx(3 * 5 * 8 * 1291**3, rel=0.03)


@pytest.mark.parametrize(
    "stage, expected",
    [("vvm", "= field rho f64"), ("dot", "digraph"), ("plan", "window of 3 values"), ("code", "_rho = ")],
)
def test_show_prints_a_layer(paraiso, stage, expected):
    assert expected in paraiso("show", "sod", "--stage", stage, "--with", "fusion=window").stdout


def test_show_prints_the_passes_of_a_step(paraiso):
    knobs = ["--with=time_block=2", "--with=tile=0x8x0", "--with=split=1x1x2", "--with=halo=4"]
    text = paraiso("show", "heat", "--cells=32x32x32", "--ranks=2", "--stage=passes", *knobs).stdout
    assert "rank 1 of 2 owns x 0 to 31, y 0 to 31, z 16 to 31" in text
    assert text.count("exchange:") == 1 and text.count("pass of kernel1, for 2 steps") == 2
    # The first block also computes the two planes that the second reads.
    assert "2 cells into the halo along z" in text
    assert "kernel1 of step 2 on z 14" in text and "1x4x1 tiles" in text


def test_show_prints_the_graph_after_each_rewrite(paraiso):
    before, after = paraiso("show", "heat", "--stage=rewrites").stdout.split("# after fuse-multiply-add")
    assert " fma " in after and " fma " not in before
    assert "# after compare-squares: no change" in before


def test_generated_code_uses_the_names_of_the_recipe_and_the_plan(paraiso):
    code, plan = (paraiso("show", "heat", f"--stage={stage}").stdout for stage in ("code", "plan"))
    assert code.startswith("// Generated by Paraiso from the recipe heat, with ")
    assert "u_above_" in code and "u.diffusivity_" in code
    assert "KernelInfo kernel1 =" in code and "kernel1 -> array" in plan
    assert "probes_routine" not in code


def test_new_starts_from_an_example_and_overwrites_nothing(paraiso):
    listed = paraiso.json("list")
    assert "sod" in listed["recipes"] and "hllc" in listed["modules"] and all(listed["modules"].values())
    paraiso("new", "2d-tübe one", "--from", "sod")
    assert paraiso.json("test", "2d-tübe one.yaml")["recipes"][0]["recipe"] == "2d-tübe one"
    assert "exists" in paraiso("new", "2d-tübe one", status=2).stderr


@pytest.mark.parametrize(
    "command", ["check", "run", "test", "tune", "compare", "report", "generate", "show", "list", "new", "cache"]
)
def test_each_command_has_help(paraiso, command):
    assert f"example: paraiso {command}" in paraiso(command, "--help").stdout


@pytest.mark.parametrize(
    "words, expected",
    [
        ("rnu sod", "did you mean 'run'"),
        ("run", "usage"),
        ("run sod sod", "unexpected"),
        ("run blsat", "did you mean 'blast'"),
        ("run sod --stesp 3", "did you mean '--steps'"),
        ("run sod --steps 1.5", "--steps"),
        ("run sod --steps 1 --steps 2", "--steps"),
        ("run sod --until nan", "--until"),
        ("run sod --cells 0x4", "--cells"),
        ("run sod --threads 0", "--threads"),
        ("run sod --set gama=2", "gamma"),
        ("run sod --set gamma", "NAME=VALUE"),
        ("run sod --with layout=row", "soa, aos, aosoa"),
        ("run sod --backend openmp --with block=32", "a knob of --backend cuda"),
        ("run sod --with pad=1 --backend reference", "cannot apply"),
        ("run sod --port 80", "need --view"),
        ("run sod --ranks 0", "--ranks"),
        ("run sod --with split=2", "there is one"),
        ("run sod --latency 2us", "one rank"),
        ("run sod --plan nowhere.yaml", "nowhere.yaml"),
        ("show sod --stage asm", "--stage"),
        ("run sod --with time_block=2", "reduces over the whole grid"),
        ("run sod --with place.nothing=store", "its groups are"),
        ("run blast --with fusion=window --with unroll=1x2", "windows"),
        ("run sod --with stream=true --with layout=aos", "whole cache lines"),
        ("compare sod", "--vary"),
        ("compare sod --vary pad=1,,2", "'pad'"),
        ("compare sod --vary pad=1 --with pad=2", "given again"),
        ("tune sod --estimate --budget 1s", "--budget"),
        ("tune sod --budget soon", "--budget"),
        ("tune sod --backend reference", "no plan"),
    ],
)
def test_bad_input_is_refused(paraiso, words, expected):
    assert expected in paraiso(*words.split(), status=2).stderr


def test_json_is_one_object_after_an_error_too(paraiso):
    assert paraiso.json("run", "nowhere", status=2)["status"] == 2


def test_what_the_machine_lacks_has_its_own_status(paraiso, backend):
    assert "GB" in paraiso("run", "heat", "--cells", "99999x99999x9999", *backend, status=3).stderr
    assert "compiler" in paraiso("run", "sod", status=3, PARAISO_CXX="/nonexistent").stderr
