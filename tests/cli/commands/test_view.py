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


def ask(view, method, target, **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", view.port, timeout=60)) as connection:
        headers = {name.replace("_", "-"): text for name, text in headers.items()}
        connection.request(method, view.path.rstrip("/") + target, headers=headers)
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
        browser.wait_for("#limits", f"{high}{(low + high) / 2:g}{low}")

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
        assert "at x = 3.5, with y to the right and z upward" in browser.text("#caption")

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
        browser.wait_for("#caption", "with x to the right and y upward")
        browser.choose("#colormap", "gray")
        assert browser.execute_script(along_x) == [[0, 0], [0, 255], [255, 255]]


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
