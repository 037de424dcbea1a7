// Builds elements. Text only ever becomes text nodes, so scanned code cannot become markup.

/** `name` is a tag with any classes after dots. Children that are false or empty are left out. */
function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.flat().filter(Boolean));
  return node;
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** A message, with what stands between backticks set as code. */
function prose(text) {
  const parts = text.split("`");
  return parts.length % 2 ? parts.map((part, index) => (index % 2 ? element("code", part) : part)) : [text];
}

/** Opens or closes a disclosure, and fills it now rather than when its event arrives. */
function setOpen(details, open) {
  details.open = open;
  details.dispatchEvent(new Event("toggle"));
}

/** A disclosure whose content is made when it is first opened. */
function disclosure(name, summary, content) {
  const details = element(name, element("summary", summary));
  details.addEventListener("toggle", () => {
    if (details.open && details.children.length === 1) details.append(content());
  });
  return details;
}

/** Shows `items` a page at a time, with a button for the next page. It starts with the pages up to the item at `upTo`. */
function paged(list, items, pageSize, noun, render, upTo = 0) {
  const more = element("button.more");
  let shown = 0;
  function showPage() {
    const page = items.slice(shown, shown + pageSize).map(render);
    shown += page.length;
    more.before(...page);
    const left = items.length - shown;
    more.textContent = `Show ${counted(Math.min(left, pageSize), `more ${noun}`)}`;
    if (left > pageSize) more.append(` of ${left.toLocaleString("en")}`);
    more.hidden = left === 0;
    return page;
  }
  more.addEventListener("click", () => showPage()[0].querySelector("summary").focus());
  list.append(more);
  do showPage();
  while (shown <= upTo && shown < items.length);
  return list;
}
