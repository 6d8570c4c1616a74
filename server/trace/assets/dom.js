// Building the page. Text only ever becomes a text node, so nothing from a cluster is read as HTML.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `el("span.badge.good", {title: "..."}, "text", child)`. The attributes may be left out. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of present(children)) fragment.append(child);
  node.replaceChildren(fragment);
  return node;
}

const badge = (tone, text) => el(`span.badge.${tone}`, text);
const nothing = (text) => el("p.empty", text);
const toggle = (text, isOn, onclick, title) => el("button", { "aria-pressed": isOn, onclick, title }, text);

/** The first `count` items, and a button for the next ones. */
function someOf(items, count, build, noun) {
  const rest = items.slice(count);
  const onclick = (event) => event.target.replaceWith(...present(someOf(rest, 500, build, noun)));
  return [
    items.slice(0, count).map(build),
    rest.length > 0 && el("button.more", { onclick }, `${counted(rest.length, `more ${noun}`)}…`),
  ];
}
