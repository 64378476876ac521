// This script unpacks the pictures of report/packed_planes.h, and paints them.

const CODES = 1 << 15;  // Adding this to a code makes it a table's index.

class Picture {
  constructor(name, stored) {
    Object.assign(this, stored, { name });
  }

  // Each picture is unpacked when it is first wanted.
  load() {
    return (this.loading ??= this.unpack());
  }

  async unpack() {
    const text = atob(this.packed);
    const deflated = new Uint8Array(text.length);
    for (let i = 0; i < text.length; ++i) deflated[i] = text.charCodeAt(i);
    const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
    const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
    const { width } = this;
    const codes = new Int16Array(bytes.length / 2);
    for (let start = 0; start < codes.length; start += width) {
      for (let i = start; i < start + width; ++i) {
        const folded = bytes[i] | (bytes[codes.length + i] << 8);
        const above = start === 0 ? 0 : codes[i - width];
        codes[i] = ((above + (i === start ? above : codes[i - 1])) >> 1) + ((folded >> 1) ^ -(folded & 1));
      }
    }
    this.codes = codes;
  }

  decode(code) {
    return this.floor * Math.sinh(code * this.step);
  }

  // Returns one number, or red, green and blue, at a pixel of the full-sized image.
  valuesAt(x, y) {
    const i = Math.floor(y / this.block) * this.width + Math.floor(x / this.block);
    const base = this.codes[i];
    const pixels = this.width * this.height;
    return (this.planes === 1 ? [base] : [base + this.codes[pixels + i], base, base + this.codes[2 * pixels + i]]).map((code) => this.decode(code));
  }

  shareAbove(limit) {
    return this.codes.reduce((count, code) => count + (this.decode(code) > limit), 0) / this.codes.length;
  }

  // This matches the tone mapping of the program's own PNGs.
  static displayByte(radiance, stops) {
    const x = Math.min(Math.max(radiance * 2 ** (stops - (data.ev100 ?? 0)), 0), 100);
    const shown = Math.min(known(data.ev100) ? (x * (2.51 * x + 0.03)) / (x * (2.43 * x + 0.59) + 0.14) : x, 1);
    return Math.round(255 * (shown <= 0.0031308 ? 12.92 * shown : 1.055 * shown ** (1 / 2.4) - 0.055));
  }

  mapColor(value) {
    const { low, high, stops } = this.scale;
    const place = Math.min(Math.max((value - low) / (high - low), 0), 1) * (stops.length - 1);
    const stop = Math.min(Math.floor(place), stops.length - 2);
    const [r, g, b] = stops[stop].map((c, k) => Math.round(c + (stops[stop + 1][k] - c) * (place - stop)));
    return r | (g << 8) | (b << 16);
  }

  // Returns a canvas of the picture, at this many stops from the scene's exposure.
  painted(stops) {
    if (this.canvas && (this.scale || this.paintedStops === stops)) return this.canvas;
    const { width, height, codes } = this;
    const pixels = width * height;
    const reach = Math.ceil(70 / this.step);
    const table = new Uint32Array(2 * CODES);
    for (let code = -reach; code <= reach; ++code) {
      table[CODES + code] = this.scale ? this.mapColor(this.decode(code)) : Picture.displayByte(this.decode(code), stops);
    }
    const image = new ImageData(width, height);
    const out = new Uint32Array(image.data.buffer);
    for (let i = 0; i < pixels; ++i) {
      const base = CODES + codes[i];
      out[i] = 0xff000000 | (this.scale ? table[base] : table[base + codes[pixels + i]] | (table[base] << 8) | (table[base + codes[2 * pixels + i]] << 16));
    }
    this.canvas ??= Object.assign(document.createElement("canvas"), { width, height });
    this.canvas.getContext("2d").putImageData(image, 0, 0);
    this.paintedStops = stops;
    return this.canvas;
  }

  format(value) {
    if (this.name === "significant") return ["too dark", "not shown to be biased", "too bright"][Math.sign(value) + 1];
    if (this.name === "flip") return digits(value, 2);
    return (value > 0 && this.scale.low < 0 ? "+" : "") + `${digits(100 * value, 2)}%`;
  }

  textAt(x, y) {
    const values = this.valuesAt(x, y);
    if (!this.scale) return values.map((value) => digits(value)).join(", ");
    return (this.name === "significant" ? "" : "about ") + this.format(values[0]);
  }

  legend() {
    const { low, high, stops } = this.scale;
    let labels = low < 0 ? [`${roundPercent(high)} too dark`, "0", `${roundPercent(high)} too bright`] : [0, high / 2, high].map((x) => this.format(x));
    let colors = stops.map((rgb) => `rgb(${rgb})`);
    if (this.name === "significant") {
      labels = [-1, 0, 1].map((flag) => this.format(flag));
      colors = [1, 3, 5].map((stop, i) => `${colors[stop]} ${(100 * i) / 3}% ${(100 * (i + 1)) / 3}%`);
    }
    return styled(make("div.legend", ...labels.map((text) => make("span", text))), { "--scale": `linear-gradient(to right, ${colors})` });
  }
}

const unpackAll = (all) => Object.fromEntries(Object.entries(all).map(([name, stored]) => [name, new Picture(name, stored)]));
const pictures = unpackAll(data.pictures);

async function decoded(address) {
  const element = image(address, "");
  await element.decode();
  return element;
}

// Returns a new canvas of a picture, through a CSS filter, and at most so many pixels along its longer side.
function copyOf(source, mostPixels, filter = "none") {
  const shrink = Math.ceil(Math.max(source.width, source.height) / mostPixels);
  const canvas = Object.assign(make("canvas"), { width: Math.ceil(source.width / shrink), height: Math.ceil(source.height / shrink) });
  Object.assign(canvas.getContext("2d"), { filter }).drawImage(source, 0, 0, canvas.width, canvas.height);
  return canvas;
}
