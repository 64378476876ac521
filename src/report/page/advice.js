// This script shows each change that was tried, with its figures.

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
      "and the errors are against that new truth.");
  }
  if (advice.darkens.length) notes.push(`It would take real light from ${someOf(advice.darkens)}.`);
  const badge = make(advice.helps ? "span.badge" : "span.badge.quiet", advice.helps ? "helps" : advice.darkens.length ? "takes real light" : "no clear gain");
  return make("article.card", make("h3", badge, advice.title), make("pre", [...advice.set, ...lightEdits(advice, 5)].join("\n")), table, ...notes.map((text) => make("p.note", text)));
}

function showAdvice() {
  if (!report.advice?.length) return;
  find("#advice").hidden = false;
  find("#advice-note").textContent = `Each was tried by itself, for ${plural(report.advice[0].runs, "run")}, against the same runs without it. ` +
    "A figure is coloured if it moves by a tenth, and by more than noise. Times waver too much for that.";
  find("#advice-cards").append(...report.advice.map(adviceCard));
}
