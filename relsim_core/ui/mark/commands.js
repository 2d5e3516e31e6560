// What the annotator can do.

const IDLE_SECONDS = 300; // the most that one sentence adds to their time

function markSpan(span, type) {
  const summary = `marking ${quoted({ fragments: [span] })}`;
  change(summary, (card) => addMention(card, span, type ?? desk.type, type !== undefined));
}

function moveTo(mention, span) {
  const isTaken = desk.card.mentions.some((other) => other !== mention && !other.suggested && hasSpan(other, span));
  if (isTaken) say("Those words are marked already.");
  else change(`moving ${quoted(mention)}`, (card) => move(card, mention, span));
}

// Link the two mentions, in place of the link `old` if there is one. The types may call for the other direction.
function link(first, second, relation, old) {
  const { modifier, head, relations } = linkOptions(desk.card, relation ? [relation] : desk.data.relations, first, second);
  if (!relations.length) {
    const types = [first, second].map((id) => markOf(desk.card, id).type || "a mention").join(" and ");
    select(second);
    say(`${relation ? `${relation.name} does not join` : "No relation joins"} ${types}. The Schema tab says what may.`);
  } else if (relations.length > 1) {
    select();
    desk.pending = { id: "pending", modifier, head };
  } else {
    change(`linking as ${relations[0].name}`, (card) => {
      if (old) remove(card, old.id);
      return addLink(card, modifier, head, relations[0]);
    });
  }
}

// A click on a mark, or Space. On one mention and then another, it links them.
function pick(id) {
  const { source } = desk;
  if (id === "pending") return;
  if (source && source !== id && !isLink(markOf(desk.card, id))) return link(source, id);
  select(id);
  if (source !== id && !isLink(selectedMark())) desk.source = id;
}

function chooseType(type) {
  const mention = selectedMark();
  desk.type = type;
  if (!desk.card) return;
  if (desk.cursor) markSpan(cursorSpan(), type);
  else if (mention && !isLink(mention)) change(`making ${quoted(mention)} ${type}`, (card) => accept(card, Object.assign(mention, { type })));
  else select();
}

const linkInHand = () => desk.pending ?? (isLink(selectedMark()) ? selectedMark() : null);

function chooseRelation(relation) {
  const old = linkInHand();
  if (old) link(old.modifier, old.head, relation, old);
  else say("Click two mentions first.");
}

const innermostAt = (span) => desk.card.mentions.filter((m) => overlaps(m, span)).toSorted((a, b) => lengthOf(a) - lengthOf(b))[0];
const unitOf = (character, byCharacter = desk.byCharacter) => (byCharacter ? character.span : character.word);

function stepCursor(direction, extend) {
  const mention = isLink(selectedMark()) ? null : selectedMark(), units = desk.characters.map((c) => unitOf(c));
  const from = desk.cursor?.focus ?? (mention && [startOf(mention), endOf(mention)]);
  const isBeyond = (unit) => !from || (direction > 0 ? unit[0] >= from[1] : unit[1] <= from[0]);
  const focus = (direction > 0 ? units.find(isBeyond) : units.findLast(isBeyond)) ?? from;
  Object.assign(desk, { cursor: { anchor: extend ? (desk.cursor?.anchor ?? focus) : focus, focus }, pending: null, source: null });
  if (!mention) desk.selected = null;
}

// Through the mentions in reading order, then the links; while linking, through the mentions alone.
function stepSelection(direction) {
  const mentions = desk.card.mentions.toSorted((a, b) => startOf(a) - startOf(b) || endOf(b) - endOf(a));
  const ids = [...mentions, ...(desk.source ? [] : desk.card.links)].map((mark) => mark.id);
  const at = ids.includes(desk.selected) ? ids.indexOf(desk.selected) : Math.min(0, -direction);
  Object.assign(desk, { selected: ids.at((at + direction) % ids.length) ?? null, cursor: null, pending: null });
}

function neighbour(step) {
  return desk.card.context.find(({ position }) => position === desk.card.position + step)?.position;
}

const withSelected = (command) => () => (selectedMark() ? command(selectedMark()) : say("Select a mark first."));

const commands = {
  finish() {
    const { card } = desk, accepted = [...card.mentions, ...card.links].filter((mark) => mark.suggested).length;
    if (desk.pending) return say("Choose the link's relation first, or press Esc to drop it.");
    if (desk.data.settles && accepted) return say("Keep (A) or delete each dashed mark first, or take one annotator's version.");
    const seconds = Math.min((Date.now() - card.shownAt) / 1000, IDLE_SECONDS);
    change(`finishing sentence ${card.position + 1}`, () => {
      acceptAll(card);
      card.state = "finished";
    }, { accepted, seconds });
    next();
  },
  skip() {
    const { card } = desk;
    if (card.state !== "finished" && !desk.data.settles) change(`skipping sentence ${card.position + 1}`, () => void (card.state = "skipped"));
    next();
  },
  reopen() {
    if (desk.card.state !== "finished") return say("This sentence is not finished.");
    change(`reopening sentence ${desk.card.position + 1}`, (card) => void (card.state = "open"));
  },
  undo() {
    const step = lastStep();
    if (!step) return say("Nothing to undo in this tab. You can still open any sentence and change it.");
    kept.history = kept.history.filter((other) => other !== step);
    post(step.after, step.before, `undoing ${step.summary}`);
    desk.ahead = [desk.card, ...desk.ahead].filter((card) => card && card.position !== step.before.position);
    show(step.before);
    request();
  },
  delete() {
    if (desk.pending) select();
    else withSelected((mark) => change(`deleting ${describe(mark)}`, (card) => remove(card, mark.id)))();
  },
  accept: withSelected((mark) => change(`keeping ${describe(mark)}`, (card) => accept(card, mark))),
  flip() {
    const old = linkInHand();
    if (!old) return say("Select a link first.");
    if (old === desk.pending) return link(old.head, old.modifier);
    const relation = relationNamed(old.label) ?? { name: old.label, joins: [] };
    if (allows(desk.card, relation, old.head, old.modifier)) link(old.head, old.modifier, relation, old);
    else say(`${old.label} cannot join these types the other way round.`);
  },
  move: withSelected((mark) => (desk.cursor ? moveTo(mark, cursorSpan()) : say("Drag a handle, or select the new words with ← → and press M."))),
  pick() {
    const under = desk.cursor && desk.cursor.anchor === desk.cursor.focus && innermostAt(desk.cursor.focus);
    if (under) pick(under.id);
    else if (desk.cursor) markSpan(cursorSpan());
    else withSelected((mark) => pick(mark.id))();
  },
  characters() {
    desk.byCharacter = !desk.byCharacter;
    if (desk.cursor) stepIntoUnit();
  },
  left: (event) => stepCursor(-1, event.shiftKey),
  right: (event) => stepCursor(1, event.shiftKey),
  up: () => stepSelection(-1),
  down: () => stepSelection(1),
  cancel: () => select(),
  previous: () => open(neighbour(-1)),
  following: () => open(neighbour(1)),
  back() {
    const position = desk.behind.pop();
    if (position !== undefined) desk.card = null;
    open(position);
  },
};

function stepIntoUnit() {
  const focus = unitOf(desk.characters.find(({ span }) => span[0] >= cursorSpan()[0]));
  desk.cursor = { anchor: focus, focus };
}

function takeVersion(name) {
  change(`taking ${name}'s marks`, (card) => void Object.assign(card, structuredClone(card.versions[name])));
}
