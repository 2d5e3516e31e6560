// The labelling desk. It holds the next few cards, so a key press never waits for Python, and an outbox of
// actions that it sends until Python says they are on disk. The card on screen changes only by the user's hand.

const RETRY_MS = 2000;
const UNDO_DEPTH = 100;
const STORE = "relsim-annotate";

// Kept per tab, through page switches and reloads.
const kept = { outbox: [], history: [], ...JSON.parse(sessionStorage.getItem(STORE) ?? "{}") };
const desk = { data: null, root: null, send: null, card: null, ahead: [], status: "", sentAt: 0, late: false };
let flipped = false;
let marks = []; // [first word, last word] of each argument marked so far
let dragFrom = null;

const part = (name) => desk.root.querySelector(`.${name}`);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function show(card) {
  desk.card = card ?? null;
  flipped = false;
  marks = [];
  dragFrom = null;
  part("find").value = "";
}

function flush() {
  sessionStorage.setItem(STORE, JSON.stringify(kept));
  desk.sentAt = Date.now();
  desk.send("outbox", { actions: kept.outbox, at: desk.sentAt });
}

function post(fields, card, summary) {
  const { scope, annotator } = desk.data;
  const token = crypto.getRandomValues(new BigUint64Array(2)).join("-");
  const action = { token, scope, annotator, key: card.key, card: card.key, summary, ...fields };
  kept.outbox.push(action);
  return action;
}

function act(fields, outcome, stay = false) {
  const card = desk.card;
  const action = post(fields, card, `${card.id}: ${outcome}`);
  kept.history = [...kept.history.slice(1 - UNDO_DEPTH), { action, card }];
  show(stay ? card : desk.ahead.shift());
  draw();
  flush();
}

function give(label, stay = false) {
  const { kind, text } = desk.card;
  if (kind !== "mark") act({ kind, label }, label);
  else if (marks.length < 2) say("Click the two arguments first.");
  else act({ kind, label, text, words: marks }, label ?? "marked", stay);
}

const labelOf = ({ name, directed }) => (directed ? `${name}(${flipped ? "e2,e1" : "e1,e2"})` : name);

function say(message) {
  desk.status = message;
  draw();
}

const onCard = (command) => (event) =>
  desk.card ? command(event) : say("No sentence is on screen, so that key did nothing.");

const commands = {
  accept: onCard((event) => {
    if (desk.card.kind === "mark") give(undefined, event.shiftKey);
    else if (desk.card.suggestion && desk.data.suggest) give(desk.card.suggestion);
    else say("There is no suggestion to accept.");
  }),
  flip: onCard(() => {
    if (desk.data.relations.some((relation) => relation.directed)) flipped = !flipped;
    else marks.reverse();
    draw();
  }),
  skip: onCard(() => act(desk.card.kind === "mark" ? { kind: "pass", text: desk.card.text } : { kind: "skip" }, "skipped")),
  undo() {
    if (marks.length) {
      marks.pop();
      return draw();
    }
    const { scope, annotator } = desk.data;
    const last = kept.history.findLastIndex(({ action }) => action.scope === scope && action.annotator === annotator);
    if (last < 0) return say("Nothing to undo in this tab.");
    const [{ action, card }] = kept.history.splice(last, 1);
    post({ kind: "undo", key: action.token }, card, `${card.id}: undone`);
    desk.ahead = [desk.card, ...desk.ahead].filter((other) => other && other.key !== card.key);
    show(card);
    draw();
    flush();
  },
};
const KEYS = { enter: "accept", f: "flip", s: "skip", u: "undo", backspace: "undo" };

function offered() {
  const wanted = part("find").value.trim().toLowerCase();
  const exact = desk.data.relations.filter(({ name }) => name.toLowerCase() === wanted);
  return exact.length ? exact : desk.data.relations.filter(({ name }) => name.toLowerCase().includes(wanted));
}

const choose = (relation) => onCard(() => give(labelOf(relation)))();

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const [target] = event.composedPath();
  const key = event.key.toLowerCase();
  let command;
  if (target === part("find")) {
    if (key !== "enter" && key !== "escape") return event.stopPropagation();
    command = () => {
      const [first] = offered();
      if (key === "enter" && first && target.value.trim()) choose(first);
      target.value = "";
      part("desk").focus();
      draw();
    };
  } else if (target.matches("textarea, select, [role=combobox], input:not([type=checkbox], [type=radio])")) {
    return;
  } else if (key === "enter" && target.matches("button, a, summary")) {
    return;
  } else if (key === "/" && !part("find").hidden) {
    command = () => part("find").focus();
  } else {
    const relation = desk.data.relations.find((offer) => offer.key === key);
    command = relation ? () => choose(relation) : commands[KEYS[key]];
  }
  if (!command) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) command(event); // a held key would label sentences unseen
}

function wordAt(event) {
  const number = event.target.closest("[data-word]")?.dataset.word;
  return number === undefined ? null : Number(number);
}

function markWords(event) {
  const [from, to] = [dragFrom, wordAt(event)];
  dragFrom = null;
  if (from === null || to === null) return;
  const reach = [from, to, ...(event.shiftKey ? (marks.pop() ?? []) : [])];
  const span = [Math.min(...reach), Math.max(...reach)];
  const apart = marks.filter(([first, last]) => last < span[0] || first > span[1]);
  const unmarking = from === to && !event.shiftKey && apart.length < marks.length;
  marks = unmarking ? apart : [...apart.slice(0, 1), span];
  draw();
}

function argument(role, children) {
  const made = element("mark", role ? "head" : "modifier", ...children);
  made.dataset.name = desk.data.relations.some((relation) => relation.directed) ? `e${role + 1} · ` : "";
  made.dataset.name += "XY"[role ^ flipped];
  return made;
}

// A card's pieces are [text, role], where role 0 is the modifier and 1 the head; or, for a plain sentence,
// [space, word].
function sentence({ kind, pieces }) {
  if (kind !== "mark") return pieces.map(([text, role]) => (role === null ? text : argument(role, [text])));
  const nodes = pieces.flatMap(([space, word], number) => {
    const made = element("span", "word", word);
    made.dataset.word = number;
    return [space, made];
  });
  for (const span of marks.toSorted((a, b) => b[0] - a[0])) {
    const [start, count] = [2 * span[0] + 1, 2 * (span[1] - span[0]) + 1];
    nodes.splice(start, count, argument(marks.indexOf(span), nodes.slice(start, start + count)));
  }
  return nodes;
}

function hint(card) {
  if (card.kind === "mark") {
    const steps = ["Click the first argument. Drag, or shift-click, for several words.", "Click the second argument."];
    return [steps[marks.length] ?? "Press a label's key, or Enter to leave the label to the model."];
  }
  const chips = (card.votes ?? []).map((vote) => element("span", "chip", vote));
  if (!desk.data.suggest) return chips;
  if (card.label) chips.push(element("span", "chip", `Now: ${card.label}`));
  if (card.suggestion) chips.push(element("span", "chip suggestion", "Suggested: ", element("b", "", card.suggestion)));
  return chips;
}

function draw() {
  const { card, data } = desk;
  const waiting = kept.outbox.length;
  Object.assign(part("desk").dataset, { key: card?.key ?? "", unsaved: waiting, ahead: desk.ahead.length });
  part("place").textContent = card ? `Example ${card.id} · ${data.left}` : "";
  part("sentence").replaceChildren(...(card ? sentence(card) : [element("span", "muted", waiting ? "…" : data.empty)]));
  part("hint").replaceChildren(...(card ? hint(card) : []));
  part("status").classList.toggle("late", desk.late);
  if (desk.late) part("status").textContent = `${waiting} not saved yet. Keep this tab open: it keeps trying.`;
  else part("status").textContent = waiting ? "Saving…" : desk.status;

  const marking = card?.kind === "mark";
  part("accept").lastChild.textContent = marking ? "Mark only" : "Accept";
  part("accept").title = marking ? "With Shift, stay on this sentence to mark another pair." : "";
  part("accept").disabled = marking ? marks.length < 2 : !(card?.suggestion && data.suggest);
  part("flip").hidden = !marking && !data.relations.some((relation) => relation.directed);
  part("flip").setAttribute("aria-pressed", flipped);
  part("find").hidden = data.relations.length <= 12;
  drawLabels();
}

// Rebuilt only when it differs: replacing a button between press and release would swallow the click.
function drawLabels() {
  const relations = offered();
  const signature = JSON.stringify([relations, flipped]);
  if (part("labels").dataset.signature === signature) return;
  part("labels").dataset.signature = signature;
  const buttons = relations.map((relation) => {
    const name = element("span", "name", labelOf(relation));
    const text = element("span", "", name, element("span", "definition", relation.definition));
    const button = element("button", "label", element("kbd", "", relation.key.toUpperCase()), text);
    button.onclick = () => choose(relation);
    return button;
  });
  part("labels").replaceChildren(...buttons);
}

function receive(data) {
  const fresh = data.desk !== desk.data?.desk;
  desk.data = data;
  const answered = new Set([...data.saved, ...data.refused]);
  const last = kept.outbox.findLast(({ token }) => answered.has(token));
  if (last) {
    desk.status = data.refused.includes(last.token) ? `Not saved, as its dataset is not in this workspace: ${last.summary}` : `Saved ${last.summary}`;
    kept.outbox = kept.outbox.filter(({ token }) => !answered.has(token));
    sessionStorage.setItem(STORE, JSON.stringify(kept));
    desk.late = false;
  }
  if (fresh) show(null);
  // Python does not know of the outbox yet: what it labels is done, and what it undoes is due again.
  const pending = new Map(kept.outbox.filter(({ scope }) => scope === data.scope).map(({ card, kind }) => [card, kind]));
  const due = desk.ahead.filter(({ key }) => pending.get(key) === "undo");
  desk.ahead = [...due, ...data.cards.filter(({ key }) => !pending.has(key) && key !== desk.card?.key)];
  if (!desk.card) show(desk.ahead.shift());
  if (fresh) part("desk").focus({ preventScroll: true });
  draw();
}

function attach() {
  const listening = new AbortController();
  const on = (target, name, handler) => target.addEventListener(name, handler, { capture: true, signal: listening.signal });
  on(window, "keydown", (event) => desk.root.isConnected && onKey(event));
  on(window, "beforeunload", (event) => kept.outbox.length && event.preventDefault());
  on(part("find"), "input", drawLabels);
  on(part("desk"), "mousedown", (event) => {
    dragFrom = wordAt(event);
    if (dragFrom === null && !event.target.closest("button")) return;
    event.preventDefault(); // else Enter would press the button that was last clicked
    part("desk").focus({ preventScroll: true });
  });
  on(part("desk"), "mouseup", markWords);
  for (const [name, command] of Object.entries(commands)) on(part(name), "click", command);
  const retry = setInterval(() => {
    if (!desk.root.isConnected || !kept.outbox.length || Date.now() - desk.sentAt < RETRY_MS) return;
    desk.late = true;
    draw();
    flush();
  }, RETRY_MS / 4);
  return () => {
    listening.abort();
    clearInterval(retry);
  };
}

export default function ({ data, parentElement, setStateValue }) {
  desk.send = setStateValue;
  if (desk.root !== parentElement) {
    desk.detach?.();
    desk.root = parentElement;
    desk.detach = attach();
    part("desk").focus({ preventScroll: true });
  }
  // No clean-up is returned: Streamlit runs it whenever one update overtakes another, and the keys would go dead.
  receive(data);
}
