// A click on a heading sorts the games by that column, and another turns the order round.
const body = document.querySelector("#games tbody");
const headings = [...document.querySelectorAll("#games thead th")];
const collator = new Intl.Collator("en", { numeric: true });
headings.forEach((heading, column) => {
  heading.querySelector("button").addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const isNumber = heading.classList.contains("number");
    const compare = isNumber ? (a, b) => a.replaceAll(",", "") - b.replaceAll(",", "") : collator.compare;
    const rows = [...body.rows].map((row) => [row.cells[column].textContent, row]);
    // Empty cells come last either way.
    rows.sort(([a], [b]) => (a && b ? sign * compare(a, b) : !a - !b));
    body.replaceChildren();
    for (const [, row] of rows) body.append(row);
    for (const each of headings) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  });
});
