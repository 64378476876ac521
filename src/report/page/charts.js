// This script draws line and scatter charts.

function svgElement(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// Returns round numbers that span the values and zero.
function ticksFor(values, leastStep) {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 0);
  const rough = Math.max((high - low) / 5, leastStep);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - first, 1) + 1 }, (_, i) => (first + i) * step);
}

// A series has a `name`, a `color` and `points` of [x, y, tooltip]; `line` joins them, and `radius` marks each.
// `bands` are spans of x to shade.
function chart({ title, series, xLabel, yFormat, bands = [], wholeX = false, width = 620, height = 260 }) {
  const all = series.flatMap((one) => one.points);
  const xTicks = ticksFor(all.map((point) => point[0]), wholeX ? 1 : 1e-6);
  const yTicks = ticksFor(all.map((point) => point[1]), 1e-5);
  const box = { left: 52, right: width - 14, top: 8, bottom: height - 42 };
  const scale = (ticks, from, to) => (value) => from + ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (to - from);
  const x = scale(xTicks, box.left, box.right);
  const y = scale(yTicks, box.bottom, box.top);

  const svg = svgElement("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title });
  const draw = (tag, attributes, ...children) => svg.append(svgElement(tag, attributes, ...children));
  for (const [from, to] of bands) {
    const [start, end] = [Math.max(x(from), box.left), Math.min(x(to), box.right)];
    if (end > start) draw("rect", { class: "band", x: start, width: end - start, y: box.top, height: box.bottom - box.top });
  }
  for (const tick of yTicks) {
    draw("line", { class: "grid", x1: box.left, x2: box.right, y1: y(tick), y2: y(tick) });
    draw("text", { x: box.left - 8, y: y(tick) + 4, "text-anchor": "end" }, yFormat(tick));
  }
  for (const tick of xTicks) draw("text", { x: x(tick), y: box.bottom + 18, "text-anchor": "middle" }, digits(tick, 6));
  draw("text", { x: (box.left + box.right) / 2, y: height - 5, "text-anchor": "middle" }, xLabel);
  for (const { points, color, line, radius } of series) {
    if (line) draw("polyline", { points: points.map((p) => `${x(p[0])},${y(p[1])}`).join(" "), fill: "none", stroke: color, "stroke-width": 2 });
    for (const [a, b, tooltip] of radius ? points : []) {
      draw("circle", { cx: x(a), cy: y(b), r: radius, fill: color }, svgElement("title", {}, tooltip ?? ""));
    }
  }
  const named = series.filter((one) => one.name && one.points.length);
  return make("figure", make("h3", title), svg, make("div.key", ...named.map((one) => styled(make("span", one.name), { "--color": one.color }))));
}

const roundPercent = (x) => `${digits(100 * x)}%`;
