// Draw the desk, and take in what Python sends.

const HEADROOM = BAR + ARC + LEG + ARC / 2; // so that a line stays put when it gets its first mention and link

const part = (name) => desk.root.querySelector(`.${name}`);
const typeOf = (name) => desk.data.types.find((type) => type.name === name);

function shownMarks() {
  const { card, data, source, pending } = desk;
  const look = (mark, more) => {
    const all = { suggested: mark.suggested, selected: mark.id === desk.selected || mark === pending, ...more };
    return Object.keys(all).filter((name) => all[name]);
  };
  const isReachable = ({ id }) => !source || id === source || linkOptions(card, data.relations, source, id).relations.length;
  const mentions = card.mentions.map((m) => ({ ...m, look: look(m, { source: m.id === source, unreachable: !isReachable(m) }) }));
  const links = [...card.links, ...(pending ? [pending] : [])].map((link) => {
    const relation = relationNamed(link.label);
    const forbidden = relation && !allows(card, relation, link.modifier, link.head);
    return { ...link, symmetric: relation?.symmetric, look: look(link, { forbidden }) };
  });
  return { text: card.text, mentions, links };
}

const charactersIn = ([start, end]) => desk.characters.filter(({ span }) => start <= span[0] && span[1] <= end);

function drawCursor() {
  for (const old of part("drawing").querySelectorAll(".cursor")) old.remove();
  const rows = Map.groupBy(desk.cursor ? charactersIn(cursorSpan()) : [], (character) => character.top);
  for (const [top, row] of rows) part("drawing").append(placed(element("div", "cursor"), row[0].left, top, row.at(-1).right - row[0].left));
}

function drawHandles(mention) {
  const own = charactersIn([startOf(mention), endOf(mention)]);
  if (!own.length) return;
  for (const [edge, x, top] of [["start", own[0].left, own[0].top], ["end", own.at(-1).right, own.at(-1).top]]) {
    const handle = placed(element("div", `handle ${edge}`), x, top + LINE);
    handle.title = "Drag to move this edge";
    part("drawing").append(handle);
  }
}

function drawSentence() {
  const mark = selectedMark();
  const marks = desk.card ? shownMarks() : { text: "", mentions: [], links: [] };
  // Most of Python's answers change nothing, and a new drawing would close the tooltip under the mouse.
  const described = [...marks.mentions, ...marks.links].map((m) => String([m.id, m.fragments, m.type, m.label, m.note, m.look]));
  const signature = JSON.stringify([marks.text, described.sort(), desk.data.types]);
  if (part("drawing").signature !== signature) {
    part("drawing").signature = signature;
    desk.characters = drawMarks(part("drawing"), marks, (name) => typeOf(name)?.colour ?? "#999", HEADROOM);
    if (mark && !isLink(mark)) drawHandles(mark);
  }
  drawCursor();
}

// Rebuilt only when it differs: replacing a button between press and release would swallow the click.
function fill(name, content, make) {
  const signature = JSON.stringify(content);
  if (part(name).dataset.signature === signature) return;
  part(name).dataset.signature = signature;
  part(name).replaceChildren(...content.map(make));
}

function button(className, key, text, action) {
  const made = element("button", className, element("kbd", "", key?.toUpperCase() ?? ""), text);
  made.onclick = () => {
    action();
    draw();
  };
  return made;
}

function drawPalettes() {
  const link = linkInHand(), { types, relations } = desk.data;
  part("desk").classList.toggle("linking", Boolean(link));
  fill("types", types.map((type) => ({ ...type, current: type.name === desk.type })), (type, i) => {
    const made = button("type", PALETTE_KEYS[i], type.name, () => chooseType(type.name));
    made.style.setProperty("--colour", type.colour);
    made.setAttribute("aria-pressed", type.current);
    return made;
  });
  const fits = (relation) => !link || linkOptions(desk.card, [relation], link.modifier, link.head).relations.length > 0;
  fill("relations", relations.map((relation) => ({ ...relation, fits: fits(relation) })), (relation, i) => {
    const made = button("relation", PALETTE_KEYS[i], relation.name, () => chooseRelation(relation));
    return Object.assign(made, { title: relation.definition, disabled: !relation.fits });
  });
}

function hint() {
  const mark = selectedMark(), link = linkInHand();
  if (!desk.card) return "";
  if (desk.pending) {
    const defined = linkOptions(desk.card, desk.data.relations, link.modifier, link.head).relations.filter((r) => r.definition);
    return ["Press the relation's key.", ...defined.map((r) => `${r.name}: ${r.definition}`)].join("  ·  ");
  }
  if (link) {
    const [from, to] = [link.modifier, link.head].map((id) => quoted(markOf(desk.card, id)));
    return `X = ${from}, Y = ${to}. ${relationNamed(link.label)?.definition || "A relation's key changes it."}`;
  }
  if (desk.cursor) return "A type's key marks the selection. Shift with ← → selects more.";
  if (desk.source) return `Click another mention to link ${quoted(markOf(desk.card, desk.source))} to it, or press a type's key.`;
  if (mark) return "A type's key changes its type. Drag a handle to move an edge.";
  if (desk.data.settles) return "Dashed marks are in dispute: keep or delete each, or take one annotator's version.";
  if (ownMarks(desk.card).length < desk.card.mentions.length + desk.card.links.length) return "Dashed marks are suggestions. Enter accepts them all.";
  return "Click or drag over words to mark them. Click two mentions to link them. Or use ← → ↑ ↓ and Space.";
}

function drawSurroundings() {
  const { card, data } = desk;
  fill("notes", card?.notes ?? [], ([text, why]) => Object.assign(element("span", "chip", text), { title: why }));
  fill("versions", Object.keys(card?.versions ?? {}), (name) => button("", "", `Take ${name}'s`, () => takeVersion(name)));
  const context = (card?.context ?? []).map((other) => (other.position === card.position ? { ...other, state: "here" } : other));
  fill("context", context.length > 1 ? context : [], ({ position, text, state }) => {
    const made = element("span", state, text);
    made.onclick = () => open(position);
    return made;
  });
  fill("queue", Object.entries(data.queues), ([value, title]) => Object.assign(new Option(value), { title }));
  part("queue").value = desk.choices.queue;
  part("place").textContent = card ? `${card.name} · sentence ${(card.position + 1).toLocaleString("en")} of ${data.total}` : "";
  part("counts").textContent = data.counts;
  part("model").textContent = data.model;
}

function draw() {
  const { card, data } = desk, waiting = kept.outbox.length, step = lastStep(), mark = selectedMark();
  Object.assign(part("desk").dataset, { position: card?.position ?? "", state: card?.state ?? "", unsaved: waiting, busy: data.busy });
  drawSentence();
  drawPalettes();
  drawSurroundings();
  part("empty").textContent = card ? "" : line.answered && !waiting ? data.empty : "…";
  part("hint").textContent = part("hint").title = desk.status || hint();
  part("hint").classList.toggle("alert", Boolean(desk.status));
  part("saving").classList.toggle("alert", line.late);
  if (line.late) part("saving").textContent = `${waiting} not saved yet. Keep this tab open: it keeps trying.`;
  else if (data.settles && card?.touched) part("saving").textContent = "Saved when you settle";
  else part("saving").textContent = waiting ? "Saving…" : "All saved";
  part("finish").lastChild.textContent = data.settles ? "Settle" : card?.state === "finished" ? "Next" : "Finish";
  part("undo").lastChild.textContent = step ? `Undo ${step.summary}` : "Undo";
  part("characters").setAttribute("aria-pressed", desk.byCharacter);
  part("reopen").hidden = card?.state !== "finished";
  part("suggest").parentElement.hidden = data.settles;
  const enabled = { undo: step, delete: mark || desk.pending, flip: linkInHand(), accept: mark?.suggested, back: desk.behind.length, finish: card, skip: card };
  for (const [name, isOn] of Object.entries(enabled)) part(name).disabled = !isOn;
}

export default function ({ data, parentElement, setStateValue }) {
  const isRemounted = desk.root !== parentElement;
  line.send = setStateValue;
  desk.root = parentElement;
  if (receive(data, isRemounted)) {
    for (const name of ["annotator", "search"]) part(name).value = desk.choices[name];
    part("annotator").placeholder = data.anonymous;
    part("suggest").checked = desk.choices.suggest;
  }
  if (isRemounted) {
    desk.detach?.();
    desk.detach = attach();
    if (!isTyping(document.activeElement)) part("desk").focus({ preventScroll: true });
  }
  // No clean-up is returned: Streamlit runs it whenever one update overtakes another, and the keys would go dead.
  if (!drag) draw();
}
