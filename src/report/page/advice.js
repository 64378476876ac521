// This script shows the lights to blame, and what to change.

const FAULTS = { hidden: "hidden", sunk: "sunk in a surface", needless_range: "needless range" };

function showLights() {
  if (!report.lights?.length) return;
  const FEW = 10;
  const section = find("#lights");
  section.hidden = false;
  const share = (title, key, format = (light) => percent(key(light))) => {
    const most = Math.max(...report.lights.map((light) => Math.abs(key(light))), 1e-4);
    return { title, key, cell: (light) => meter(format(light), Math.abs(key(light)) / most) };
  };
  const columns = [
    { title: "Light", cell: (light) => light.name },
    { title: "Its true share", key: (light) => light.true_share, cell: (light) => percent(light.true_share) },
    share("Energy lost", (light) => light.energy_lost.value, (light) => withMargin(light.energy_lost, percent)),
    { title: "Mostly by", text: true, cell: (light) => (light.main_cause ? causeName(report.ledger.find((entry) => entry.cause === light.main_cause)) : "") },
    share("Noise caused", (light) => light.noise_share),
    share("Samples wasted", (light) => light.wasted_share),
    { title: "", text: true, cell: (light) => make("span", ...light.faults.map((fault) => make("span.badge", FAULTS[fault]))) },
  ];
  const table = section.querySelector("table");
  const isDark = report.before_denoising.energy_bias.high < -0.02;
  fillTable(table, columns, report.lights, { sortedBy: columns[isDark ? 2 : 4], most: FEW });
  const more = Object.assign(find("#more-lights"), { textContent: `Show ${report.lights.length}`, hidden: report.lights.length <= FEW });
  more.onclick = () => {
    table.showMost(Infinity);
    more.hidden = true;
  };
  find("#lights-note").textContent = `Click a heading to rank by it; lights.csv has all ${plural(report.light_count, "light")}. ` +
    "Energy is a share of the whole image's, before the filters. Wasted samples are those whose ray is blocked, as a share of all samples.";
}

function whatToDo(advice) {
  if (advice.set.length) return advice.set.join("\n");
  const FEW = 5;
  const change = (light) => ({
    hidden_lights: "",
    sunk_lights: `: move by (${light.lift?.map((x) => withMinus(x.toFixed(2))).join(", ")}) m`,
    needless_range: `: range ${digits(light.range, 2)} m`,
  })[advice.problem];
  const rest = advice.light_count - FEW;
  return [...advice.lights.slice(0, FEW).map((light) => light.name + change(light)), ...(rest > 0 ? [`and ${rest} more, in lights.csv`] : [])].join("\n");
}

function adviceCard(advice) {
  const figures = [
    ["Energy bias", "abs_energy_bias", signedPercent],
    ["Error is visible in", "visible_share", percent],
    ["Typical bias", "typical_bias", percent],
    ["Bias of the worst twentieth", "typical_bias_p95", percent],
    ["Typical noise", "typical_noise", percent],
    ["Noise of the worst twentieth", "typical_noise_p95", percent],
    ["FLIP of one run", "flip", (x) => x.toFixed(3)],
    ["Rays a pixel", "rays", (x) => x.toFixed(2)],
    ["Lights weighed a pixel", "lights_weighted", (x) => x.toFixed(1)],
    ["Milliseconds a frame", "ms", (x) => digits(x, 2)],
  ].map(([name, key, format]) => {
    const [before, after] = [advice.before, advice.after].map((outcome) => format(outcome[key] ?? (key === "abs_energy_bias" ? outcome.energy_bias.value : null)));
    if (advice.better.includes(key)) return [name, before, make("span.better", `▼ ${after}`)];
    return [name, before, advice.worse.includes(key) ? make("span.worse", `▲ ${after}`) : after];
  });
  const table = make("table");
  fillTable(table, ["", "Now", "With it"].map((title, i) => ({ title, cell: (row) => row[i] })), figures);
  const notes = advice.warnings.map((text) => `With it, ${text}.`);
  if (advice.light_count) {
    notes.unshift(`${advice.light_count === 1 ? "It causes" : "They cause"} ${percent(advice.noise_share)} of the noise, ` +
      `and ${percent(advice.wasted_share)} of all samples are wasted there. This edit changes the true image's total by ${signedPercent(advice.truth_change)}, ` +
      "and the errors are against that new truth. It holds for this view only.");
  }
  const badge = make(advice.helps ? "span.badge" : "span.badge.quiet", advice.helps ? "helps" : "no clear gain");
  return make("article.card", make("h3", badge, advice.title), make("pre", whatToDo(advice)), table, ...notes.map((text) => make("p.note", text)));
}

function showAdvice() {
  if (!report.advice?.length) return;
  find("#advice").hidden = false;
  find("#advice-note").textContent = `Each was tried by itself, for ${plural(report.advice[0].runs, "run")}, against the same runs without it. ` +
    "A figure is coloured if it moves by a tenth, and by more than noise. Times waver too much for that.";
  find("#advice-cards").append(...report.advice.map(adviceCard));
}
