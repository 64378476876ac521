// This script lists the few things to do, in the words of the level's editor, with what to paste.

const MOST_NAMED_LIGHTS = 3;
const editor = report.editor ?? { unit: "m", range_property: "range" };
// A share must not be rounded up to a threshold that it misses.
const wholePercent = (x) => (x > 0 && x < 0.01 ? "under 1%" : fixedPercent(x < 0.1 ? Math.min(x, 0.09) : x, 0));
const tooMuch = (bias) => `${wholePercent(Math.abs(bias))} too ${bias < 0 ? "dark" : "bright"}`;
const typed = (x) => withMinus(String(Number(x.toFixed(editor.unit === "cm" ? 1 : 3))));
const inUnits = (x) => `${typed(x)} ${editor.unit}`;
const inEditor = (light) => light.editor ?? { location: light.position, move: light.lift, range: light.range };
const listed = (words) => new Intl.ListFormat("en-GB").format(words);
const someOf = (names) => listed([...names.slice(0, MOST_NAMED_LIGHTS).map((name) => `“${name}”`), ...(names.length > MOST_NAMED_LIGHTS ? [`${names.length - MOST_NAMED_LIGHTS} more`] : [])]);
// The other settings are those of our model alone.
const isConsoleLine = (assignment) => !assignment.startsWith("lightproof.");

function placeText(light) {
  const { location } = inEditor(light);
  return location ? `${location.map((x, axis) => `${"XYZ"[axis]} ${typed(x)}`).join(", ")} ${editor.unit}` : "";
}

function moveText(light) {
  const { location, move } = inEditor(light);
  const axes = [0, 1, 2].filter((axis) => typed(move[axis]) !== "0");
  const steps = axes.map((axis) => `${"XYZ"[axis]} ${move[axis] > 0 ? "+" : ""}${inUnits(move[axis])} (to ${typed(location[axis] + move[axis])})`);
  return `${editor.name ? "Location" : "position"} ${steps.join(", ")}`;
}

// `channel` is one that no surface is on yet. The level may have none to spare.
function channelSteps(channel) {
  if (editor.name === "Blender") return "Under Object > Shading > Light Linking, give each a collection of only the objects that it is meant to light.";
  if (!known(channel)) return "No lighting channel is spare, so take each off all its channels, or switch it off while this view is seen.";
  return editor.name === "Unreal"
    ? `Under Lighting Channels, tick only Channel ${channel}. Tick it too on the meshes that they are meant to light.`
    : `Set their "channels" to [${channel}], and add ${channel} to those of the objects that they are meant to light.`;
}

// Returns a line for each of the first few lights that the advice edits.
function lightEdits(advice, most) {
  const change = {
    sunk_lights: moveText,
    needless_range: (light) => `${editor.range_property} ${inUnits(inEditor(light).range)}`,
  }[advice.problem] ?? ((light) => placeText(light) && `at ${placeText(light)}`);
  const named = advice.lights.slice(0, most);
  const rest = advice.light_count - named.length;
  return [...named.map((light) => [light.name, change(light)].filter(Boolean).join(": ")), ...(rest > 0 ? [`and ${rest} more, in lights.csv`] : [])];
}

// A page that is opened from a file may be refused the clipboard, and then copies a selection.
function pasteBox(lines) {
  const [text, button] = [make("pre", lines.join("\n")), make("button", "Copy")];
  button.onclick = async () => {
    getSelection().selectAllChildren(text);
    const copied = await navigator.clipboard?.writeText(text.textContent).then(() => true, () => false);
    button.textContent = copied || document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  };
  return make("div.paste", text, button);
}

function settingsToPaste(assignments) {
  const lines = assignments.filter(isConsoleLine).map((line) => line.replace("=", " "));
  const others = assignments.filter((line) => !isConsoleLine(line));
  return [lines.length ? pasteBox(lines) : null, others.length ? make("p.note", `No console variable sets ${listed(others)}; only Lightproof’s model has that.`) : null];
}

function plainEffect({ before, after, better, worse, truth_change: truthChange }) {
  const has = (figures, start) => figures.some((name) => name.startsWith(start));
  const gains = [
    better.includes("abs_energy_bias") && `from ${tooMuch(before.energy_bias.value)} to ${Math.abs(after.energy_bias.value) < 0.005 ? "the right brightness" : tooMuch(after.energy_bias.value)}`,
    better.includes("visible_share") && `the error shows in ${wholePercent(after.visible_share)} of the picture, down from ${wholePercent(before.visible_share)}`,
    has(better, "typical_noise") && "less grain",
    has(better, "typical_bias") && !better.includes("abs_energy_bias") && "truer light and shadow",
    (better.includes("rays") || better.includes("lights_weighted")) && "less work for the GPU",
  ].filter(Boolean);
  const prices = [
    worse.includes("rays") && `${digits(after.rays / before.rays, 2)} times the rays`,
    worse.includes("lights_weighted") && `${digits(after.lights_weighted / before.lights_weighted, 2)} times the lights to consider`,
    has(worse, "typical_noise") && "more grain",
    (has(worse, "typical_bias") || worse.includes("abs_energy_bias")) && "less true light in places",
    Math.abs(truthChange ?? 0) >= 0.01 && `the level itself gets ${wholePercent(Math.abs(truthChange))} ${truthChange < 0 ? "darker" : "brighter"}`,
  ].filter(Boolean);
  return `Gain: ${gains.join("; ") || "a closer picture"}.` + (prices.length ? ` Price: ${prices.join("; ")}.` : "");
}

function stepOf(advice, hasOwnLines) {
  // The page of several shots gives each step's effect in the shot that it helps most.
  const effect = (advice.shot ? `In “${advice.shot}”. ` : "") + (advice.helps ? plainEffect(advice) : "It is for the sake of other shots.");
  const spared = advice.spared_lights;
  return make("li", make("h3", advice.title), make("p", effect), ...settingsToPaste(hasOwnLines ? advice.set : []),
    advice.problem === "hidden_lights" ? make("p", channelSteps(advice.channel)) : null,
    advice.light_count ? make("pre", lightEdits(advice, MOST_NAMED_LIGHTS).join("\n")) : null,
    spared.length ? make("p.note", `Leave ${someOf(spared)} alone, since another shot needs that light.`) : null);
}

// Returns the advice that is in `fixes`. If it did not hold together, that is only the best piece.
function stepsToTake() {
  const { fixes } = report;
  if (!fixes?.accepted) return [];
  const names = (advice) => advice.set.map((line) => line.split("=")[0]);
  const isIn = (advice) => names(advice).every((name) => names(fixes).includes(name)) && advice.light_count <= fixes.light_count;
  return report.advice.filter((advice) => advice.accepted && isIn(advice));
}

function whyNoSteps(isSeen) {
  if (!isSeen) return "Nothing needs to change.";
  if (report.fixes) return "Some changes seemed to help, but that did not hold when they were tried again.";
  return report.advice.length ? "None of the changes that were tried clearly helps." : "No change was tried.";
}

// `isSeen` says whether a player might see the error.
function showFixes(isSeen) {
  const { fixes } = report;
  const steps = stepsToTake();
  // Two steps may set the same variable, so they share one set of lines.
  const sharesLines = steps.filter((advice) => advice.set.length).length > 1;
  const note = (text) => make("p.note", text);
  const parts = [make("h2", isSeen || !steps.length ? "What to do" : "What you could still do")];
  parts.push(steps.length ? make("ol", ...steps.map((advice) => stepOf(advice, !sharesLines))) : make("p", whyNoSteps(isSeen)));
  if (steps.length > 1) {
    const effect = fixes.shot ? "The table of shots gives the result." : fixes.helps ? plainEffect(fixes) : "They are for the sake of other shots.";
    parts.push(make("div.together", make("h3", "All of these together"), make("p", effect), ...settingsToPaste(sharesLines ? fixes.set : [])));
  }
  if (steps.length) {
    parts.push(note((fixes.set.some(isConsoleLine) ? "To try the lines, paste them into Unreal’s console one at a time. " : "") +
      `The study’s folder has the changes in ${listed(fixes.files)}.`));
  }
  for (const advice of report.advice.filter((one) => one.darkens.length)) {
    parts.push(note(`Not advised: “${advice.title}” would take real light from ${someOf(advice.darkens)}.`));
  }
  find("#to-do").append(make("div", ...parts));
}
