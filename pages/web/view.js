// Polls the run, and draws what it sends.

const run = JSON.parse(byId("data").textContent);
const kAxes = ["x", "y", "z"];
const kColourOfNan = [255, 0, 255];
/// Drawing takes a core from the run if both are on one machine, so it is not done often.
const kPollMilliseconds = { running: 1000, waiting: 100 };
const kPlotMilliseconds = 4000;

const wish = { value: 0, axis: 2, index: Math.floor(run.cells[2] / 2) };
const look = { colormap: run.colormaps[0].name, range: undefined };
let state = { status: "connecting", version: 0 };
let frame;
let drawnStep;
let nextPlots = 0;
let hurryUntil = 0;
let wake = () => {};

function hurry() {
  hurryUntil = performance.now() + 1000;
  wake();
}

const wishText = () => `${wish.value}/${wish.axis}/${wish.index}`;
const coordinate = (axis, index) => run.domain[axis][0] + ((index + 0.5) / run.cells[axis]) * (run.domain[axis][1] - run.domain[axis][0]);

function decoded(sent) {
  const text = atob(sent.values);
  const bytes = new Uint8Array(text.length);
  for (let k = 0; k < text.length; ++k) bytes[k] = text.charCodeAt(k);
  const axes = [0, 1, 2].filter((axis) => axis !== sent.axis);
  // A stretched or curved grid comes as even pixels, and says where they lie.
  const plain = { labels: axes.map((axis) => kAxes[axis]), extent: axes.map((axis) => run.domain[axis]), at: coordinate(sent.axis, sent.index) };
  return { ...plain, ...sent, values: new Float32Array(bytes.buffer), axes, isProjected: "extent" in sent };
}

/// The values come as shares of the frame's own range, which single precision always holds. A negative one is outside the grid.
const valueAt = (place) => frame.low + frame.values[place] * (frame.high - frame.low);

function paint(canvas, width, height, shareAt) {
  const { colours } = run.colormaps.find((each) => each.name === look.colormap);
  const image = new ImageData(width, height);
  for (let row = 0, byte = 0; row < height; ++row) {
    for (let column = 0; column < width; ++column, byte += 4) {
      const share = shareAt(column + width * (height - 1 - row));
      if (share === undefined) continue;
      const colour = Number.isNaN(share) ? kColourOfNan : colours[Math.round(255 * Math.min(Math.max(share, 0), 1))];
      for (let channel = 0; channel < 3; ++channel) image.data[byte + channel] = colour[channel];
      image.data[byte + 3] = 255;
    }
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function drawPicture([low, high]) {
  const [across, upward] = frame.extent.map(([from, to]) => to - from);
  const shape = Math.min(Math.max(across / upward, 0.25), 6);
  byId("canvas").style.aspectRatio = shape;
  Object.assign(byId("picture"), { hidden: false }).style.maxWidth = `calc(${70 * shape}vh + 104px)`;
  paint(byId("canvas"), frame.width, frame.height, (place) => (frame.values[place] < 0 ? undefined : (valueAt(place) - low) / (high - low || 1)));
  paint(byId("colours"), 1, 256, (level) => level / 255);
  for (const [id, value] of Object.entries({ low, middle: low / 2 + high / 2, high })) byId(id).textContent = figure(value, 5);
  const slice = run.axes === 3 ? ` at ${kAxes[frame.axis]} = ${figure(frame.at, 4)}` : "";
  const sampled = greatest(frame.strides) > 1 ? ` It shows one cell in ${frame.strides.join("×")}.` : "";
  byId("caption").textContent = `${run.values[frame.value]}${slice}, with ${frame.labels[0]} to the right and ${frame.labels[1]} upward.${sampled}`;
}

function drawFrame() {
  if (!frame) return;
  const [low, high] = look.range ?? [frame.low, frame.high];
  if (run.axes > 1) return drawPicture([low, high]);
  const points = Array.from(frame.values, (_, k) => [frame.coordinates?.[k] ?? coordinate(0, k * frame.strides[0]), Math.min(Math.max(valueAt(k), low), high)]);
  replace(byId("profile"), chart(axis("x", run.domain[0]), axis(run.values[frame.value], [low, high]),
    (at) => line("trace", points.filter(([, y]) => !Number.isNaN(y)).map((point) => at(...point))), [500, 380]));
}

function readCell(event) {
  const box = byId("canvas").getBoundingClientRect();
  const shares = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
  const [i, j] = [frame.width, frame.height].map((count, k) => Math.min(Math.max(Math.floor(shares[k] * count), 0), count - 1));
  const along = (entry, k) => frame.isProjected ? frame.extent[k][0] + shares[k] * (frame.extent[k][1] - frame.extent[k][0]) : coordinate(frame.axes[k], entry * frame.strides[k]);
  const where = [i, j].map((entry, k) => `${frame.labels[k]} = ${figure(along(entry, k), 4)}`);
  const place = i + j * frame.width;
  byId("reading").textContent = frame.values[place] < 0 ? "" : `${figure(valueAt(place), 5)} at ${where.join(", ")}`;
}

function showReadings() {
  byId("diagnostics").querySelectorAll("h3 span").forEach((span, column) => (span.textContent = figure(state.history.at(-1)[column + 1] ?? NaN, 10)));
}

function drawDiagnostics() {
  const plots = run.diagnostics.map((name, column) => {
    const points = state.history.map((row) => [row[0], row[column + 1]]).filter(([, value]) => value !== null);
    const plot = points.length > 0 && chart(axis("time", points.map(([time]) => time).concat(points.length > 1 ? [] : [points[0][0] + 1])), axis("", points.map(([, value]) => value)),
      (at) => [line("trace", points.map((point) => at(...point))), svg("circle", { class: "dot leads", r: 3, cx: at(...points.at(-1))[0], cy: at(...points.at(-1))[1] })], [500, 150]);
    return html("div", { "data-name": name }, html("h3", {}, `${name} = `, html("span")), plot);
  });
  replace(byId("diagnostics"), plots);
  showReadings();
}

function drawStatus() {
  const isOver = state.status === "finished" || state.status === "ended";
  byId("status").textContent = state.status === "ended" ? "the run has ended, or cannot be reached" : state.status;
  Object.assign(byId("pause"), { textContent: state.status === "paused" ? "Resume" : "Pause", disabled: isOver });
  byId("step").disabled = state.status !== "paused";
  for (const id of ["value", "axis", "index"]) if (byId(id)) byId(id).disabled = isOver;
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
  drawStatus();
  if (state.frame) frame = decoded(state.frame);
  if (state.frame) drawFrame();
  if (!state.history || drawnStep === state.step) return;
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

function order(verb) {
  fetch(verb, { method: "POST", headers: { "Content-Type": "application/json" } }).then(hurry, hurry);
}

function choices() {
  const slider = html("input", { type: "range", id: "index", min: 0, max: run.cells[2] - 1, value: wish.index, oninput: () => hurry((wish.index = Number(slider.value))) });
  const turn = (name) => {
    wish.axis = kAxes.indexOf(name);
    slider.max = run.cells[wish.axis] - 1;
    slider.value = wish.index = Math.floor(run.cells[wish.axis] / 2);
    hurry();
  };
  const hold = html("input", { type: "checkbox", id: "hold", onchange: () => drawFrame((look.range = hold.checked && frame ? [frame.low, frame.high] : undefined)) });
  const choose = (value) => {
    [wish.value, look.range, hold.checked] = [run.values.indexOf(value), undefined, false];
    hurry();
  };
  return [
    choice("Value", "value", run.values, run.values[0], choose),
    run.axes === 3 && [choice("Slice across", "axis", kAxes, "z", turn), html("label", {}, "at", slider)],
    run.axes > 1 && choice("Colours", "colormap", run.colormaps.map((each) => each.name), look.colormap, (name) => drawFrame((look.colormap = name))),
    html("label", {}, hold, "Hold the range"),
  ];
}

document.title = `${run.recipe}: Paraiso`;
byId("recipe").textContent = run.recipe;
byId("description").textContent = run.description;
byId("page-controls").append(themeChoice());
if (run.values.length > 0) replace(byId("choices"), choices());
byId("pause").addEventListener("click", () => order(state.status === "paused" ? "resume" : "pause"));
byId("step").addEventListener("click", () => order("step"));
byId("canvas").addEventListener("mousemove", readCell);
follow();
