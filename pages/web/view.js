// Polls the run, and draws what it sends.

const run = JSON.parse(byId("data").textContent);
const kAxes = ["x", "y", "z"];
/// Drawing takes a core from the run if both are on one machine, so it is not done often.
const kPollMilliseconds = { running: 1000, waiting: 100 };
const kPlotMilliseconds = 4000;

const wish = { value: 0, axis: 2, index: Math.floor(run.cells[2] / 2) };
/// `held` is the frame whose range is kept.
const look = { colours: run.colormaps[0].colours, logarithmic: false, held: undefined };
let state = { status: "connecting", version: 0 };
let frame;
let drawnStep;
let drawnChanges = -1;
let nextPlots = 0;
let hurryUntil = 0;
let wake = () => {};

function hurry() {
  hurryUntil = performance.now() + 1000;
  wake();
}

const wishText = () => `${wish.value}/${wish.axis}/${wish.index}`;
const redraw = () => frame && drawFrame(frame, look, run.values[frame.value].name);

function showReadings() {
  byId("diagnostics").querySelectorAll("h3 span").forEach((span, k) => {
    const { entries } = state.charts[k];
    span.textContent = entries.length > 1 ? `a list of ${entries.length}` : figure(entries[0] ?? NaN, 10);
  });
}

function plotOf(title, points, marked) {
  if (points.length === 0) return undefined;
  const places = points.map(([place]) => place);
  const values = points.map(([, value]) => value);
  const x = axis(title, greatest(places) > least(places) ? places : [places[0], places[0] + 1], { tight: true });
  const y = axis("", values, { logarithmic: byId("log-plots").checked && least(values) > 0, mostSteps: 4 });
  const marks = (at) => marked.filter((place) => place >= x.low).map((place) => line("change", [at(place, y.low), at(place, y.high)]));
  return chart(x, y, (at) => [marks(at), line("trace", points.map((point) => at(...point))),
    svg("circle", { class: "dot leads", r: 3, cx: at(...points.at(-1))[0], cy: at(...points.at(-1))[1] })], [500, 170]);
}

function drawDiagnostics() {
  const changed = state.changes.filter((change) => !change.refusal).map((change) => change.time);
  const plots = state.charts.map(({ name, points, entries }) => {
    const isStill = points.length > 0 && points.every(([, value]) => value === 0);
    const plot = entries.length > 1 ? plotOf("entry", [...entries.entries()].filter(([, value]) => value !== null), []) : !isStill && plotOf("time", points, changed);
    return html("div", { "data-name": name }, html("h3", {}, `${name} = `, html("span")), plot);
  });
  replace(byId("diagnostics"), plots);
  byId("log-plots").parentElement.hidden = plots.length === 0;
  showReadings();
}

/// Only after a change, so that what somebody is typing stays.
function drawParameters() {
  if (drawnChanges === state.changes.length) return;
  drawnChanges = state.changes.length;
  const textOf = (value) => JSON.stringify(value).replaceAll('"', "").replaceAll(/([,:])/g, "$1 ");
  const boxes = Object.entries(state.parameters).map(([name, value]) => html("label", {}, name,
    html("input", { type: "text", name, value: textOf(value), onkeydown: (event) => event.key === "Enter" && order("set", [name, event.target.value]) })));
  replace(byId("parameters"), boxes);
  replace(byId("changes"), state.changes.map(({ name, value, step, time, refusal }, k) => refusal
    ? k + 1 === drawnChanges && html("p", { class: "bad" }, `${name} is as it was: ${refusal}`)
    : html("p", {}, `${name} = ${value} from step ${step}, t = ${figure(time, 6)}`)));
  byId("steering").hidden = boxes.length === 0;
}

function drawStatus() {
  const isOver = state.status === "finished" || state.status === "ended";
  byId("status").textContent = state.status === "ended" ? "the run has ended, or cannot be reached" : state.status;
  Object.assign(byId("pause"), { textContent: state.status === "paused" ? "Resume" : "Pause", disabled: isOver });
  byId("step").disabled = state.status !== "paused";
  for (const control of document.querySelectorAll("#value, #axis, #index, #parameters input")) control.disabled = isOver;
  if (state.step === undefined) return;
  const speed = state.speed > 0 ? `, ${inWords(state.speed)} cell updates a second` : "";
  byId("clock").textContent = `step ${state.step}, t = ${figure(state.time, 6)}${speed}`;
}

async function poll() {
  try {
    const reply = await fetch(`state/${wishText()}/${frame?.wish === wishText() ? state.version : 0}`);
    if (reply.status === 204) return;
    state = await reply.json();
  } catch {
    state = { ...state, status: "ended", version: 0 };
    return drawStatus();
  }
  const hasChanged = state.changes && drawnChanges !== state.changes.length;
  if (state.changes) drawParameters();
  drawStatus();
  if (state.frame) redraw((frame = decoded(state.frame)));
  if (!state.charts || (drawnStep === state.step && !hasChanged)) return;
  if (state.status === "running" && performance.now() < nextPlots && !byId("smooth").checked) return showReadings();
  drawDiagnostics();
  [drawnStep, nextPlots] = [state.step, performance.now() + kPlotMilliseconds];
}

async function follow() {
  while (state.status !== "finished") {
    if (!document.hidden) await poll();
    const isQuick = state.status !== "ended" && (byId("smooth").checked || performance.now() < hurryUntil || (run.values.length > 0 && frame?.wish !== wishText()));
    await new Promise((resolve) => setTimeout((wake = resolve), kPollMilliseconds[isQuick ? "waiting" : "running"]));
  }
}

function order(verb, details) {
  fetch(verb, { method: "POST", body: JSON.stringify(details), headers: { "Content-Type": "application/json" } }).then(hurry, hurry);
}

function choices() {
  const slider = html("input", { type: "range", id: "index", min: 0, max: run.cells[2] - 1, value: wish.index, oninput: () => hurry((wish.index = Number(slider.value))) });
  const turn = (name) => {
    wish.axis = kAxes.indexOf(name);
    slider.max = run.cells[wish.axis] - 1;
    slider.value = wish.index = Math.floor(run.cells[wish.axis] / 2);
    hurry();
  };
  const hold = html("input", { type: "checkbox", id: "hold", onchange: () => redraw((look.held = hold.checked ? frame : undefined)) });
  const log = html("input", { type: "checkbox", id: "log", onchange: () => redraw((look.logarithmic = log.checked)) });
  const slicing = [choice("Slice across", "axis", kAxes, "z", turn), html("label", {}, "at", slider)];
  const colours = choice("Colours", "colormap", run.colormaps.map((each) => each.name), run.colormaps[0].name,
    (name) => redraw((look.colours = run.colormaps.find((each) => each.name === name).colours)));
  const names = run.values.map((value) => value.name);
  const choose = (name) => {
    [wish.value, look.held, hold.checked] = [names.indexOf(name), undefined, false];
    for (const label of slicing) label.hidden = run.values[wish.value].axes < 3;
    colours.hidden = run.values[wish.value].axes < 2;
    hurry();
  };
  choose(names[0]);
  return [choice("Value", "value", names, names[0], choose), slicing, colours, html("label", {}, log, "Log scale"), html("label", {}, hold, "Hold the range")];
}

document.title = `${run.recipe}: Paraiso`;
byId("recipe").textContent = run.recipe;
byId("description").textContent = run.description;
byId("page-controls").append(themeChoice());
if (run.values.length > 0) replace(byId("choices"), choices());
byId("pause").addEventListener("click", () => order(state.status === "paused" ? "resume" : "pause"));
byId("step").addEventListener("click", () => order("step"));
byId("canvas").addEventListener("mousemove", (event) => readCell(frame, event));
byId("log-plots").addEventListener("change", drawDiagnostics);
follow();
