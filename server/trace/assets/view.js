// What is chosen. All of it is in the address after the #, so every view has a link.

const SORTS = { Calls: ["call"], Writes: ["write"], Reads: ["read"], Events: ["event", "warning"] };
const view = {
  model: null,
  link: new URLSearchParams(),
  step: null,
  index: -1,
  object: null,
  steps: [],
  words: [],
  onChange() {},
};

/** Changes some parts of the link. An empty value removes its part. */
function go(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) view.link.set(name, value);
    else view.link.delete(name);
  }
  follow();
  // Browsers allow only so many changes of the address a second, and a drag makes more.
  clearTimeout(view.saving);
  view.saving = setTimeout(() => history.replaceState(null, "", `#${view.link}`.replaceAll("%2F", "/")), 80);
}

function goToStep(step) {
  if (step) go({ step: step.id, object: (subjectOf(step) ?? view.object)?.id });
}

function readLink() {
  view.link = new URLSearchParams(location.hash.slice(1));
  follow();
}

/** Without a step in the link it is the last, so a live page keeps up with its cluster. */
function follow() {
  const { link, model } = view;
  const position = lastAtMost(model.steps, Number(link.get("step") ?? Infinity), (step) => step.id);
  view.step = model.steps[Math.max(position, 0)];
  view.index = view.step?.index ?? -1;
  view.object = model.byId.get(link.get("object")) ?? lastTouched();
  filterSteps();
  view.onChange();
}

/** Of the objects that exist at the chosen moment. */
const lastTouched = () =>
  subjectOf(
    view.model.steps.findLast(
      (step) => step.index <= view.index && step.object && stateAt(subjectOf(step), view.index),
    ),
  );
const hiddenSorts = () => view.link.get("hide")?.split(",") ?? [];
const flip = (name) => go({ [name]: view.link.has(name) ? "" : "1" });

function flipSort(name) {
  const hidden = hiddenSorts();
  go({ hide: (hidden.includes(name) ? hidden.filter((other) => other !== name) : [...hidden, name]).join(",") });
}

function filterSteps() {
  const { link, model } = view;
  const filter = JSON.stringify(["q", "hide", "lane", "problems"].map((name) => link.get(name)));
  if (model.filter === filter) return;
  model.filter = filter;
  view.words = (link.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const hidden = hiddenSorts().flatMap((name) => SORTS[name] ?? []);
  const [lane, onlyProblems] = [link.get("lane"), link.has("problems")];
  view.steps = model.steps.filter(
    (step) =>
      !hidden.includes(step.sort) &&
      (!lane || step.lane?.id === lane) &&
      (!onlyProblems || isProblem(step)) &&
      (!view.words.length || hasWords((step.searched ??= searchedText(step)))),
  );
}

const hasWords = (text) => view.words.every((word) => text.includes(word));

/** What its row says, and the values that it wrote. */
function searchedText(step) {
  const written =
    step.edits?.filter(([path]) => path[1] !== "managedFields" && path[1] !== "resourceVersion") ??
    withoutBookkeeping(step.state);
  const told = [
    step.lane?.name,
    step.sort,
    step.finding,
    step.verb,
    step.manager,
    step.fields,
    step.text,
    step.failure,
    step.message,
  ];
  const request = Object.values({ ...step.request, body: "" });
  return [...told, step.object?.kind, step.object?.id, ...request, JSON.stringify(written)].join(" ").toLowerCase();
}

function withoutBookkeeping(state) {
  if (!state) return state;
  const { managedFields, resourceVersion, generation, ...metadata } = state.metadata;
  return { ...state, metadata };
}
