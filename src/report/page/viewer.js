// This script shows pictures in panes, which all share one zoom, exposure and pointed-at pixel.

// A study of a sample has pictures that are smaller than the size that it reports on.
const { width: imageWidth, height: imageHeight } = pictures.reference;
const view = { zoom: 1, left: 0, top: 0, stops: 0, pixel: null };
const panes = [];

function changeView(changes) {
  Object.assign(view, changes);
  view.zoom = Math.min(Math.max(view.zoom, 1), Math.max(imageWidth / 12, 1));
  view.left = Math.min(Math.max(view.left, 0), imageWidth * (1 - 1 / view.zoom));
  view.top = Math.min(Math.max(view.top, 0), imageHeight * (1 - 1 / view.zoom));
  for (const pane of panes) pane.draw();
}

// Zooms about a place in a pane, given as shares of its width and height.
function zoomBy(factor, u = 0.5, v = 0.5) {
  const zoom = Math.min(Math.max(view.zoom * factor, 1), Math.max(imageWidth / 12, 1));
  const shrink = 1 / view.zoom - 1 / zoom;
  changeView({ zoom, left: view.left + u * imageWidth * shrink, top: view.top + v * imageHeight * shrink });
}

class Pane {
  // `describe()` is called whenever the pane's pictures, or the pointed-at pixel, may have changed.
  constructor(canvas, describe) {
    Object.assign(this, { canvas, describe, shown: [], split: 1 });
    panes.push(this);
    new ResizeObserver(() => this.draw()).observe(canvas);
    canvas.tabIndex = 0;
    canvas.onpointerdown = (event) => this.grab(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = canvas.onpointercancel = () => (this.drag = null);
    canvas.ondblclick = (event) => zoomBy(event.shiftKey ? 0.5 : 2, ...this.place(event));
    // The wheel scrolls the page until the pane has been clicked.
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && document.activeElement !== canvas) return;
      event.preventDefault();
      zoomBy(2 ** (-Math.sign(event.deltaY) / 3), ...this.place(event));
    }, { passive: false });
  }

  // The first picture fills the pane up to `split`, and the second the rest.
  async show(...shown) {
    this.shown = shown;
    await Promise.all(shown.map((picture) => picture.load()));
    this.draw();
  }

  get ready() {
    return this.shown.length > 0 && this.shown.every((picture) => picture.codes);
  }

  place(event) {
    const box = this.canvas.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  }

  wipesAt(u) {
    return this.wipes && (view.zoom === 1 || Math.abs(u - this.split) < 0.02);
  }

  grab(event) {
    const [u, v] = this.place(event);
    this.drag = { u, v, left: view.left, top: view.top, wipes: this.wipesAt(u) };
    if (event.isTrusted) this.canvas.setPointerCapture(event.pointerId);
    this.move(event);
  }

  move(event) {
    const [u, v] = this.place(event);
    const { drag } = this;
    this.canvas.style.cursor = this.wipesAt(u) ? "ew-resize" : view.zoom > 1 ? "grab" : "crosshair";
    if (drag?.wipes) {
      this.split = Math.min(Math.max(u, 0), 1);
      this.draw();
    } else if (drag) {
      changeView({ left: drag.left - ((u - drag.u) * imageWidth) / view.zoom, top: drag.top - ((v - drag.v) * imageHeight) / view.zoom });
    }
    const within = (x, size) => Math.min(Math.max(Math.floor(x), 0), size - 1);
    view.pixel = [within(view.left + (u * imageWidth) / view.zoom, imageWidth), within(view.top + (v * imageHeight) / view.zoom, imageHeight)];
    for (const pane of panes) if (pane.ready) pane.describe();
  }

  draw() {
    const { canvas } = this;
    if (!this.ready || canvas.clientWidth === 0) return;
    const width = (canvas.width = Math.round(canvas.clientWidth * devicePixelRatio));
    const height = (canvas.height = Math.max(Math.round((width * imageHeight) / imageWidth), 1));
    const context = canvas.getContext("2d");
    const scale = (width * view.zoom) / imageWidth;
    context.imageSmoothingEnabled = scale < 1.5;
    this.shown.forEach((picture, side) => {
      const edge = Math.round(this.split * width);
      context.save();
      context.beginPath();
      context.rect(side ? edge : 0, 0, side ? width - edge : edge, height);
      context.clip();
      const size = scale * picture.block;
      context.drawImage(picture.painted(view.stops), -view.left * scale, -view.top * scale, picture.width * size, picture.height * size);
      context.restore();
    });
    context.fillStyle = "#fff";
    if (this.wipes) context.fillRect(Math.round(this.split * width), 0, devicePixelRatio, height);
    this.describe();
  }
}

// Builds a figure for a map, with its title, value under the pointer, legend and caption.
// Returns a function to show one.
function mapFigure(figure) {
  const [title, value, canvas, below] = [make("span"), make("output"), make("canvas"), make("div")];
  const pane = new Pane(canvas, () => {
    value.textContent = view.pixel ? pane.shown[0].textAt(...view.pixel) : "";
  });
  figure.append(make("h3", title, value), canvas, below);
  return (picture) => {
    title.textContent = picture.title;
    canvas.setAttribute("aria-label", picture.title);
    below.replaceChildren(picture.legend(), make("figcaption.note", picture.caption));
    return pane.show(picture);
  };
}

function describePixel(shown) {
  if (!view.pixel) return [make("span", make("b", "Point at a pixel for its values."))];
  const luminance = ([r, g, b]) => 0.2126 * r + 0.7152 * g + 0.0722 * b;
  const values = shown.map((picture) => picture.valuesAt(...view.pixel));
  const parts = [["Pixel", view.pixel.join(",")], ...shown.map((picture) => [picture.title, picture.textAt(...view.pixel)])];
  if (shown.every((picture) => !picture.scale) && luminance(values[0]) > 0) {
    const change = luminance(values[1]) / luminance(values[0]) - 1;
    parts.push(["Right over left", (change >= 0.005 ? "+" : "") + fixedPercent(change, 0)]);
  }
  return parts.map(([name, value]) => make("span", make("b", name), value));
}

function showViewer() {
  const canvas = find("#viewer canvas");
  const tags = [find(".tag.left"), find(".tag.right")];
  const pane = new Pane(canvas, () => {
    find("#pixel").replaceChildren(...describePixel(pane.shown));
    find("#zoom-fit").textContent = `${Math.round((100 * canvas.width * view.zoom) / imageWidth)}%`;
    find("#stops").textContent = known(data.ev100) ? `EV ${digits(data.ev100 - view.stops)}` : `${digits(view.stops)} stops`;
    tags[0].hidden = pane.split === 0;
    tags[1].hidden = pane.split === 1;
  });
  const setMode = (wipes, split) => {
    Object.assign(pane, { wipes, split }).draw();
    find("#wipe").setAttribute("aria-pressed", wipes);
    find("#flip").setAttribute("aria-pressed", !wipes);
  };
  const flip = () => setMode(false, pane.split === 0 ? 1 : 0);
  find("#wipe").onclick = () => setMode(true, 0.5);
  find("#flip").onclick = flip;
  find("#zoom-in").onclick = () => zoomBy(2);
  find("#zoom-out").onclick = () => zoomBy(0.5);
  find("#zoom-fit").onclick = () => changeView({ zoom: 1 });
  find("#exposure").oninput = (event) => changeView({ stops: Number(event.target.value) });
  canvas.onkeydown = (event) => {
    const nudge = (step) => () => setMode(true, Math.min(Math.max(pane.split + step, 0), 1));
    const action = { " ": flip, ArrowLeft: nudge(-0.02), ArrowRight: nudge(0.02), "+": () => zoomBy(2), "=": () => zoomBy(2), "-": () => zoomBy(0.5) }[event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  };

  const choices = [find("#left"), find("#right")];
  const choose = () => {
    const shown = choices.map((select) => pictures[select.value]);
    shown.forEach((picture, side) => (tags[side].textContent = picture.title));
    find("#viewer-legends").replaceChildren(...shown.map((picture) => (picture.scale ? picture.legend() : make("div"))));
    return pane.show(...shown);
  };
  for (const select of choices) {
    select.append(...Object.values(pictures).map((picture) => new Option(picture.title, picture.name)));
    select.onchange = choose;
  }
  choices[1].value = pictures.single_run ? "single_run" : "test";
  find("#image-note").textContent = "Drag to wipe. After a click, the wheel zooms, dragging pans and the space bar flips; the maps below follow. " +
    `Pixel values are linear R, G and B to within ${roundPercent(pictures.reference.step / 2)} unless nearly black; the image files hold them exactly.`;
  setMode(true, 0.5);
  return choose();
}
