// This script fills in a comparison's or a study's page.

function namePictures() {
  const separated = known(report.rel_noise);
  const words = {
    reference: ["Reference"],
    test: [pictures.single_run ? `Mean of ${report.runs} runs` : (report.method ?? "Test")],
    single_run: ["One run"],
    bias: separated
      ? ["Bias", "The mean of the runs less the reference, relative to the reference. Fine grain is noise that the runs have not averaged out."]
      : ["Error", "The test image less the reference, relative to the reference: bias and noise together."],
    significant: ["Surely biased", `${percent(report.significant_share)} of the pixels. Of those marked, at most ${roundPercent(report.false_discovery_rate)} are expected to be there by chance.`],
    visible: ["Visible", "The share of the runs in which a viewer would see the error here."],
    rel_noise: ["Noise", "The standard deviation of one run, relative to the reference."],
    flip: ["FLIP", "How much the difference stands out to someone who flips between the reference and one run."],
  };
  for (const entry of report.ledger ?? []) {
    words[`ledger_${entry.cause}`] = [`Change from ${entry.title}`, `${entry.about} White is no change, or none that stands out from the noise.`];
  }
  for (const picture of Object.values(pictures)) [picture.title, picture.caption] = words[picture.name];
}

function showHeadlineFigures() {
  // A range gets enough digits to tell its ends apart.
  const range = (interval) => {
    if (!interval) return "";
    const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(100 * (interval.high - interval.low))), 0), 4);
    return `${fixedPercent(interval.low, decimals)} to ${fixedPercent(interval.high, decimals)}`;
  };
  const worst = (p95) => `worst twentieth: ${percent(p95)}`;
  const figures = [
    ["Error is visible in", report.visible_share, percent, "of the pixels of one run"],
    ["Typical pixel’s bias", report.typical_bias, percent, worst(report.typical_bias_p95)],
    ["Typical pixel’s noise", report.typical_noise, percent, worst(report.typical_noise_p95)],
    ["Typical pixel’s error", known(report.typical_noise) ? null : report.typical_error, percent, worst(report.typical_error_p95)],
    ["Energy bias", report.energy_bias.value, signedPercent, range(report.energy_bias)],
    [report.single_run_metrics ? "FLIP of one run" : "FLIP", (report.single_run_metrics ?? report.metrics).flip, (x) => x.toFixed(3), "0 is identical, 1 the worst"],
    ["Rays a pixel", report.rays, (x) => x.toFixed(2), "of every kind"],
    ["Reference’s own error", report.reference_error, percent, "allowed for in the bias"],
  ];
  for (const [name, value, format, note] of figures.filter((figure) => known(figure[1]))) {
    find("#figures").append(make("div", make("dt", name), make("dd", format(value), make("small", note))));
  }
}

function showMaps() {
  return ["bias", "significant", "rel_noise", "flip"].filter((name) => pictures[name]).map((name) => {
    return mapFigure(find("#maps").appendChild(make("figure")))(pictures[name]);
  });
}

function showOverTime() {
  const { frames, changes, typical_flicker: flicker, typical_flicker_p95: worstFlicker } = report.over_time ?? {};
  if (!(frames?.length > 1)) return;
  find("#time").hidden = false;
  const line = changes.length > 0;
  const series = (key, name, color) => ({
    name, color, line, radius: line ? 0 : 3,
    points: frames.filter((frame) => known(frame[key])).map((frame) => [frame.frame, frame[key], frame.name]),
  });
  const bands = changes.filter((change) => change.last_frame > 0).map((change) => [change.first_frame - 0.5, change.last_frame + 0.5]);
  const shared = { xLabel: line ? "frames since the first" : "image", yFormat: roundPercent, bands, wholeX: true };
  find("#time-charts").append(
    chart({ ...shared, title: "Error per pixel", series: [series("rel_error", "root mean square of bias and noise", "var(--accent)"), series("typical_flicker_p95", "flicker of the worst twentieth", "var(--dark)")] }),
    chart({ ...shared, title: "Total light, against the truth", series: [series("energy_bias", null, "var(--accent)")] }));

  const recovery = ({ last_frame: last, frames_to_recover: count, watched }) => {
    const event = last === 0 ? "From the start" : `After the change that ends at frame ${last}`;
    if (known(count)) return `${event}, it settles in ${plural(count, "frame")}.`;
    return `${event}, ${watched ? "it is not seen to recover" : "too few still frames follow to tell"}.`;
  };
  find("#time-note").textContent = [
    line ? `One run${bands.length ? ", shaded where the truth changes" : ""}.` : "",
    known(flicker) ? `Over the second half, the typical pixel flickers by ${percent(flicker)}, and the worst twentieth by ${percent(worstFlicker)}.` : "",
    ...changes.slice(0, 6).map(recovery),
  ].join(" ");
  if (!frames[0].name) return;
  find("#frames").hidden = false;
  const figure = (title, key, format) => ({ title, key, cell: (frame) => format(key(frame)) });
  fillTable(find("#frames table"), [
    { title: "Image", cell: (frame) => frame.name },
    figure("Energy bias", (frame) => frame.energy_bias, signedPercent),
    figure("Error per pixel", (frame) => frame.rel_error, percent),
    figure("FLIP", (frame) => frame.metrics?.flip, digits),
  ], frames);
}

function showModelRange() {
  const range = report.model_range;
  if (!range) return;
  find("#model-range").hidden = false;
  const ends = (low, high) => `${signedPercent(low)} to ${signedPercent(high)}`;
  find("#model-range p").textContent = `We had to guess parts of how the engine works. Over the plausible values of those guesses, the energy bias is from ${ends(range.low, range.high)}.`;
  find("#model-range ul").append(...range.findings.map(({ text, holds }) => make("li", make(holds ? "span.badge" : "span.badge.quiet", holds ? "holds" : "in doubt"), text)));
  fillTable(find("#model-range table"), [
    { title: "Guess", cell: (guess) => guess.setting },
    { title: "Tried", cell: (guess) => `${digits(guess.low)} to ${digits(guess.high)}` },
    { title: "Energy bias", cell: (guess) => ends(guess.energy_bias_low, guess.energy_bias_high) },
    { title: "Why that range", text: true, cell: (guess) => guess.reason },
  ], range.guesses);
}

function showParts() {
  const named = (parts, prefix) => Object.entries(parts).map(([name, figures]) => [prefix + name, figures]);
  const rows = [
    ["Whole image", report],
    ...(report.before_denoising ? [["Before denoising", report.before_denoising]] : []),
    ...named(report.lobes, "Lobe: "), ...named(report.channels, "Channel: "), ...named(report.regions, "Region: "),
  ];
  fillTable(find("#parts"), [
    { title: "Part", cell: ([name]) => name },
    { title: "Share of the light", cell: ([, part]) => (part ? percent(part.share_of_light) : "none") },
    { title: "Energy bias", cell: ([, part]) => part && withMargin(part.energy_bias) },
    ...(known(report.rel_noise) ? ["bias", "noise"] : ["error"]).flatMap((kind) => [
      [`Typical ${kind}`, `typical_${kind}`], ["Worst twentieth", `typical_${kind}_p95`], ["Root mean square", `rel_${kind}`],
    ]).map(([title, key]) => ({ title, cell: ([, part]) => percent(part?.[key]) })),
  ], rows);
  find("#parts-note").textContent = [
    report.emitted_share > 0 && `These figures leave out emission, which is ${percent(report.emitted_share)} of the reference’s light.`,
    report.worst_hundredths_share > 0.5 && `The root mean squares rest on a few pixels: the worst hundredth make ${percent(report.worst_hundredths_share)} of the squared error.`,
  ].filter(Boolean).join(" ");
}

function showMetrics() {
  const single = report.single_run_metrics;
  const value = (figures, name) => (name === "psnr" && !known(figures[name]) ? "∞" : digits(figures[name]?.value ?? figures[name], 4));
  fillTable(find("#metrics"), [
    { title: "Name", cell: (name) => name },
    { title: single ? `Over ${report.runs} runs` : "Value", cell: (name) => value({ ...report, ...report.metrics }, name) },
    ...(single ? [{ title: "One run", cell: (name) => value(single, name) }] : []),
    { title: "Formula", text: true, cell: (name) => report.formulas[name] },
  ], Object.keys(report.formulas));
}

function showRunDetails() {
  if (!report.stage_ms) return;
  find("#run-details").hidden = false;
  const pairs = (selector, titles, rows) => fillTable(find(selector), titles.map((title, i) => ({ title, cell: (row) => row[i] })), rows);
  const slowest = Math.max(...Object.values(report.stage_ms));
  pairs("#stages", [`Stage, on ${report.device}`, "ms"], [
    ...Object.entries(report.stage_ms).map(([name, ms]) => [name, meter(ms.toFixed(3), ms / slowest)]),
    ["all but the G-buffer", meter(report.frame_ms.toFixed(3), 0)],
  ]);
  const counts = (work, unit) => Object.entries(work).map(([name, count]) => [name.replaceAll("_", " ") + unit, digits(count)]);
  pairs("#work", ["Work", "a pixel"], [...counts(report.per_pixel, ""), ...counts(report.per_frame, ", in all")]);
  pairs("#settings", ["Setting", "Value"], [["preset", report.preset], ["frames in a run", report.frames], ...Object.entries(report.changed_settings)]);
}

document.body.style.setProperty("--aspect", imageWidth / imageHeight);
namePictures();
// A study's headline is its plain answer, which showOpening() gives.
if (report.ledger) showFrame("", report.findings);
else showFrame(report.findings[0], report.findings.slice(1));
showHeadlineFigures();
showAdvice();
showOverTime();
showModelRange();
showParts();
showMetrics();
showRunDetails();
Promise.all([showOpening(), showPlayer(), showLights(), showViewer(), showLedger(), ...showMaps()]).then(() => (document.body.dataset.ready = "true"));
