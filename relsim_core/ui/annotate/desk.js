// The labelling desk. It holds the next few cards, so a key press never waits for Python, and an outbox of
// actions that it sends until Python says they are on disk. The card on screen changes only by the user's hand.

const RETRY_MS = 2000;
const UNDO_DEPTH = 100;
const STORE = "relsim-desk";
const NAME_BOX = ".st-key-bound-annotator input";
const TEXT_BOX = "textarea, select, [role=combobox], input:not([type=checkbox], [type=radio])";

// Kept per tab, through page switches and reloads.
const kept = { outbox: [], history: [], ...JSON.parse(sessionStorage.getItem(STORE) ?? "{}") };
const desk = { data: null, root: null, send: null, card: null, ahead: [], status: "", sentAt: 0, late: false };
let flipped = false;
let pressed = false; // a mouse button is down on the desk
let heldBack = null; // what Python sent meanwhile

const part = (name) => desk.root.querySelector(`.${name}`);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function show(card) {
  desk.card = card ?? null;
  flipped = false;
  part("find").value = "";
}

function flush() {
  sessionStorage.setItem(STORE, JSON.stringify(kept));
  desk.sentAt = Date.now();
  desk.send("outbox", { actions: kept.outbox, at: desk.sentAt });
}

// The name as it stands in its box: Python hears of it only once the box is left, which is too late for a click.
function annotator() {
  const box = document.querySelector(NAME_BOX);
  return box ? box.value.trim() || desk.data.nameless : desk.data.annotator;
}

const lastOwn = () => kept.history.findLast(({ action }) => action.dataset === desk.data.dataset && action.task === desk.data.task && action.annotator === annotator());

// A list box keeps the focus once a choice is made, but is typed in only while it is open.
const isTyping = () => document.activeElement.matches(TEXT_BOX) && document.activeElement.getAttribute("aria-expanded") !== "false";

function takeKeys() {
  part("desk").focus({ preventScroll: true });
}

function post(fields, card, summary) {
  const { dataset, task } = desk.data;
  const token = crypto.getRandomValues(new BigUint64Array(2)).join("-");
  const action = { token, dataset, task, annotator: annotator(), key: card.key, card: card.key, summary, ...fields };
  kept.outbox.push(action);
  return action;
}

function act(fields, outcome) {
  const card = desk.card;
  const action = post(fields, card, `${card.id}: ${outcome}`);
  kept.history = [...kept.history.slice(1 - UNDO_DEPTH), { action, card }];
  show(desk.ahead.shift());
  draw();
  flush();
}

const give = (label) => act({ kind: desk.card.kind, label }, label);

const labelOf = ({ name, directed }) => (directed ? `${name}(${flipped ? "e2,e1" : "e1,e2"})` : name);

function say(message) {
  desk.status = message;
  draw();
}

const onCard = (command) => (event) =>
  desk.card ? command(event) : say("No sentence is on screen, so that key did nothing.");

const commands = {
  accept: onCard(() => (desk.card.suggestion && desk.data.suggest ? give(desk.card.suggestion) : say("There is no suggestion to accept."))),
  flip: onCard(() => {
    flipped = !flipped && desk.data.relations.some((relation) => relation.directed);
    draw();
  }),
  skip: onCard(() => act({ kind: "skip" }, "skipped")),
  undo() {
    const last = lastOwn();
    if (!last) return say("Nothing to undo in this tab.");
    const { action, card } = last;
    kept.history = kept.history.filter((step) => step !== last);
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
      takeKeys();
      draw();
    };
  } else if (target.matches(TEXT_BOX)) {
    if (key === "escape" && target.getAttribute("aria-expanded") !== "true") takeKeys();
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

function argument(role, children) {
  const made = element("mark", role ? "head" : "modifier", ...children);
  made.dataset.name = desk.data.relations.some((relation) => relation.directed) ? `e${role + 1} · ` : "";
  made.dataset.name += "XY"[role ^ flipped];
  return made;
}

// A card's pieces are [text, role], where role 0 is the modifier and 1 the head.
const sentence = ({ pieces }) => pieces.map(([text, role]) => (role === null ? text : argument(role, [text])));

function hint(card) {
  const chips = (card.votes ?? []).map((vote) => element("span", "chip", vote));
  if (!desk.data.suggest) return chips;
  if (card.label) chips.push(element("span", "chip", `Now: ${card.label}`));
  if (card.suggestion) chips.push(element("span", "chip suggestion", "Suggested: ", element("b", "", card.suggestion), card.from ? ` (${card.from})` : ""));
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
  drawFocus();

  const last = lastOwn();
  part("undo").lastChild.textContent = last ? `Undo ${last.action.summary}` : "Undo";
  part("accept").disabled = !(card?.suggestion && data.suggest);
  part("flip").hidden = !data.relations.some((relation) => relation.directed);
  part("flip").setAttribute("aria-pressed", flipped);
  part("find").hidden = data.relations.length <= 12;
  drawLabels();
}

function drawFocus() {
  part("keys").hidden = !isTyping();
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
  // Pressing a label leaves a text box, whose new value may deal other cards. The click is for the card that was seen.
  heldBack = pressed ? data : null;
  if (pressed) return;
  const fresh = data.desk !== desk.data?.desk;
  desk.data = data;
  const answered = new Set([...data.saved, ...data.refused]);
  const last = kept.outbox.findLast(({ token }) => answered.has(token));
  if (last) {
    desk.status = data.refused.includes(last.token) ? `Not saved, as its dataset is no longer here: ${last.summary}` : `Saved ${last.summary}`;
    kept.outbox = kept.outbox.filter(({ token }) => !answered.has(token));
    sessionStorage.setItem(STORE, JSON.stringify(kept));
    desk.late = false;
  }
  if (fresh) show(null);
  // Python does not know of the outbox yet: what it labels is done, and what it undoes is due again.
  const pending = new Map(kept.outbox.filter(({ dataset }) => dataset === data.dataset).map(({ card, kind }) => [card, kind]));
  const due = desk.ahead.filter(({ key }) => pending.get(key) === "undo");
  desk.ahead = [...due, ...data.cards.filter(({ key }) => !pending.has(key) && key !== desk.card?.key)];
  if (!desk.card) show(desk.ahead.shift());
  if (fresh && !isTyping()) takeKeys();
  draw();
}

function attach() {
  const listening = new AbortController();
  const on = (target, name, handler) => target.addEventListener(name, handler, { capture: true, signal: listening.signal });
  on(window, "keydown", (event) => desk.root.isConnected && onKey(event));
  on(window, "beforeunload", (event) => kept.outbox.length && event.preventDefault());
  on(part("find"), "input", drawLabels);
  // The page may shift between press and release, as when a notice appears above the desk.
  on(part("desk"), "pointerdown", (event) => event.target.closest("button")?.setPointerCapture(event.pointerId));
  on(part("desk"), "mousedown", (event) => {
    if (event.button !== 0 || !event.target.closest("button")) return;
    pressed = true;
    event.preventDefault(); // else Enter would press the button that was last clicked
    takeKeys();
  });
  const release = () => {
    pressed = false;
    if (heldBack) receive(heldBack);
  };
  on(window, "mouseup", () => setTimeout(release)); // after the click
  on(window, "blur", (event) => event.target === window && release());
  for (const name of ["focusin", "focusout"]) on(window, name, () => setTimeout(() => desk.root.isConnected && drawFocus()));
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
    pressed = false;
    if (!isTyping()) takeKeys();
  }
  // No clean-up is returned: Streamlit runs it whenever one update overtakes another, and the keys would go dead.
  receive(data);
}
