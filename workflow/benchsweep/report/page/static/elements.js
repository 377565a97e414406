"use strict";
// Text from the data is only ever added as text nodes.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** A column holds each distinct text once, in order, and a code for each row. */
const textAt = (column, row) => column.texts[column.codes[row]];
const badge = (words) => element("span", `badge ${words.split(" ")[0]}`, words);
const candidate = (name, swatches) => element("span", `candidate ${swatches.get(name)}`, ...breakable(name));

/** Only a word too long for any column may be broken, and by choice after a separator. */
const isLong = (text) => /\S{25}/.test(text);
const separated = (text) => text.split(/(?<=[_/:,])/).flatMap((piece) => [piece, element("wbr")]);
const breakable = (text) => (isLong(text) ? separated(text) : [text]);

/** Sentences put config keys and commands between backticks. */
const withCode = (sentence) =>
  sentence.split(/(?<![^\s(])`([^`]+)`/).map((piece, at) => (at % 2 ? element("code", "", piece) : piece));

/** A cell with its column's title, which a phone shows beside it. */
function cell(kind, title, content) {
  const node = element("td", `${kind}-cell`, ...(typeof content === "string" ? breakable(content) : [content]));
  node.dataset.title = title;
  node.classList.toggle("long", isLong(node.textContent));
  return node;
}
