// The keyboard, and the dialog that lists it.

const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };
const LEGEND = {
  client: "A write",
  read: "A read, or an Event",
  call: "A call of the test",
  warning: "A warning Event",
  refusal: "A refusal",
  fault: "An injected fault",
  jump: "A jump of the clock",
};
// The action is told which of its keys was pressed.
const KEYS = [
  [["ArrowLeft", "ArrowRight"], "Previous or next step", (which) => goToStep(neighbour(view.steps, which))],
  [["k", "j"], "The same", (which) => goToStep(neighbour(view.steps, which))],
  [["p", "n"], "Previous or next problem", (which) => goToStep(neighbour(view.steps.filter(isProblem), which))],
  [
    ["[", "]"],
    "Previous or next revision of the object",
    (which) => goToRevision(neighbour(view.object?.revisions ?? [], which)),
  ],
  [
    ["Home", "End"],
    "First step, or keep to the last",
    (which) => (which ? go({ step: "", object: "" }) : goToStep(view.steps[0])),
  ],
  [["ArrowUp", "ArrowDown"], "Previous or next object", moveInTree],
  [["f"], "Fold or unfold the object", () => fold(view.object?.id)],
  [["1", "2", "3", "4"], "Revisions, fields, Events, logs", (which) => go({ tab: Object.keys(TABS)[which] })],
  [
    ["+", "-", "0"],
    "Zoom in, out, or to all (also Ctrl and the wheel)",
    (which) => timeline.zoom([0.5, 2, Infinity][which]),
  ],
  [["/"], "Search", () => byId("search").select()],
  [["Escape"], "Clear the search and the filters", () => go({ q: "", hide: "", lane: "", problems: "" })],
  [["t"], "Light or dark", flipTheme],
  [["?"], "This list", showKeys],
];

const neighbour = (steps, isNext) =>
  isNext ? steps.find((step) => step.index > view.index) : steps.findLast((step) => step.index < view.index);

function moveInTree(isDown) {
  const objects = tree.rows.map((node) => node.object).filter(Boolean);
  const next = objects[clamp(objects.indexOf(view.object) + (isDown ? 1 : -1), 0, objects.length - 1)];
  if (next) go({ object: next.id });
}

function showKeys() {
  const keys = KEYS.map(([names, meaning]) => [
    el(
      "dt",
      names.map((name) => el("kbd", KEY_NAMES[name] ?? name)),
    ),
    el("dd", meaning),
  ]);
  const marks = Object.entries(LEGEND).map(([sort, meaning]) => [el("dt", el(`span.mark.${sort}`)), el("dd", meaning)]);
  fill(
    byId("keys"),
    el("h2", "Keys"),
    el("dl", keys),
    el("h2", "Marks"),
    el("dl", marks),
    el("p.muted", "The address is a link to what you see."),
  ).showModal();
}

function pressKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("keys").open) return;
  if (event.target === byId("search")) return pressKeyInSearch(event);
  const [names, , action] = KEYS.find(([names]) => names.includes(event.key)) ?? [];
  if (!action) return;
  event.preventDefault();
  action(names.indexOf(event.key));
}

function pressKeyInSearch({ key, target }) {
  if (key === "Enter") goToStep(neighbour(view.steps, true) ?? view.steps[0]);
  if (key === "Escape") go({ q: "" });
  if (key === "Enter" || key === "Escape") target.blur();
}
