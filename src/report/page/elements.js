// Every page builds its elements with these helpers. Text only ever goes in as text, never as markup.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const report = data.report;
const find = (selector) => document.querySelector(selector);

// `kind` is a tag and its classes, so "td.text" makes a cell of class "text".
function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.filter((child) => child !== null && child !== undefined));
  return element;
}

function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

const image = (src, alt) => Object.assign(make("img"), { src, alt, draggable: false });
const clamped = (x, low, high) => Math.min(Math.max(x, low), high);
const withMinus = (text) => text.replace(/^-/, "−");
const known = (x) => x !== null && x !== undefined;
const digits = (x, count = 3) => (known(x) ? withMinus(String(Number(x.toPrecision(count)))) : "");
const fixedPercent = (x, decimals) => withMinus((Number((100 * x).toFixed(decimals)) + 0).toFixed(decimals)) + "%";
const percent = (x) => (known(x) ? fixedPercent(x, Math.abs(x) < 0.01 ? 2 : Math.abs(x) < 1 ? 1 : 0) : "");
const signedPercent = (x) => (x >= 5e-5 ? "+" : "") + percent(x);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const withMargin = ({ value, high }, format = signedPercent) => make("span", format(value), make("small", ` ±${percent(high - value)}`));

const meter = (text, share) => make("span", styled(make("span.meter"), { "--filled": `${100 * (share || 0)}%` }), make("span.metered", text));

// A column has a `title` and a `cell(row)`; `text` sets it to the left, and `key(row)` lets a click sort by it.
// The rows in `first` are shown until a heading is clicked. `onRow(element, row)` and `onFill(rows)` see what is shown.
function fillTable(table, columns, rows, options = {}) {
  const { sortedBy, most = Infinity, first, classOf, onRow, onFill } = options;
  const refill = (changes) => fillTable(table, columns, rows, { ...options, first: null, ...changes });
  const heading = (column) => {
    const cell = make(column.text ? "th.text" : "th", column.key ? make("button", column.title) : column.title);
    if (column === sortedBy) cell.setAttribute("aria-sort", "descending");
    if (column.key) cell.onclick = () => refill({ sortedBy: column });
    return cell;
  };
  const line = (row) => {
    const cells = columns.map((column) => make(column.text ? "td.text" : "td", column.cell(row)));
    cells[0].title = (cells[0].querySelector(".name") ?? cells[0]).textContent;
    const element = Object.assign(make("tr", ...cells), { className: classOf?.(row) ?? "" });
    onRow?.(element, row);
    return element;
  };
  const sorted = sortedBy ? [...rows].sort((a, b) => sortedBy.key(b) - sortedBy.key(a)) : rows;
  const shown = first ? sorted.filter((row) => first.includes(row)) : sorted.slice(0, most);
  table.replaceChildren(make("tr", ...columns.map(heading)), ...shown.map(line));
  table.showMost = (count) => refill({ most: count });
  onFill?.(shown);
}

function showFrame(headline, findings) {
  document.title = `${report.subject} – Lightproof`;
  find("#subject").textContent = report.subject;
  find("#verdict").textContent = headline;
  find("#findings").append(...findings.map((text) => make("p", text)));
  find("#warnings").append(...report.warnings.map((text) => make("li", text)));
  find("#command").textContent = report.command;
  find("#provenance").textContent = `Lightproof ${report.program_version} on ${report.device}.` + (report.method
    ? ` The figures hold for ${report.size.join("×")}, since the method's grid and filters are sized in pixels.` +
      " It is an independent model that has not been checked against a running engine."
    : "");
}
