// The player: where in the game the page stands, and the keys and buttons that move it.

const SPEEDS = [0.5, 1, 2, 4, 8];
// The longest that a frame takes to glide into place, in seconds.
const GLIDE = 0.6;

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const story = await unpack(byId("story").textContent);
await Promise.all([...document.fonts].map((font) => font.load()));
const { frames } = story;
const starts = [0];
for (const { seconds } of frames) starts.push(starts.at(-1) + seconds);
const last = frames.length - 1;
const state = { frame: 0, time: 0, playing: false, view: 0, filter: 0, speed: 1, lines: [], marks: [], opened: null };

const painter = new Painter(story, byId("picture"));
const log = new Log(story, painter, openLine);
const reviewFilter = log.filters.findIndex((filter) => filter.isReview);
// With a review, the first chart is of each founder's chance of winning.
const chances = (story.review ? story.charts[0].curves : []).map(([, points], seat) => {
  const { name, icon } = story.founders[seat];
  const readout = element("b");
  byId("chances").append(element("div", { title: `${name}'s chance of winning` }, painter.icon(icon), readout));
  return { points, readout };
});
const timeline = new Timeline(story, starts, painter, {
  seek: (share) => goTo(frameAt(share * starts.at(-1))),
  open: openLine,
});

function frameAt(time) {
  return Math.min(Math.max(starts.findLastIndex((start) => start <= time), 0), last);
}

function draw() {
  const { frame, time, view, playing } = state;
  const { pictures, glides, seconds, moment, quarter, caption } = frames[frame];
  const share = playing && glides ? (time - starts[frame]) / Math.min(seconds, GLIDE) : 1;
  const here = playing || !log.isReview ? [] : state.lines.filter((line) => line.frame === frame);
  const mistake = here.includes(state.opened) ? state.opened : here[0];
  painter.show([...pictures[view], ...(mistake?.card.strokes ?? [])], frames[frame - 1]?.pictures[view], share);
  timeline.show(frame, (playing ? time : starts[frame]) / starts.at(-1));
  log.show(frame, mistake);
  for (const { points, readout } of chances) readout.textContent = `${valueAt(points, frame)}%`;
  byId("picture").ariaLabel = caption;
  byId("play").ariaPressed = playing;
  byId("place").textContent = `${story.period} ${quarter} · moment ${moment}`;
}

function goTo(frame) {
  if (!frames[frame]) return;
  const time = starts[frame] + Math.min(frames[frame].seconds, GLIDE);
  Object.assign(state, { frame, time, playing: false });
  draw();
}

function openLine(line) {
  state.opened = line;
  goTo(line.frame);
  if (line.card) log.isReview || chooseFilter(reviewFilter);
  else if (line.details.length) openSheet(line.text, line.details);
}

// To the nearest frame that way which is among `stops`, or else to that end.
function jump(way, stops) {
  const ahead = stops.filter((frame) => Math.sign(frame - state.frame) === way);
  goTo(way > 0 ? Math.min(...ahead, last) : Math.max(...ahead, 0));
}

const framesWhere = (passes) => [...frames.keys()].filter((at) => passes(frames[at], frames[at - 1]));
const framesOf = (lines) => lines.map((line) => line.frame);
const sceneStops = framesWhere((frame) => frame.is_stop);
const quarterStops = framesWhere((frame, before) => frame.quarter !== before?.quarter);
const step = (way) => jump(way, [...framesOf(state.lines), ...(state.filter ? [] : sceneStops)]);
const toMark = (way) => jump(way, framesOf(state.marks));

let animation;
function playOrPause() {
  cancelAnimationFrame(animation);
  if (state.playing) return goTo(state.frame);
  if (state.frame === last) goTo(0);
  state.playing = true;
  let then;
  animation = requestAnimationFrame(function advance(now) {
    if (!state.playing) return;
    // A tab that was hidden goes on from where it was.
    state.time += (Math.min(now - (then ?? now), 250) / 1000) * SPEEDS[state.speed];
    [then, state.frame] = [now, frameAt(state.time)];
    if (state.frame === last) return goTo(last);
    draw();
    animation = requestAnimationFrame(advance);
  });
  draw();
}

function relist() {
  const seat = story.views[state.view];
  const seen = story.log.filter((line) => seat === null || line.seen_by.includes(seat));
  state.lines = seen.filter(log.filters[state.filter].passes);
  state.marks = seen.filter((line) => line.mark);
  if (state.filter === reviewFilter) log.review(state.lines);
  else log.list(state.lines);
  timeline.mark(state.marks);
  draw();
}

function viewOption(seat) {
  if (seat === null) return { title: "All-seeing (A)", label: ["All-seeing"] };
  const { name, icon } = story.founders[seat];
  const words = element("span", {}, story.views.length === 1 ? `Only what ${name} knows` : name);
  return { title: `What ${name} knows (${seat})`, label: [painter.icon(icon), words] };
}

const setter = (key, then) => (index) => ((state[key] = index), then?.());
const speedOptions = SPEEDS.map((speed) => ({ title: "Speed (Up, Down)", label: [`${speed}×`] }));
const chooseSpeed = choices(byId("speeds"), speedOptions, setter("speed"));
const chooseView = choices(byId("views"), story.views.map(viewOption), setter("view", relist));
const chooseFilter = choices(byId("filters"), log.filters, setter("filter", relist));

const KEYS = {
  " ": playOrPause,
  ArrowLeft: () => step(-1),
  ArrowRight: () => step(1),
  ",": () => goTo(state.frame - 1),
  ".": () => goTo(state.frame + 1),
  "[": () => toMark(-1),
  "]": () => toMark(1),
  PageUp: () => jump(-1, quarterStops),
  PageDown: () => jump(1, quarterStops),
  Home: () => goTo(0),
  End: () => goTo(last),
  ArrowUp: () => chooseSpeed(state.speed + 1),
  ArrowDown: () => chooseSpeed(state.speed - 1),
  c: () => timeline.chooseChart((timeline.chart + 1) % story.charts.length),
  r: () => story.review && chooseFilter(log.isReview ? 0 : reviewFilter),
  "?": () => openSheet("Playing a replay", [["Keys", byId("keys").content.textContent]]),
};
story.views.forEach((seat, index) => (KEYS[seat ?? "a"] = () => chooseView(index)));
const BUTTONS = {
  start: "Home", earlier: "PageUp", back: "ArrowLeft", play: " ",
  forward: "ArrowRight", later: "PageDown", end: "End", help: "?",
};
for (const [id, key] of Object.entries(BUTTONS)) byId(id).onclick = KEYS[key];
byId("picture").onclick = playOrPause;
byId("close").onclick = () => byId("sheet").close();

onkeydown = (event) => {
  const act = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  // AltGr, which many keyboards need for brackets, can come as Ctrl and Alt.
  const isShortcut = (event.ctrlKey || event.altKey || event.metaKey) && !"[]".includes(event.key);
  if (!act || isShortcut || byId("sheet").open) return;
  event.preventDefault();
  act();
};

// An address that ends in #moment=N opens there. Without one, a review opens at its costliest mistake.
onhashchange = () => {
  const worst = story.log.find((line) => line.card?.rank === 1);
  if (worst && !location.hash) return openLine(worst);
  const moment = Number(new URLSearchParams(location.hash.slice(1)).get("moment"));
  const first = frames.findIndex((frame) => frame.moment >= moment);
  const stop = frames.findIndex((frame) => frame.moment === moment && frame.is_stop);
  goTo([stop, first, last].find((frame) => frame >= 0));
};

onresize = () => (painter.fit(), draw());
document.querySelector("link").href = painter.icon(story.logo).src;
byId("rules").textContent = story.rules;
byId("chances").hidden = !story.review;
painter.fit();
chooseSpeed(1);
chooseView(0);
chooseFilter(Math.max(reviewFilter, 0));
onhashchange();
