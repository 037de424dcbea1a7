// Each long table shows its first rows, or those that its filter finds. Without scripts it shows them all.
for (const filter of document.querySelectorAll("input[data-first]")) {
  const section = filter.closest("section");
  const rows = [...section.querySelectorAll("tbody tr")];
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
  const more = section.querySelector(".more");
  let most = Number(filter.dataset.first);

  const show = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    let found = 0;
    rows.forEach((row, index) => {
      row.hidden = !words.every((word) => texts[index].includes(word)) || ++found > most;
    });
    more.hidden = found <= most;
    more.textContent = `Show all ${found.toLocaleString("en")}`;
  };
  filter.addEventListener("input", show);
  more.addEventListener("click", () => {
    most = Infinity;
    show();
  });
  filter.hidden = false;
  show();
}

// A period opens to its tests.
const periodFilter = document.querySelector("#period-tests input");
for (const cell of periodFilter ? document.querySelectorAll("#periods tbody td:first-child") : []) {
  const link = Object.assign(document.createElement("a"), { href: "#period-tests", textContent: cell.textContent });
  link.addEventListener("click", () => {
    periodFilter.value = link.textContent;
    periodFilter.dispatchEvent(new Event("input"));
  });
  cell.replaceChildren(link);
}
