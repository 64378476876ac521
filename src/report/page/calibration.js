// This script fills in a calibration's page.

const withoutPrefix = (name) => name.replace(/^lightproof\./, "");
const isDetermined = (guess) => guess.status === "fitted" || guess.status === "unchanged";

function statusOf(guess) {
  if (guess.status === "confounded") return `Confounded with ${guess.confounded_with.map(withoutPrefix).join(" and ")}`;
  return { fitted: "Fitted", unchanged: "The captures agree with it", too_weak: "Its effect is too weak to determine it", held: "Held as given" }[guess.status];
}

function rangeOf(guess) {
  const low = Math.min(guess.plausible.low, guess.start);
  const high = Math.max(guess.plausible.high, guess.start);
  const place = (value) => 100 * (low > 0 ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low));
  const bar = styled(make("span.bar"), { left: `${place(guess.low)}%`, width: `${place(guess.high) - place(guess.low)}%` });
  const track = make("span.track", isDetermined(guess) ? bar : null, styled(make("span.zero"), { left: `${place(guess.start)}%`, "border-color": "var(--text)" }));
  return Object.assign(track, { title: `Plausible from ${low} to ${high}` });
}

function showGuesses() {
  const order = ["fitted", "unchanged", "confounded", "too_weak", "held"];
  const rows = order.flatMap((status) => report.guesses.filter((guess) => guess.status === status));
  fillTable(find("#guesses"), [
    { title: "Setting", cell: (guess) => Object.assign(make("span", withoutPrefix(guess.name)), { title: guess.meaning }) },
    { title: "Before", cell: (guess) => String(guess.start) },
    { title: "After", cell: (guess) => String(guess.value) },
    { title: "Interval", cell: (guess) => (isDetermined(guess) ? `${guess.low} to ${guess.high}` : "") },
    { title: "", cell: rangeOf },
    { title: "Finding", text: true, cell: statusOf },
  ], rows, { classOf: (guess) => (guess.status === "fitted" ? "chosen" : "") });
  const idle = report.guesses.filter((guess) => guess.status === "no_effect").map((guess) => withoutPrefix(guess.name));
  find("#idle").textContent = idle.length ? `These have no effect in this scene, and are left as they were: ${idle.join(", ")}.` : "";
}

function showUnexplained() {
  const { before, after, best_fit: best } = report.unexplained;
  const rows = [["Before the fit", before], ["With calibrated.ini", after]];
  if (best.misfit !== after.misfit) rows.push(["With undetermined values too", best]);
  const besideChance = (kind) => ([, left]) => make("span", percent(left[kind]), make("small", ` (${percent(left[`${kind}_by_chance`])})`));
  fillTable(find("#unexplained"), [
    { title: "", cell: ([label]) => label },
    { title: "Brightness", cell: besideChance("brightness") },
    { title: "Grain", cell: besideChance("grain") },
    { title: "Misfit", cell: ([, left]) => left.misfit.toFixed(2) },
  ], rows);
  find("#held-out").textContent = `These are root mean square differences over the third of the ${report.block_side}-pixel blocks that the fit never saw, ` +
    `for ${plural(report.captures, "capture")}. In brackets is what noise alone would leave. The misfit is the difference as a multiple of what noise and rounding would leave.`;
  find("#ini").textContent = report.ini;
}

function showPictures() {
  const figure = (title, src) => make("figure", make("h3", title), Object.assign(make("img"), { src, alt: title }));
  const { capture, model } = data.pictures;
  const pictures = styled(find("#pictures"), { "--aspect": report.size[0] / report.size[1] });
  pictures.append(make("div", figure("The first capture", capture), figure("One run with calibrated.ini", model)));
  for (const kind of ["brightness", "grain"]) {
    const { before, after, limit, legend: ramp } = data.pictures[kind];
    const legend = make("div.legend", ...[-limit, 0, limit].map((x) => make("span", signedPercent(Math.expm1(x)))));
    styled(legend, { "--scale": `url("${ramp}")` });
    pictures.append(make("div", figure(`${kind}, before`, before), figure(`${kind}, after`, after), legend));
  }
}

showFrame(report.verdict, report.findings);
showGuesses();
showUnexplained();
showPictures();
document.body.dataset.ready = "true";
