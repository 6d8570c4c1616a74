// A list of any length, of which only the rows in sight exist.

const ROW_HEIGHT = 28;
const SPARE_ROWS = 6;

class Rows {
  #items = [];
  #revealed;

  constructor(scroller, build, whenEmpty) {
    Object.assign(this, { scroller, build, whenEmpty, content: el("div", { role: "presentation" }) });
    scroller.append(this.content);
    scroller.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(scroller);
  }

  /** It scrolls only when `chosen` is new, so that a reader who has scrolled away is left there. */
  show(items, position, chosen) {
    this.#items = items;
    this.content.style.height = items.length ? `${items.length * ROW_HEIGHT}px` : "";
    if (position >= 0 && chosen !== this.#revealed) this.#reveal(position * ROW_HEIGHT);
    this.#revealed = chosen;
    this.#draw();
  }

  #reveal(top) {
    const { scrollTop, clientHeight } = this.scroller;
    const nearest = clamp(scrollTop, top + ROW_HEIGHT - clientHeight, top);
    this.scroller.scrollTop = Math.abs(nearest - scrollTop) > 2 * ROW_HEIGHT ? top - clientHeight / 2 : nearest;
  }

  #draw() {
    const { scrollTop, clientHeight } = this.scroller;
    const first = Math.max(Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const rows = this.#items
      .slice(first, first + clientHeight / ROW_HEIGHT + 2 * SPARE_ROWS)
      .map((item) => this.build(item));
    rows.forEach((row, offset) => (row.style.top = `${(first + offset) * ROW_HEIGHT}px`));
    fill(this.content, this.#items.length ? rows : nothing(this.whenEmpty()));
  }
}
