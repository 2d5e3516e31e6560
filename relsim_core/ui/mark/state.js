// What the desk shows and remembers. It holds the next few sentences as cards, so that no key waits for Python.

const UNDO_DEPTH = 100;

const desk = {
  data: null, // Python's last word
  root: null,
  choices: null, // the annotator, queue, search and whether to suggest
  card: null,
  ahead: [],
  behind: [], // the positions of the sentences shown before
  wanted: null, // the position of a sentence that Python is asked for
  selected: null, // a mark's id
  source: null, // the mention that a link is being drawn from
  pending: null, // a link that waits for its relation
  cursor: null, // {anchor, focus}: the spans of the words, or characters, at both ends of the selection
  characters: [],
  type: null, // what the next mention will be
  byCharacter: false,
  status: "",
};

const annotator = () => desk.choices.annotator.trim() || desk.data.anonymous;
const scope = () => JSON.stringify([desk.data.dataset, desk.data.settles, annotator()]);
const selectedMark = () => desk.card && markOf(desk.card, desk.selected);
const relationNamed = (name) => desk.data.relations.find((relation) => relation.name === name);
const cursorSpan = ({ anchor, focus } = desk.cursor) => [Math.min(anchor[0], focus[0]), Math.max(anchor[1], focus[1])];
const quoted = (mention) => `“${shortened(wordsOf(desk.card.text, mention), 24)}”`;
const describe = (mark) => (isLink(mark) ? (mark.label ?? "a link") : quoted(mark));
const snapshot = () => structuredClone({ ...desk.card, context: [] }); // Python sends the context again
const lastStep = () => kept.history.findLast((step) => step.scope === scope());

function select(id = null) {
  Object.assign(desk, { selected: id, source: null, pending: null, cursor: null, status: "" });
}

function say(message) {
  desk.status = message;
}

function show(card) {
  if (desk.card && desk.card.position !== card?.position) desk.behind.push(desk.card.position);
  desk.card = card ? { rejected: [], shownAt: Date.now(), ...card } : null;
  desk.wanted = null;
  kept.places[scope()] = card?.position;
  select();
}

function request() {
  const { card, choices, wanted, data } = desk;
  const mentions = card?.touched && wanted === null ? structuredClone(card.mentions) : null;
  const position = wanted ?? card?.position ?? null, after = position ?? desk.behind.at(-1) ?? null;
  send({ dataset: data.dataset, settles: data.settles, choices, screen: { tab: kept.tab, position, after, mentions } });
}

// A settlement is sent whole, and only when it is made or taken back.
function post(before, after, summary, more = {}) {
  const { dataset, settles } = desk.data, { document, start, text, position } = after;
  const changed = difference(settles ? { mentions: [], links: [] } : before, after);
  const state = after.state === before.state && !settles ? "" : after.state;
  const isEmpty = !state && Object.values(changed).every((list) => !list.length);
  if (isEmpty || (settles && after.state === before.state)) return;
  const about = { dataset, settles, annotator: annotator(), document, start, text, position };
  kept.outbox.push({ token: newToken(), summary, ...about, ...changed, state, ...more });
}

// `edit` changes the card, and returns the id of the mark to select.
function change(summary, edit, more) {
  const before = snapshot();
  select(edit(desk.card));
  desk.card.touched = true;
  post(before, desk.card, summary, more);
  const step = { scope: scope(), summary, before, after: snapshot() };
  kept.history = [...kept.history.slice(1 - UNDO_DEPTH), step];
  request();
}

function next() {
  show(desk.ahead.shift());
  request();
}

function open(position) {
  if (position === undefined) return say("There is no sentence there.");
  desk.wanted = position;
  request();
}

function choose(choices) {
  const { card } = desk, isAnothers = "annotator" in choices && card && (card.isMine || card.touched);
  Object.assign(desk.choices, choices);
  desk.ahead = [];
  // An untouched sentence stays while a name is typed, so that the next click lands on it, under that name.
  if (isAnothers || !("annotator" in choices)) {
    const stays = "suggest" in choices ? (card?.position ?? null) : null;
    show(null);
    Object.assign(desk, { behind: [], wanted: stays });
  }
  request();
}

function deal(data) {
  const isUnsaved = ({ position }) => kept.outbox.some((a) => a.dataset === data.dataset && a.position === position);
  const { current } = data;
  if (current && !isUnsaved(current)) {
    const isImproved = !desk.card?.touched && !desk.selected && !desk.cursor && !desk.pending && !desk.card?.byModel;
    if (desk.wanted !== null) show(current);
    else if (desk.card?.position === current.position) {
      Object.assign(desk.card, { notes: current.notes, context: current.context });
      if (isImproved) Object.assign(desk.card, current);
      else if (desk.card.touched && !data.settles) merge(desk.card, current);
    }
  }
  if (!current) desk.wanted = null;
  desk.ahead = data.cards.filter((card) => !isUnsaved(card) && card.position !== desk.card?.position);
  if (!desk.card && desk.wanted === null && desk.ahead.length) show(desk.ahead.shift());
  if (desk.card && !selectedMark()) desk.selected = null;
  if (desk.card && !markOf(desk.card, desk.source)) desk.source = null;
}

function receive(data, isRemounted) {
  const isNew = isRemounted || data.dataset !== desk.data?.dataset || data.settles !== desk.data?.settles;
  desk.data = data;
  if (!data.types.some(({ name }) => name === desk.type)) desk.type = data.types[0]?.name ?? "";
  const last = acknowledge(data);
  if (last && last.token in data.refused) say(`Not saved (${last.summary}): ${data.refused[last.token]}`);
  if (isNew) {
    Object.assign(desk, { choices: { ...data.choices }, card: null, ahead: [], behind: [] });
    desk.wanted = kept.places[scope()] ?? null;
    if (desk.wanted === null) deal({ ...data, current: null });
    request();
  } else if (data.answers === line.request.id) deal(data);
  return isNew;
}
