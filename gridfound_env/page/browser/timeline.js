// The timeline: periods, charts, lanes of marks and a cursor, across the playing time.

const percent = (share) => `${100 * share}%`;
const figure = (value, unit) => value.toLocaleString("en").replace("-", "−") + unit;
const valueAt = (points, frame) => (points.findLast(([from]) => from <= frame) ?? points[0])[1];

class Timeline {
  // `starts` has the time at which each frame starts, and then the end.
  constructor(story, starts, painter, { seek, open }) {
    Object.assign(this, { story, painter, open, across: (frame) => starts[frame] / starts.at(-1) });
    const row = (className, label, content) =>
      element("div", { className: `row ${className}` }, label, content);
    const [tabs, plot] = [element("div"), element("div")];
    const chooser = tabs.appendChild(element("div", { className: "choices" }));
    const titles = story.charts.map(({ title }) => ({ title: `${title} (C)`, label: [title] }));
    this.chooseChart = choices(chooser, titles, (index) => {
      this.chart = index;
      const { low, high, unit } = story.charts[index];
      const ends = [high, low].map((end) => element("small", {}, figure(end, unit)));
      plot.replaceChildren(this.plot(story.charts[index]), ...ends);
    });
    this.chooseChart(0);
    this.readouts = story.strips.map(() => element("b"));
    const strips = story.strips.map((strip, at) =>
      row("strip", element("div", {}, strip.title, this.readouts[at]), element("div", {}, this.plot(strip))),
    );
    const names = story.lanes.filter((name) => story.log.some((line) => line.mark === name));
    this.lanes = new Map(names.map((name) => [name, element("div")]));
    const lanes = [...this.lanes].map(([name, lane]) => row("lane", element("div", {}, name), lane));
    byId("timeline").append(row("chart", tabs, plot), ...strips, ...lanes, this.track(seek));
  }

  track(seek) {
    const { frames, period } = this.story;
    const periods = frames.flatMap(({ quarter }, frame) =>
      quarter === frames[frame - 1]?.quarter
        ? []
        : element("span", { style: `left: ${percent(this.across(frame))}` }, period[0] + quarter),
    );
    this.cursor = element("div", { id: "cursor" });
    const track = element("div", { id: "track" }, ...periods, this.cursor);
    const drag = (event) => {
      const { left, width } = track.getBoundingClientRect();
      if (track.hasPointerCapture(event.pointerId)) seek((event.clientX - left) / width);
    };
    track.onpointermove = drag;
    track.onpointerdown = (event) => {
      track.setPointerCapture(event.pointerId);
      drag(event);
    };
    return track;
  }

  plot({ curves, low, high, rule }) {
    const shape = (tag, attributes) => {
      const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
      Object.entries(attributes).forEach((each) => made.setAttribute(...each));
      return made;
    };
    const y = (value) => (high - value) / (high - low);
    const svg = shape("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
    for (const [seat, [colour, points]] of curves.entries()) {
      const steps = points.map(([frame, value]) => `H${this.across(frame)}V${y(value)}`);
      const d = `M0 ${y(points[0][1])}${steps.join("")}H1`;
      if (curves.length === 1) svg.append(shape("path", { class: "area", d: `${d}V1H0Z` }));
      const isReviewed = curves.length > 1 && seat === this.story.review?.seat;
      svg.append(shape("path", { stroke: colour, d, class: isReviewed ? "reviewed" : "" }));
    }
    svg.append(...svg.querySelectorAll(".reviewed"));
    if (rule !== null) svg.append(shape("path", { class: "rule", d: `M0 ${y(rule)}H1` }));
    return svg;
  }

  // The marks of one frame stand side by side.
  mark(lines) {
    for (const [name, lane] of this.lanes) {
      const groups = new Map();
      for (const line of lines.filter((each) => each.mark === name)) {
        const style = `left: ${percent(this.across(line.frame))}`;
        if (!groups.has(line.frame)) groups.set(line.frame, element("div", { className: "marks", style }));
        const properties = { title: line.text, tabIndex: -1, onclick: () => this.open(line) };
        const rank = line.card?.rank;
        const button = element("button", properties, rank ? badge(rank) : this.painter.icon(line.icon));
        // Where marks crowd, the costlier mistake lies on top.
        if (rank) groups.get(line.frame).style.zIndex = 2 + lines.length - rank;
        button.classList.toggle("minor", rank > IN_FULL);
        groups.get(line.frame).append(button);
      }
      lane.replaceChildren(...groups.values());
    }
  }

  show(frame, share) {
    this.cursor.style.left = percent(share);
    this.story.strips.forEach(({ curves: [[, points]], unit }, at) => {
      this.readouts[at].textContent = figure(valueAt(points, frame), unit);
    });
  }
}

