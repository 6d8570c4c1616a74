// The list of steps, and how a step is put in words.

const stepRows = new Rows(byId("steps"), stepRow, () =>
  view.model.steps.length ? "No step matches." : "Nothing has happened yet.",
);

function showSteps() {
  const { steps, model, link } = view;
  const shown = NUMBERS.format(steps.length);
  fill(
    byId("step-count"),
    steps.length < model.steps.length ? `${shown} of ${NUMBERS.format(model.steps.length)}` : shown,
  );
  fill(
    byId("filters"),
    Object.keys(SORTS).map((name) => toggle(name, !hiddenSorts().includes(name), () => flipSort(name))),
    toggle(
      "Only problems",
      link.has("problems"),
      () => flip("problems"),
      "Faults, refusals, warnings, fights and loops",
    ),
  );
  stepRows.show(
    steps,
    Math.max(
      lastAtMost(steps, view.index, (step) => step.index),
      0,
    ),
    `${view.step?.id} ${model.filter}`,
  );
}

function stepRow(step) {
  return el(
    `div.row.${step.index > view.index ? "later" : "past"}`,
    { role: "option", "aria-selected": step === view.step, onclick: () => goToStep(step) },
    el("span.time", step.time && duration(step.elapsed)),
    markOf(step),
    el(`span.who.clipped.${step.lane?.kind ?? "jump"}`, { title: step.lane?.name }, step.lane?.name ?? "clock"),
    el("span.what", stepWords(step)),
    stepBadges(step),
  );
}

const markOf = (step) => el(`span.mark.${step.sort === "write" ? step.lane.kind : step.sort}`);
const words = (verb, subject, aside) => [
  verb && el("span.verb", verb),
  el("span.subject.clipped", subject),
  el("span.aside.clipped", aside),
];

function stepWords(step) {
  const { object, request } = step;
  if (step.type === "jump") return words("jumps", duration(step.seconds));
  if (step.type === "call") return words("", step.text, step.place);
  if (step.type === "request") return words(request.verb, targetOf(request), request.message);
  if (object.isEvent && step.state) return words("Event", step.state.reason, step.state.message ?? step.state.note);
  return words(step.verb, `${object.kind} ${object.name}`, step.fields?.join(", "));
}

function targetOf({ resource, subresource, name, path }) {
  return resource ? [resource, subresource && `/${subresource}`, name && ` ${name}`].filter(Boolean).join("") : path;
}

function stepBadges({ sort, request, failure, finding }) {
  if (sort === "fault") return badge("fault", `fault: ${request.fault}`);
  if (sort === "refusal") return badge("refusal", failure ?? request.status);
  return finding && badge("bad", finding);
}
