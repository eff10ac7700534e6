"""The compile cache."""

import os
import time

RECIPE = """
    use: [part.yaml]
    grid: {cells: [4]}
    parameters: {extra: 0}
    fields: {u: real}
    initial: u = start + extra
    diagnostics: {peak: grid_max(u)}
"""


def peak(paraiso, *words, start=0.1, **environment):
    paraiso.recipe(f"define: start = {start}\n", "part.yaml")
    return paraiso.json("run", paraiso.recipe(RECIPE), *words, **environment)["diagnostics"]["peak"]


def libraries(paraiso):
    return {path: path.stat().st_mtime_ns for path in paraiso.folder.glob("cache/code/*.so")}


def test_only_a_change_of_code_compiles_again(cold):
    assert peak(cold) == 0.1
    first = libraries(cold)
    assert peak(cold, "--set", "extra=0.1", "--cells", 99, "--with", "tile=7", "--with", "pad=1", "--threads", 1) == 0.2
    assert libraries(cold) == first

    assert peak(cold, "--set", "precision=single") == 13421773 / 2**27
    assert peak(cold, start=3) == 3
    wrapper = cold.folder / "other compiler"
    wrapper.write_text('#!/bin/sh\nexec g++ "$@"\n')
    wrapper.chmod(0o755)
    assert peak(cold, PARAISO_CXX=str(wrapper)) == 0.1
    assert len(libraries(cold)) == 4


def test_the_runtime_is_compiled_only_for_other_flags(cold):
    assert peak(cold) == 0.1
    assert not list(cold.folder.glob("cache/code/*.o"))
    assert peak(cold, PARAISO_CXXFLAGS="-O0") == 0.1
    (runtime,) = cold.folder.glob("cache/code/*.o")
    runtime.write_bytes(runtime.read_bytes()[:5000])
    assert peak(cold, start=4, PARAISO_CXXFLAGS="-O0") == 4


def test_torn_entries_are_built_again(cold):
    peak(cold)
    for entry in cold.folder.glob("cache/*/*"):
        old = entry.read_bytes()
        entry.write_bytes(bytes(4096) + old[4096:] if entry.suffix == ".so" else old[: len(old) // 2])
    assert peak(cold) == 0.1


def test_four_runs_share_an_empty_cache(cold):
    # Each would otherwise choose its code by its own timing of a busy machine.
    code = [f"--with={knob}" for knob in ("fusion=window", "unroll=1", "cut=0", "chain=0", "lookahead=0")]
    runs = [cold.start("test", "heat", "--cells=16", "--threads", 1, *code) for _ in range(4)]
    assert [run.communicate()[0].startswith("heat: passed") for run in runs] == [True] * 4
    assert sorted(path.suffix for path in (cold.folder / "cache/code").iterdir()) == [".so"]


def test_a_read_only_home_is_still_read_and_gets_a_private_stand_in(cold):
    home, temporary = cold.folder / "home", cold.folder / "temporary"
    temporary.mkdir()
    places = {"PARAISO_CACHE": "", "HOME": str(home), "TMPDIR": str(temporary)}
    recipe = cold.recipe("grid: {cells: [4]}\nfields: {u: real}\nstep: u += 1\nrun: {steps: 1}\n")
    cold("tune", recipe, "--budget=0.1s", **places)
    for folder in [home, *home.rglob("*/")]:
        folder.chmod(0o555)
    if os.geteuid() == 0:
        cold.launcher = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    assert cold.json("run", recipe, **places)["plan_origin"] == "tuned"
    assert not list(temporary.rglob("*.so"))
    assert cold("run", recipe, "--set=precision=single", **places).stderr.count("cannot be written") == 1
    (stand_in,) = temporary.iterdir()
    assert stand_in.stat().st_mode & 0o777 == 0o700 and len(list(stand_in.rglob("*.so"))) == 1
    stand_in.chmod(0o777)
    assert "no private folder" in cold("run", recipe, status=3, **places).stderr


def entry(folder, digit, extension, hours_ago):
    """A megabyte, named as the cache names its own."""
    path = folder / f"{'-'.join(digit * n for n in (8, 4, 4, 4, 12))}.{extension}"
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(10**6))
    os.utime(path, (time.time() - 3600 * hours_ago,) * 2)
    return path


def test_the_limit_removes_the_code_that_was_used_longest_ago(cold):
    cache = cold.folder / "cache"
    peak(cold)
    (used,) = libraries(cold)
    for path in cache.glob("code/*"):
        os.utime(path, (0, 0))
    code = [entry(cache / "code", str(hours), "so", hours) for hours in (1, 2, 3, 4)]
    plan = entry(cache / "plans", "a", "json", 99)
    peak(cold)
    limit = sum(path.stat().st_size for path in cache.glob("*/*")) + used.stat().st_size - 1.5e6
    assert peak(cold, start=3, PARAISO_CACHE_LIMIT=f"{limit / 1e6}MB") == 3
    assert [path.exists() for path in (used, plan, *code)] == [True] * 4 + [False] * 2
    assert "500MB" in cold("cache", status=2, PARAISO_CACHE_LIMIT="lots").stderr


def test_clearing_spares_what_is_not_the_caches_own(cold):
    cache = cold.folder / "cache"
    entry(cache / "code", "1", "so", 0)
    entry(cache / "plans", "2", "yaml", 0)
    (cache / "code/thesis.so").write_text("mine")
    one, none = {"files": 1, "bytes": 10**6}, {"files": 0, "bytes": 0}
    assert cold.json("cache") == {"folder": str(cache), "limit": 1e9, "code": one, "plans": one, "machines": none}
    assert cold.json("cache", "--clear", "--keep-plans").items() >= {"code": none, "plans": one}.items()
    cold("cache", "--clear")
    assert [path.name for path in cache.glob("*/*")] == ["thesis.so"]
