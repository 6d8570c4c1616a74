// Numbers and times, as people read them.

const NUMBERS = new Intl.NumberFormat("en");
const counted = (count, noun) => `${NUMBERS.format(count)} ${noun}${count === 1 ? "" : "s"}`;
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const timeOfDay = (time) => `${new Date(time * 1000).toISOString().slice(0, 23).replace("T", " ")} UTC`;

function duration(seconds) {
  if (seconds < 59.5) return `${seconds.toFixed(seconds < 10 ? 2 : 1)}s`;
  const whole = Math.round(seconds);
  const [large, small, units] = whole < 3600 ? [60, 1, "ms"] : whole < 86400 ? [3600, 60, "hm"] : [86400, 3600, "dh"];
  const rest = Math.floor((whole % large) / small);
  return `${Math.floor(whole / large)}${units[0]}${rest ? ` ${rest}${units[1]}` : ""}`;
}

/** The position of the last item that is at or before `limit`, in a sorted list, or -1. */
function lastAtMost(items, limit, valueOf) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (valueOf(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
