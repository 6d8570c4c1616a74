// An object as lines of YAML. Each line knows its place in the object, its parent, and the managers that own it.

const NAMING_FIELDS = ["name", "type"];
const NEEDS_QUOTES =
  /^$|^[\s!"#%&'*,>?@[\]`{|}-]|[\s:]$|: | #|^(true|false|null|yes|no|on|off|~|[+.\d][\d._]*(e[+-]?\d+)?)$/i;
const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isBranch = (value) => typeof value === "object" && value !== null && Object.keys(value).length > 0;
const scalar = (value) => (typeof value === "string" && !NEEDS_QUOTES.test(value) ? value : JSON.stringify(value));
const namingField = (item) => isMap(item) && NAMING_FIELDS.find((field) => typeof item[field] === "string");

/** `managedFields` is given only if the owners are wanted. */
function linesOf(value, managedFields = []) {
  const lines = [];
  const claims = managedFields.map((entry) => ({ manager: entry.manager ?? "", fields: entry.fieldsV1 ?? {} }));
  if (isBranch(value)) addChildren(lines, value, { id: "", pad: "", claims, owners: [] });
  else if (value != null && !isMap(value)) lines.push({ id: "", pad: "", text: scalar(value) });
  return lines;
}

function addChildren(lines, value, place, firstPad = place.pad) {
  if (Array.isArray(value))
    return value.forEach((item, index) => addItem(lines, item, index, place, index ? place.pad : firstPad));
  const first = firstPad !== place.pad && namingField(value);
  const keys = first ? [first, ...Object.keys(value).filter((key) => key !== first)] : Object.keys(value);
  keys.forEach((key, index) => {
    const line = addField(
      lines,
      key,
      value[key],
      inside(place, key, (fields) => fields[`f:${key}`]),
      index ? place.pad : firstPad,
    );
    if (!index && firstPad !== place.pad) place = { ...place, parent: line }; // the line with the dash stands for the item
  });
}

function addField(lines, key, value, place, pad) {
  const isBlock = typeof value === "string" && value.includes("\n");
  const line = addLine(lines, place, pad, isBranch(value) ? "" : isBlock ? "|" : scalar(value), `${scalar(key)}:`);
  const below = { ...place, parent: line, pad: Array.isArray(value) ? place.pad : `${place.pad}  ` };
  if (isBranch(value)) addChildren(lines, value, below);
  if (isBlock)
    for (const text of value.replace(/\n$/, "").split("\n"))
      addLine(lines, { ...below, id: `${place.id}|` }, below.pad, text);
  return line;
}

function addItem(lines, item, index, list, pad) {
  const name = isBranch(item) ? (item[namingField(item)] ?? index) : "";
  const place = inside(
    list,
    `[${name}]`,
    (fields) => Object.entries(fields).find(([step]) => selects(step, item))?.[1],
  );
  if (isBranch(item)) addChildren(lines, item, { ...place, pad: `${list.pad}  ` }, `${pad}- `);
  else addLine(lines, place, `${pad}- `, scalar(item));
}

function addLine(lines, { id, parent, owners }, pad, text, key) {
  lines.push({ id, parent, owners, pad, key, text });
  return lines.at(-1);
}

/** A manager owns a field that ends its set, and all within it if the set does not tell its parts apart. */
function inside(place, step, descend) {
  const claims = place.claims
    .map((claim) => ({ ...claim, fields: descend(claim.fields) }))
    .filter((claim) => claim.fields);
  const direct = claims.filter(({ fields }) => "." in fields || !isBranch(fields)).map((claim) => claim.manager);
  const isWhole = place.claims.every(({ fields }) => !isBranch(fields));
  return { ...place, id: `${place.id}\0${step}`, claims, owners: isWhole ? place.owners : [...new Set(direct)] };
}

/** A step of a field set picks an item by its keys or by its value. */
function selects(step, item) {
  if (step.startsWith("v:")) return JSON.stringify(JSON.parse(step.slice(2))) === JSON.stringify(item);
  return (
    step.startsWith("k:") && Object.entries(JSON.parse(step.slice(2))).every(([key, value]) => item?.[key] === value)
  );
}

function lineElement(line, gutter) {
  const content = el("span", line.key && el("span.key", line.key), line.key && " ", line.text);
  return el(`div.line.${line.change ?? "same"}`, gutter, el("span.pad", line.pad), content);
}

const yamlElement = (lines, count) =>
  el(
    "div.yaml",
    someOf(lines, count, (line) => lineElement(line), "line"),
  );
