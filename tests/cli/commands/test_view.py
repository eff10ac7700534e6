"""The live view, in a browser and from plain sockets."""

import contextlib
import http.client
import json
import re
import signal
import socket
import time
from urllib.parse import urlsplit

import numpy as np
import pytest
from browser import HOSTILE

# Each cell holds its own coordinates and the step, so a wrong slice or a flipped picture shows.
MARKED = f"""
    name: {json.dumps(HOSTILE)}
    grid: {{cells: [8, 6, 4], domain: [[0, 8], [0, 6], [0, 4]]}}
    fields: {{u: real, level: {{type: real, uniform: true}}}}
    define: twice = 2 * u
    initial: u = floor(x) + 10 * floor(y) + 100 * floor(z)
    step: u += 1000
    diagnostics: {{peak: grid_max(u)}}
    output: {{format: npy, values: [twice]}}
    run: {{steps: 50}}
"""
CORNERS = """
    const canvas = document.getElementById("canvas");
    const pixel = (x, y) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
    return [canvas.width, canvas.height, pixel(0, canvas.height - 1)[0], pixel(canvas.width - 1, 0)[0]];
"""


@contextlib.contextmanager
def viewed(paraiso, *words):
    with paraiso.start("run", *words, "--view", "--port=0", "--out=out", "--json") as process:
        try:
            while not (found := re.search(r"http://127.0.0.1:\S+", line := process.stderr.readline())):
                assert line, "it ended without a view"
            yield process, urlsplit(found[0])
        finally:
            process.terminate()


def ask(view, method, target, body=None, **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", view.port, timeout=60)) as connection:
        headers = {name.replace("_", "-"): text for name, text in headers.items()}
        connection.request(method, view.path.rstrip("/") + target, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read()


def state_once(view, test, wish="0/2/0"):
    for _ in range(2000):
        if test(state := json.loads(ask(view, "GET", f"/state/{wish}/0")[1])):
            return state
        time.sleep(0.03)
    raise AssertionError(state)


@pytest.mark.parametrize("ranks", [1, 3])
def test_its_controls_and_numbers(paraiso, browser, ranks):
    def shows(low, high):
        browser.wait_for("#caption", f"from {low} to {high}.")

    with viewed(paraiso, paraiso.recipe(MARKED), "--paused", "--ranks", ranks) as (process, view):
        browser.get(view.geturl())
        shows(200, 257)
        assert browser.text("#recipe") == HOSTILE and browser.texts("img") == []
        assert browser.text("#status") == "paused" and browser.texts("#value option") == ["u", "twice"]
        browser.choose("#colormap", "gray")
        assert browser.execute_script(CORNERS) == [8, 6, 0, 255]
        assert browser.one("#colours").rect["height"] == pytest.approx(browser.one("#canvas").rect["height"], abs=1)
        browser.choose("#axis", "x")
        shows(4, 354)
        browser.one("#index").send_keys("\ue012")  # the left arrow
        shows(3, 353)
        assert "at x = 3.5," in browser.text("#caption") and browser.texts("#axes .strong") == ["y", "z"]
        assert browser.texts("#x-ticks text") == list("0123456") and browser.texts("#y-ticks text")[-1] == "4"
        box = browser.one("#canvas").rect
        assert box["width"] / box["height"] == pytest.approx(6 / 4, rel=0.01)

        for _ in range(2):
            browser.one("#step").click()
        browser.wait_for("#clock", "step 2,")
        shows(2003, 2353)
        assert browser.text("[data-name=peak] span") == "2357"
        browser.choose("#value", "twice")
        shows(4006, 4706)

        browser.one("#pause").click()
        summary = json.loads(process.communicate(timeout=60)[0])
        browser.wait_for("#status", "finished")
        assert browser.text("#clock").startswith("step 50,")
        assert float(browser.text("[data-name=peak] span")) == summary["diagnostics"]["peak"] == 50357


def test_a_line_is_plotted_and_viewing_changes_no_bit(paraiso, browser):
    paraiso("run", "sod", "--save=wanted")
    with viewed(paraiso, "sod", "--paused", "--save=got") as (process, view):
        browser.get(view.geturl())
        browser.wait_for("#profile", "rho")
        browser.one("#step").click()
        browser.wait_for("#clock", "step 1,")
        browser.one("#pause").click()
        assert process.wait(60) == 0
    assert np.array_equal(*(np.load(paraiso.folder / name / "rho.npy") for name in ("got", "wanted")))


def test_a_disc_is_drawn_as_a_disc(paraiso, browser):
    disc = """
        use: [polar]
        grid: {cells: [2, 64], domain: [[1, 4], [0, 2*pi]], spacing: [log, uniform]}
        fields: {u: real}
        initial: u = index[x]
        run: {steps: 5}
    """
    along_x = """
        const pixels = document.getElementById("canvas").getContext("2d");
        return [0.5, 1.5, 3].map((x) => [...pixels.getImageData(256 + 64 * x, 250, 1, 1).data].slice(2));
    """
    with viewed(paraiso, paraiso.recipe(disc), "--paused") as (_, view):
        browser.get(view.geturl())
        browser.wait_for("#axes .strong", "Y")
        browser.choose("#colormap", "gray")
        assert browser.execute_script(along_x) == [[0, 0], [0, 255], [255, 255]]


def test_a_log_scale_and_a_profile(paraiso, browser):
    decades = """
        grid: {cells: [5, 3], domain: [[0, 5], [0, 3]]}
        fields: {u: real}
        define: row = grid_sum(u, Y)
        initial: u = 10^(index[x] - 3.0) * (index[x] > 0)
        output: {format: npy, values: [row]}
        run: {steps: 5}
    """
    first_row = "return [...document.getElementById('canvas').getContext('2d').getImageData(0, 0, 5, 1).data]"
    with viewed(paraiso, paraiso.recipe(decades), "--paused", "--backend=reference") as (_, view):
        browser.get(view.geturl())
        browser.wait_for("#caption", "from 0 to 10.")
        browser.choose("#colormap", "gray")
        browser.one("#log").click()
        assert browser.execute_script(first_row)[::4] == [0, 0, 85, 170, 255]
        assert browser.texts("#bar-ticks text") == ["0.01", "0.1", "1", "10"]
        browser.choose("#value", "row")
        browser.wait_for("#caption", "row, from 0 to 30.")
        points = browser.one("#profile .trace").get_attribute("points").split()
        heights = [float(point.split(",")[1]) for point in points]
        assert np.diff(heights[1:]) == pytest.approx([heights[2] - heights[1]] * 3) and heights[2] < heights[1]
        assert not browser.one("#canvas").is_displayed() and browser.script_errors() == []


def test_the_history_spans_all_legs_and_keeps_its_peaks(paraiso):
    recipe = paraiso.recipe("""
        grid: {cells: [1]}
        diagnostics: {signal: 50 if step_count == 777 else sin(t / 100)}
        log: {steps: 1}
    """)
    paraiso("run", recipe, "--steps=5000", "--restart", "--out=out", "--backend=reference")
    with viewed(paraiso, recipe, "--steps=5001", "--restart", "--paused", "--backend=reference") as (_, view):
        (chart,) = state_once(view, lambda state: state["status"] == "paused")["charts"]
    times, values = np.transpose(chart["points"])
    assert times[0] == 0 and times[-1] == 5000 and np.diff(times).max() < 60 and len(times) <= 800
    assert values == pytest.approx(np.where(times == 777, 50, np.sin(times / 100))) and values.max() == 50


STEERED = """
    grid: {cells: [6, 6], domain: [[0, length], [0, 1]]}
    parameters: {gain: 1, twice: 2 * gain, wind: [0, 0], length: 1, start: 0, other: 1, offset: other}
    fields: {u: real}
    initial: u = start + offset - 1
    step: u += gain + twice + wind[1] + length - other
    diagnostics: {peak: grid_max(u)}
    log: {steps: 1}
    run: {steps: 10}
"""


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_parameter_changes_in_mid_run_and_is_recorded(paraiso, browser, ranks):
    def enter(name, value, answer):
        box = browser.one(f"#parameters [name={name}]")
        box.clear()
        box.send_keys(value + "\n")
        browser.wait_for("#changes", answer)

    with viewed(paraiso, paraiso.recipe(STEERED), "--paused", "--ranks", ranks) as (process, view):
        browser.get(view.geturl())
        browser.wait_for("#status", "paused")
        assert browser.texts("#parameters label") == ["gain", "twice", "wind", "length", "other"]
        for _ in range(2):
            browser.one("#step").click()
        browser.wait_for("#clock", "step 2,")
        (paraiso.folder / "recipe.yaml").write_text("edited: meanwhile")
        enter("gain", "oops", "unknown name 'oops'")
        enter("length", "2", "would change the grid")
        enter("other", "2", "what 'initial' computes has changed")
        enter("wind", "[1, 2, 3]", "the length of a list")
        enter("gain", "20/2", "gain = 20/2 from step 2")
        assert browser.one("#parameters [name=twice]").get_attribute("value") == "20"
        browser.one("#step").click()
        browser.wait_for("#clock", "step 3,")
        enter("wind", "[0, 70]", "from step 3")
        browser.one("#pause").click()
        summary = json.loads(process.communicate(timeout=60)[0])
    assert summary["diagnostics"]["peak"] == 2 * 3 + 30 + 7 * 100
    log = np.loadtxt(paraiso.folder / "out/diagnostics.csv", delimiter=",", skiprows=1)
    assert np.diff(log[:, 2]).tolist() == [3, 3, 30] + [100] * 7
    legs = json.loads((paraiso.folder / "out/run.json").read_text())["legs"]
    assert [(leg["start"]["step"], leg["parameters"]["gain"], leg["end"]["state"]) for leg in legs] == [
        (0, 1, "changed"),
        (2, 10, "changed"),
        (3, 10, "finished"),
    ]
    assert legs[0]["commit"] == paraiso("--version").stdout.split()[-1]


def test_only_an_offered_parameter_can_be_set(paraiso):
    with viewed(paraiso, paraiso.recipe(STEERED), "--paused", "--backend=reference") as (_, view):
        for body in ("", "[1, 2]", '["gain"]', '{"gain": "2"}'):
            assert ask(view, "POST", "/set", body, Content_Type="application/json")[0] == 400
        for name in ("start", "step", "run.steps"):
            assert ask(view, "POST", "/set", json.dumps([name, "3"]), Content_Type="application/json")[0] == 204
        changes = state_once(view, lambda state: len(state.get("changes", [])) == 3)["changes"]
        assert all("cannot change" in change["refusal"] for change in changes)


def test_it_serves_only_its_own_page(paraiso):
    order = {"Content_Type": "application/json"}
    with viewed(paraiso, paraiso.recipe(MARKED), "--paused") as (process, view):
        assert ask(view, "GET", "/")[0] == 200
        assert ask(view, "GET", "/", Host="localhost:9999", Origin="http://localhost:9999")[0] == 200, (
            "through a tunnel"
        )
        for host in ("example.org", f"localhost.example.org:{view.port}", "127.0.0.1.example.org", ""):
            assert ask(view, "GET", "/", Host=host)[0] == 403
        for origin in ("http://example.org", "null", f"http://127.0.0.1:{view.port + 1}"):
            assert ask(view, "POST", "/resume", Origin=origin, **order)[0] == 403
        assert ask(view, "GET", "/state/0/2/0/0", Sec_Fetch_Site="cross-site")[0] == 403
        assert ask(view, "POST", "/resume", Content_Type="text/plain")[0] == 415
        for target in (
            "/resume",
            "/../recipe.yaml",
            "/out/run.json",
            "/state/2/2/0/0",
            "/state/0/2/4/0",
            "/state/0/2/-1/0",
        ):
            assert ask(view, "GET", target)[0] == 404
        assert state_once(view, lambda state: state["status"] == "paused")["step"] == 0
        with open("/proc/net/tcp") as sockets:
            assert f"0100007F:{view.port:04X} 00000000:0000 0A" in sockets.read(), "it listens on loopback alone"
        assert (
            "cannot listen"
            in paraiso("run", "recipe.yaml", "--view", "--port", view.port, "--out=other", status=3).stderr
        )

        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 143 and list((paraiso.folder / "out").glob("checkpoint-*"))


def test_another_user_of_the_machine_can_neither_look_nor_steer(paraiso):
    with (
        viewed(paraiso, paraiso.recipe(MARKED), "--paused") as (_, view),
        viewed(paraiso, "sod", "--paused") as (_, other),
    ):
        assert len(view.path) > 32
        for guess in ("/", other.path, view.path[:-2] + "/"):
            for method, target in [("GET", "/"), ("GET", "/state/0/2/0/0"), ("POST", "/resume")]:
                status, body = ask(view._replace(path=guess), method, target, Content_Type="application/json")
                assert status == 403 and view.path[1:-1].encode() not in body
        assert state_once(view, lambda state: state["status"] == "paused")["step"] == 0


def test_stalled_browsers_stall_neither_the_run_nor_each_other(paraiso):
    with viewed(paraiso, "life", "--steps=300", "--paused") as (process, view), contextlib.ExitStack() as stack:
        frame = state_once(view, lambda state: state["frame"])["frame"]
        assert (frame["width"], frame["strides"]) == (512, [2, 2])
        for count in range(40):
            stalled = stack.enter_context(socket.create_connection(("127.0.0.1", view.port)))
            # Half a request, or more pictures than any buffer holds, of which it reads none.
            stalled.sendall(
                b"GET /sta"
                if count % 2
                else f"GET {view.path}state/0/2/0/0 HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() * 20
            )
        assert ask(view, "POST", "/resume", Content_Type="application/json")[0] == 204
        assert json.loads(process.communicate(timeout=60)[0])["steps"] == 300
