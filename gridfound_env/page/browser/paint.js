// Painting the strokes that recorder.py kept. It knows shapes, and nothing of the game.

const FRAME_WIDTH = 1280;
// A stroke glides from a like one in the frame before, if that lay within this distance.
const REACH = 320;

function trace(context, place) {
  context.beginPath();
  for (let at = 0; at < place.length; at += 2) context.lineTo(place[at], place[at + 1]);
}

const SHAPES = {
  box(context, [x, y, width, height], colour, radius, outline) {
    const inset = outline / 2;
    context.beginPath();
    context.roundRect(x + inset, y + inset, width - outline, height - outline, Math.max(radius - inset, 0));
    Object.assign(context, { fillStyle: colour, strokeStyle: colour, lineWidth: outline });
    outline ? context.stroke() : context.fill();
  },
  ellipse(context, [x, y, across, down], colour) {
    context.beginPath();
    context.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
    context.fillStyle = colour;
    context.fill();
  },
  polygon(context, place, colour) {
    trace(context, place);
    context.fillStyle = colour;
    context.fill();
  },
  line(context, place, colour, lineWidth) {
    trace(context, place);
    Object.assign(context, { strokeStyle: colour, lineWidth, lineCap: "round", lineJoin: "round" });
    context.stroke();
  },
  text(context, [x, y], colour, size, bold, align, limit, text) {
    context.font = `${bold ? 700 : 500} ${size}px Inter, system-ui, sans-serif`;
    const letters = [...text];
    while (limit && letters.length > 1 && context.measureText(text).width > limit) {
      letters.pop();
      text = `${letters.join("")}…`;
    }
    Object.assign(context, { fillStyle: colour, textAlign: align === "centre" ? "center" : align });
    // Half the height of Inter's capitals centres the line.
    context.fillText(text, x, y + 0.364 * size);
  },
};

// What stays as a stroke moves. A price changes its text, and a walker its art and its facing.
function lookOf([kind, place, ...style]) {
  const kept = { text: style.slice(0, -2), sprite: style[1] }[kind] ?? style;
  return String([kind, place.length, kept]);
}

class Painter {
  constructor({ strokes, arts }, canvas) {
    Object.assign(this, { strokes, arts, canvas, sprites: new Map(), icons: new Map() });
    this.context = canvas.getContext("2d", { alpha: false });
  }

  fit() {
    const { width, height } = this.canvas.getBoundingClientRect();
    this.canvas.width = Math.max(Math.round(width * devicePixelRatio), 1);
    this.canvas.height = Math.max(Math.round(height * devicePixelRatio), 1);
    this.sprites.clear();
  }

  // A picture, `share` of the way from the one before it.
  show(picture, before, share) {
    const scale = this.canvas.width / FRAME_WIDTH;
    this.context.setTransform(scale, 0, 0, scale, 0, 0);
    const origins = share < 1 ? this.origins(picture, before) : new Map();
    for (const number of picture) {
      const [kind, place, ...style] = this.strokes[number];
      const moved = origins.get(number)?.map((start, at) => start + (place[at] - start) * share);
      this.paint([kind, moved ?? place, ...style], scale);
    }
  }

  // Where each new stroke was in the picture before: the nearest that has gone, and looks like it.
  origins(picture, before) {
    const only = (these, those) => these.filter((number) => !those.includes(number));
    const gone = only(before, picture).map((number) => this.strokes[number]);
    const origins = new Map();
    for (const number of only(picture, before)) {
      const stroke = this.strokes[number];
      const distance = ([, place]) => Math.hypot(...place.map((each, at) => each - stroke[1][at]));
      const like = gone.filter((each) => lookOf(each) === lookOf(stroke) && distance(each) < REACH);
      // Of two sprites that are about as near, the one with the same art.
      const cost = (each) => distance(each) + 30 * (each[2] !== stroke[2]);
      const [nearest] = like.sort((a, b) => cost(a) - cost(b));
      if (nearest) origins.set(number, nearest[1]);
    }
    return origins;
  }

  paint([kind, place, ...style], scale) {
    if (kind === "layer") {
      for (const number of style[0]) this.paint(this.strokes[number], scale);
    } else if (kind === "sprite") {
      // On whole pixels and rounded up, so that it is sharp and tiles leave no seam.
      const [art, size, mirrored] = style;
      const pixels = Math.ceil(size * scale);
      const [x, y] = place.map((centre) => Math.round((centre - size / 2) * scale) / scale);
      this.context.drawImage(this.sprite(art, pixels, mirrored), x, y, pixels / scale, pixels / scale);
    } else {
      SHAPES[kind](this.context, place, ...style);
    }
  }

  sprite(art, pixels, mirrored = false) {
    const key = String([art, pixels, mirrored]);
    if (!this.sprites.has(key)) {
      const sprite = element("canvas", { width: pixels, height: pixels });
      const context = sprite.getContext("2d");
      context.setTransform((mirrored ? -pixels : pixels) / 100, 0, 0, pixels / 100, mirrored ? pixels : 0, 0);
      this.paintArt(context, art);
      this.sprites.set(key, sprite);
    }
    return this.sprites.get(key);
  }

  // Art lies on a square of 100. A translucent stroke replaces what is under it.
  paintArt(context, art) {
    for (const [kind, place, ...style] of this.arts[art]) {
      context.save();
      if (kind === "inset") {
        const [inset, size] = style;
        context.transform(size / 100, 0, 0, size / 100, place[0] - size / 2, place[1] - size / 2);
        this.paintArt(context, inset);
      } else {
        if (style[0].length > "#rrggbb".length) {
          context.globalCompositeOperation = "destination-out";
          SHAPES[kind](context, place, "#000", ...style.slice(1));
          context.globalCompositeOperation = "lighter";
        }
        SHAPES[kind](context, place, ...style);
      }
      context.restore();
    }
  }

  icon(art) {
    if (!this.icons.has(art)) this.icons.set(art, this.sprite(art, 48).toDataURL());
    return element("img", { src: this.icons.get(art), alt: "" });
  }
}

