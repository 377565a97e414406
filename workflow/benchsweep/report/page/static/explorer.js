// A table that is sorted, filtered and opened.

const MORE_ROWS = 400;

class Explorer {
  constructor(root) {
    const data = JSON.parse(root.querySelector("script").textContent);
    this.root = root;
    this.own = this.columns = data.columns;
    this.fixed = data.fixed;
    this.page = data.page;
    this.packed = data.rankings;
    this.swatches = new Map(Object.entries(data.swatches));
    this.body = root.querySelector("tbody");
    this.search = root.querySelector("input");
    this.choices = [...root.querySelectorAll("select")];
    this.more = root.querySelector(".more");
    this.otherParts = root.querySelector(".other-parts");
    this.order = this.own[0].codes.map((_, row) => row);
    this.opened = new Set();
    this.picked = "";

    const controls = root.querySelector(".controls");
    controls.addEventListener("input", () => this.filter());
    controls.hidden = this.order.length < 2;
    this.more.addEventListener("click", () => this.showMore());
    this.otherParts.addEventListener("click", () => this.filter(true).then(() => this.search.focus()));
    this.drawHeader();
    this.filter();
    if (this.order.length === 1) this.body.firstChild.click();
  }

  async unpack() {
    this.rankings = await (this.unpacking ??= Rankings.unpack(this.packed, this.swatches));
  }

  /** Shows just the rows that `query` finds. */
  async ask(query) {
    for (const choice of this.choices) choice.value = "";
    this.search.value = query;
    await this.filter();
    this.search.focus({ preventScroll: true });
  }

  async filter(inEveryPart = false) {
    if (this.packed && this.search.value && !this.rankings) await this.unpack();
    const known = [...this.own, ...this.fixed];
    const terms = parseQuery(this.search.value, [...known, ...(this.rankings?.searched ?? [])]);
    for (const { selectedOptions, value, dataset } of this.choices) {
      const text = selectedOptions[0].text.toLowerCase();
      if (value) terms.push({ column: this.own[dataset.column], text });
    }
    const tests = terms.map((term) => ({
      ofRow: termTest(term, term.column ? known : this.own),
      ofEntry: termTest(term, this.rankings?.searched ?? []),
    }));
    const matches = (row) => {
      const open = tests.filter(({ ofRow }) => !ofRow(row));
      const holdsAll = (entry) => open.every(({ ofEntry }) => ofEntry(entry));
      return !open.length || this.rankings?.entriesOf(row).some(holdsAll);
    };
    const found = this.order.filter(matches);
    const part = inEveryPart ? undefined : this.partToCount(terms);
    this.matching = new Set(part ? found.filter((row) => part.codes[row] === 1) : found);
    const others = found.length - this.matching.size;
    this.otherParts.hidden = !others;
    this.otherParts.textContent = `That is in ${part?.texts[1]}. Show ${others} more in other parts`;
    const spelt = terms.map(({ column, text }) => (column ? `${column.title}=${text}` : text));
    this.root.querySelector(".printed").textContent = terms.length ? `Only: ${spelt.join(" ")}` : "";
    this.pick(this.rankings?.picked(terms) ?? []);
    this.refresh();
  }

  /** The headline counts one part's verdicts, so a search for a verdict does too. */
  partToCount(terms) {
    const [verdict, part] = ["verdict", "part"].map((it) => this.own.find(({ title }) => title === it));
    const names = (column) => terms.some((term) => termTest(term, [column]).isPossible);
    return verdict && part && names(verdict) && !names(part) ? part : undefined;
  }

  /** Puts the own results of these candidates beside the leaders'. */
  pick(codes) {
    if (codes.join() === this.picked) return;
    this.picked = codes.join();
    const extra = codes.flatMap((code) => this.rankings.columnsOf(code, codes.length > 1));
    const place = Math.max(0, this.own.findIndex(({ kind }) => kind === "candidate"));
    this.columns = [...this.own.slice(0, place), ...extra, ...this.own.slice(place)];
    this.drawHeader();
  }

  drawHeader() {
    const headers = this.columns.map((column) => {
      const header = element("th", `${column.kind}-cell`, element("button", "", ...separated(column.title)));
      header.scope = "col";
      header.classList.toggle("picked", Boolean(column.isPicked));
      if (column === this.sorted) header.setAttribute("aria-sort", this.direction);
      header.addEventListener("click", () => this.sortBy(column, header));
      return header;
    });
    this.root.querySelector("thead tr").replaceChildren(...headers);
  }

  /** The sort is stable, so the column sorted before breaks ties. Empty cells stay last. */
  sortBy(column, header) {
    const descending = header.getAttribute("aria-sort") === "ascending";
    [this.sorted, this.direction] = [column, descending ? "descending" : "ascending"];
    for (const other of header.parentNode.children) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", this.direction);
    const { codes, texts } = column;
    const key = (row) => (descending ? -codes[row] : codes[row] || texts.length);
    this.order.sort((a, b) => key(a) - key(b));
    this.refresh();
  }

  refresh() {
    this.rows = this.order.filter((row) => this.matching.has(row));
    this.shown = 0;
    this.body.replaceChildren();
    this.root.querySelector(".tall").scrollTop = 0;
    this.show(this.page);
  }

  showMore() {
    const last = this.body.lastChild;
    this.show(MORE_ROWS);
    last.nextSibling.focus();
  }

  show(more) {
    const end = Math.min(this.shown + more, this.rows.length);
    for (; this.shown < end; this.shown++) {
      const row = this.rows[this.shown];
      const line = this.body.appendChild(this.rowElement(row, this.rows[this.shown - 1]));
      if (this.opened.has(row)) this.open(line, row);
    }
    const counts = [end, this.rows.length, this.order.length];
    const [shown, matching, all] = counts.map((number) => number.toLocaleString("en"));
    const rows = `${all} ${all === "1" ? "row" : "rows"}`;
    const whole = matching === all ? rows : `${matching} of ${rows} match`;
    this.more.hidden = shown === matching;
    const status = this.more.hidden ? whole : `${whole}; the first ${shown} are shown`;
    this.root.querySelector(".shown").textContent = `${status}.`;
  }

  rowElement(row, above) {
    const repeats = this.columns.every(({ is_key, codes }) => !is_key || codes[row] === codes[above]);
    const cells = this.columns.map((column) => {
      const text = textAt(column, row);
      const draw = text && { candidate, badge }[column.kind];
      const node = cell(column.kind, column.title, draw ? draw(text, this.swatches) : text);
      node.classList.toggle("repeated", repeats && column.is_key);
      node.classList.toggle("picked", Boolean(column.isPicked));
      return node;
    });
    const line = element("tr", "", ...cells);
    line.tabIndex = this.packed ? 0 : -1;
    if (this.packed) {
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
    await this.unpack();
    if (this.opened.delete(row)) {
      line.setAttribute("aria-expanded", "false");
      line.nextElementSibling?.remove();
    } else {
      this.opened.add(row);
      this.open(line, row);
      // The table scrolls by itself, and a ranking below its edge would open unseen.
      for (const each of [line.nextSibling, line]) each.scrollIntoView({ block: "nearest" });
    }
  }

  open(line, row) {
    const details = element("td", "", ...this.rankings.details(row));
    details.colSpan = this.columns.length;
    line.setAttribute("aria-expanded", "true");
    line.after(element("tr", "opened", details));
  }
}
