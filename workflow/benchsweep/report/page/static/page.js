// Wires the page up.

const explorers = new Map([...document.querySelectorAll(".explorer")].map((it) => [`#${it.id}`, new Explorer(it)]));

// A count or a candidate's name leads to its rows.
for (const link of document.querySelectorAll("a[data-query]")) {
  link.addEventListener("click", () => explorers.get(link.hash).ask(link.dataset.query));
}

const enlarged = document.querySelector("dialog");
enlarged.addEventListener("click", () => enlarged.close());
for (const canvas of document.querySelectorAll("button.canvas:has(img)")) {
  canvas.addEventListener("click", () => {
    enlarged.querySelector("div").replaceChildren(canvas.querySelector("img").cloneNode());
    enlarged.showModal();
  });
}

// Paper cannot be unfolded, so folds open for printing, and close again afterwards.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details:not([open])")];
  const setOpen = (open) => closed.forEach((fold) => (fold.open = open));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
});
