// Draws a frame of the live view: a plane as a picture with axes and a colour bar, and a line as a curve.

const kColourOfNan = [255, 0, 255];
/// In the units of the axes' drawing.
const kPicture = { width: 640, tallest: 520, thinnest: 90, barGap: 14, barWidth: 16 };

function decoded(sent) {
  const text = atob(sent.values);
  const bytes = new Uint8Array(text.length);
  for (let k = 0; k < text.length; ++k) bytes[k] = text.charCodeAt(k);
  return { ...sent, values: new Float32Array(bytes.buffer) };
}

/// The values come as shares of the frame's own range, which single precision always holds. A negative one is outside the grid.
const valueAt = (frame, place) => frame.low + frame.values[place] * (frame.high - frame.low);

/// A log scale needs a positive value, and starts at the least.
const isLogarithmic = (frame, look) => look.logarithmic && (look.held ?? frame).least_positive !== null;

function valueAxis(title, frame, look, tight) {
  const { low, high, least_positive } = look.held ?? frame;
  const logarithmic = isLogarithmic(frame, look);
  return axis(title, [logarithmic ? least_positive : low, high], { logarithmic, tight, mostSteps: 6 });
}

function paint(canvas, colours, width, height, shareAt) {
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

/// Lengths are true, unless that would leave a mere strip.
function boxOf(frame) {
  const [across, upward] = frame.extent.map(([from, to]) => to - from);
  const scale = Math.min((kPicture.width - 170) / across, kPicture.tallest / upward);
  const [width, height] = [across, upward].map((length) => Math.max(length * scale, kPicture.thinnest));
  return { width, height, isTrue: Math.min(across, upward) * scale >= kPicture.thinnest };
}

function drawPicture(frame, look) {
  const { width, height, isTrue } = boxOf(frame);
  const [x, y] = [width / 70, height / 45].map((steps, side) => axis(frame.labels[side], frame.extent[side], { tight: true, mostSteps: Math.min(Math.max(steps, 2.5), 8) }));
  const scale = valueAxis("", frame, look, true);
  const [left, top] = [28 + widthOfTicks(y), 10];
  const [bottom, bar, whole] = [top + height, left + width + kPicture.barGap, top + height + 42];
  const tick = (path, text, place, anchor) => [svg("path", { class: "frame", d: path }), svg("text", { ...place, "text-anchor": anchor }, text)];
  const beside = (along, edge, way) => along.ticks.map((value) => {
    const level = bottom - along.place(value) * height;
    return tick(`M${edge},${level}h${4 * way}`, along.format(value), { x: edge + 7 * way, y: level + 4 }, way < 0 ? "end" : "start");
  });
  const below = x.ticks.map((value) => {
    const place = left + x.place(value) * width;
    return tick(`M${place},${bottom}v4`, x.format(value), { x: place, y: bottom + 18 }, "middle");
  });
  replace(byId("axes"), svg("svg", { viewBox: `0 0 ${kPicture.width} ${whole}`, role: "img", "aria-label": `${y.title} against ${x.title}` },
    svg("rect", { class: "frame", x: left, y: top, width, height }),
    svg("g", { id: "x-ticks" }, below), svg("g", { id: "y-ticks" }, beside(y, left, -1)), svg("g", { id: "bar-ticks" }, beside(scale, bar + kPicture.barWidth, 1)),
    svg("text", { class: "strong", x: left + width / 2, y: whole - 4, "text-anchor": "middle" }, x.title),
    svg("text", { class: "strong", x: 4, y: top + height / 2 + 4 }, y.title)));
  const lay = (id, from, breadth) => Object.assign(byId(id).style, {
    left: percent(from / kPicture.width), width: percent(breadth / kPicture.width), top: percent(top / whole), height: percent(height / whole),
  });
  lay("canvas", left, width);
  lay("colours", bar, kPicture.barWidth);
  paint(byId("canvas"), look.colours, frame.width, frame.height, (place) => (frame.values[place] < 0 ? undefined : scale.place(Math.max(valueAt(frame, place), scale.low))));
  paint(byId("colours"), look.colours, 1, 256, (level) => level / 255);
  return isTrue ? "" : " Its narrow side is drawn wider than it is.";
}

function drawCurve(frame, look, name) {
  const scale = valueAxis(name, frame, look, false);
  const points = frame.coordinates.map((place, k) => [place, Math.min(Math.max(valueAt(frame, k), scale.low), scale.high)]);
  replace(byId("profile"), chart(axis(frame.labels[0], frame.extent[0], { tight: true, mostSteps: 8 }), scale,
    (at) => line("trace", points.filter(([, y]) => !Number.isNaN(y)).map((point) => at(...point))), [kPicture.width, 420]));
  return "";
}

function drawFrame(frame, look, name) {
  const isLine = "coordinates" in frame;
  [byId("picture").hidden, byId("profile").hidden] = [isLine, !isLine];
  const remark = isLine ? drawCurve(frame, look, name) : drawPicture(frame, look);
  const slice = "at" in frame ? ` at ${"xyz"[frame.axis]} = ${figure(frame.at, 4)}` : "";
  const sampled = greatest(frame.strides) > 1 ? ` It shows one cell of each ${frame.strides.slice(0, frame.labels.length).join("×")}.` : "";
  const scale = !look.logarithmic || frame.low > 0 ? "" : isLogarithmic(frame, look) ? " What is not positive lies at the low end." : " Nothing is positive, so the scale is linear.";
  byId("caption").textContent = `${name}${slice}, from ${figure(frame.low, 5)} to ${figure(frame.high, 5)}.${sampled}${remark}${scale}`;
}

function readCell(frame, event) {
  const box = byId("canvas").getBoundingClientRect();
  const shares = [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
  const [i, j] = [frame.width, frame.height].map((count, k) => Math.min(Math.max(Math.floor(shares[k] * count), 0), count - 1));
  const where = frame.extent.map(([from, to], k) => `${frame.labels[k]} = ${figure(from + shares[k] * (to - from), 4)}`);
  const place = i + j * frame.width;
  byId("reading").textContent = frame.values[place] < 0 ? "\u00a0" : `${figure(valueAt(frame, place), 5)} at ${where.join(", ")}`;
}
