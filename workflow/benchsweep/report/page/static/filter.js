// The filter's language: words, "quoted phrases", and column=value as the page prints it.

const WORD = /^(?:[^\s"]|"[^"]*"?)*/;

/** The longest value of `column` that `rest` starts with. It needs no quotes for its spaces. */
function knownValue(column, rest) {
  const whole = (text) => rest.startsWith(text) && /^(,?\s|$)/.test(rest.slice(text.length));
  const found = column.texts.map((text) => text.toLowerCase()).filter((text) => text && whole(text));
  return found.sort((a, b) => b.length - a.length)[0];
}

/** Each term has the `text` to find, and the `column` that it names, if it names one. */
function parseQuery(query, columns) {
  const terms = [];
  let rest = query.toLowerCase().trim();
  while (rest) {
    const after = ({ title }) => rest.slice(title.length).match(/^\s*=\s*/);
    const column = columns.find((it) => rest.startsWith(it.title.toLowerCase()) && it.title && after(it));
    if (column) rest = rest.slice(column.title.length + after(column)[0].length);
    const known = column && knownValue(column, rest);
    const word = known ?? rest.match(WORD)[0];
    terms.push({ column, text: known ?? word.replaceAll('"', "") });
    rest = rest.slice(word.length).replace(/^,?\s*/, "");
  }
  return terms;
}

/** Whether a row of `columns` holds the term: exactly, where it names a column. */
function termTest({ column, text }, columns) {
  const isKind = (own) => column.kind === "badge" && own.startsWith(`${text} (`);
  const holds = (own) => (column && text ? own === text || isKind(own) : own.includes(text));
  const hits = columns
    .filter((each) => !column || each === column)
    .map(({ texts, codes }) => ({ hit: texts.map((own) => holds(own.toLowerCase())), codes }))
    .filter(({ hit }) => hit.includes(true));
  const test = (row) => hits.some(({ hit, codes }) => hit[codes[row]]);
  test.isPossible = hits.length > 0;
  return test;
}
