// The list of findings: filters them, groups them by file, and keeps the filters and the open finding in the address.

const FILES_A_PAGE = 25;
const FINDINGS_A_PAGE = 50;
/** Files start open until they show this many findings. */
const OPEN_FINDINGS = 24;

const findings = data.rows.map((row) => new Finding(row));
const [form, files, matches, expand] = ["filters", "files", "matches", "expand"].map((id) => document.getElementById(id));
const chosen = () => new URLSearchParams(new FormData(form));
const defaults = chosen().toString();
let lowerTexts;
let expanded = false;
/** The finding that the reader opened last, or that the address names. */
let current;

/** Tests for every word of a search. Each distinct text is searched once, however many findings share it. */
function searchFor(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return () => true;
  lowerTexts ??= data.texts.map((text) => text.toLowerCase().replaceAll("`", ""));
  const columns = ["path", "rule", "message", "advice"].map((name) => data.columns.indexOf(name));
  const tests = words.map((word) => {
    const holds = lowerTexts.map((text) => text.includes(word));
    const [, path, line] = word.match(/^(.+?):(\d+)(?::\d+)?:?$/) ?? [];
    const isAtPlace = (finding) =>
      finding.line <= line && line <= Math.max(finding.line, finding.endLine) && finding.path.toLowerCase().includes(path);
    return (finding) =>
      (path && isAtPlace(finding)) ||
      columns.some((column) => holds[finding.row[column]]) ||
      (finding.before + finding.marked + finding.after).toLowerCase().includes(word);
  });
  return (finding) => tests.every((test) => test(finding));
}

function filterFor(choice, verdictOf) {
  const verdicts = VERDICTS.map((verdict) => choice.getAll("verdict").includes(verdict));
  const [cause, reach] = [Number(choice.get("cause")), REACHES.indexOf(choice.get("reach"))];
  const [fixable, isNew, ignored] = ["fixable", "new", "ignored"].map((name) => choice.has(name));
  const isFound = searchFor(choice.get("search"));
  return (finding) =>
    verdicts[verdictOf(finding)] &&
    Boolean(finding.ignored) === ignored &&
    (!cause || finding.cause === cause) &&
    (reach < 0 || finding.reach === reach) &&
    (!fixable || finding.fixable) &&
    (!isNew || finding.isNew) &&
    isFound(finding);
}

/** The files of `shown`: those with faults in required code first, and then by their gravest verdict. */
function byFile(shown, verdictOf) {
  const groups = new Map();
  for (const finding of shown) {
    const { path } = finding;
    if (!groups.has(path)) groups.set(path, { path, findings: [], counts: [0, 0, 0, 0], gravity: 0 });
    const [file, verdict] = [groups.get(path), verdictOf(finding)];
    file.findings.push(finding);
    file.counts[verdict] += 1;
    file.gravity = Math.max(file.gravity, verdict && verdict + VERDICTS.length * (REACHES.length - finding.reach));
  }
  return [...groups.values()].sort((a, b) => b.gravity - a.gravity);
}

function fileSection(file, verdictOf) {
  const nameAt = file.path.lastIndexOf("/") + 1;
  const counts = [3, 2, 1, 0]
    .filter((verdict) => file.counts[verdict])
    .map((verdict) => element(`span.grade.sentence.${VERDICTS[verdict]}`, `${file.counts[verdict].toLocaleString("en")} ${VERDICTS[verdict]}`));
  const path = element("span.path", file.path.slice(0, nameAt), element("b", file.path.slice(nameAt)));
  const row = (finding) => {
    const details = findingRow(finding, verdictOf(finding));
    if (expanded || finding === current) setOpen(details, true);
    details.classList.toggle("current", finding === current);
    details.firstChild.addEventListener("click", () => {
      if (!details.open || current === finding) current = details.open ? undefined : finding;
      keepInAddress();
    });
    return details;
  };
  const rows = () => paged(element("div"), file.findings, FINDINGS_A_PAGE, "finding", row, file.findings.indexOf(current));
  return disclosure("details.file.card", [path, element("span.counts", counts)], rows);
}

function verdictUnder(choice) {
  const gpu = data.targets.indexOf(choice.get("gpu"));
  return (finding) => (gpu < 0 ? finding.verdict : Number(finding.gpus[gpu]));
}

function render() {
  const choice = chosen();
  const verdictOf = verdictUnder(choice);
  const shown = findings.filter(filterFor(choice, verdictOf));
  const groups = byFile(shown, verdictOf);
  let opened = 0;
  const section = (file) => {
    const details = fileSection(file, verdictOf);
    setOpen(details, expanded || opened < OPEN_FINDINGS || file.path === current?.path);
    opened += file.findings.length;
    return details;
  };
  const upTo = groups.findIndex((file) => file.path === current?.path);
  files.replaceChildren(paged(element("div"), groups, FILES_A_PAGE, "file", section, upTo));
  const gravest = VERDICTS.map((verdict) => files.querySelector(`.file:first-child .finding.${verdict}`)).findLast(Boolean);
  if (gravest && !current) setOpen(gravest, true);
  matches.textContent = shown.length
    ? `${counted(shown.length, "finding")} in ${counted(groups.length, "file")}`
    : "No finding matches these filters.";
  const hidden = choice.get("search").trim() ? findings.filter(searchFor(choice.get("search"))).length - shown.length : 0;
  if (hidden > 0) matches.append(`${shown.length ? "." : ""} The filters hide ${counted(hidden, "finding")} that the search finds.`);
  form.querySelector("[type=reset]").hidden = choice.toString() === defaults;
  expand.hidden = !shown.length;
}

function choose(choice) {
  for (const field of form.querySelectorAll("[name]")) {
    if (field.type === "checkbox") field.checked = choice.getAll(field.name).includes(field.value);
    else field.value = choice.get(field.name) ?? "";
  }
}

/** `section` is the part of the page that a link in the header leads to. */
function address(section) {
  const view = new URLSearchParams(chosen().toString() === defaults ? [] : [...chosen()].filter(([, value]) => value));
  if (current) view.set("finding", keyOf(current));
  if (section && view.size) view.set("section", section);
  return `#${view.size ? view : (section ?? "findings")}`;
}

function keepInAddress() {
  history.replaceState(null, "", address());
}

function update() {
  current = undefined;
  render();
  keepInAddress();
}

function goToFindings() {
  document.getElementById("findings").scrollIntoView();
  document.getElementById("findings-title").focus({ preventScroll: true });
}

function followAddress() {
  const view = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
  const [key, section] = [view.get("finding"), view.get("section")];
  const hasFilters = [...view.keys()].some((name) => name !== "finding" && name !== "section");
  if (!view.size && !current && chosen().toString() === defaults) return;
  const choice = hasFilters ? view : new URLSearchParams(defaults);
  current = key ? findings.find((finding) => keyOf(finding) === key) : undefined;
  if (current && !hasFilters) {
    choice.append("verdict", VERDICTS[current.verdict]);
    if (current.ignored) choice.set("ignored", form.elements.ignored.value);
  }
  choose(choice);
  render();
  if (section) document.getElementById(section)?.scrollIntoView();
  else if (current) files.querySelector(".current")?.scrollIntoView();
  else if (view.size) goToFindings();
}

form.addEventListener("input", update);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  choose(new URLSearchParams(defaults));
  update();
  form.elements.search.focus();
});
expand.addEventListener("click", () => {
  expanded = !expanded;
  expand.textContent = expanded ? "Collapse all" : "Expand all";
  for (const selector of [".file", ".finding"]) {
    for (const details of files.querySelectorAll(selector)) setOpen(details, expanded);
  }
});
for (const link of document.querySelectorAll("[data-cause]")) {
  link.hash = `cause=${link.dataset.cause}&verdict=blocker&verdict=risk&verdict=mechanical`;
  // A second click on the same link changes no address.
  link.addEventListener("click", () => link.hash === location.hash && followAddress());
}
for (const link of document.querySelectorAll('a[href^="#"]:not([data-cause])')) {
  const section = link.hash.slice(1);
  link.addEventListener("click", () => (link.hash = address(section)));
}
addEventListener("hashchange", followAddress);
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll(".rest, .file, .coverage details")].filter((details) => !details.open);
  for (const details of closed) setOpen(details, true);
  addEventListener("afterprint", () => closed.forEach((details) => setOpen(details, false)), { once: true });
});

form.hidden = findings.length === 0;
render();
followAddress();
