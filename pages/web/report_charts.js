// The figures of a report. Each takes one trials.json, and gives nothing if that lacks what it shows.

const speedOf = (trial) => trial.cell_updates_per_second;
const correctOf = (tuning) => tuning.trials.filter((trial) => trial.verdict === "correct" && speedOf(trial) > 0);
const speedAxis = (title, speeds, logarithmic) => axis(title, speeds, { logarithmic, format: inBrief });

/// Knobs, and any options that were varied. A group that has no placement of its own follows `fusion`.
function settingOf(trial, name) {
  const value = trial.varied?.[name] ?? trial.plan[name] ?? (name.startsWith("place.") ? trial.plan.fusion : undefined);
  return value === undefined ? "none" : String(value);
}

const valuesOf = (trials, name) =>
  unique(trials.map((trial) => settingOf(trial, name))).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

function settingsThatVary(tuning) {
  const trials = correctOf(tuning);
  const names = unique([...Object.keys(trials[0].varied ?? {}), ...trials.flatMap((trial) => Object.keys(trial.plan))]);
  return names.filter((name) => valuesOf(trials, name).length > 1);
}

function dot(trial, [cx, cy]) {
  const leads = trial.rank === 1;
  return svg("circle", { class: leads ? "dot leads" : "dot", cx, cy, r: leads ? 5.5 : 4 }, svg("title", {}, `${inWords(speedOf(trial))}: ${trial.plan_text}`));
}

/// The winner comes last, so that nothing covers it.
const dots = (trials, position) => [...trials].sort((a, b) => b.rank - a.rank).map((trial) => dot(trial, position(trial)));

function bar(share, spread, leads) {
  const whisker = spread > 0 && html("i", { style: `left:${100 * share * (1 - spread)}%;width:${200 * share * spread}%` });
  return html("div", { class: leads ? "bar leads" : "bar" }, html("b", { style: `width:${100 * share}%` }), whisker);
}

function knobChart(tuning, name) {
  const trials = correctOf(tuning);
  const top = greatest(trials.map(speedOf));
  const groups = valuesOf(trials, name).map((value) => {
    const own = trials.filter((trial) => settingOf(trial, name) === value);
    return { value, own, best: greatest(own.map(speedOf)) };
  });
  const leaders = [...groups].sort((a, b) => b.best - a.best).slice(0, 8);
  const rows = groups.filter((group) => leaders.includes(group)).map(({ value, own, best }, row) => {
    const y = 12 + 22 * row;
    return svg("g", { "data-value": value },
      svg("text", { class: "strong", x: 84, y: y + 4, "text-anchor": "end" }, value),
      svg("path", { class: "grid", d: `M94,${y}H250` }),
      dots(own, (trial) => [94 + (156 * speedOf(trial)) / top, y]),
      svg("text", { class: "best", x: 300, y: y + 4, "text-anchor": "end" }, (best / speedOf(tuning.best)).toFixed(2)));
  });
  const title = groups.length > leaders.length ? `${name}: the best ${leaders.length} of ${groups.length}` : name;
  return html("div", { class: "panel", "data-knob": name }, html("h3", {}, title), svg("svg", { viewBox: `0 0 300 ${22 * rows.length + 2}` }, rows));
}

function matrix(tuning, down, across) {
  const trials = correctOf(tuning);
  const columns = valuesOf(trials, across);
  const cell = (row, column) => {
    const own = trials.filter((trial) => settingOf(trial, down) === row && settingOf(trial, across) === column);
    if (own.length === 0) return html("td", { class: "faint" }, "–");
    const speed = greatest(own.map(speedOf));
    const colour = own.some((trial) => trial.rank === 1) ? "winner" : "accent";
    const strength = 55 * Math.min(speed / speedOf(tuning.best), 1) ** 3;
    return html("td", { style: `background:color-mix(in srgb,var(--${colour}) ${strength}%,transparent)` }, inWords(speed));
  };
  return html("table", { class: "matrix", id: "matrix" },
    html("tr", {}, html("th", {}, `${down} \\ ${across}`), columns.map((column) => html("th", {}, column))),
    valuesOf(trials, down).map((row) => html("tr", {}, html("th", {}, row), columns.map((column) => cell(row, column)))));
}

function roofline(tuning) {
  const trials = correctOf(tuning).filter((trial) => trial.operations > 0 && trial.bytes > 0);
  if (!tuning.best.roof || trials.length === 0) return undefined;
  const { operations, bandwidth } = tuning.best.roof;
  if (![operations, bandwidth, operations / bandwidth].every((rate) => rate > 0 && rate < Infinity)) return undefined;
  const intensity = (trial) => trial.operations / trial.bytes;
  const rate = (trial) => trial.operations * speedOf(trial);
  const ridge = operations / bandwidth;
  const x = axis("operations per byte of memory traffic", [...trials.map(intensity), ridge / 2, ridge * 2], { logarithmic: true });
  const y = speedAxis("operations per second", [...trials.map(rate), x.low * bandwidth, operations], true);
  return chart(x, y, (at) => {
    const [right, top] = at(x.high, operations);
    const [left, bottom] = at(x.low, x.low * bandwidth);
    return [
      line("guide", [[left, bottom], at(ridge, operations), [right, top]]),
      svg("text", { x: right - 4, y: top - 6, "text-anchor": "end" }, `${inWords(operations)} a second`),
      svg("text", { x: left + 14, y: bottom + 10 }, `${figure(bandwidth / 1e9)} GB/s`),
      dots(trials, (trial) => at(intensity(trial), rate(trial))),
    ];
  });
}

function progress(tuning) {
  const trials = correctOf(tuning).filter((trial) => trial.seconds >= 0).sort((a, b) => a.seconds - b.seconds);
  if (trials.length < 2) return undefined;
  const x = axis("seconds of search", [0, trials.at(-1).seconds]);
  return chart(x, speedAxis("cell updates per second", [0, ...trials.map(speedOf)]), (at) => {
    let best = speedOf(trials[0]);
    const stairs = trials.flatMap((trial) => [at(trial.seconds, best), at(trial.seconds, (best = Math.max(best, speedOf(trial))))]);
    return [line("trace", stairs), dots(trials, (trial) => at(trial.seconds, speedOf(trial)))];
  });
}

function predictions(tuning) {
  const predicted = (trial) => trial.predicted_cell_updates_per_second;
  const trials = correctOf(tuning).filter((trial) => predicted(trial) > 0);
  if (trials.length === 0) return undefined;
  const speeds = [...trials.map(predicted), ...trials.map(speedOf)];
  const [x, y] = ["predicted", "measured"].map((kind) => speedAxis(`${kind} cell updates per second`, speeds, true));
  return chart(x, y, (at) => [line("guide", [at(x.low, y.low), at(x.high, y.high)]), dots(trials, (trial) => at(predicted(trial), speedOf(trial)))]);
}

function timeTable(tuning, trial) {
  if (!trial.parts) return undefined;
  const cells = (trial.cells ?? tuning.cells).reduce((a, b) => a * b);
  const row = (part) => html("tr", {},
    html("td", {}, part.name), html("td", { style: "width:35%" }, bar(part.share, 0, false)),
    html("td", { class: "number" }, percent(part.share)),
    html("td", { class: "number" }, figure((1e3 * part.share * cells) / speedOf(trial))),
    html("td", { class: "faint" }, part.limit ?? ""));
  const heading = html("tr", {}, html("th", { colspan: 2 }, "part"), html("th", { class: "number" }, "share"),
    html("th", { class: "number" }, "ms per step"), html("th", {}, "limit, by the model"));
  return html("div", { class: "scrolls" }, html("table", { id: "parts" }, heading, trial.parts.map(row)));
}

function loopTable(trial) {
  if (!trial.loops) return undefined;
  const most = greatest(trial.loops.map((loop) => loop.cycles));
  const number = (text) => html("td", { class: "number" }, text);
  const row = (loop) => html("tr", {},
    html("td", {}, html("code", {}, loop.name)), html("td", { style: "width:25%" }, bar(loop.cycles / most, 0, false)),
    number(percent(loop.share)), number(figure(loop.cycles)), number(figure(loop.bound)), number((loop.cycles / loop.bound).toFixed(1)),
    html("td", { class: "faint" }, loop.limit));
  const heading = html("tr", {}, html("th", { colspan: 2 }, "loop"),
    ["share", "cycles", "bound", "times its bound"].map((title) => html("th", { class: "number" }, title)), html("th", {}, "set by"));
  return html("div", { class: "scrolls" }, html("table", { id: "loops" }, heading, trial.loops.map(row)));
}

/// A stage's result stays in a window if the next stage is in the same pass.
function placementOf(node, trial) {
  if (node.kind === "group") return settingOf(trial, `place.${node.name}`);
  return node.kind === "stage" && node.stage % trial.plan.stages !== 0 ? "window" : "field";
}

function kernelGraph(tuning, trial) {
  const nodes = tuning.graph;
  if (!nodes || !trial.plan.fusion) return undefined;
  const [width, height, gap] = [150, 40, 18];
  const layers = [];
  const places = nodes.map(({ depth }) => ({ depth, slot: (layers[depth] = (layers[depth] ?? 0) + 1) - 1 }));
  const whole = greatest(layers) * (width + gap) + 170;
  const centre = ({ depth, slot }) => [whole / 2 + (slot - (layers[depth] - 1) / 2) * (width + gap), depth * (height + gap) + height / 2 + 2];
  const edges = nodes.flatMap((node, k) => node.reads.map((read) => {
    const [[x1, y1], [x2, y2], span] = [centre(places[read]), centre(places[k]), places[k].depth - places[read].depth];
    if (span === 1) return svg("path", { class: "guide", d: `M${x1},${y1 + height / 2}L${x2},${y2 - height / 2}` });
    // An edge that skips layers goes round them, and is faint if a longer chain implies it.
    const side = places[read].depth % 2 === 0 ? -1 : 1;
    const [from, to, bulge] = [x1 + (side * width) / 2, x2 + (side * width) / 2, side * Math.min(14 * span, 110)];
    return svg("path", { class: "guide", opacity: node.implied.includes(read) ? 0.35 : 1, d: `M${from},${y1}C${from + bulge},${y1} ${to + bulge},${y2} ${to},${y2}` });
  }));
  const boxes = nodes.map((node, k) => {
    const [x, y] = centre(places[k]);
    const placement = placementOf(node, trial);
    const label = (text, dy, kind) => svg("text", { class: kind, x, y: y + dy, "text-anchor": "middle" }, text);
    return svg("g", { class: `node ${placement}`, "data-name": node.name }, svg("title", {}, node.name),
      svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 6 }),
      label(node.name.length > 20 ? `${node.name.slice(0, 19)}…` : node.name, -3, "strong"),
      label(node.operations > 0 ? `${placement}, ${node.operations} ops` : placement, 12));
  });
  const meanings = { field: "a whole field", store: "stored in a whole array", window: "in a rolling window", inline: "recomputed by each reader" };
  return [
    html("div", { class: "controls" }, Object.entries(meanings).map(([kind, meaning]) => html("span", { class: `key ${kind}` }, meaning))),
    svg("svg", { id: "graph", viewBox: `0 0 ${whole} ${layers.length * (height + gap)}`, style: `max-width:${whole}px;margin:auto` }, edges, boxes),
  ];
}
