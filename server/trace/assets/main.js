// The start, and for `kubesim ui` the wait for news.

const SHORTEST_PAUSE = 500;

function load(doc) {
  view.model = modelOf(doc);
  showHeader();
}

/** A large trace is asked for less often, so that the cluster spends most of its time on its own work. */
async function keepUp() {
  const began = performance.now();
  const query = new URLSearchParams({
    token: new URLSearchParams(location.search).get("token"),
    known: view.model.mark,
  });
  const news = await fetch(`document?${query}`)
    .then((answer) => answer.json())
    .catch(() => undefined);
  view.model.isLost = news === undefined;
  if (news) {
    load(news);
    follow();
  } else {
    showVerdict();
  }
  setTimeout(keepUp, Math.max(SHORTEST_PAUSE, 4 * (performance.now() - began)));
}

const timeline = new Timeline();
view.onChange = () => {
  showControls();
  timeline.show();
  showSteps();
  showTree();
  showDetails();
};
addEventListener("hashchange", readLink);
addEventListener("keydown", pressKey);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", follow);
byId("search").addEventListener("input", (event) => go({ q: event.target.value }));
byId("theme").addEventListener("click", flipTheme);
byId("help").addEventListener("click", showKeys);
byId("keys").addEventListener("click", () => byId("keys").close());

load(JSON.parse(byId("document").textContent));
readLink();
if (view.model.mark) keepUp();
