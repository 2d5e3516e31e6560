// The desk's mouse and keys.

const PALETTE_KEYS = "1234567890qwertyidghjkzxv"; // the other letters are commands
const KEYS = {
  enter: "finish", s: "skip", u: "undo", o: "reopen", a: "accept", f: "flip", m: "move", c: "characters",
  delete: "delete", backspace: "delete", " ": "pick", l: "pick", escape: "cancel",
  arrowleft: "left", arrowright: "right", arrowup: "up", arrowdown: "down", p: "previous", n: "following", b: "back",
};
const REPEATING = ["left", "right", "up", "down"]; // a held Enter would accept sentences unseen
const CARDLESS = ["undo", "back", "characters"];
let drag = null;

const isTyping = (node) => node?.matches?.("textarea, select, [role=combobox], input:not([type=checkbox], [type=radio])");

function run(name, event) {
  if (desk.card || CARDLESS.includes(name)) commands[name](event);
  else say("No sentence is on screen, so that did nothing.");
  draw();
}

function characterAt(event) {
  const box = part("drawing").getBoundingClientRect(), x = event.clientX - box.left, y = event.clientY - box.top - (drag?.lift ?? 0);
  const distance = (c) => 1000 * Math.max(c.top - y, y - c.top - LINE, 0) + Math.max(c.left - x, x - c.right, 0);
  const nearest = desk.characters.reduce((best, c) => (distance(c) < distance(best) ? c : best));
  return { ...nearest, isUnder: distance(nearest) < 6 };
}

function onMouseDown(event) {
  if (event.button || !desk.card) return;
  const { target } = event, character = characterAt(event), mention = selectedMark();
  const focus = unitOf(character, desk.byCharacter || event.altKey);
  drag = { x: event.clientX, y: event.clientY, anchor: focus };
  if (target.matches(".handle")) {
    const own = charactersIn([startOf(mention), endOf(mention)]);
    Object.assign(drag, { moving: mention.id, lift: LINE / 2 + 6, anchor: (target.matches(".start") ? own.at(-1) : own[0]).span });
  } else if (target.matches(".tag, .label")) {
    drag = { from: target.dataset.id };
    pick(drag.from);
    draw();
  } else drag.onWord = character.isUnder;
}

function onMouseMove(event) {
  if (!drag?.anchor || (!drag.moved && Math.hypot(event.clientX - drag.x, event.clientY - drag.y) < 5)) return;
  drag.moved = true;
  desk.cursor = { anchor: drag.anchor, focus: unitOf(characterAt(event), desk.byCharacter || event.altKey) };
  drawCursor();
}

// A click on marked words picks their mention. A drag marks, also inside another mention.
function onMouseUp(event) {
  const ended = drag, [target] = event.composedPath();
  drag = null;
  if (!ended || !desk.card) return;
  if (ended.from) {
    if (target.matches?.(".tag") && desk.source === ended.from && target.dataset.id !== ended.from) pick(target.dataset.id);
  } else if (ended.moved) {
    if (ended.moving) moveTo(markOf(desk.card, ended.moving), cursorSpan());
    else markSpan(cursorSpan());
  } else if (ended.onWord && innermostAt(ended.anchor)) pick(innermostAt(ended.anchor).id);
  else if (ended.onWord) markSpan(ended.anchor);
  else if (!ended.moving) select();
  draw();
}

function onKey(event) {
  const [target] = event.composedPath(), key = event.key.toLowerCase();
  if (event.isComposing || event.altKey) return;
  if (isTyping(target)) {
    if (!part("desk").contains(target)) return;
    event.stopPropagation(); // Streamlit cannot see that a box in here has the keyboard
    if (key === "enter" || key === "escape") part("desk").focus({ preventScroll: true });
    return;
  }
  // Elsewhere on the page, keys press buttons and move between tabs.
  const isOurs = part("desk").contains(target) || !target.matches("button, a, summary, input, [role=tab], [role=option]");
  if (!isOurs || (["enter", " "].includes(key) && target.matches("button, input"))) return;
  const withControl = event.ctrlKey || event.metaKey;
  const name = withControl ? key === "z" && !event.shiftKey && "undo" : KEYS[key];
  const index = withControl || key.length > 1 ? -1 : PALETTE_KEYS.indexOf(key);
  const choice = (linkInHand() ? desk.data.relations : desk.data.types)[index];
  if (!name && !choice) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.repeat && !REPEATING.includes(name)) return;
  if (name) return run(name, event);
  if (linkInHand()) chooseRelation(choice);
  else chooseType(choice.name);
  draw();
}

function attach() {
  const listening = new AbortController(), { signal } = listening;
  const on = (target, name, handler) => target.addEventListener(name, (event) => desk.root.isConnected && handler(event), { capture: true, signal });
  on(window, "keydown", onKey);
  on(window, "mousemove", onMouseMove);
  on(window, "mouseup", onMouseUp);
  on(part("drawing"), "mousedown", onMouseDown);
  on(part("drawing"), "mouseover", (event) => lightUp(part("drawing"), desk.card?.links ?? [], event.target.dataset.id));
  on(part("desk"), "mousedown", (event) => {
    if (!event.target.closest("button, .drawing")) return;
    event.preventDefault(); // else Enter would press the button that was last clicked
    part("desk").focus({ preventScroll: true });
  });
  window.addEventListener("pagehide", keep, { signal });
  window.addEventListener("beforeunload", (event) => kept.outbox.length && event.preventDefault(), { signal });
  for (const name of Object.keys(commands).filter(part)) on(part(name), "click", (event) => run(name, event));
  for (const name of ["annotator", "queue", "search", "suggest"]) {
    on(part(name), "input", ({ target }) => {
      choose({ [name]: name === "suggest" ? target.checked : target.value });
      if (!target.matches("[type=text], [type=search]")) part("desk").focus({ preventScroll: true });
      draw();
    });
  }
  const timer = setInterval(() => {
    if (!desk.root.isConnected || !isDue(desk.data.busy)) return;
    if (line.answered) request();
    else transmit();
    if (line.late) draw();
  }, 250);
  const stopWatching = watchLayout(part("drawing"), () => {
    part("drawing").signature = null;
    draw();
  });
  return () => {
    listening.abort();
    clearInterval(timer);
    stopWatching();
  };
}
