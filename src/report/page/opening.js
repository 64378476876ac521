// This script opens a study's page: whether a player would see the error, where, and how it looks once fixed.

// The close-up spans this share of the picture's width and height.
const CLOSE_UP = 1 / 4;

// Returns the corner of the close-up in which the maps' product is greatest, as shares of the picture.
function worstPlace(...maps) {
  const CELLS = 16;
  const span = CELLS * CLOSE_UP;
  const sums = new Float64Array(CELLS * CELLS);
  const step = Math.ceil(imageWidth / 480);
  for (let y = 0; y < imageHeight; y += step) {
    for (let x = 0; x < imageWidth; x += step) {
      sums[Math.floor((y * CELLS) / imageHeight) * CELLS + Math.floor((x * CELLS) / imageWidth)] += maps.reduce((product, map) => product * map.valuesAt(x, y)[0], 1);
    }
  }
  let worst = { sum: -1 };
  for (let top = 0; top + span <= CELLS; ++top) {
    for (let left = 0; left + span <= CELLS; ++left) {
      let sum = 0;
      for (let i = 0; i < span * span; ++i) sum += sums[(top + Math.floor(i / span)) * CELLS + left + (i % span)];
      if (sum > worst.sum) worst = { sum, u: left / CELLS, v: top / CELLS };
    }
  }
  return worst;
}

function placeName({ u, v }) {
  const third = (share) => Math.floor(3 * (share + CLOSE_UP / 2));
  return [["at the top left", "at the top", "at the top right"], ["on the left", "in the middle", "on the right"], ["at the bottom left", "at the bottom", "at the bottom right"]][third(v)][third(u)];
}

// Paints the game's picture in grey, and in pink as far as `strengthAt(x, y)` says that the error shows.
function paintWhere(game, strengthAt, worst) {
  const canvas = copyOf(game, 960, "grayscale(1)");
  const { width, height } = canvas;
  const context = canvas.getContext("2d");
  const pixels = context.getImageData(0, 0, width, height);
  for (let i = 0; i < width * height; ++i) {
    const strength = strengthAt(Math.floor(((i % width) * imageWidth) / width), Math.floor((Math.floor(i / width) * imageHeight) / height));
    const grey = pixels.data[4 * i];
    pixels.data.set([grey + strength * (190 - 0.6 * grey), grey + strength * (20 - 0.6 * grey), grey + strength * (110 - 0.6 * grey)], 4 * i);
  }
  context.putImageData(pixels, 0, 0);
  if (worst) find("#glance .board").append(styled(make("span.worst"), { left: `${100 * worst.u}%`, top: `${100 * worst.v}%`, width: `${100 * CLOSE_UP}%`, height: `${100 * CLOSE_UP}%` }));
  return canvas;
}

// Draws a picture, or the close-up of it at `corner`. Its pixels are kept sharp, since smoothing would hide the grain.
function drawPart(canvas, source, corner) {
  const [u, v, share] = corner ? [corner.u, corner.v, CLOSE_UP] : [0, 0, 1];
  Object.assign(canvas, { width: Math.max(Math.round(share * source.width), 1), height: Math.max(Math.round(share * source.height), 1) });
  canvas.classList.toggle("enlarged", canvas.width < canvas.clientWidth / 1.5);
  canvas.getContext("2d").drawImage(source, -Math.round(u * source.width), -Math.round(v * source.height));
}

// Fills a group with a button for each name, of which one is pressed at a time, and presses the first.
function offer(group, actions) {
  group.append(...actions.map(([name, action]) => Object.assign(make("button", name), {
    onclick() {
      for (const button of group.children) button.setAttribute("aria-pressed", button === this);
      action();
    },
  })));
  group.firstChild.onclick();
}

function showBeforeAndAfter(now, afters, truth, worst) {
  if (!afters.length) return;
  find("#before-after").hidden = false;
  const shown = { after: afters[0], corner: null };
  const draw = () => [now, shown.after.picture, truth].forEach((source, i) => drawPart(find("#before-after").querySelectorAll("canvas")[i], source, shown.corner));
  const change = (changes) => () => draw(Object.assign(shown, changes));
  offer(find("#close-up"), [["Whole picture", change({ corner: null })], ["Close up", change({ corner: worst })]]);
  const select = find("#which-fix");
  select.append(...afters.map((after) => new Option(after.title)));
  select.hidden = afters.length < 2;
  select.onchange = () => change({ after: afters[select.selectedIndex] })();
}

async function loadAfters() {
  const steps = stepsToTake();
  const each = steps.map((advice) => ({ title: advice.title, address: data.outcomes.advice[report.advice.indexOf(advice)] }));
  const all = steps.length > 1 ? [{ title: "All the fixes together", address: data.outcomes.fixes }] : [];
  return Promise.all([...all, ...each].filter(({ address }) => address).map(async ({ title, address }) => ({ title, picture: await decoded(address) })));
}

async function showOpening() {
  if (!report.ledger) return;
  find("#opening").hidden = find("#statistics h2").hidden = false;
  const { reference, flip, visible } = pictures;
  const run = pictures.single_run ?? pictures.test;
  const ghosting = reelMaps?.ghosting;
  await Promise.all([reference, run, flip, visible, ghosting].map((picture) => picture?.load()));

  // A ghost can be gone by the last frame, which is the one that the other figures judge.
  const trailShare = ghosting?.shareAbove(THRESHOLDS.ghost) ?? 0;
  const hasTrails = trailShare >= THRESHOLDS.noticed;
  const level = levelOf(Math.max(report.visible_share, trailShare));
  const symptoms = symptomsOf(report);
  const faults = [symptoms.length && `the picture is ${listed(symptoms)}`, hasTrails && "changing light leaves trails"].filter(Boolean);
  find("#verdict").textContent = SEEN[level].sentence + (level && faults.length ? `: ${faults.join(", and ")}.` : ".");
  const worst = trailShare > report.visible_share ? worstPlace(ghosting) : worstPlace(flip, ...(level ? [visible] : []));
  find("#where").textContent = [
    report.visible_share > 0 ? `The error shows in ${wholePercent(report.visible_share)} of the picture${reelMaps ? " in the last frame" : ""}.` : "No part of a still picture looks different from the truth.",
    hasTrails && `Trails cross ${wholePercent(trailShare)} of ${report.sample?.stride > 1 ? "the preview" : "it"}.`,
    level > 0 && `It is worst ${placeName(worst)}.`,
    level === 0 && symptoms.length > 0 && `Measured closely, it is ${listed(symptoms)}.`,
  ].filter(Boolean).join(" ");
  showDoubts();
  showThresholds();
  showFixes(level > 0);

  const truth = copyOf(reference.painted(0), 960);
  const now = data.outcomes.before ? await decoded(data.outcomes.before) : copyOf(run.painted(0), 960);
  const afters = await loadAfters();
  // Where nearly all of the picture is wrong, the pink still tells the worse parts from the rest.
  const strengthAt = (x, y) => Math.max(Math.min(visible.valuesAt(x, y)[0], 1) * (0.25 + 0.5 * flip.valuesAt(x, y)[0]),
    hasTrails && ghosting.valuesAt(x, y)[0] > THRESHOLDS.ghost ? 0.6 : 0);
  const where = paintWhere(now, strengthAt, level && worst);
  const show = (source, caption) => () => {
    drawPart(find("#glance canvas"), source);
    find("#glance").classList.toggle("marked", source === where);
    find("#glance figcaption").textContent = caption;
  };
  offer(find("#glance .segments"), [
    ["Where it shows", show(where, `Pink is where the game differs visibly from the truth: the stronger, the more.${level ? " The box is the worst part." : ""}`)],
    ["In the game", show(now, "One frame, as our model of the game draws it.")],
    ...afters.slice(0, 1).map((after) => ["Once fixed", show(after.picture, `${after.title}.`)]),
    ["The truth", show(truth, "The same lights, worked out exactly.")],
  ]);
  showBeforeAndAfter(now, afters, truth, worst);
}
