// A lane for each writer. Steps are spaced evenly, as a test's time comes in bursts and leaps.

const LANE_HEIGHT = 20;
const AXIS_HEIGHT = 26;
const MARGIN = 14;
const FEWEST_STEPS = 12;
const LABEL_SPACING = 110;
const BACK_TO_FRONT = ["read", "event", "write", "call", "warning", "refusal", "fault"];
const SHAPES = {
  read: (pen, x, y) => pen.arc(x, y, 1.8, 0, 7),
  event: (pen, x, y) => pen.arc(x, y, 1.8, 0, 7),
  warning: (pen, x, y) => pen.arc(x, y, 3.5, 0, 7),
  write: (pen, x, y, width) => pen.roundRect(x - width / 2, y - 5.5, width, 11, 1.5),
  call: (pen, x, y) => polygon(pen, x, y, [0, -5.5, 5.5, 0, 0, 5.5, -5.5, 0]),
  refusal: (pen, x, y) => polygon(pen, x, y, [0, -6, 6, 5, -6, 5]),
  fault: (pen, x, y) =>
    polygon(pen, x, y, [-4, -6, 0, -2, 4, -6, 6, -4, 2, 0, 6, 4, 4, 6, 0, 2, -4, 6, -6, 4, -2, 0, -6, -4]),
};

function polygon(pen, x, y, points) {
  for (let i = 0; i < points.length; i += 2) pen.lineTo(x + points[i], y + points[i + 1]);
}

class Timeline {
  #canvas = byId("canvas");
  #pen = this.#canvas.getContext("2d");
  #colours = new Map();
  #zoom = null; // the first step in sight, and how many there are; null for all

  constructor() {
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      goToStep(this.#stepUnder(event));
    });
    canvas.addEventListener("pointermove", (event) =>
      event.buttons ? goToStep(this.#stepUnder(event)) : this.#showTip(event),
    );
    canvas.addEventListener("pointerleave", () => (byId("tip").hidden = true));
    canvas.addEventListener("wheel", (event) => this.#turnWheel(event), { passive: false });
    new ResizeObserver(() => this.#draw()).observe(byId("plot"));
  }

  show() {
    const [first, count] = this.#range;
    if (this.#zoom && (view.index < first || view.index >= first + count))
      this.#setRange(view.index - count / 2, count);
    const chosen = view.link.get("lane");
    const button = ({ id, kind, name, user }) =>
      toggle(
        [el(`span.dot.${kind}`), el(`span.clipped.${kind}`, name)],
        id === chosen,
        () => go({ lane: id === chosen ? "" : id }),
        `Only ${name} ${user && `(${user})`}`,
      );
    byId("timeline").hidden = !view.model.steps.length;
    fill(byId("lanes"), view.model.lanes.map(button));
    this.#draw();
  }

  zoom(factor, around = view.index) {
    const [first, count] = this.#range;
    const next = clamp(count * factor, FEWEST_STEPS, view.model.steps.length);
    this.#setRange(around - ((around - first) * next) / count, next);
    this.#draw();
  }

  get #range() {
    return this.#zoom ?? [0, view.model.steps.length];
  }

  #setRange(first, count) {
    const total = view.model.steps.length;
    this.#zoom = count < total ? [clamp(first, 0, total - count), count] : null;
  }

  #x(index) {
    return MARGIN + (index + 0.5 - this.#range[0]) * this.stepWidth;
  }

  #indexAt(x) {
    return (x - MARGIN) / this.stepWidth + this.#range[0] - 0.5;
  }

  /** The nearest step, but one in the lane under the pointer wins if it is close. */
  #stepUnder({ offsetX, offsetY }) {
    const row = Math.floor((offsetY - AXIS_HEIGHT) / LANE_HEIGHT);
    const distance = (step) =>
      Math.abs(this.#x(step.index) - offsetX) + (step.lane?.row === row ? 0 : 8) - (isProblem(step) ? 2 : 0);
    return view.steps.reduce((best, step) => (best && distance(best) <= distance(step) ? best : step), undefined);
  }

  #showTip(event) {
    const [step, tip] = [this.#stepUnder(event), byId("tip")];
    tip.hidden = !step;
    if (!step) return;
    fill(tip, el("span.muted", step.lane?.name), stepWords(step));
    tip.style.left = `${clamp(event.clientX + 12, 0, innerWidth - tip.offsetWidth - 12)}px`;
    tip.style.top = `${event.clientY + 16}px`;
  }

  /** A plain turn scrolls the lanes if there are too many to see, and otherwise zooms. */
  #turnWheel(event) {
    const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!isSideways && !event.ctrlKey && byId("timeline").scrollHeight > byId("timeline").clientHeight) return;
    event.preventDefault();
    if (isSideways) this.#setRange(this.#range[0] + event.deltaX / this.stepWidth, this.#range[1]);
    this.zoom(isSideways ? 1 : Math.exp(event.deltaY / 300), this.#indexAt(event.offsetX));
  }

  #draw() {
    const [canvas, pen] = [this.#canvas, this.#pen];
    this.width = canvas.clientWidth;
    this.height = AXIS_HEIGHT + view.model.lanes.length * LANE_HEIGHT + 6;
    this.stepWidth = (this.width - 2 * MARGIN) / this.#range[1];
    canvas.style.height = `${this.height}px`;
    Object.assign(canvas, { width: this.width * devicePixelRatio, height: this.height * devicePixelRatio });
    if (!view.step) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: `11px ${getComputedStyle(canvas).fontFamily}`, textBaseline: "middle" });
    const inSight = view.steps.filter((step) => Math.abs(this.#x(step.index) - this.width / 2) < this.width / 2);
    this.#drawLanes();
    this.#drawAxis(this.#drawJumps(inSight.filter((step) => step.sort === "jump")));
    this.#drawCursor();
    for (const sort of BACK_TO_FRONT) this.#drawMarks(inSight.filter((step) => step.sort === sort));
  }

  #drawLanes() {
    for (const lane of view.model.lanes) this.#box("line", 0, laneMiddle(lane) - 0.5, this.width - MARGIN / 2, 1);
    this.#pen.globalAlpha = 0.13;
    for (const { steps } of view.model.findings) {
      const [from, to] = [this.#x(steps[0].index) - 7, this.#x(steps.at(-1).index) + 7];
      for (const lane of new Set(steps.map((step) => step.lane)))
        this.#box("fault", from, laneMiddle(lane) - 9, to - from, 18, 5);
    }
    this.#pen.globalAlpha = 1;
  }

  /** Returns where it has put labels. Jumps that are too close to tell apart share one. */
  #drawJumps(jumps) {
    const groups = [];
    for (const { index, seconds } of jumps) {
      const x = this.#x(index);
      if (!groups.length || x - groups.at(-1).x > 70) groups.push({ x, seconds: 0 });
      groups.at(-1).seconds += seconds;
      for (let y = 20; y < this.height; y += 6) this.#box("jump", x - 0.6, y, 1.2, 3.5);
    }
    for (const { x, seconds } of groups) this.#label("jump", `» ${duration(seconds)}`, x);
    return groups.map((group) => group.x);
  }

  #drawAxis(taken) {
    for (let x = MARGIN; x < this.width - 40; x += LABEL_SPACING) {
      const step = view.model.steps[Math.max(Math.round(this.#indexAt(x)), 0)];
      if (!step || taken.some((other) => Math.abs(other - x) < 60)) continue;
      this.#box("faint", x, 20, 1, 4);
      this.#label("muted", view.model.isRecorded && step.time ? duration(step.elapsed) : `#${step.id}`, x);
    }
  }

  #drawCursor() {
    const x = this.#x(view.index);
    this.#box("text", x - 0.6, 20, 1.2, this.height - 20);
    this.#box("text", x - 3.5, 18, 7, 7, 4);
  }

  /** One mark for each pixel of a lane is all that can be seen. */
  #drawMarks(steps) {
    const [pen, drawn] = [this.#pen, new Set()];
    for (const step of steps) {
      const [x, y] = [this.#x(step.index), laneMiddle(step.lane)];
      const spot = y * 1e5 + Math.round(x);
      if (drawn.has(spot)) continue;
      drawn.add(spot);
      pen.fillStyle = this.#colour(
        { write: step.lane.kind, call: "test", read: "faint", event: "faint" }[step.sort] ?? step.sort,
      );
      pen.beginPath();
      SHAPES[step.sort](pen, x, y, clamp(this.stepWidth - 1.5, 1.5, 5));
      pen.fill();
    }
  }

  #box(colour, x, y, width, height, radius = 0) {
    this.#pen.fillStyle = this.#colour(colour);
    this.#pen.beginPath();
    this.#pen.roundRect(x, y, width, height, radius);
    this.#pen.fill();
  }

  #label(colour, text, x) {
    const { width } = this.#pen.measureText(text);
    this.#pen.fillStyle = this.#colour(colour);
    this.#pen.fillText(text, clamp(x - width / 2, 0, this.width - width - 4), 12);
  }

  /** A canvas knows no CSS variables, so the browser is asked what one comes to. */
  #colour(name) {
    const key = `${document.documentElement.dataset.theme} ${name}`;
    if (!this.#colours.has(key)) {
      this.#canvas.style.color = `var(--${name})`;
      this.#colours.set(key, getComputedStyle(this.#canvas).color);
    }
    return this.#colours.get(key);
  }
}

const laneMiddle = (lane) => AXIS_HEIGHT + (lane.row + 0.5) * LANE_HEIGHT;
