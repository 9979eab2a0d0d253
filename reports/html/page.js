"use strict";

const FILTER_FROM_ROWS = 9;

function compareCells(a, b) {
  if (a.dataset.value || b.dataset.value)
    return (a.dataset.value || -1) - (b.dataset.value || -1);
  return a.textContent.localeCompare(b.textContent, undefined, {numeric: true});
}

function sortBy(table, heading) {
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : heading.classList.contains("n");
  const column = heading.cellIndex;
  const rows = [...table.tBodies[0].rows];
  rows.sort((a, b) => compareCells(a.cells[column], b.cells[column]) * (descending ? -1 : 1));
  table.tBodies[0].append(...rows);
  for (const other of heading.parentNode.cells)
    other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

function addFilter(table) {
  const input = document.createElement("input");
  input.type = "search";
  input.placeholder = input.ariaLabel = "Filter rows";
  input.addEventListener("input", () => {
    const wanted = input.value.toLowerCase();
    for (const row of table.tBodies[0].rows)
      row.hidden = ![...row.cells].some(cell => cell.textContent.toLowerCase().includes(wanted));
  });
  table.parentNode.before(input);
}

for (const table of document.querySelectorAll(".table table")) {
  for (const heading of table.tHead.rows[0].cells) {
    heading.tabIndex = 0;
    heading.addEventListener("click", () => sortBy(table, heading));
    heading.addEventListener("keydown", event => {
      if (event.key === "Enter")
        sortBy(table, heading);
    });
  }
  if (table.tBodies[0].rows.length >= FILTER_FROM_ROWS)
    addFilter(table);
}
