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
const badge = (word) => element("span", `badge ${word}`, word);
const candidate = (name, swatches) => element("span", `candidate ${swatches.get(name)}`, name);

/** Sentences put config keys and commands between backticks. */
const withCode = (sentence) =>
  sentence.split(/`([^`]+)`/).map((piece, at) => (at % 2 ? element("code", "", piece) : piece));

/** A cell with its column's title, which a phone shows beside it. */
function cell(kind, title, content) {
  const node = element("td", `${kind}-cell`, content);
  node.dataset.title = title;
  // Only a word too long for any column may be broken.
  node.classList.toggle("long", /\S{25}/.test(node.textContent));
  return node;
}
