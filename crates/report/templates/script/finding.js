// One finding: its row, and what opens under it.

const VERDICTS = ["works", "mechanical", "risk", "blocker"];
const REACHES = ["required", "optional", "test"];
const data = JSON.parse(document.getElementById("data").textContent);

/** Reads a row's numbers by their columns' names, without copying 50,000 rows into objects. */
class Finding {
  constructor(row) {
    this.row = row;
  }
}
const firstText = data.columns.indexOf("path");
data.columns.forEach((name, column) =>
  Object.defineProperty(Finding.prototype, name, {
    get() {
      return column < firstText ? this.row[column] : data.texts[this.row[column]];
    },
  }),
);

/** `text` as a link to lines of the hosted repository, or nothing where that is unknown. */
function hostedLink(text, path, line, endLine = line) {
  if (!data.links) return null;
  const { folder, plain, lines } = data.links;
  const isRendered = /\.(ipynb|md|rst)$/i.test(path);
  const range = lines[0] + line + (endLine > line ? lines[1] + endLine : "");
  const link = element("a", text);
  link.href = folder + path.split("/").map(encodeURIComponent).join("/") + (isRendered ? plain : "") + range;
  return link;
}

/** A line of code, with its number or sign in a margin that copying leaves out. */
function codeLine(name, margin, children) {
  const line = element(name, element("code", children));
  line.dataset.margin = margin;
  return line;
}

function snippet({ before, marked, after, line, cell }) {
  if (!(before + marked + after)) return null;
  const lines = [[]];
  [before, marked, after].forEach((part, place) =>
    part.split("\n").forEach((text, index) => {
      if (index > 0) lines.push([]);
      const code = text.trimStart();
      const indent = text.slice(0, text.length - code.length);
      lines.at(-1).push(indent, place === 1 && code ? element("mark", code) : code);
    }),
  );
  return element("pre.snippet", lines.map((parts, index) => codeLine("span", cell ? "" : line + index, parts)));
}

function diff(text) {
  const tags = { "+": "ins", "-": "del", " ": "span" };
  const row = (line) => (tags[line[0]] ? codeLine(tags[line[0]], line[0], line.slice(1)) : codeLine("span.faint", "", line));
  return element("pre.diff", text.trimEnd().split("\n").map(row));
}

function chain(text) {
  const steps = text.split("\n").map((step) => {
    const [, path, line] = step.match(/^(.*):(\d+)$/) ?? [];
    return element("li", (path && hostedLink(step, path, line)) || step);
  });
  return element("ol.chain", steps);
}

function modelAdvice(text) {
  const [heading, ...lines] = text.split("\n");
  return [element("p", heading), lines.length > 0 && element("pre.advice", lines.join("\n"))];
}

function verdictsByGpu(finding) {
  if (data.targets.length < 2) return null;
  const on = (verdict) => data.products.filter((_, index) => finding.gpus[index] === String(verdict));
  const held = [3, 2, 1, 0].filter((verdict) => on(verdict).length);
  const gpus = (verdict) => (on(verdict).length === data.targets.length ? "every GPU" : on(verdict).join(", "));
  return held.map((verdict) => element("p", element(`span.grade.${VERDICTS[verdict]}`, VERDICTS[verdict]), ` on ${gpus(verdict)}`));
}

function explanation(rule) {
  const page = document.getElementById(`rule-${rule}`);
  const summary = ["About the rule ", element("code", rule)];
  if (!page) return element("code", rule);
  return disclosure("details.why", summary, () => element("div", page.content.cloneNode(true)));
}

/** What names a finding in the page's address. It stays the same when the report is written again. */
function keyOf({ path, line, rule }) {
  return `${path}:${line}:${rule}`;
}

function ownLink(finding) {
  const link = element("a.own", `${finding.path}:${finding.line} in this report`);
  link.href = `#${new URLSearchParams({ finding: keyOf(finding) })}`;
  return link;
}

function findingBody(finding) {
  const { path, line, endLine } = finding;
  const parts = [
    ["What to do", finding.advice && element("p", prose(finding.advice))],
    ["The fix", finding.diff && diff(finding.diff)],
    ["A model's unchecked advice", finding.modelAdvice && modelAdvice(finding.modelAdvice)],
    ["Reached through", finding.chain && chain(finding.chain)],
    ["By GPU", verdictsByGpu(finding)],
    ["Confidence", finding.likely && "Likely: a guard or a value could not be decided."],
    ["Why", explanation(finding.rule)],
    ["Link", ownLink(finding)],
    ["Source", hostedLink(`Line ${line} on ${data.links?.host}`, path, line, endLine)],
  ];
  const rows = parts.filter(([, part]) => part).map(([name, part]) => element("div", element("dt", name), element("dd", part)));
  return element("div.body", snippet(finding), element("dl", rows));
}

function findingRow(finding, verdict) {
  const tags = [
    finding.isNew && "new",
    finding.ignored && "ignored",
    finding.likely && "likely",
    finding.fixable && "fixable",
    REACHES[finding.reach],
  ];
  const summary = [
    element("span.grade", VERDICTS[verdict]),
    element("span.line", finding.cell ? `Cell ${finding.cell}` : `Line ${finding.line}`),
    element("span.message", prose(finding.message)),
    element("span.tags", tags.filter(Boolean).join(" · ")),
  ];
  return disclosure(`details.finding.${VERDICTS[verdict]}`, summary, () => findingBody(finding));
}
