"use strict";
// Sorts, filters and opens the tables. Text from the data is only ever added as text nodes.

const MORE_ROWS = 400;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const textAt = (column, row) => column.texts[column.codes[row]];
const badge = (word) => element("span", `badge ${word}`, word);
const candidate = (name, swatches) => element("span", `candidate ${swatches.get(name)}`, name);

// Filtering

/** A test of a row for each word of the query. `size=64` asks for that value in that column. */
function queryTests(query, columns) {
  const words = query.toLowerCase().match(/(?:[^\s"]|"[^"]*"?)+/g) ?? [];
  return words.map((quoted) => {
    const word = quoted.replaceAll('"', "");
    const named = columns.find((column) => word.startsWith(`${column.title.toLowerCase()}=`));
    const wanted = named ? word.slice(named.title.length + 1) : word;
    const matches = (text) => (named && wanted ? text === wanted : text.includes(wanted));
    const hits = (named ? [named] : columns).map(({ texts, codes }) => {
      const hit = texts.map((text) => matches(text.toLowerCase()));
      return (row) => hit[codes[row]];
    });
    return (row) => hits.some((hit) => hit(row));
  });
}

// Rankings

async function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/** Draws a ratio and its interval on a logarithmic scale that all of `entries` share. */
function intervalDrawer(entries, swatches) {
  const logarithm = (text) => Math.log(parseFloat(text.replaceAll(",", "")));
  const all = entries.flatMap((entry) => [entry.ratio_low, entry.ratio, entry.ratio_high]);
  const known = all.map(logarithm).filter(Number.isFinite);
  const [least, most] = [Math.min(0, ...known), Math.max(Math.log(1.1), ...known)];
  const place = (text) => (100 * (logarithm(text) - least)) / (most - least);
  const mark = (tag, from, to) => {
    const node = element(tag);
    node.style.left = `${place(from)}%`;
    if (to) node.style.width = `${place(to) - place(from)}%`;
    return node;
  };
  return (entry) => {
    const plot = element("div", `interval ${swatches.get(entry.candidate)}`, mark("u", "1"));
    if (entry.ratio_low) plot.append(mark("i", entry.ratio_low, entry.ratio_high));
    if (entry.ratio) plot.append(mark("b", entry.ratio));
    return plot;
  };
}

function rankingTable(entries, titles, swatches) {
  const span = (low, high) => (low === high ? "" : `${low} to ${high}`);
  const columns = [
    ["#", "number", (entry) => entry.rank],
    ["candidate", "", (entry) => candidate(entry.candidate, swatches)],
    ["standing", "", (entry) => badge(entry.standing)],
    [titles.setting.title, "", (entry) => entry.setting],
    [titles.value.title, "number", (entry) => entry.value],
    ["95% interval", "aside", (entry) => span(entry.value_low, entry.value_high)],
    ["ratio", "number", (entry) => entry.ratio],
    ["ratio interval", "aside", (entry) => span(entry.ratio_low, entry.ratio_high)],
    ["", "", intervalDrawer(entries, swatches)],
    ["vs baseline", "number", (entry) => entry.vs_baseline],
  ].filter(([, , content]) => entries.some(content));
  const header = columns.map(([title, kind]) => element("th", kind, title));
  const cells = (entry) => columns.map(([, kind, content]) => element("td", kind, content(entry)));
  const head = element("thead", "", element("tr", "", ...header));
  const rows = entries.map((entry) => element("tr", "", ...cells(entry)));
  return element("table", "ranking", head, element("tbody", "", ...rows));
}

function rankingOf(row, rankings, swatches) {
  const entries = [];
  for (let at = rankings.starts[row]; at < rankings.starts[row + 1]; at++) {
    const texts = Object.entries(rankings.columns).map(([name, coded]) => [name, textAt(coded, at)]);
    entries.push(Object.fromEntries(texts));
  }
  const beyond = rankings.beyond[row];
  const overall = textAt(rankings.notes, row);
  const remarked = entries.filter(({ note }) => !overall.includes(note));
  const notes = [
    overall,
    ...remarked.map((entry) => `${entry.candidate}: ${entry.note}`),
    beyond && `ranking.parquet has ${beyond} more.`,
  ].filter(Boolean);
  return [
    element("div", "scroll", rankingTable(entries, rankings.columns, swatches)),
    element("div", "", ...notes.map((note) => element("p", "aside", note))),
  ];
}

// The table

class Explorer {
  constructor(section) {
    const data = JSON.parse(section.querySelector("script").textContent);
    this.section = section;
    this.columns = data.columns;
    this.page = data.page;
    this.packedRankings = data.rankings;
    this.swatches = new Map(Object.entries(data.swatches));
    this.body = section.querySelector("tbody");
    this.search = section.querySelector("input");
    this.choices = [...section.querySelectorAll("select")];
    this.more = section.querySelector(".paging button");
    this.headers = [...section.querySelectorAll("th")];
    this.order = this.columns[0].codes.map((_, row) => row);

    this.headers.forEach((header, place) => {
      header.replaceChildren(element("button", "", ...header.childNodes));
      header.addEventListener("click", () => this.sortBy(place));
    });
    const controls = section.querySelector(".controls");
    controls.addEventListener("input", () => this.refresh());
    controls.hidden = false;
    this.more.addEventListener("click", () => this.show(MORE_ROWS));
    this.refresh();
    if (this.order.length === 1) this.body.firstChild.click();
  }

  /** The sort is stable, so the column sorted before breaks ties. Empty cells stay last. */
  sortBy(place) {
    const descending = this.headers[place].getAttribute("aria-sort") === "ascending";
    for (const header of this.headers) header.removeAttribute("aria-sort");
    this.headers[place].setAttribute("aria-sort", descending ? "descending" : "ascending");
    const { codes, texts } = this.columns[place];
    const key = (row) => (descending ? -codes[row] : codes[row] || texts.length);
    this.order.sort((a, b) => key(a) - key(b));
    this.refresh();
  }

  refresh() {
    const tests = queryTests(this.search.value, this.columns);
    for (const choice of this.choices.filter(({ value }) => value)) {
      const { codes } = this.columns.find(({ title }) => title === choice.dataset.column);
      const wanted = Number(choice.value);
      tests.push((row) => codes[row] === wanted);
    }
    this.matching = this.order.filter((row) => tests.every((test) => test(row)));
    this.shown = 0;
    this.body.replaceChildren();
    this.section.querySelector(".tall").scrollTop = 0;
    this.show(this.page);
  }

  show(more) {
    const end = Math.min(this.shown + more, this.matching.length);
    for (; this.shown < end; this.shown++) {
      this.body.append(this.rowElement(this.matching[this.shown], this.matching[this.shown - 1]));
    }
    const counts = [end, this.matching.length, this.order.length];
    const [shown, matching, all] = counts.map((number) => number.toLocaleString("en"));
    const rows = `${all} ${all === "1" ? "row" : "rows"}`;
    const whole = matching === all ? rows : `${matching} of ${rows} match`;
    this.more.hidden = shown === matching;
    const status = this.more.hidden ? whole : `${whole}; the first ${shown} are shown`;
    this.section.querySelector(".shown").textContent = `${status}.`;
  }

  rowElement(row, above) {
    const repeats = this.columns.every(({ is_key, codes }) => !is_key || codes[row] === codes[above]);
    const cells = this.columns.map((column) => {
      const text = textAt(column, row);
      const draw = text && { candidate, badge }[column.kind];
      const cell = element("td", `${column.kind}-cell`, draw ? draw(text, this.swatches) : text);
      cell.classList.toggle("repeated", repeats && column.is_key);
      cell.dataset.title = column.title;
      if (column.kind === "brief") cell.title = text;
      return cell;
    });
    const line = element("tr", "", ...cells);
    if (this.packedRankings) {
      line.tabIndex = 0;
      line.setAttribute("aria-expanded", "false");
      line.addEventListener("click", () => this.toggle(line, row));
      line.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        this.toggle(line, row);
      });
    }
    return line;
  }

  async toggle(line, row) {
    const rankings = await (this.rankings ??= unpack(this.packedRankings));
    const opening = line.getAttribute("aria-expanded") === "false";
    line.setAttribute("aria-expanded", String(opening));
    if (opening) {
      const cell = element("td", "", ...rankingOf(row, rankings, this.swatches));
      cell.colSpan = this.columns.length;
      line.after(element("tr", "opened", cell));
    } else {
      line.nextElementSibling?.remove();
    }
  }
}

for (const section of document.querySelectorAll(".explorer")) new Explorer(section);

// Paper cannot be unfolded, so folds open for printing, and close again afterwards.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details:not([open])")];
  const setOpen = (open) => closed.forEach((fold) => (fold.open = open));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
});
