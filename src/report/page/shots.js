// This script fills in the page that ranks a study's shots.

const { shots } = report;
const pageOf = (shot, ...children) => Object.assign(make("a", ...children), { href: `${shot.folder}/report.html` });
const picturesOf = (shot) => data.pictures[shot.folder];
const wrongIn = (figures) => (levelOf(figures.visible_share) ? listed(symptomsOf(figures)) || "slightly off" : "looks right");

function shotsAnswer() {
  const [, might, would] = [0, 1, 2].map((level) => shots.filter((shot) => levelOf(shot.visible_share) === level).length);
  if (would) return `A player would see it in ${would} of ${shots.length} shots${might ? `, and might in ${might} more` : ""}.`;
  return might ? `A player might see it in ${might} of ${shots.length} shots.` : `A player is unlikely to see anything wrong in these ${shots.length} shots.`;
}

function showRanking() {
  const state = (figures) => make("div", wrongIn(figures), make("small", `shows in ${wholePercent(figures.visible_share)}`));
  const name = (shot) => pageOf(shot, image(picturesOf(shot).before ?? picturesOf(shot).truth, ""), make("span.name", shot.name));
  fillTable(find("#ranking table"), [
    { title: "Shot", cell: name },
    { title: "Now", text: true, cell: state },
    ...(shots.some((shot) => shot.after) ? [{ title: "Once fixed", text: true, cell: (shot) => state(shot.after) }] : []),
  ], shots);
}

function shotCard(shot) {
  const { before, after, truth } = picturesOf(shot);
  const figures = [["In the game now", before], ["Once fixed", shot.after && after], ["The truth", truth]].filter(([, address]) => address);
  const blame = (light, deed) => light && make("p", make("b", light.name), light.position ? `, at ${placeText(light)},` : "", ` ${deed(light)}`);
  return make("article.card",
    make("h3.verbatim", make(levelOf(shot.visible_share) ? "span.badge" : "span.badge.quiet", SEEN[levelOf(shot.visible_share)].short), pageOf(shot, shot.name)),
    make("div.trio", ...figures.map(([title, address]) => make("figure", image(address, title), make("figcaption.note", title)))),
    blame(shot.dimmest_light, (light) => `loses the most: ${percent(light.energy_lost.value)} of the shot’s light.`),
    blame(shot.noisiest_light, (light) => `is the noisiest, with ${percent(light.noise_share)} of the grain.`),
    make("p", pageOf(shot, "Its own page"), " shows where the error is, and marks the lights on a plan."));
}

function showShotFigures() {
  const figure = (title, key, format = percent) => ({ title, key: (shot) => Math.abs(key(shot)), cell: (shot) => format(key(shot)) });
  const range = ({ model_range: ends }) => (ends ? `${signedPercent(ends.low)} to ${signedPercent(ends.high)}` : "");
  fillTable(find("#shot-figures"), [
    { title: "Shot", cell: (shot) => pageOf(shot, shot.name) },
    figure("Error is visible in", (shot) => shot.visible_share),
    { ...figure("Energy bias", (shot) => shot.energy_bias.value), cell: (shot) => withMargin(shot.energy_bias) },
    ...(shots.some(range) ? [{ title: "Over our guesses", cell: range }] : []),
    figure("Typical bias", (shot) => shot.typical_bias),
    figure("Typical noise", (shot) => shot.typical_noise),
    figure("FLIP of one run", (shot) => shot.flip, (x) => x.toFixed(3)),
  ], shots);
}

const isSeen = levelOf(shots[0].visible_share) > 0;
showFrame(shotsAnswer(), report.findings);
find("#where").textContent = isSeen ? `The worst is “${shots[0].name}”, which is ${wrongIn(shots[0])}.` : "";
showDoubts();
showThresholds();
showRanking();
showFixes(isSeen);
find("#shots").append(...shots.map(shotCard));
showShotFigures();
document.body.dataset.ready = "true";
