// Draw a sentence with a bar over each mention and a labelled arc for each link.
//
// A mention is {id, fragments, type} and a link {id, modifier, head, label}. Offsets count code points, as Python's do.
// A nested mention's bar lies on top of the outer one's, so that arcs can reach both.

const LINE = 28, BAR = 18, ARC = 19, LEG = 4, ROW_GAP = 12;
const LONGEST_PIECE = 30;
const SVG = "http://www.w3.org/2000/svg";
const ruler = document.createElement("canvas").getContext("2d");
const segmenter = new Intl.Segmenter();

const startOf = (mention) => mention.fragments[0][0];
const endOf = (mention) => mention.fragments.at(-1)[1];
const lengthOf = (mention) => endOf(mention) - startOf(mention);
const wordsOf = (text, mention) => mention.fragments.map((span) => [...text].slice(...span).join("")).join(" … ");
const shortened = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function widthOf(text, font) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

// What a reader takes for one character: a letter with its accents, or an emoji of several code points.
function charactersOf(text) {
  const characters = [];
  let end = 0, word = null;
  for (const { segment } of segmenter.segment(text)) {
    const start = end;
    end += [...segment].length;
    const isLetter = /^[\p{L}\p{N}_]/u.test(segment);
    if (!(isLetter && word)) word = [start, end];
    word[1] = end;
    if (segment.trim()) characters.push({ text: segment, span: [start, end], word });
    if (!isLetter) word = null;
  }
  return characters;
}

// The words, cut where a mention starts or ends inside one.
function piecesOf(text, mentions, font) {
  const cuts = new Set(mentions.flatMap((mention) => mention.fragments.flat()));
  const pieces = [];
  for (const character of charactersOf(text)) {
    const last = pieces.at(-1), [start, end] = character.span;
    if (last && character.word[0] < start && !cuts.has(start) && last.characters.length < LONGEST_PIECE) {
      last.characters.push(character);
      Object.assign(last, { end, text: last.text + character.text });
    } else {
      const space = last && last.end < start ? widthOf(" ", font) + 2 : 0;
      pieces.push({ start, end, text: character.text, characters: [character], space, before: 0, after: 0 });
    }
  }
  for (const piece of pieces) piece.width = widthOf(piece.text, font);
  return pieces;
}

const inside = (pieces, [start, end]) => pieces.filter((piece) => piece.start < end && start < piece.end);
const covered = (pieces, mention) => inside(pieces, [startOf(mention), endOf(mention)]);
const room = (pieces) => pieces.reduce((sum, p, i) => sum + (i ? p.space : 0) + p.before + p.width + p.after, 0);
const tagText = (mention) => [mention.type || "mention", mention.note].filter(Boolean).join(" · ");

// Space a short mention out until its type's name fits over it.
function makeRoomForTags(pieces, mentions, font) {
  for (const mention of mentions.toSorted((a, b) => lengthOf(a) - lengthOf(b))) {
    const own = covered(pieces, mention);
    const missing = widthOf(shortened(tagText(mention), 28), font) + 12 - room(own);
    if (missing <= 0 || !own.length) continue;
    own[0].before += missing / 2;
    own.at(-1).after += missing / 2;
  }
}

// Lines break at spaces, and inside a mention only if it is long.
function wrap(pieces, mentions, width) {
  for (const own of mentions.map((mention) => covered(pieces, mention))) {
    if (room(own) < 0.6 * width) for (const piece of own.slice(1)) piece.tied = true;
  }
  const runs = [];
  for (const piece of pieces) {
    if (runs.length && (piece.tied || !piece.space)) runs.at(-1).push(piece);
    else runs.push([piece]);
  }
  const rows = [];
  let x = Infinity;
  for (const run of runs.flatMap((run) => (room(run) > width ? run.map((piece) => [piece]) : [run]))) {
    if (x + run[0].space + room(run) > width) {
      rows.push({ pieces: [], bars: [], arcs: [] });
      x = -run[0].space;
    }
    for (const piece of run) {
      piece.x = x + piece.space + piece.before;
      x = piece.x + piece.width + piece.after;
      rows.at(-1).pieces.push(piece);
    }
  }
  return rows;
}

const overlapping = (boxes, box) => boxes.filter((other) => other.left < box.right && box.left < other.right);
const highest = (boxes) => Math.max(0, ...boxes.map((box) => box.height));

// Returns each mention's widest bar, which takes its arcs.
function stackBars(rows, mentions) {
  const widest = new Map();
  for (const mention of mentions.toSorted((a, b) => lengthOf(b) - lengthOf(a) || startOf(a) - startOf(b))) {
    for (const [number, row] of rows.entries()) {
      const own = covered(row.pieces, mention), last = own.at(-1), best = widest.get(mention.id);
      if (!last) continue;
      const bar = { mention, row, number, left: own[0].x - own[0].before, right: last.x + last.width + last.after, ends: [] };
      bar.height = highest(overlapping(row.bars, { left: bar.left + 1, right: bar.right - 1 })) + BAR;
      row.bars.push(bar);
      if (!best || bar.right - bar.left > best.right - best.left) widest.set(mention.id, bar);
    }
  }
  return widest;
}

// The longest stretch of a bar that has no other on top of it.
function openStretch(bar) {
  const above = overlapping(bar.row.bars, bar).filter((other) => other.height > bar.height);
  let left = bar.left, best = [0, 0];
  for (const other of [...above.toSorted((a, b) => a.left - b.left), { left: bar.right, right: bar.right }]) {
    if (other.left - left > best[1] - best[0]) best = [left, other.left];
    left = Math.max(left, other.right);
  }
  return best[1] - best[0] > 8 ? best : [bar.left, bar.right];
}

// Arcs to the left leave a bar on its left, the shortest outermost, so that they do not cross.
function spreadEnds(bar) {
  const [left, right] = openStretch(bar), step = Math.min(14, (right - left) / bar.ends.length);
  bar.ends.sort((a, b) => Math.sign(a.towards) - Math.sign(b.towards) || b.towards - a.towards);
  bar.ends.forEach((end, i) => (end.x = (left + right) / 2 + (i - (bar.ends.length - 1) / 2) * step));
}

// A link between two lines is drawn as two short arcs, each of which names the other end.
function stackArcs(text, rows, bars, links, width, font) {
  const place = (bar) => bar.number * width + (bar.left + bar.right) / 2;
  const arcs = [];
  for (const link of links.filter(({ modifier, head }) => bars.has(modifier) && bars.has(head))) {
    const [from, to] = [bars.get(link.modifier), bars.get(link.head)];
    const tail = { bar: from, towards: place(to) - place(from), arrow: link.symmetric };
    const tip = { bar: to, towards: place(from) - place(to), arrow: true };
    from.ends.push(tail);
    to.ends.push(tip);
    const label = [shortened(link.label ?? "?", 32), link.note].filter(Boolean).join(" · ");
    const name = (bar) => shortened(wordsOf(text, bar.mention), 16), sign = link.symmetric ? "↔" : "→";
    if (from.row === to.row) arcs.push({ link, label, ends: [tail, tip] });
    else arcs.push({ link, label: `${label} ${sign} ${name(to)}`, ends: [tail] }, { link, label: `${name(from)} ${sign} ${label}`, ends: [tip] });
  }
  bars.forEach(spreadEnds);
  for (const arc of arcs) {
    const [first, second] = arc.ends, half = widthOf(arc.label, font) / 2 + 6;
    const middle = second ? (first.x + second.x) / 2 : first.x + Math.sign(first.towards) * (half + 10);
    arc.middle = Math.min(Math.max(middle, half), width - half);
    const reach = [arc.middle - half, arc.middle + half, ...arc.ends.map((end) => end.x)];
    Object.assign(arc, { left: Math.min(...reach) - 2, right: Math.max(...reach) + 2 });
  }
  for (const arc of arcs.toSorted((a, b) => a.right - a.left - (b.right - b.left))) {
    const { row } = arc.ends[0].bar;
    arc.height = highest(overlapping(row.bars, arc)) + ARC + LEG;
    const others = overlapping(row.arcs, arc).toSorted((a, b) => a.height - b.height);
    for (const other of others) if (Math.abs(other.height - arc.height) < ARC) arc.height = other.height + ARC;
    row.arcs.push(arc);
  }
}

function placed(node, left, top, width) {
  Object.assign(node.style, { left: `${left}px`, top: `${top}px`, width: width === undefined ? "" : `${width}px` });
  return node;
}

// `look` holds the names of further CSS classes, such as "suggested".
function named(node, mark, colour) {
  node.classList.add(...(mark.look ?? []));
  node.dataset.id = mark.id;
  if (colour) node.style.setProperty("--colour", colour);
  return node;
}

function arcLines(arc, base) {
  const y = base - arc.height, [first, second] = arc.ends, foot = (end) => base - end.bar.height;
  const leg = (end, otherX) => {
    const bend = Math.sign(otherX - end.x) * Math.min(6, Math.abs(otherX - end.x) / 2);
    return `M${end.x},${foot(end)} V${y + 6} q0,-6 ${bend},-6 H${(end.x + otherX) / 2}`;
  };
  const line = second ? leg(first, second.x) + leg(second, first.x) : `${leg(first, arc.middle)} H${arc.middle}`;
  const arrows = arc.ends.filter((end) => end.arrow).map((end) => `M${end.x},${foot(end)} l-4,-7 h8 z`);
  return Object.entries({ line, arrow: arrows.join("") }).map(([kind, d]) => {
    const path = document.createElementNS(SVG, "path");
    path.setAttribute("d", d);
    path.classList.add(kind);
    return named(path, arc.link);
  });
}

function characterBoxes(row, font) {
  return row.pieces.flatMap((piece) => {
    let shown = "", right = piece.x;
    return piece.characters.map((character) => {
      const left = right;
      shown += character.text;
      right = piece.x + widthOf(shown, font);
      return { ...character, left, right, top: row.base };
    });
  });
}

// Returns each character that is not a space, with its place in the drawing.
function drawMarks(container, { text, mentions, links }, colourOf, headroom = 0) {
  const { fontSize, fontFamily } = getComputedStyle(container), width = container.clientWidth || 800;
  const font = `${fontSize} ${fontFamily}`, small = `600 12px ${fontFamily}`;
  const pieces = piecesOf(text, mentions, font);
  makeRoomForTags(pieces, mentions, small);
  const rows = wrap(pieces, mentions, width);
  stackArcs(text, rows, stackBars(rows, mentions), links, width, small);
  const lines = document.createElementNS(SVG, "svg"), nodes = [];
  let bottom = 0;
  for (const row of rows) {
    const base = (row.base = bottom + Math.max(headroom, highest(row.bars), highest(row.arcs) + ARC / 2));
    bottom = base + LINE + ROW_GAP;
    for (const { mention, left, right, height } of row.bars) {
      const tag = element("div", "tag", tagText(mention));
      tag.title = `${wordsOf(text, mention)}: ${tagText(mention)}`;
      nodes.push(named(placed(tag, left, base - height, right - left), mention, colourOf(mention.type)));
      for (const own of mention.fragments.map((span) => inside(row.pieces, span)).filter((own) => own.length)) {
        const tint = placed(element("div", "tint"), own[0].x, base, own.at(-1).x + own.at(-1).width - own[0].x);
        nodes.push(named(tint, mention, colourOf(mention.type)));
      }
    }
    nodes.push(...row.pieces.map((piece) => placed(element("span", "word", piece.text), piece.x, base)));
    for (const arc of row.arcs) {
      lines.append(...arcLines(arc, base));
      const label = Object.assign(element("div", "label", arc.label), { title: arc.link.title ?? "" });
      nodes.push(named(placed(label, arc.middle, base - arc.height), arc.link));
    }
  }
  container.style.height = `${bottom}px`;
  container.replaceChildren(lines, ...nodes);
  return rows.flatMap((row) => characterBoxes(row, font));
}

// While the mouse is on a mark, light it up with all that it is linked to.
function lightUp(container, links, id) {
  const touched = links.filter((link) => [link.id, link.modifier, link.head].includes(id));
  const ids = new Set([id, ...touched.flatMap((link) => [link.id, link.modifier, link.head])]);
  for (const node of container.querySelectorAll("[data-id]")) node.classList.toggle("lit", ids.has(node.dataset.id));
}

// Places are worked out from the width and the font, so a change in either calls for a new drawing.
function watchLayout(container, redraw) {
  let width = container.clientWidth;
  const observer = new ResizeObserver(() => {
    if (!container.clientWidth || container.clientWidth === width) return;
    width = container.clientWidth;
    redraw();
  });
  observer.observe(container);
  document.fonts.ready.then(() => container.isConnected && redraw());
  return () => observer.disconnect();
}
