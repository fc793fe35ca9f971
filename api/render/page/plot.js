// Plots the table of comparisons: each error beside its tolerance, on a log scale. It is joined to
// search.js, whose `element` and `rowsOf` it uses.

const HEIGHT = 320;
const MARGIN = { left: 52, right: 20, top: 16, bottom: 44 };
const LANE = 26; // Zero and infinity have no logarithm, so each gets a lane beyond the scale.
const LEAST_DRAG = 6;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function pointOf({ cells: [name, op, scope, error, allowed, result, detail] }, index) {
  const number = (text) => (Number.isNaN(Number(text)) ? Infinity : Number(text));
  return {
    index,
    name,
    error: number(error),
    allowed: number(allowed),
    kind: result === "differs" ? "differs" : scope === "layer" ? "layer" : "output",
    lines: [name, `${op}, ${scope}`, `error ${error}, allowed ${allowed}: ${result}`, detail],
  };
}

function asShareOfAllowed(point) {
  return { ...point, error: point.error && point.error / point.allowed, allowed: 1 };
}

// Joins an error to what it is allowed.
function stem({ x, y, limit }) {
  return `M${x} ${y}V${limit}`;
}

// Maps a value to its height, and lists the ticks as pairs of a value and a label.
function logScale(values) {
  const powers = values.map(Math.log10).filter(Number.isFinite);
  if (powers.length === 0) powers.push(-6);
  const low = Math.ceil(powers.reduce((a, b) => Math.min(a, b))) - 1;
  const high = Math.floor(powers.reduce((a, b) => Math.max(a, b))) + 1;
  const infinite = values.includes(Infinity);
  const top = MARGIN.top + (infinite ? LANE : 0);
  const bottom = HEIGHT - MARGIN.bottom - LANE;

  const ticks = [[0, "equal"], ...(infinite ? [[Infinity, "∞"]] : [])];
  for (let power = high; power >= low; power -= Math.ceil((high - low) / 10)) {
    ticks.push([10 ** power, [0, 1].includes(power) ? `${10 ** power}` : `1e${power}`]);
  }
  function y(value) {
    if (value === 0) return bottom + LANE;
    if (value === Infinity) return MARGIN.top;
    return bottom - ((Math.log10(value) - low) / (high - low)) * (bottom - top);
  }
  return { y, ticks };
}

class Plot {
  constructor(figure, points) {
    this.points = points;
    this.shown = points;
    this.svg = shape("svg", { height: HEIGHT, role: "img", "aria-label": "Error by layer" });
    this.ring = shape("circle", { class: "ring" });
    this.pointer = shape("path", { class: "pointer" });
    this.selection = shape("rect", { class: "selection", height: HEIGHT - MARGIN.bottom });
    this.tooltip = element("div", { className: "tooltip", hidden: true });
    this.relative = element("input", { type: "checkbox", onchange: () => this.draw() });
    this.reset = element("button", { onclick: () => this.show(points) }, "Show all");
    figure.append(this.svg, this.tooltip, this.caption());

    this.svg.onpointerdown = (event) => this.startDrag(event);
    this.svg.onpointermove = (event) => this.move(event);
    this.svg.onpointerup = (event) => this.endDrag(event);
    this.svg.onpointerleave = () => this.rest();
    window.addEventListener("resize", () => this.draw());
    this.draw();
  }

  caption() {
    const key = (kind, text) => element("span", { className: `key ${kind}` }, text);
    return element(
      "figcaption",
      { className: "controls" },
      key("layer", "a layer's error"),
      key("output", "an output's, end to end"),
      key("differs", "differs"),
      key("allowed", "allowed"),
      element("label", {}, this.relative, "As a share of what is allowed"),
      element("span", {}, "Drag to zoom"),
      this.reset,
    );
  }

  show(points) {
    this.shown = points;
    this.draw();
  }

  draw() {
    const points = this.relative.checked ? this.shown.map(asShareOfAllowed) : this.shown;
    const { y, ticks } = logScale(points.flatMap(({ error, allowed }) => [error, allowed]));
    this.right = this.svg.clientWidth - MARGIN.right;
    this.step = (this.right - MARGIN.left) / points.length;
    this.marks = points.map((point, i) => ({
      ...point,
      x: MARGIN.left + (i + 0.5) * this.step,
      y: y(point.error),
      limit: y(point.allowed),
    }));
    this.svg.replaceChildren(
      ...ticks.flatMap(([value, label]) => this.gridLine(y(value), label)),
      ...this.positions(),
      shape("path", { class: "stems", d: this.step < 6 ? "" : this.marks.map(stem).join("") }),
      this.limits(),
      ...["layer", "output", "differs"].map((kind) => this.dots(kind)),
      ...this.firstDifference(),
      this.selection,
      this.pointer,
      this.ring,
    );
    this.reset.hidden = points.length === this.points.length;
    this.rest();
  }

  gridLine(y, label) {
    return [
      shape("path", { class: "grid", d: `M${MARGIN.left} ${y}H${this.right}` }),
      shape("text", { x: MARGIN.left - 8, y, "text-anchor": "end" }, label),
    ];
  }

  // Labels the axis with names where they have room, and else with round positions.
  positions() {
    const label = (x, y, text) => shape("text", { x, y, "text-anchor": "middle" }, text);
    const baseline = HEIGHT - MARGIN.bottom + 18;
    const letters = Math.floor(this.step / 7);
    const cut = (name) => (name.length > letters ? `…${name.slice(1 - letters)}` : name);
    const magnitude = 10 ** Math.max(0, Math.floor(Math.log10(70 / this.step)));
    const every = magnitude * [1, 2, 5, 10].find((n) => n * magnitude * this.step >= 70);
    const labels =
      letters >= 9
        ? this.marks.map(({ x, name }) => label(x, baseline, cut(name)))
        : this.marks
            .filter(({ index }) => (index + 1) % every === 0)
            .map(({ x, index }) => label(x, baseline, index + 1));
    const title = "in the model's order, with the outputs last";
    return [...labels, label((MARGIN.left + this.right) / 2, HEIGHT - 8, title)];
  }

  limits() {
    const dash = ({ x, limit, kind }) => {
      const width = Math.max(kind === "layer" ? 2 : 14, Math.min(this.step, 60));
      return `M${x - width / 2} ${limit}h${width}`;
    };
    return shape("path", { class: "allowed", d: this.marks.map(dash).join("") });
  }

  // One path holds all the dots of a kind, which keeps thousands of them cheap.
  dots(kind) {
    const marks = this.marks.filter((mark) => mark.kind === kind);
    return shape("path", {
      class: `dots ${kind}`,
      d: marks.map(({ x, y }) => `M${x} ${y}h0`).join(""),
      "stroke-width": kind === "layer" ? Math.max(3, Math.min(this.step, 8)) : 9,
    });
  }

  firstDifference() {
    const first = this.points.find(({ kind }) => kind === "differs");
    const mark = this.marks.find(({ index }) => index === first?.index);
    if (!mark) return [];
    const [x, anchor] = mark.x > this.right / 2 ? [mark.x - 12, "end"] : [mark.x + 12, "start"];
    return [shape("text", { class: "differs", x, y: mark.y, "text-anchor": anchor }, mark.name)];
  }

  startDrag(event) {
    this.dragFrom = event.offsetX;
    this.svg.setPointerCapture(event.pointerId);
  }

  move({ offsetX, offsetY }) {
    if (this.dragFrom === null) return this.describeNearest(offsetX, offsetY);
    this.selection.setAttribute("x", Math.min(this.dragFrom, offsetX));
    this.selection.setAttribute("width", Math.abs(this.dragFrom - offsetX));
  }

  endDrag({ offsetX, offsetY }) {
    const [from, to] = [this.dragFrom ?? offsetX, offsetX].sort((a, b) => a - b);
    const chosen = this.shown.filter((_, i) => from <= this.marks[i].x && this.marks[i].x <= to);
    if (to - from >= LEAST_DRAG && chosen.length > 0) return this.show(chosen);
    this.rest();
    this.describeNearest(offsetX, offsetY);
  }

  describeNearest(x, y) {
    const distance = (mark) => Math.hypot(mark.x - x, mark.y - y);
    const mark = this.marks.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    for (const [name, value] of Object.entries({ cx: mark.x, cy: mark.y, r: 8 })) {
      this.ring.setAttribute(name, value);
    }
    this.pointer.setAttribute("d", stem(mark));
    this.tooltip.replaceChildren(...mark.lines.map((line) => element("div", {}, line)));
    this.tooltip.hidden = false;
    const left = mark.x > this.right / 2 ? mark.x - 14 - this.tooltip.offsetWidth : mark.x + 14;
    Object.assign(this.tooltip.style, { left: `${left}px`, top: `${mark.y - 16}px` });
  }

  rest() {
    this.dragFrom = null;
    this.tooltip.hidden = true;
    this.ring.setAttribute("r", 0);
    this.pointer.setAttribute("d", "");
    this.selection.setAttribute("width", 0);
  }
}

const figure = document.getElementById("plot");
if (figure) new Plot(figure, rowsOf(figure.parentElement).map(pointOf));
