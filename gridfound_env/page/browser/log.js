// The log: the lines that the view may see and the filter lets through, with the present marked.

class Log {
  constructor(story, painter, open) {
    Object.assign(this, { story, painter, open, rows: [] });
    const topics = [...new Set(story.log.map((line) => line.topic).filter(Boolean))].sort();
    const review = { title: "The mistakes, costliest first (R)", label: ["Review"], passes: (line) => line.rank, isReview: true };
    this.filters = [
      { title: "Every line", label: ["All"], passes: () => true },
      ...story.founders.map(({ name, icon }, seat) => ({
        title: `Lines about ${name}`,
        label: [painter.icon(icon)],
        passes: (line) => line.about.includes(seat) || (line.mark && !line.about.length),
      })),
      ...topics.map((topic) => ({ title: topic, label: [topic], passes: (line) => line.topic === topic })),
      ...(story.review ? [review] : []),
    ];
  }

  // Each mistake in full, under what the game came to.
  review(lines) {
    this.rows = lines.toSorted((a, b) => a.rank - b.rank).map((line) => {
      const details = line.details.flatMap(([heading, text]) => [element("dt", {}, heading), element("dd", {}, text)]);
      const properties = { className: "card", tabIndex: -1, onclick: () => this.open(line) };
      const heading = element("b", {}, this.painter.icon(line.icon), line.text);
      return { line, button: element("button", properties, heading, element("dl", {}, ...details)) };
    });
    const [summary, method] = this.story.review.map((text) => element("p", {}, text));
    byId("log").replaceChildren(summary, ...this.rows.map(({ button }) => button), method);
    byId("log").scrollTop = 0;
    Object.assign(this, { frame: null, isReview: true });
  }

  list(lines) {
    const { frames, founders, period } = this.story;
    const sections = new Map();
    this.rows = lines.map((line) => {
      const { quarter } = frames[line.frame];
      if (!sections.has(quarter)) {
        sections.set(quarter, element("section", {}, element("h3", {}, `${period} ${quarter}`)));
      }
      const properties = { tabIndex: -1, onclick: () => this.open(line) };
      const button = element("button", properties, this.painter.icon(line.icon), element("span", {}, line.text));
      button.classList.toggle("marked", line.mark !== null);
      button.classList.toggle("private", line.seen_by.length < founders.length);
      button.classList.toggle("detailed", line.details.length > 0);
      sections.get(quarter).append(button);
      return { line, button };
    });
    byId("log").replaceChildren(...sections.values());
    Object.assign(this, { frame: null, isReview: false });
  }

  show(frame) {
    if (frame === this.frame) return;
    this.frame = frame;
    if (this.isReview) {
      for (const { line, button } of this.rows) button.ariaCurrent = line.frame === frame ? "step" : null;
      return byId("log").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    }
    const latest = this.rows.findLast(({ line }) => line.frame <= frame);
    for (const { line, button } of this.rows) {
      button.classList.toggle("ahead", line.frame > frame);
      button.ariaCurrent = line.frame === latest?.line.frame ? "step" : null;
    }
    // It stays put while the present is in sight, so that a line does not slip from under a click.
    const log = byId("log");
    const top = latest?.button.offsetTop ?? 0;
    const share = (top - log.scrollTop) / log.clientHeight;
    if (share < 0.04 || share > 0.94) log.scrollTop = top - 0.4 * log.clientHeight;
  }
}

