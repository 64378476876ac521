// This script fills in the page that sets several methods side by side.

// These are Okabe and Ito's colours, which all kinds of colour vision can tell apart.
const COLORS = ["#56b4e9", "#e69f00", "#009e73", "#f0e442", "#cc79a7", "#d55e00", "#0072b2", "#ffffff"];
const { methods } = report;
const linkTo = (method, text) => Object.assign(make("a", text), { href: `${method.folder}/report.html` });

function showFigures() {
  const figure = (title, key, format) => ({ title, key: (method) => -method[key], cell: (method) => format(method[key]) });
  fillTable(find("#methods"), [
    { title: "Method", cell: (method) => linkTo(method, method.label) },
    figure("FLIP of one run", "flip", (x) => x.toFixed(4)),
    { title: "Energy bias", key: (method) => -Math.abs(method.energy_bias.value), cell: (method) => withMargin(method.energy_bias) },
    figure("Error is visible in", "visible_share", percent),
    figure("Typical bias", "typical_bias", percent),
    figure("Typical noise", "typical_noise", percent),
    figure("Rays", "rays", (x) => x.toFixed(2)),
    figure("Lights weighed", "lights_weighted", (x) => x.toFixed(1)),
    figure("ms", "ms", digits),
  ], methods);
  for (const [cost, name, xLabel] of [["ms", "time", `Milliseconds on ${report.device}`], ["rays", "rays", "Rays a pixel"], ["lights_weighted", "lights weighed", "Lights weighed a pixel"]]) {
    if (methods.every((method) => method[cost] === 0)) continue;
    const series = methods.map((method, i) => ({ name: method.label, color: COLORS[i % COLORS.length], radius: 6, points: [[method[cost], method.flip, method.label]] }));
    find("#costs").append(chart({ title: `FLIP against ${name}`, xLabel, yFormat: digits, width: 410, height: 280, series }));
  }
}

function showCards() {
  const picture = (src, alt) => styled(image(src, alt), { width: "100%", display: "block" });
  methods.forEach((method, i) => {
    const own = data.pictures.methods[i];
    const run = picture(own.image, `One run of ${method.label}`);
    run.onpointerdown = () => (run.src = data.pictures.truth);
    run.onpointerup = run.onpointerleave = () => (run.src = own.image);
    find("#cards").append(make("article.card", make("h3.verbatim", method.label), run, picture(own.flip, `FLIP of ${method.label}`),
      ...method.findings.slice(0, 3).map((text) => make("p", text)), ...method.warnings.map((text) => make("p.note", text)),
      make("p", linkTo(method, "Its whole study"))));
  });
}

showFrame(report.verdict, [`Each ran ${plural(report.runs, "time")} for ${plural(report.frames, "frame")} at ${report.size.join("×")}, against one truth.`]);
showFigures();
showCards();
document.body.dataset.ready = "true";
