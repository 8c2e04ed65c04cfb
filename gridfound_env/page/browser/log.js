// The log: the lines that the view may see and the filter lets through, with the present marked.

const IN_FULL = 3;

class Log {
  constructor(story, painter, open) {
    Object.assign(this, { story, painter, open, rows: [] });
    const topics = [...new Set(story.log.map((line) => line.topic).filter(Boolean))].sort();
    const review = { title: "The mistakes, costliest first (R)", label: ["Review"], passes: (line) => line.card, isReview: true };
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
    if (story.review) {
      const { seat, result, tally, key } = story.review;
      const heading = element("h2", {}, painter.icon(story.founders[seat].icon), result);
      byId("verdict").append(heading, element("p", {}, tally), element("p", {}, key));
    }
  }

  // The mistakes by cost. The first few are always in full, and any other while it is shown.
  review(lines) {
    this.rows = lines.toSorted((a, b) => a.card.rank - b.card.rank).map((line) => {
      const { rank, where, cost, error, rows, reason } = line.card;
      const details = rows.flatMap(([heading, text]) => [element("dt", {}, heading), element("dd", {}, text)]);
      const heading = element("b", {}, badge(rank), element("span", {}, where), cost, element("small", {}, error));
      const properties = { className: "card", ariaDescription: reason, tabIndex: -1, onclick: () => this.open(line) };
      const button = element("button", properties, heading, element("dl", {}, ...details));
      button.classList.toggle("minor", rank > IN_FULL);
      return { line, button };
    });
    const titles = ["Mistakes: click one", "Lead lost"].map((title) => element("span", {}, title));
    const listed = this.rows.length ? [element("h3", {}, ...titles), ...this.rows.map(({ button }) => button)] : [];
    byId("log").replaceChildren(...listed, element("p", {}, this.story.review.method));
    byId("log").scrollTop = 0;
    byId("verdict").hidden = false;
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
    byId("verdict").hidden = true;
    Object.assign(this, { frame: null, isReview: false });
  }

  // `mistake` is the line whose lesson the picture has, if any.
  show(frame, mistake) {
    if (frame === this.frame && mistake === this.mistake) return;
    Object.assign(this, { frame, mistake });
    if (this.isReview) {
      for (const { line, button } of this.rows) button.ariaCurrent = line === mistake ? "step" : null;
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

