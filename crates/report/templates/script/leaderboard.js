// Sorts and filters the ranking, which is complete without this script, and follows the scans that are under way.

const POLL_MS = 1000;

function enhance(table) {
  const rows = [...table.tBodies[0].rows];
  const headings = [...table.tHead.querySelectorAll("[data-first]")];
  const collator = new Intl.Collator("en", { numeric: true });

  const find = document.getElementById("find");
  const nameOf = (heading) => heading.textContent.toLowerCase();

  function keepInAddress() {
    const heading = table.querySelector("[aria-sort]");
    const view = new URLSearchParams({ sort: nameOf(heading), order: heading.getAttribute("aria-sort"), search: find.value });
    history.replaceState(null, "", `#${view}`);
  }

  function sortBy(heading, direction) {
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction);
    const value = (row) => row.cells[heading.cellIndex]?.dataset.value;
    const sign = direction === "ascending" ? 1 : -1;
    const sorted = rows.filter(value).sort((a, b) => sign * collator.compare(value(a), value(b)));
    // A project that failed has no figures, and stays last either way.
    table.tBodies[0].append(...sorted, ...rows.filter((row) => !value(row)));
  }

  for (const heading of headings) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.addEventListener("click", () => {
      const opposite = { ascending: "descending", descending: "ascending" };
      sortBy(heading, opposite[heading.getAttribute("aria-sort")] ?? heading.dataset.first);
      keepInAddress();
    });
    heading.append(button);
  }

  function filter() {
    const wanted = find.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.cells[1].dataset.name.toLowerCase().includes(wanted);
    const shown = rows.filter((row) => !row.hidden).length;
    document.getElementById("shown").textContent = wanted ? `${shown} of ${rows.length} projects match.` : "";
  }

  find.hidden = false;
  find.addEventListener("input", () => {
    filter();
    keepInAddress();
  });
  const view = new URLSearchParams(location.hash.slice(1));
  const sorted = headings.find((heading) => nameOf(heading) === view.get("sort"));
  if (sorted) sortBy(sorted, view.get("order") === "ascending" ? "ascending" : "descending");
  find.value = view.get("search") ?? "";
  filter();
}

async function follow(job) {
  const status = await fetch(`${job.querySelector("a").href}/status`).then((response) => response.json()).catch(() => null);
  // A reload would take away an address that is being typed.
  if (status?.report && !document.getElementById("url").value) return location.reload();
  job.querySelector("span").textContent = status?.message ?? "The server does not answer.";
  job.classList.toggle("failure", status?.stage === "failed");
  if (status?.report || status?.stage === "failed") job.querySelector("b").remove();
  else setTimeout(follow, POLL_MS, job);
}

document.querySelectorAll("#ranking").forEach(enhance);
document.querySelectorAll("[data-under-way]").forEach(follow);
