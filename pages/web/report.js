// Lays a report out, and answers its controls.

const tunings = JSON.parse(byId("data").textContent);
const kRowsShown = 12;

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const problemOf = (tuning) => `${(tuning.best.cells ?? tuning.cells).join("×")} cells, ${tuning.precision} precision`;

function machineOf(tuning) {
  const { backend, ranks, threads } = { ...tuning, ...tuning.best };
  const each = backend === "cuda" ? `one ${tuning.gpu ?? "GPU"}` : backend === "cuda-emulated" ? "one emulated GPU" : `${counted(threads, "thread")} on ${tuning.processor}`;
  return ranks > 1 ? `${ranks} ranks of ${each}` : each;
}

const gainOver = (tuning, other) => (other && speedOf(other) > 0 ? `${(speedOf(tuning.best) / speedOf(other)).toFixed(2)}×` : "not measured");

function section(id, title, explanation, ...content) {
  if (content[0] === undefined) return undefined;
  return html("section", { id, class: id === "ranking" || id === "knobs" ? undefined : "whole" }, html("h2", {}, title), html("p", { class: "faint" }, explanation), content);
}

function answer(tuning) {
  const ties = tuning.trials.filter((trial) => trial.tied).length;
  return html("section", { id: "answer" },
    tuning.conclusion && html("p", { id: "conclusion" }, html("strong", {}, tuning.conclusion)),
    tuning.doubt && html("p", { id: "doubt", class: "bad" }, tuning.doubt),
    html("div", { class: "cards" },
      card("speed", inWords(speedOf(tuning.best)), "cell updates a second"),
      tuning.default && card("over-untuned", gainOver(tuning, tuning.default), "against the untuned plan"),
      tuning.plain && card("over-plain", gainOver(tuning, tuning.plain), "against a plan that stores every value"),
      card("limit", tuning.best.limit ?? "unknown", "limits it, by the cost model")),
    html("p", {}, "The winner is ", html("code", { id: "winner" }, tuning.best.plan_text), ". ",
      ties > 0 && `It is tied with ${counted(ties, "other plan")}: the difference is within the noise.`));
}

function selectedPlan(tuning, trial) {
  const copy = (event) => {
    getSelection().selectAllChildren(byId("command"));
    event.target.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  };
  return [
    section("repeat", `Plan ${trial.rank}`, "This command repeats it.",
      trial.command && html("div", { class: "panel command" }, html("code", { id: "command" }, trial.command.split(/( )(?=--)/).map((part) => (part === " " ? part : html("span", {}, part)))), html("button", { onclick: copy }, "Copy"))),
    section("times", "Where its time goes", `${tuning.ranks > 1 ? "Measured on the first rank. " : ""}Kernels that share a pass over memory are timed together. Other work is on profiles, points and uniform values.`, timeTable(tuning, trial)),
    section("bounds", "Each loop against its bound", "Cycles of one core for each vector of cells. The bound is what the loop's scarcest resource needs, if all else overlapped.", loopTable(trial)),
    section("kernels", "Where its values live", "Data flows downward. A kernel ends at each field or stored group.", kernelGraph(tuning, trial)),
  ];
}

/// Plans differ in few knobs, so those that the winner shares are faint.
function contrasted(trial, winner) {
  const shared = trial.rank === 1 ? [] : winner.plan_text.split(" ");
  return trial.plan_text.split(/( )/).map((word) => html(shared.includes(word) ? "span" : "b", { class: shared.includes(word) ? "faint" : undefined }, word));
}

function rankingRow(tuning, trial, top) {
  const isCorrect = trial.verdict === "correct";
  const tags = [trial.rank === 1 && "winner", trial.tied && "tied", trial.untuned && "untuned", !trial.finalist && isCorrect && "timed briefly"].filter(Boolean);
  const number = (kind, text) => html("td", { class: `number ${kind}` }, isCorrect ? text : "");
  return [
    html("td", { class: "number" }, trial.rank),
    Object.values(trial.varied ?? {}).map((value) => html("td", {}, value)),
    number("speed", inWords(speedOf(trial))),
    html("td", {}, isCorrect && bar(speedOf(trial) / top, trial.spread, trial.rank === 1)),
    number("spread", trial.samples.length > 1 ? `±${percent(trial.spread)}` : ""),
    number("share", (speedOf(trial) / speedOf(tuning.best)).toFixed(2)),
    html("td", {}, html("code", {}, contrasted(trial, tuning.best)), tags.map((tag) => html("span", { class: "tag" }, tag)),
      !isCorrect && html("div", { class: "bad" }, `${trial.verdict}: ${(trial.fault ?? "").split("\n")[0]}`)),
  ];
}

function ranking(tuning, details) {
  const columns = [
    { title: "rank", key: (trial) => trial.rank, isNumber: true },
    ...Object.keys(tuning.best.varied ?? {}).map((name) => ({ title: name, key: (trial) => settingOf(trial, name) })),
    { title: "cell updates/s", key: speedOf, isNumber: true },
    { title: "" },
    { title: "spread", key: (trial) => trial.spread, isNumber: true },
    { title: "of best", key: speedOf, isNumber: true },
    { title: "plan", key: (trial) => trial.plan_text },
  ];
  const state = { column: columns[0], direction: 1, words: [], showsAll: tuning.best.varied !== undefined, chosen: undefined };
  const top = greatest(tuning.trials.map((trial) => speedOf(trial) * (1 + trial.spread)));
  const table = html("table", {});
  const change = (changes) => {
    Object.assign(state, changes);
    if (changes.chosen) replace(details, selectedPlan(tuning, state.chosen));
    draw();
  };
  const order = (a, b) => {
    const [x, y] = [state.column.key(a), state.column.key(b)];
    return state.direction * (state.column.isNumber ? x - y : x.localeCompare(y, "en", { numeric: true })) || a.rank - b.rank;
  };
  const heading = (column) => html("th",
    { class: column.isNumber ? "number" : undefined, "aria-sort": column !== state.column ? undefined : state.direction > 0 ? "ascending" : "descending" },
    column.key && html("button", { onclick: () => change({ column, direction: column === state.column ? -state.direction : 1 }) }, column.title));
  const row = (trial) => html("tr", {
    tabindex: 0, "data-rank": trial.rank, "aria-selected": trial === state.chosen, onclick: () => change({ chosen: trial }),
    onkeydown: (event) => event.key === "Enter" && change({ chosen: trial }),
  }, rankingRow(tuning, trial, top));
  const isShown = (trial) => state.words.length > 0
    ? state.words.every((word) => `${trial.plan_text} ${Object.entries(trial.plan).map((knob) => knob.join("=")).join(" ")}`.includes(word))
    : state.showsAll || trial.rank <= kRowsShown || trial.untuned || trial.verdict === "wrong";
  const draw = () => replace(table, html("thead", {}, html("tr", {}, columns.map(heading))), html("tbody", {}, tuning.trials.filter(isShown).sort(order).map(row)));
  change({ chosen: tuning.trials.find((trial) => trial.rank === 1) });
  return [
    html("div", { class: "controls only-on-screen" },
      html("input", { type: "search", id: "filter", placeholder: "filter, as in layout=soa", "aria-label": "filter", oninput: (event) => change({ words: event.target.value.split(" ").filter(Boolean) }) }),
      !state.showsAll && tuning.trials.length > kRowsShown &&
        html("label", {}, html("input", { type: "checkbox", id: "all", onchange: (event) => change({ showsAll: event.target.checked }) }), `all ${tuning.trials.length} plans`),
      html("span", { class: "faint" }, "Choose a row to see its details below.")),
    html("div", { class: "scrolls" }, table),
  ];
}

function pairOfKnobs(tuning) {
  const varying = settingsThatVary(tuning);
  const names = unique([...varying, "layout", "tile"]);
  const varied = Object.keys(tuning.best.varied ?? {});
  const usual = ["layout", "tile"].filter((name) => varying.includes(name));
  const [across, down] = unique([...usual.filter((name) => name === "layout" && varied.includes(name)), ...varied, ...usual, ...names]);
  const state = { across, down };
  const holder = html("div", { class: "scrolls" });
  const change = (changes) => replace(holder, matrix(tuning, Object.assign(state, changes).down, state.across));
  change({});
  return [html("div", { class: "controls only-on-screen" },
    choice("Rows", "down", names, state.down, (down) => change({ down })),
    choice("Columns", "across", names, state.across, (name) => change({ across: name }))), holder];
}

function facts(tuning) {
  const network = tuning.latency && `${figure(1e6 * tuning.latency)} µs and ${figure(tuning.bandwidth / 1e9)} GB/s`;
  const rows = { processor: tuning.processor, GPU: tuning.gpu, "back end": tuning.backend, ranks: tuning.ranks, "threads in each": tuning.threads, network, compiler: tuning.compiler, Paraiso: tuning.paraiso, commit: tuning.commit };
  const others = (tuning.candidates ?? []).map((each) => [`${each.backend}, ${counted(each.ranks, "rank")} of ${counted(each.threads, "thread")}`, `${inWords(speedOf(each.best))} cell updates a second`]);
  return html("table", {}, [...Object.entries(rows), ...others].filter(([, value]) => value).map(([name, value]) => html("tr", {}, html("th", {}, name), html("td", {}, value))));
}

const pageControls = () => html("div", { class: "controls only-on-screen" }, themeChoice(), html("button", { onclick: () => print() }, "Print"));

function show(tuning) {
  const details = html("div", {});
  const knobs = settingsThatVary(tuning).map((name) => knobChart(tuning, name));
  document.title = `${tuning.recipe}: Paraiso report`;
  replace(byId("tuning"),
    html("header", {}, html("div", {}, html("h1", { id: "recipe" }, tuning.recipe), html("p", { id: "description" }, tuning.description ?? ""),
      html("p", { class: "faint" }, `${problemOf(tuning)}; ${machineOf(tuning)}; ${counted(tuning.trials.length, "plan")}`)), tunings.length === 1 && pageControls()),
    answer(tuning),
    section("ranking", "Ranking", "Plans were timed in turns. The spread is the median distance from the median, and plans within it of the winner are tied. Bold knobs differ from the winner's, and those at their defaults are left out.", ranking(tuning, details)),
    details,
    section("knobs", "The effect of each knob", "Each dot is a plan, faster to the right. The figure is the best with that value, as a share of the winner. Other knobs vary too.",
      knobs.length > 0 ? html("div", { class: "small-charts" }, knobs) : undefined),
    section("pair", "One knob against another", "The most cell updates a second with each pair of values.", pairOfKnobs(tuning)),
    html("div", { class: "columns" },
      section("roofline", "Roofline", "The roof is the machine's, and the traffic the model's. A grid that fits the cache can pass the slope.", roofline(tuning)),
      section("predictions", "Predicted against measured", "On the line, the cost model was right. Above it, the plan was faster than it said.", predictions(tuning))),
    html("div", { class: "columns" },
      section("progress", "Progress of the search", "Each plan when it was first tried, and the best so far.", progress(tuning)),
      section("machine", "Machine and compiler", "", facts(tuning))));
}

function sideBySide(chosen) {
  const top = greatest(tunings.map((tuning) => speedOf(tuning.best)));
  const row = (tuning) => html("tr",
    { tabindex: 0, "aria-selected": tuning === chosen, onclick: () => sideBySide(tuning), onkeydown: (event) => event.key === "Enter" && sideBySide(tuning) },
    html("td", {}, html("strong", {}, tuning.recipe), html("div", { class: "faint" }, problemOf(tuning))), html("td", {}, machineOf(tuning)),
    html("td", { class: "number speed" }, inWords(speedOf(tuning.best))), html("td", {}, bar(speedOf(tuning.best) / top, 0, false)),
    [tuning.default, tuning.plain].map((other) => html("td", { class: "number" }, gainOver(tuning, other))), html("td", {}, html("code", {}, tuning.best.plan_text)));
  const titles = ["recipe", "machine", "cell updates/s", "", "over untuned", "over plain", "winner"];
  replace(byId("overview"), html("header", {}, html("h1", {}, "Side by side"), pageControls()),
    html("p", { class: "faint" }, "These were not timed in turns with each other. Choose one to see its report below."),
    html("div", { class: "scrolls", style: "margin-bottom:40px" }, html("table", {}, html("thead", {}, html("tr", {}, titles.map((title) => html("th", {}, title)))), html("tbody", {}, tunings.map(row)))));
  show(chosen);
}

(tunings.length > 1 ? sideBySide : show)(tunings[0]);
