// The rankings behind the winners. An entry is one candidate in one row's ranking.

const MOST_PICKED = 6;

class Rankings {
  static async unpack(base64, swatches) {
    const binary = atob(base64);
    const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return Object.assign(new Rankings(), await new Response(stream).json(), { swatches });
  }

  entriesOf(row) {
    const start = this.starts[row];
    return Array.from({ length: this.starts[row + 1] - start }, (_, at) => start + at);
  }

  /** What the filter looks in. */
  get searched() {
    return [this.columns.candidate, this.columns.standing, ...this.parameters];
  }

  /** The codes of the candidates that the terms pick: one, or a few that share `name=value`. */
  picked(terms) {
    const { candidate } = this.columns;
    const names = candidate.texts.map((text) => text.toLowerCase());
    const whole = terms.find(({ column, text }) => !column && text && names.includes(text));
    if (whole) return [names.indexOf(whole.text)];
    const tests = terms
      .map((term) => termTest(term, term.column ? [candidate, ...this.parameters] : [candidate]))
      .filter((test) => test.isPossible);
    if (!tests.length) return [];
    const codes = new Set(candidate.codes.filter((_, entry) => tests.every((test) => test(entry))));
    const isExact = terms.some(({ column }) => this.parameters.includes(column));
    return codes.size <= (isExact ? MOST_PICKED : 1) ? [...codes].sort((a, b) => a - b) : [];
  }

  /** One candidate's results, as further columns for the table of winners. */
  columnsOf(code, isBrief) {
    const { candidate, standing, setting, value, ratio } = this.columns;
    const own = this.beyond.map((_, row) =>
      this.entriesOf(row).find((entry) => candidate.codes[entry] === code),
    );
    const name = candidate.texts[code];
    return (isBrief ? [standing, ratio] : [standing, setting, value, ratio])
      .filter(({ texts }) => texts.length > 1)
      .map((column) => ({
        ...column,
        title: column === standing ? name : `its ${column.title}`,
        codes: own.map((entry) => column.codes[entry] ?? 0),
        isPicked: true,
      }));
  }

  /** What an opened row shows. */
  details(row) {
    const entries = this.entriesOf(row).map((at) => {
      const texts = Object.entries(this.columns).map(([name, it]) => [name, textAt(it, at)]);
      return { ...Object.fromEntries(texts), at };
    });
    const overall = textAt(this.notes, row);
    const remarked = entries.filter(({ note }) => !overall.includes(note));
    const notes = [
      overall,
      ...remarked.map((entry) => `${entry.candidate}: ${entry.note}`),
      this.beyond[row] && `ranking.parquet has ${this.beyond[row]} more.`,
    ].filter(Boolean);
    return [
      element("div", "scroll", this.table(entries)),
      element("div", "", ...notes.map((note) => element("p", "aside", ...withCode(note)))),
    ];
  }

  table(entries) {
    const interval = (name) => (entry) => {
      const [low, high] = [entry[`${name}_low`], entry[`${name}_high`]];
      return low === high ? (this.tight[name][entry.at] ?? "") : `${low} to ${high}`;
    };
    const columns = [
      ["#", "rank", (entry) => entry.rank],
      ["candidate", "candidate", (entry) => candidate(entry.candidate, this.swatches)],
      ["standing", "badge", (entry) => badge(entry.standing)],
      [this.columns.setting.title, "text", (entry) => entry.setting],
      [this.columns.value.title, "number", (entry) => entry.value],
      ["95% interval", "interval", interval("value")],
      ["ratio", "number", (entry) => entry.ratio],
      ["ratio interval", "interval", interval("ratio")],
      ["", "plot", intervalDrawer(entries, this.swatches)],
      ["vs baseline", "number", (entry) => entry.vs_baseline],
    ].filter(([, , content]) => entries.some(content));
    const header = columns.map(([title, kind]) => element("th", `${kind}-cell`, title));
    const cells = (entry) => columns.map(([title, kind, content]) => cell(kind, title, content(entry)));
    const rows = entries.map((entry) => element("tr", "", ...cells(entry)));
    const head = element("thead", "", element("tr", "", ...header));
    return element("table", "ranking", head, element("tbody", "", ...rows));
  }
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
