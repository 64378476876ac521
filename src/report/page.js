// Fills the page from its data. Text only ever goes in as text.
"use strict";

const { report, legends, ev100 } = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);

function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

function fillTable(selector, headings, rows) {
  const row = (tag, cells) => make("tr", ...cells.map((cell) => make(tag, String(cell))));
  find(selector).append(row("th", headings), ...rows.map((cells) => row("td", cells)));
}

const digits = (x, count = 3) => String(Number(x.toPrecision(count))).replace(/^-/, "−");
const percent = (x) => `${digits(100 * x)}%`;
const signedPercent = (x) => (x > 0 ? "+" : "") + percent(x);

function showVerdict() {
  const [headline, ...rest] = report.verdict.split(/(?<=\.) /);
  find("#subject").textContent = report.subject;
  find("#verdict").textContent = headline;
  find("#detail").textContent = rest.join(" ");
  find("#warnings").append(...report.warnings.map((text) => make("li", text)));
  document.title = `${report.subject} – Lightproof`;

  // With digits enough to tell its ends apart.
  const range = (interval) => {
    if (!interval) return "";
    const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(100 * (interval.high - interval.low))), 0), 5);
    const format = (x) => `${(100 * x).toFixed(decimals).replace("-", "−")}%`;
    return `95%: ${format(interval.low)} to ${format(interval.high)}`;
  };
  const figures = [
    ["Energy bias", report.energy_bias.value, signedPercent, range(report.energy_bias)],
    ["Bias per pixel", report.rel_bias, percent, range(report.rel_bias_interval)],
    ["Noise per pixel", report.rel_noise, percent, range(report.rel_noise_interval)],
    ["FLIP of one run", (report.single_run_metrics ?? report.metrics).flip, digits, "0 is identical, 1 the worst"],
    ["Reference’s own error", report.reference_error, percent, "allowed for in the bias"],
  ];
  for (const [name, value, format, note] of figures.filter((figure) => figure[1] !== null)) {
    find("#figures").append(make("div", make("dt", name), make("dd", format(value), make("small", note))));
  }
}

function showImages() {
  const [width, height] = report.size;
  const wipe = find("#wipe");
  wipe.style.setProperty("--aspect", width / height);
  document.body.classList.toggle("enlarged", width < 600);
  find("#wipe input").addEventListener("input", (event) => wipe.style.setProperty("--split", `${event.target.value}%`));
  find("#test-name").textContent = report.method ?? "Test";
  find("#test-choice").hidden = find("#single_run").hidden = !report.single_run_metrics;
  find("#test-choice").addEventListener("change", (event) => (find("#single_run").hidden = event.target.value === "test"));
  find("#image-note").textContent = `Drag to wipe. Shown at EV100 ${digits(ev100)}. ` +
    `The figures hold for ${width}×${height}: a real-time method's grid and filters are sized in pixels.`;
}

function showMaps() {
  for (const [name, { low, high, stops }] of Object.entries(legends)) {
    const legend = find(`#${name} .legend`);
    const labels = low < 0 ? [`${percent(high)} too dark`, "0", `${percent(high)} too bright`] : ["0", percent(high / 2), percent(high)];
    legend.style.setProperty("--scale", `linear-gradient(to right, ${stops.join(",")})`);
    legend.append(...labels.map((text) => make("span", text)));
  }
  const separated = report.rel_noise !== null;
  find("#noise").hidden = !separated;
  if (!separated) find("#bias h2").textContent = "Error";
  find("#bias figcaption").textContent = separated
    ? "The mean of the runs less the reference, relative to the reference. Fine grain is noise that the runs have not averaged out."
    : "The test image less the reference, relative to the reference: bias and noise together.";
}

function showMetrics() {
  const single = report.single_run_metrics;
  const cell = (value) => (value === null || value === undefined ? "" : digits(value, 4));
  const rows = Object.entries(report.formulas).map(([name, formula]) => {
    const value = report.metrics[name] ?? report[name]?.value ?? report[name];
    return [name, cell(value), ...(single ? [cell(single[name])] : []), formula];
  });
  fillTable("#metrics", ["Name", ...(single ? [`Over ${report.runs} runs`, "One run"] : ["Value"]), "Formula"], rows);
}

function showRun() {
  find("#command").textContent = report.command;
  find("#provenance").textContent = `Lightproof ${report.program_version} on ${report.device}.` +
    (report.method ? " Its MegaLights is an independent model that has not been checked against a running Unreal Engine." : "");
  find("#run-details").hidden = !report.stage_ms;
  if (!report.stage_ms) return;
  const stages = Object.entries(report.stage_ms);
  stages.push(["total", stages.reduce((sum, [, ms]) => sum + ms, 0)]);
  fillTable("#stages", [`Stage, on ${report.device}`, "ms"], stages.map(([name, ms]) => [name, ms.toFixed(3)]));
  fillTable("#work", ["Work", "per pixel"], Object.entries(report.per_pixel).map(([name, n]) => [name.replaceAll("_", " "), digits(n)]));
  fillTable("#settings", ["Name", "Value"], [["preset", report.preset], ["frames in a run", report.frames], ...Object.entries(report.changed_settings)]);
}

showVerdict();
showImages();
showMaps();
showMetrics();
showRun();
