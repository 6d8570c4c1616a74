// The bar and the notices: what this trace is, what it lacks, and what it has found.

const FINDINGS = { fight: "Fight", loop: "Loop" };
const SHOWN_FINDINGS = 50;
const NOT_RECORDED =
  "Put together from the history and the request log. With --trace or trace=True it also has times, admission, clock jumps and the test's calls.";

function showHeader() {
  const { title, version, steps } = view.model;
  document.title = `${title} · kubesim trace`;
  fill(byId("title"), title).title = title;
  const count = (test, noun) => counted(steps.filter(test).length, noun);
  const problems = ["fault", "refusal"]
    .map((sort) => count((step) => step.sort === sort, sort))
    .filter((text) => !text.startsWith("0"));
  fill(byId("facts"), [count((step) => step.revision, "revision"), ...problems, `Kubernetes ${version}`].join(" · "));
  showVerdict();
  showNotices();
}

function showVerdict() {
  const { failed, mark, isMasked, isLost } = view.model;
  fill(
    byId("verdict"),
    failed !== null && badge(failed ? "bad" : "good", failed ? "Failed" : "Passed"),
    mark && badge(isLost ? "bad" : "good", isLost ? "Disconnected" : "Live"),
    !isMasked && badge("warning", "Secrets shown"),
  );
}

function showNotices() {
  const { gaps, isRecorded, findings } = view.model;
  fill(
    byId("notices"),
    gaps.length > 0 && el("p.notice.warning", el("b", "Cut short"), `This trace is not whole: ${gaps.join("; ")}.`),
    !isRecorded && el("p.notice.controller", el("b", "Not recorded"), NOT_RECORDED),
    someOf(findings, SHOWN_FINDINGS, findingNotice, "finding"),
  );
}

function findingNotice({ type, text, steps }) {
  const { object, request } = steps[0];
  const where = object ? `${object.kind} ${object.name}` : targetOf(request);
  const onclick = () => go({ step: steps.at(-1).id, object: object?.id, tab: "" });
  return el(
    "button.notice.bad",
    { onclick },
    el("b", FINDINGS[type]),
    el("span", text, " ", el("span.muted", `· ${where}`)),
  );
}

const isDark = () =>
  (view.link.get("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
const flipTheme = () => go({ theme: isDark() ? "light" : "dark" });

function showControls() {
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
  const query = view.link.get("q") ?? "";
  if (byId("search").value !== query) byId("search").value = query;
}
