// Talk to Python. Every change goes into an outbox, and is sent again and again until Python says it is on disk.

const RETRY_MS = 2000, POLL_MS = 1500;
const PAINT_MS = 20; // the next sentence goes on screen before anything is stored or sent
const STORE = "relsim-mark";

const newToken = () => crypto.getRandomValues(new BigUint64Array(2)).join("-");

// Kept per tab, through page switches and reloads.
const kept = { tab: newToken(), outbox: [], history: [], places: {}, ...JSON.parse(sessionStorage.getItem(STORE) ?? "{}") };
const line = { send: null, request: null, timer: 0, sentAt: 0, answered: true, late: false };

function keep() {
  try {
    sessionStorage.setItem(STORE, JSON.stringify(kept));
  } catch {
    sessionStorage.setItem(STORE, JSON.stringify({ ...kept, history: [] })); // the tab's quota is spent
  }
}

// `request` says what the desk shows and wants next. Only the answer to the latest one is up to date.
function send(request) {
  Object.assign(line, { request: { ...request, id: newToken() }, sentAt: Date.now(), answered: false });
  clearTimeout(line.timer);
  line.timer = setTimeout(transmit, PAINT_MS);
}

// A repeat has the same id, so that a slow answer still counts. Streamlit passes on only a message that differs.
function transmit() {
  keep();
  line.sentAt = Date.now();
  line.send("message", { ...line.request, actions: kept.outbox, at: line.sentAt });
}

// Returns the last of the actions that Python has now saved or refused.
function acknowledge({ saved, refused, answers }) {
  const isAnswered = ({ token }) => saved.includes(token) || token in refused;
  const answered = kept.outbox.filter(isAnswered);
  kept.outbox = kept.outbox.filter((action) => !isAnswered(action));
  line.answered ||= answers === line.request?.id;
  line.late &&= kept.outbox.length > 0;
  if (answered.length) keep();
  return answered.findLast(({ token }) => token in refused) ?? answered.at(-1);
}

function isDue(modelIsBusy) {
  const waited = Date.now() - line.sentAt;
  if (line.answered && !kept.outbox.length) return modelIsBusy && waited > POLL_MS;
  line.late ||= waited > RETRY_MS && kept.outbox.length > 0;
  return waited > RETRY_MS;
}
