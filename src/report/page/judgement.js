// This script turns a study's figures into the plain answer to "would a player see it?".

// These thresholds are our own choice. docs/report.md lists them, and the page states them.
const THRESHOLDS = { noticed: 0.01, plain: 0.1, brightness: 0.02, grain: 0.02, worstGrain: 0.05, patches: 0.1, ghost: 0.1 };

const SEEN = [
  { short: "unlikely to be seen", sentence: "A player is unlikely to see anything wrong" },
  { short: "might be seen", sentence: "A player might see it in places" },
  { short: "would be seen", sentence: "A player would see it" },
];
const levelOf = (share) => (share >= THRESHOLDS.noticed) + (share >= THRESHOLDS.plain);

// Names what is wrong with a shot, in words that follow "the picture is".
function symptomsOf(figures) {
  const { value, low, high } = figures.energy_bias;
  const isOff = Math.abs(value) >= THRESHOLDS.brightness && low * high > 0;
  return [
    (figures.typical_noise >= THRESHOLDS.grain || figures.typical_noise_p95 >= THRESHOLDS.worstGrain) && "grainy",
    isOff && tooMuch(value),
    !isOff && figures.typical_bias_p95 >= THRESHOLDS.patches && "too dark or too bright in patches",
  ].filter(Boolean);
}

function showThresholds() {
  const at = (name) => wholePercent(THRESHOLDS[name]);
  find("#thresholds").append(make("summary", `How we judge: “would see it” means that the error shows in ${at("plain")} of the picture or more, and “might” in ${at("noticed")}.`),
    make("p", "The error shows at a pixel if it scores over 0.1 in FLIP, a published model of what a viewer notices when flipping between two pictures, after the game’s exposure and a filmic tone curve. " +
      "FLIP gives that score to a difference of 2.2 in CIELAB lightness, which is about the least that can be noticed. " +
      "A player has no true picture to flip to, and so may miss a smooth change in brightness that counts here."),
    make("p", `The rest is our own choice, and has not been tested on players: those two shares; “too dark” or “too bright” from ${at("brightness")} of all the light; ` +
      `“in patches” if a twentieth of the lit pixels are off by ${at("patches")}; “grainy” if noise is ${at("grain")} in the typical pixel, or ${at("worstGrain")} in the worst twentieth; ` +
      `and “trails” where ${at("ghost")} of a pixel’s light lags behind a change.`));
}

// These sentences say how far the answer can be trusted.
function showDoubts() {
  const { sample, scene_size: own, model_range: range, size, shown_size: shown } = report;
  find("#doubts").append(...[
    report.megalights_off && `Your settings switch MegaLights off (${report.megalights_off}). This is how it would look if it were on.`,
    shown[0] * shown[1] < own[0] * own[1] && `This was studied at ${shown.join("×")}, below the scene’s ${own.join("×")}. The answer can be quite different at full size.`,
    report.lights?.length === 0 && "This judges only the light that has bounced, and the pictures show only that.",
    report.crop && `This is only a ${size.join("×")} part of the picture.`,
    sample && `The figures are estimates for ${size.join("×")}, from ${wholePercent(sample.share)} of the work.` +
      (sample.stride > 1 ? ` The pictures are a preview, ${sample.stride} times smaller, in which the error can look different.` : ""),
    range && range.high - range.low >= 0.01 && `We had to guess some of how the engine works. With other fair guesses, it is from ${tooMuch(range.low)} to ${tooMuch(range.high)}.`,
  ].filter(Boolean).map((text) => make("li", text)));
}
