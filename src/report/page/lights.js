// This script shows the lights to blame in a table, on the image and on a plan of the level, all linked together.

const FAULTS = { hidden: "hidden", sunk: "sunk in a surface", needless_range: "needless range" };
const SIGHTS = { covered: "behind something", outside: "outside the picture", behind: "behind the camera" };
const FEW_LIGHTS = 10;
const markOf = (light) => data.marks?.[light.index] ?? {};

// Shows what one light gives, over a faint truth that lets the reader find their way.
function lightPicture(light) {
  const { picture } = markOf(light);
  return make("span.lit", picture ? image(picture, "What it lights") : make("small", picture === null ? "nothing" : ""));
}

// A board draws numbered marks over a picture. `placeOf(light)` is in shares of the picture's width and height.
class Board {
  static WIDTH = 500;
  static RADIUS = 10;

  constructor(holder, aspect, placeOf, choose) {
    Object.assign(this, { placeOf, choose, height: Board.WIDTH / aspect, layer: svgElement("g", {}) });
    this.svg = svgElement("svg", { viewBox: `0 0 ${Board.WIDTH} ${this.height}` }, this.layer);
    styled(holder, { "--aspect": aspect }).append(this.svg);
  }

  // A place outside the picture is brought in to its edge, along the line from the middle.
  within([u, v]) {
    const shrink = Math.max(Math.abs(2 * u - 1), Math.abs(2 * v - 1), 1);
    return [(0.5 + (u - 0.5) / shrink) * Board.WIDTH, (0.5 + (v - 0.5) / shrink) * this.height];
  }

  // Lights often stand in clusters, so each label takes the nearest free place along a spiral.
  freePlace([x, y], taken) {
    const margin = Board.RADIUS + 2;
    for (let step = 2; ; ++step) {
      const reach = 12 * Math.sqrt(step);
      const at = [clamped(x + reach * Math.cos(2.4 * step), margin, Board.WIDTH - margin), clamped(y + reach * Math.sin(2.4 * step), margin, this.height - margin)];
      if (step > 200 || taken.every(([a, b]) => Math.hypot(a - at[0], b - at[1]) > 2 * Board.RADIUS + 1)) return at;
    }
  }

  draw(lights, numberOf) {
    const taken = [];
    const leaders = [];
    const labels = lights.filter(this.placeOf).map((light) => {
      const [x, y] = this.within(this.placeOf(light));
      const [cx, cy] = this.freePlace([x, y], taken);
      taken.push([cx, cy]);
      const shared = { class: `mark ${markOf(light).sight}`, "data-light": light.index };
      leaders.push(svgElement("g", shared, svgElement("line", { x1: x, y1: y, x2: cx, y2: cy }), svgElement("circle", { class: "spot", cx: x, cy: y, r: 3 })));
      const label = svgElement("g", shared, svgElement("title", {}, light.name),
        svgElement("circle", { class: "label", cx, cy, r: Board.RADIUS }), svgElement("text", { x: cx, y: cy + 4 }, numberOf(light)));
      label.onpointerenter = label.onclick = () => this.choose(light);
      return label;
    });
    this.layer.replaceChildren(...leaders, ...labels);
  }
}

function planBoard(choose) {
  const { plan } = data;
  const holder = find("#plan .board");
  holder.append(image(plan.picture, "The level from above"));
  const board = new Board(holder, plan.aspect, (light) => markOf(light).plan, choose);
  const at = ([u, v]) => [u * Board.WIDTH, v * board.height];
  const [x, y] = at(plan.camera);
  // The scale bar is the longest round length that takes at most a fifth of the width.
  const unit = 10 ** Math.floor(Math.log10(plan.width / 5));
  const length = unit * [5, 2, 1].find((factor) => unit * factor <= plan.width / 5 || factor === 1);
  const axis = (vector) => (vector.some((part) => part < 0) ? "−" : "+") + "XYZ"[vector.findIndex(Boolean)];
  board.svg.prepend(
    svgElement("polygon", { class: "wedge", points: plan.wedge.map(at).join(" ") }),
    svgElement("circle", { class: "camera", cx: x, cy: y, r: 5 }),
    svgElement("text", { class: "over", x, y: y + (plan.wedge[1][1] + plan.wedge[2][1] > 2 * plan.camera[1] ? -10 : 18), "text-anchor": "middle" }, "camera"),
    svgElement("path", { class: "bar", d: `M 10 ${board.height - 9} h ${(Board.WIDTH * length) / plan.width}` }),
    svgElement("text", { class: "over", x: 10, y: board.height - 15 }, inUnits(length)),
    svgElement("text", { class: "over", x: Board.WIDTH - 8, y: board.height - 8, "text-anchor": "end" }, `${axis(plan.right)} →  ${axis(plan.down)} ↓`));
  return board;
}

function describeLight(light) {
  const { picture, stops, sight } = markOf(light);
  let lights = "";
  if (picture) lights = `This is all that it truly lights${stops ? `, shown ${2 ** stops} times brighter` : ""}.`;
  if (picture === null) lights = "It lights nothing that this camera sees.";
  return [make("b", light.name), SIGHTS[sight] ? ` is ${SIGHTS[sight]}. ` : ". ", lights];
}

function lightColumns(numberOf) {
  const share = (title, key, below) => {
    const most = Math.max(...report.lights.map((light) => Math.abs(key(light))), 1e-4);
    return { title, key, cell: (light) => make("div", meter(percent(key(light)), Math.abs(key(light)) / most), make("small", below?.(light))) };
  };
  const cause = (light) => report.ledger.find((entry) => entry.cause === light.main_cause);
  const lost = (light) => (cause(light) ? causeName(cause(light)) : `±${percent(light.energy_lost.high - light.energy_lost.value)}`);
  const name = (light) => make("div", make("span.number", numberOf(light)), make("span.name", light.name),
    ...light.faults.map((fault) => make("span.badge", FAULTS[fault])), make("small", placeText(light)));
  return [
    { title: "Light", cell: name },
    { title: "What it lights", text: true, cell: lightPicture },
    { title: "Its true share", key: (light) => light.true_share, cell: (light) => percent(light.true_share) },
    share("Energy lost", (light) => light.energy_lost.value, lost),
    share("Noise caused", (light) => light.noise_share),
    share("Samples wasted", (light) => light.wasted_share),
  ];
}

async function showLights() {
  if (!report.lights?.length) return;
  const section = find("#lights");
  section.hidden = false;
  const numbers = new Map();
  const numberOf = (light) => numbers.get(light.index);
  const columns = lightColumns(numberOf);
  const [lost, noise, wasted] = columns.slice(3);
  const ranked = ({ key }) => [...report.lights].sort((a, b) => key(b) - key(a));
  const worst = (column, count) => ranked(column).slice(0, count).filter((light) => column.key(light) > 0);
  const sortedBy = report.before_denoising.energy_bias.high < -0.02 ? lost : noise;
  // Whichever measure ranks the table, it starts with the worst by the others too.
  const first = [...new Set([...worst(noise, 3), ...worst(lost, 1), ...worst(wasted, 1), ...ranked(sortedBy)])].slice(0, FEW_LIGHTS);
  const rows = [...ranked(sortedBy).filter((light) => first.includes(light)), ...ranked(sortedBy).filter((light) => !first.includes(light))];
  rows.forEach((light, i) => numbers.set(light.index, i + 1));

  const scene = find("#in-image .board");
  const boards = [];
  let marked = [];
  const choose = (light) => {
    if (light && !marked.includes(light)) for (const board of boards) board.draw([...marked, light], numberOf);
    for (const element of section.querySelectorAll("[data-light]")) element.classList.toggle("chosen", element.dataset.light === String(light?.index));
    scene.querySelector(".lit")?.remove();
    if (light && markOf(light).picture !== undefined) scene.prepend(lightPicture(light));
    find("#in-image figcaption").replaceChildren(...(light ? describeLight(light) : ["Point at a light, here or in the table, to see what it lights. A hollow mark is a light that the camera cannot see."]));
  };
  boards.push(new Board(scene, imageWidth / imageHeight, (light) => markOf(light).image, choose), planBoard(choose));
  section.onpointerleave = () => choose(null);

  const onRow = (row, light) => {
    row.dataset.light = light.index;
    row.tabIndex = 0;
    row.onpointerenter = row.onfocus = () => choose(light);
  };
  const onFill = (shown) => {
    marked = shown.slice(0, FEW_LIGHTS);
    for (const board of boards) board.draw(marked, numberOf);
    choose(null);
  };
  const table = section.querySelector("table");
  fillTable(table, columns, rows, { sortedBy, first, most: FEW_LIGHTS, onRow, onFill });
  const more = Object.assign(find("#more-lights"), { textContent: `Show ${rows.length}`, hidden: rows.length <= FEW_LIGHTS });
  more.onclick = () => {
    table.showMost(Infinity);
    more.hidden = true;
  };
  find("#lights-note").textContent = `Click a heading to rank by it; lights.csv has all ${plural(report.light_count, "light")}. ` +
    `Positions are ${report.editor ? `${report.editor.name}’s world Location` : "in the scene file’s axes"}. ` +
    "Energy is a share of the whole image's, before the filters; under it is the main cause, or the margin if the loss could be chance. Wasted samples are those whose ray is blocked, as a share of all samples.";

  await pictures.reference.load();
  const truth = copyOf(pictures.reference.painted(0), 640);
  scene.prepend(truth);
  styled(section, { "--truth": `url(${copyOf(truth, 500, "grayscale(1) brightness(0.22)").toDataURL("image/jpeg")})` });
}
