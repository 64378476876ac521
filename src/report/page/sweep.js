// This script fills in a sweep's page.

const COSTS = { rays: "Rays a pixel", lights_weighted: "Lights weighed a pixel", ms: `Milliseconds on ${report.device}` };
const ERRORS = {
  flip: "FLIP", visible_share: "the share with visible error", abs_energy_bias: "energy bias",
  typical_bias: "typical bias", typical_bias_p95: "the worst twentieth’s bias", typical_noise: "typical noise", typical_noise_p95: "the worst twentieth’s noise",
  rel_error: "root mean square error", rel_bias: "root mean square bias", rel_noise: "root mean square noise",
};
const { points, objective } = report;
const errorOf = (point) => (objective === "abs_energy_bias" ? Math.abs(point.energy_bias.value) : point[objective]);
const errorText = objective === "flip" ? digits : roundPercent;
const shortName = (setting) => setting.replace(/^r\.(MegaLights|Forward)\./, "");
const best = points[report.best];

function showSweepVerdict() {
  const limits = Object.entries(report.budget).map(([cost, most]) => `${cost} at most ${most}`).join(" and ");
  const cost = (point) => `${point.rays.toFixed(2)} rays and ${digits(point.lights_weighted)} lights weighed a pixel, in ${digits(point.ms)} ms`;
  let headline = "No combination that was tried is within the budget.";
  if (best === points[0]) headline = "Your settings are the best of those tried.";
  else if (best) headline = `The best settings take ${ERRORS[objective]} from ${errorText(errorOf(points[0]))} to ${errorText(errorOf(best))}.`;
  showFrame(headline, [
    `Yours cost ${cost(points[0])}.` + (best && best !== points[0] ? ` The best cost ${cost(best)}.` : ""),
    (report.searched ? `A search tried ${points.length} of ${report.grid_size} combinations` : `Of ${report.grid_size} combinations, ${report.refused.length ? `all but ${report.refused.length}` : "all"} were run`) +
      `, each for ${plural(report.runs, "run")} of ${plural(report.frames, "frame")}. ` + (limits ? `The budget is ${limits}.` : "There is no budget."),
    report.shots && `Each figure is that of the worst of ${report.shots.length} shots: ${report.shots.map((shot) => shot.name).join(", ")}.`,
    report.sample && `The figures are estimates for ${report.size.join("×")}, from ${roundPercent(report.sample.share)} of the work.`,
  ].filter(Boolean));
  find("#best").hidden = !best;
  const lines = report.best_settings.filter((line) => line.startsWith("r."));
  find("#ini").textContent = ["[ConsoleVariables]", ...lines].join("\n");
  find("#console").textContent = lines.map((line) => line.replace("=", " ")).join("\n");
}

function showFronts() {
  for (const [cost, label] of Object.entries(COSTS)) {
    const dot = (point) => [point[cost], errorOf(point), Object.entries(point.settings).map(([name, value]) => `${shortName(name)} = ${value}`).join("\n")];
    find("#fronts").append(chart({
      title: `${ERRORS[objective]} against ${cost === "ms" ? "time" : cost === "rays" ? "rays" : "lights weighed"}`,
      xLabel: label + (cost in report.budget ? " (shaded: over budget)" : ""),
      yFormat: errorText,
      bands: cost in report.budget ? [[report.budget[cost], Infinity]] : [],
      width: 410,
      height: 320,
      series: [
        { color: "#6b707d", radius: 3, points: points.map(dot) },
        { name: "the front", color: "var(--dark)", line: true, radius: 3.5, points: report.fronts[cost].map((i) => dot(points[i])) },
        { name: "yours", color: "var(--text)", radius: 5.5, points: [dot(points[0])] },
        { name: "the best", color: "var(--bright)", radius: 5.5, points: best ? [dot(best)] : [] },
      ],
    }));
  }
}

function showPoints() {
  const figure = (title, of, format) => ({ title, key: (point) => -Math.abs(of(point)), cell: (point) => format(of(point)) });
  const columns = [
    { title: "", cell: (point) => [point === points[0] && "yours", point === best && "best", !point.within_budget && "over budget"].filter(Boolean).join(", ") },
    ...Object.keys(points[0].settings).map((name) => figure(shortName(name).replace(/(?<=[a-z])(?=[A-Z])/g, "\u200b"), (point) => point.settings[name], String)),
    figure("FLIP", (point) => point.flip, (x) => x.toFixed(4)),
    figure("Energy bias", (point) => point.energy_bias.value, signedPercent),
    figure("Visible", (point) => point.visible_share, percent),
    figure("Typical bias", (point) => point.typical_bias, percent),
    figure("Typical noise", (point) => point.typical_noise, percent),
    ...(objective.startsWith("rel_") || objective.endsWith("_p95") ? [figure(ERRORS[objective], errorOf, percent)] : []),
    figure("Rays", (point) => point.rays, (x) => x.toFixed(2)),
    figure("Lights", (point) => point.lights_weighted, (x) => x.toFixed(1)),
    figure("ms", (point) => point.ms, digits),
  ];
  const classOf = (point) => (point === best ? "chosen" : point.within_budget ? "" : "beyond");
  fillTable(find("#points"), columns, [...points].sort((a, b) => errorOf(a) - errorOf(b)), { classOf });
}

showSweepVerdict();
showFronts();
showPoints();
document.body.dataset.ready = "true";
