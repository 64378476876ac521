// This script draws the ledger as a waterfall, whose bars bring up their maps.

const causeName = (entry) => entry.title.replace(/^the /, "");

function showLedger() {
  if (!report.ledger) return null;
  find("#ledger").hidden = false;
  let reached = 0;
  const steps = report.ledger.map((entry) => ({ ...entry, start: reached, end: (reached += entry.value) }));
  const total = { ...report.energy_bias, title: "total", on: true, start: 0, end: report.energy_bias.value, unsigned_bounded: null };
  const ends = [...steps, total].flatMap((step) => [step.start + step.low, step.start + step.high, 0]);
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const place = (x) => (100 * (x - least)) / (most - least || 1);
  const span = (kind, a, b) => styled(make(kind), { left: `${place(Math.min(a, b))}%`, width: `${Math.abs(place(b) - place(a))}%` });

  const showMap = mapFigure(find("#cause"));
  const row = (step) => {
    const applies = step.on || Math.abs(step.value) >= 5e-5;
    const track = make("span.track", span("span.zero", 0, 0));
    if (applies) {
      track.append(span(`span.bar.${step.value < 0 ? "too-dark" : "too-bright"}`, step.start, step.end));
      track.append(span("span.whisker", step.start + step.low, step.start + step.high));
    }
    const button = make(step === total ? "button.step.total" : "button.step", make("span.name", causeName(step)), track,
      make("span", applies ? signedPercent(step.value) : step.cause === "residual" ? "none" : "off"), make("span.unsigned", step.on ? percent(step.unsigned_bounded) : ""));
    const picture = step === total ? pictures.bias : pictures[`ledger_${step.cause}`];
    button.disabled = !picture;
    button.title = applies ? `95% interval: ${signedPercent(step.low)} to ${signedPercent(step.high)}` : step.about;
    button.onclick = () => {
      for (const other of find("#waterfall").children) other.setAttribute("aria-pressed", other === button);
      return showMap(picture);
    };
    return Object.assign(button, { weight: picture && step !== total ? Math.abs(step.value) : -1 });
  };
  const rows = [total, ...steps].map(row);
  const heading = make("div.step.heading", make("span.name", "cause"), make("span", ""), make("span", "Share"), make("span", "Unsigned"));
  find("#waterfall").append(heading, ...rows.slice(1), rows[0]);
  return rows.reduce((best, next) => (next.weight > best.weight ? next : best)).onclick();
}
