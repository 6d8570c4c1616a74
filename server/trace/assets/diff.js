// The lines that differ between two states, under the lines that say where they are.

function diffOf(before, after) {
  const [old, fresh] = [linesOf(before), linesOf(after)].map(identified);
  const lines = merged(old, fresh);
  const shown = new Set();
  for (const changed of lines.filter((line) => line.change)) {
    for (let line = changed; line; line = line.parent) shown.add(line.identity);
  }
  return lines.filter((line) => shown.has(line.identity));
}

/** Two lines are the same if they say the same in the same place. Repeats are told apart by counting. */
function identified(lines) {
  const seen = new Map();
  for (const line of lines) {
    const content = `${line.id}\0${line.text === "{}" ? "" : line.text}`; // a map that fills up is the same map
    seen.set(content, (seen.get(content) ?? 0) + 1);
    line.identity = `${content}\0${seen.get(content)}`;
  }
  return lines;
}

/** One pass is enough, since no identity comes twice. A line that has moved is removed and added. */
function merged(old, fresh) {
  const [waiting, coming] = [old, fresh].map((lines) => new Set(lines.map((line) => line.identity)));
  const lines = [];
  for (let i = 0, j = 0; i < old.length || j < fresh.length;) {
    if (old[i]?.identity === fresh[j]?.identity) {
      lines.push(fresh[j++]);
      i++;
    } else if (i < old.length && (!coming.has(old[i].identity) || waiting.has(fresh[j].identity))) {
      waiting.delete(old[i].identity);
      lines.push({ ...old[i++], change: "removed" });
    } else {
      lines.push({ ...fresh[j++], change: "added" });
    }
  }
  return lines;
}
