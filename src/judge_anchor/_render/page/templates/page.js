// Without this script, the page shows every view and every row.
const FOLDED_ROWS = 5;
const chooser = document.getElementById("view");
const listings = document.querySelectorAll(".listing");
const collator = new Intl.Collator(undefined, { numeric: true });

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function save(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// What a saved chart or table needs in order to stand alone: its title, its rubric and its sides.
function namesOf(node) {
  const title = node.dataset.title ?? node.closest("details, section").querySelector("h2, h3").textContent;
  const about = node.closest("[data-about]")?.dataset.about ?? "";
  const file = `${title} ${about}`.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 100).replace(/-$/, "");
  return { title, about, file };
}

// A cell's text, and the small print under it.
function partsOf(cell) {
  const isSmall = (node) => node.tagName === "SMALL";
  const text = (nodes) => nodes.map((node) => node.textContent).join("").trim();
  const nodes = [...cell.childNodes];
  return [text(nodes.filter((node) => !isSmall(node))), text(nodes.filter(isSmall))];
}

const asNumber = (text) => text.replace("−", "-").replace(/^\+|^–$|,/g, "");

// A leading apostrophe keeps a spreadsheet from running text as a formula.
const asText = (text) => `"${(/^\s*[=+@-]/.test(text) ? "'" : "") + text.replaceAll('"', '""')}"`;

function asCsv(table, rows) {
  const columns = [...table.tHead.rows[0].cells].flatMap((heading, index) => {
    const name = heading.textContent;
    const cells = rows.map((row) => partsOf(row.cells[index]));
    const column = (title, value) => [asText(title), ...cells.map(value)];
    const hasDetail = cells.some(([, detail]) => detail);
    if (!heading.matches(".n")) {
      const details = hasDetail ? [column(`${name}, detail`, ([, detail]) => asText(detail))] : [];
      return [column(name, ([text]) => asText(text)), ...details];
    }
    const end = (side, place) =>
      column(`${name}, ${side}`, ([, interval]) => asNumber(interval.split(" to ")[place] ?? ""));
    return [column(name, ([text]) => asNumber(text)), ...(hasDetail ? ["lower", "upper"].map(end) : [])];
  });
  const { title, about } = namesOf(table);
  for (const [name, text] of Object.entries({ Table: title, About: about })) {
    if (text) columns.push([asText(name), ...rows.map(() => asText(text))]);
  }
  return "\ufeff" + columns[0].map((_, row) => columns.map((column) => column[row]).join() + "\r\n").join("");
}

// Tablesort takes the order from the largest down.
const size = (text) => parseFloat(asNumber(text.trim()).replace("<", ""));
const sizeOrLeast = (text) => (Number.isNaN(size(text)) ? -Number.MAX_VALUE : size(text));
Tablesort.extend("number", () => false, (a, b) => sizeOrLeast(b) - sizeOrLeast(a));
Tablesort.extend("text", () => false, (a, b) => collator.compare(b.trim(), a.trim()));

function addTools(table) {
  const rows = () => [...table.tBodies[0].rows];
  const kindOf = (row) => row.querySelector("[data-kind]")?.textContent;
  const kinds = [...new Set(rows().map(kindOf))].filter(Boolean);
  const search = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search this table" });
  const kind = element("select", { ariaLabel: "Show only" }, new Option("All", ""), ...kinds.map((k) => new Option(k)));
  const segmentOf = (row) => row.querySelector("[data-segment]")?.textContent;
  const segments = [...new Set(rows().map(segmentOf))].filter(Boolean).sort(collator.compare);
  const segment = element("select", { ariaLabel: "Segment" }, new Option("All segments", ""), ...segments.map((s) => new Option(s, s)));
  const count = element("span", { role: "status" });
  const filtered = element("p", { className: "note filtered" });
  const unfold = element("button");
  const download = element("button", {}, "Save as CSV");
  let shown = FOLDED_ROWS;

  function update() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    let found = 0;
    for (const row of rows()) {
      const text = words.length ? [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase() : "";
      row.hidden = !words.every((word) => text.includes(word)) || ![kindOf(row), ""].includes(kind.value);
      row.hidden ||= ![segmentOf(row), ""].includes(segment.value);
      row.classList.toggle("beyond-fold", !row.hidden && ++found > shown);
    }
    count.textContent = found < rows().length ? `${found} of ${rows().length} rows` : "";
    const filters = [kind.value, segment.value, search.value.trim()].filter(Boolean).join(", ");
    filtered.textContent = filters && `Filtered to ${filters}: ${found} of ${rows().length} rows.`;
    unfold.textContent = `Show all ${found} rows`;
    unfold.hidden = found <= shown;
  }

  for (const heading of table.tHead.rows[0].cells) heading.dataset.sortMethod = heading.matches(".n") ? "number" : "text";
  [...table.tHead.rows[0].cells].forEach((heading, index) => table.style.setProperty(`--h${index + 1}`, `"${CSS.escape(heading.textContent)}"`));
  new Tablesort(table);
  table.addEventListener("afterSort", update);
  search.oninput = kind.oninput = segment.oninput = update;
  unfold.onclick = () => {
    const first = table.querySelector(".beyond-fold");
    shown = Infinity;
    update();
    first.tabIndex = -1;
    first.focus();
  };
  download.onclick = () => save(`${namesOf(table).file}.csv`, "text/csv", asCsv(table, rows().filter((row) => !row.hidden)));
  const tools = element("div", { className: "tools" }, unfold, download);
  if (rows().length > shown) {
    const lists = [kinds.length && kind, segments.length > 1 && segments.length < rows().length && segment];
    tools.append(search, ...lists.filter(Boolean), count);
  }
  table.parentElement.after(filtered, tools);
  update();
}

// The saved picture has a white ground, its title above it, and its legend or caption below.
function asSvg(figure) {
  const chart = figure.querySelector("[role=img] svg").cloneNode(true);
  const { width, height } = chart.viewBox.baseVal;
  const add = (tag, attributes, text = "") => {
    const made = chart.appendChild(document.createElementNS(chart.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.textContent = text;
    return made;
  };
  const linesOf = (text, length) => text.replace(/\s+/g, " ").trim().match(new RegExp(`\\S.{0,${length}}(?= |$)|\\S{1,${length}}`, "gu")) ?? [];
  const { title, about } = namesOf(figure);
  const above = [...linesOf(title, 48).map((line) => [line, 13, "bold"]), ...linesOf(about, 62).map((line) => [line, 11, "normal"])];
  const top = -16 * above.length - 8;
  above.forEach(([line, size, weight], place) => add("text", { x: 8, y: top + 18 + 16 * place, "font-size": size, "font-weight": weight }, line));
  let bottom = height + 4;
  for (const entry of figure.querySelectorAll(".legend li")) {
    add("g", { transform: `translate(8 ${bottom})` }).append(entry.querySelector("svg").cloneNode(true));
    add("text", { x: 50, y: bottom + 10, "font-size": 9 }, entry.querySelector("span").textContent);
    bottom += 16;
  }
  const caption = [...figure.querySelector("figcaption").childNodes].filter((node) => node.tagName !== "UL");
  for (const line of linesOf(caption.map((node) => node.textContent).join(""), 84)) add("text", { x: 8, y: (bottom += 12) - 3, "font-size": 9 }, line);
  const total = bottom + 4 - top;
  chart.prepend(add("rect", { y: top, width, height: total, fill: "white" }));
  chart.setAttribute("viewBox", `0 ${top} ${width} ${total}`);
  chart.setAttribute("height", `${total}pt`);
  return new XMLSerializer().serializeToString(chart);
}

function stackTables() {
  for (const table of listings) table.classList.toggle("stacked", table.querySelector(".text") !== null);
  const tooWide = [...listings].filter((table) => table.offsetWidth > table.parentElement.clientWidth);
  for (const table of tooWide) table.classList.add("stacked");
}

function showView() {
  if (chooser) {
    const wanted = location.hash.slice(1);
    chooser.value = [...chooser.options].some((option) => option.value === wanted) ? wanted : "1";
    for (const part of document.querySelectorAll("[data-views]")) {
      part.hidden = !part.dataset.views.split(" ").includes(chooser.value);
    }
  }
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${chooser?.value}` ? "page" : null;
  stackTables();
}

document.querySelectorAll("table").forEach(addTools);
for (const figure of document.querySelectorAll("figure")) {
  const onclick = () => save(`${namesOf(figure).file}.svg`, "image/svg+xml", asSvg(figure));
  figure.append(element("div", { className: "tools" }, element("button", { onclick }, "Save as SVG")));
}
if (chooser) {
  chooser.parentElement.hidden = false;
  chooser.addEventListener("change", () => (location.hash = chooser.value));
  addEventListener("hashchange", () => {
    showView();
    scrollTo(0, 0);
  });
}
addEventListener("resize", stackTables);
addEventListener("toggle", stackTables, true);
matchMedia("print").addEventListener("change", stackTables);
showView();
