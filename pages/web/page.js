// Elements, figures and charts, for both pages. Text only ever becomes text nodes, so no name can be markup.
"use strict";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== undefined && child !== false));
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const byId = (id) => document.getElementById(id);
const replace = (element, ...children) => (element.replaceChildren(), filled(element, {}, children));
const unique = (items) => [...new Set(items)];
const greatest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);

function figure(number, digits = 3) {
  if (!Number.isFinite(number)) return "not finite";
  const rounded = Number(number.toPrecision(digits));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-3 || size >= 1e6) ? rounded.toExponential() : String(rounded);
}

function inWords(number, units = ["", " thousand", " million", " billion", " trillion"]) {
  let unit = 0;
  for (; number >= 999.5 && unit + 1 < units.length; ++unit) number /= 1000;
  return figure(number) + units[unit];
}

const inBrief = (number) => inWords(number, ["", "k", "M", "G", "T"]);
const percent = (share) => `${(100 * share).toFixed(1)}%`;

function choice(label, id, values, chosen, changed, names = values) {
  const options = values.map((value, k) => html("option", { value, selected: value === chosen ? "" : undefined }, names[k]));
  return html("label", {}, label, html("select", { id, onchange: (event) => changed(event.target.value) }, options));
}

function themeChoice() {
  return choice("Theme", "theme", ["system", "light", "dark"], "system", (theme) => (document.documentElement.dataset.theme = theme));
}

const card = (id, value, meaning) => html("div", { class: "panel card" }, html("strong", { id }, value), html("span", {}, meaning));

function logarithmicAxis(low, high) {
  const decades = Math.log10(high) - Math.log10(low);
  const steps = decades > 2.5 ? [1] : decades > 0.9 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
  const stride = Math.ceil(decades / 8);
  const ticks = [];
  for (let power = stride * Math.floor(Math.log10(low) / stride); 10 ** power <= high && Math.abs(power) < 400; power += stride) ticks.push(...steps.map((step) => step * 10 ** power));
  const place = (value) => (Math.log10(value) - Math.log10(low)) / decades;
  return { low, high, place, format: (tick) => figure(tick), ticks: ticks.filter((tick) => tick >= low && tick <= high) };
}

function linearAxis(low, high, tight, mostSteps) {
  // Rounding noise on a conserved quantity should look flat.
  const size = Math.max(Math.abs(low), Math.abs(high)) || 1;
  if (high - low < 1e-9 * size) [low, high] = [low - size / 10, high + size / 10];
  const power = 10 ** Math.floor(Math.log10((high - low) / mostSteps));
  const step = power * [1, 2, 5, 10].find((each) => (high - low) / (each * power) <= mostSteps + 0.001);
  const [first, last] = tight ? [Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9)] : [Math.floor(low / step), Math.ceil(high / step)];
  if (!tight) [low, high] = [first * step, last * step];
  const ticks = Array.from({ length: last - first + 1 }, (_, k) => (first + k) * step);
  const digits = Math.max(Math.ceil(Math.log10(size / step)) + 1, 1);
  return { low, high, place: (value) => (value - low) / (high - low), ticks, format: (tick) => figure(tick, digits) };
}

/// An axis that holds the values, with round ticks. `place` gives 0 to 1. A `tight` one ends where they do.
function axis(title, values, { logarithmic = false, tight = false, mostSteps = 5, format } = {}) {
  const [low, high] = [least(values), greatest(values)];
  const margin = tight && high > low ? 1 : 1.3;
  const scale = logarithmic ? logarithmicAxis(low / margin, high * margin) : linearAxis(low, high, tight, mostSteps);
  // Less than a decade may hold no round number.
  if (logarithmic && scale.ticks.length < 2) Object.assign(scale, { ...linearAxis(scale.low, scale.high, true, mostSteps), place: scale.place });
  return { title, ...scale, format: format ?? scale.format };
}

const widthOfTicks = (scale) => 7 * greatest([1, ...scale.ticks.map((tick) => scale.format(tick).length)]);

/// `draw` gets a function from two values to a position, and gives the marks.
function chart(x, y, draw, [width, height] = [500, 300]) {
  const left = (y.title ? 26 : 10) + widthOfTicks(y);
  const [right, top, bottom] = [width - 18, 10, height - 40];
  const at = (a, b) => [left + x.place(a) * (right - left), bottom - y.place(b) * (bottom - top)];
  const across = x.ticks.map((tick) => {
    const [place] = at(tick, y.low);
    return [svg("path", { class: "grid", d: `M${place},${top}V${bottom}` }), svg("text", { x: place, y: bottom + 16, "text-anchor": "middle" }, x.format(tick))];
  });
  const upward = y.ticks.map((tick) => {
    const [, place] = at(x.low, tick);
    return [svg("path", { class: "grid", d: `M${left},${place}H${right}` }), svg("text", { x: left - 6, y: place + 4, "text-anchor": "end" }, y.format(tick))];
  });
  const titles = [
    svg("text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, x.title),
    svg("text", { transform: `translate(11,${(top + bottom) / 2})rotate(-90)`, "text-anchor": "middle" }, y.title),
  ];
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${y.title} against ${x.title}` }, across, upward, titles, draw(at));
}

const line = (kind, points) => svg("polyline", { class: kind, points: points.join(" ") });
