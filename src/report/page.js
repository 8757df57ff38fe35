// Lays out the page's content. Every string becomes a text node, so that no label is ever markup.
const content = JSON.parse(document.getElementById("content").textContent);
const find = (selector) => document.querySelector(selector);
const ROWS_AT_ONCE = 50;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// Four digits, and more where a column's values differ only far down.
function formatter(cells) {
  const numbers = cells.filter((cell) => typeof cell === "number");
  const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
  const extra = high > low ? Math.log10(Math.max(-low, high) / (high - low)) : 0;
  const digits = Math.min(Math.max(3 + Math.floor(extra), 4), 15);
  const whole = numbers.every(Number.isInteger);
  return (cell) => {
    if (typeof cell !== "number") return cell ?? "";
    return whole || cell === 0 || Math.abs(cell) >= 10 ** digits ? Math.round(cell).toLocaleString("en") : cell.toPrecision(digits);
  };
}

function showTable({ note, columns }) {
  const labels = columns[0].cells.map((label) => label.toLowerCase());
  const formats = columns.map((column) => formatter(column.cells));
  const order = labels.map((_, row) => row);
  let shown = ROWS_AT_ONCE;

  function draw() {
    const wanted = find("input").value.trim().normalize().toLowerCase();
    const rows = order.filter((row) => labels[row].includes(wanted));
    const line = (row) => element("tr", ...columns.map((column, j) => element("td", formats[j](column.cells[row]))));
    find("tbody").replaceChildren(...rows.slice(0, shown).map(line));
    find("#count").textContent = `${Math.min(shown, rows.length)} of ${rows.length.toLocaleString("en")}`;
    find("#more").hidden = rows.length <= shown;
  }

  // Empty cells go last either way.
  function sortBy(heading, cells, isText) {
    const before = heading.getAttribute("aria-sort");
    const sign = (before ? before === "descending" : isText) ? 1 : -1;
    const collator = new Intl.Collator(undefined, { numeric: true });
    const value = (row) => ({ inf: Infinity, "-inf": -Infinity })[cells[row]] ?? cells[row];
    const compare = (a, b) => (isText ? collator.compare(cells[a], cells[b]) : value(a) - value(b) || 0);
    order.sort((a, b) => (cells[a] === null) - (cells[b] === null) || sign * compare(a, b));
    find("th[aria-sort]")?.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    draw();
  }

  columns.forEach(({ name, cells }, j) => {
    const heading = element("th", element("button", name));
    heading.addEventListener("click", () => sortBy(heading, cells, j === 0));
    find("thead tr").append(heading);
  });
  find("#note").textContent = note;
  find("input").addEventListener("input", draw);
  find("#more").addEventListener("click", () => {
    shown *= 4;
    draw();
  });
  draw();
}

if (content.table) {
  document.title = find("h1").textContent = content.title;
  for (const { title, text } of content.sections) {
    find("#sections").append(element("section", element("h2", title), ...text.map((one) => element("p", one))));
  }
  find("pre").textContent = content.account;
  showTable(content.table);
} else {
  document.querySelectorAll(".report").forEach((part) => part.remove());
}

// Every figure takes its place before any is drawn, since a chart measures its width.
const places = content.charts.map(({ name, title, caption }) => {
  const place = Object.assign(element("div"), { className: "chart", id: `chart-${name}` });
  find("#charts").append(element("figure", element("figcaption", element("h2", title), element("p", caption)), place));
  return place;
});
// With `ast`, Vega interprets its expressions, and the page can forbid eval.
const options = { actions: false, renderer: "svg", ast: true };
await Promise.all(places.map((place, j) => window.vegaEmbed(place, content.charts[j].specification, options)));
document.body.dataset.drawn = places.length;
