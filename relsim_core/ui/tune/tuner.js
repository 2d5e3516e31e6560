// Python has scored every grid point, so a drag only looks numbers up. Weights are in tenths here.
const SHARES = ["mod", "head", "rel"];
const VIRIDIS = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];

// The order of weights.grid().
const gridIndex = ({ mod, head, hyp }) => (mod * 11 - (mod * (mod - 1)) / 2 + head) * 11 + hyp;
const complete = ({ mod, head, hyp }) => ({ mod, head, rel: 10 - mod - head, hyp, coh: 10 - hyp });
const tenths = (value) => (value / 10).toFixed(1);

function colour(share) {
  const place = share * (VIRIDIS.length - 1);
  const low = Math.min(Math.floor(place), VIRIDIS.length - 2);
  return `rgb(${VIRIDIS[low].map((value, i) => value + (VIRIDIS[low + 1][i] - value) * (place - low))})`;
}

// The other two shares keep the proportion that they had when this slider was first moved.
function moved(from, name, value) {
  if (!SHARES.includes(name)) return complete({ ...from, hyp: name === "hyp" ? value : 10 - value });
  const [first, second] = SHARES.filter((share) => share !== name);
  const others = from[first] + from[second];
  const toFirst = Math.round((10 - value) * (others ? from[first] / others : 0.5));
  return complete({ ...from, [name]: value, [first]: toFirst, [second]: 10 - value - toFirst });
}

function draw(root) {
  const { data, weights } = root;
  const show = (name, text) => (root.querySelector(`[data-show="${name}"]`).textContent = text);
  const score = (changes) => data.heldOut[gridIndex({ ...weights, ...changes })];
  const [low, high] = [Math.min(...data.heldOut), Math.max(...data.heldOut)];
  const share = (value) => (high > low ? (value - low) / (high - low) : 0.5);

  for (const input of root.querySelectorAll("input")) {
    input.value = weights[input.name] / 10;
    input.style.setProperty("--filled", `${10 * weights[input.name]}%`);
    show(input.name, tenths(weights[input.name]));
  }
  const gain = score({}) - data.pinned;
  show("held-out", score({}).toFixed(1));
  show("gain", `${gain < -0.05 ? "−" : "+"}${Math.abs(gain).toFixed(1)} against the pin`);
  show("estimate", data.estimate[0]);
  show("method", data.estimate[1]);
  show("part", data.part?.name ?? "");
  show("part-score", data.part?.scores[gridIndex(weights)].toFixed(1) ?? "");
  show("metric", data.metric);
  show("low", low.toFixed(1));
  show("high", high.toFixed(1));
  show("at-hyp", tenths(weights.hyp));

  for (const cell of root.querySelectorAll("polygon")) {
    const [mod, head] = [Number(cell.dataset.mod), Number(cell.dataset.head)];
    cell.style.fill = colour(share(score({ mod, head })));
    cell.firstChild.textContent =
      `w_mod ${tenths(mod)}, w_head ${tenths(head)}, w_rel ${tenths(10 - mod - head)}: ${score({ mod, head }).toFixed(1)}`;
    if (mod === weights.mod && head === weights.head) {
      root.querySelector(".here").setAttribute("transform", cell.getAttribute("transform"));
    }
  }

  const curve = Array.from({ length: 11 }, (_, hyp) => score({ hyp }));
  const [bottom, top] = [Math.floor(Math.min(...curve) - 0.5), Math.ceil(Math.max(...curve) + 0.5)];
  const points = curve.map((value, hyp) => [34 + 19 * hyp, 230 - (210 * (value - bottom)) / (top - bottom)]);
  root.querySelector("polyline").setAttribute("points", points.join(" "));
  show("bottom", bottom);
  show("top", top);
  root.querySelectorAll("[data-hyp]").forEach((dot, hyp) => {
    dot.setAttribute("cx", points[hyp][0]);
    dot.setAttribute("cy", points[hyp][1]);
    dot.classList.toggle("current", hyp === weights.hyp);
    dot.firstChild.textContent = `w_hyp ${tenths(hyp)}: ${curve[hyp].toFixed(1)}`;
  });
}

function build(root) {
  const svg = (tag, attributes = {}) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    return element;
  };
  const jump = (changes) => {
    root.anchor = null;
    root.weights = complete({ ...root.weights, ...changes });
    draw(root);
    root.send();
  };
  for (const cell of root.querySelectorAll("polygon")) {
    cell.append(svg("title"));
    cell.onclick = () => jump({ mod: Number(cell.dataset.mod), head: Number(cell.dataset.head) });
  }
  root.querySelector(".relsim-triangle").append(svg("circle", { class: "here", r: 7 }));
  for (let hyp = 0; hyp <= 10; hyp++) {
    const dot = root.querySelector(".curve").appendChild(svg("circle", { "data-hyp": hyp, r: 4 }));
    dot.append(svg("title"));
    dot.onclick = () => jump({ hyp });
  }
  for (const input of root.querySelectorAll("input")) {
    input.oninput = () => {
      if (root.anchor?.name !== input.name) root.anchor = { name: input.name, weights: root.weights };
      root.weights = moved(root.anchor.weights, input.name, Math.round(input.value * 10));
      draw(root);
    };
    input.onchange = () => root.send();
    input.onpointerdown = () => (root.dragging = true);
    input.onpointerup = input.onpointercancel = input.onblur = () => (root.dragging = false);
  }
}

// A move made while the server was away never reached it.
function resendOnReconnection(root) {
  const app = document.querySelector("[data-test-connection-state]");
  const observer = new MutationObserver(() => {
    if (!root.isConnected) observer.disconnect();
    else if (root.unanswered && app.dataset.testConnectionState === "CONNECTED") root.send();
  });
  observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".relsim-tuner");
  if (!root.data) {
    build(root);
    resendOnReconnection(root);
  }
  root.data = data;
  root.send = () => setStateValue("move", { ...root.weights, sent: (root.unanswered = Date.now()) });
  if (data.received === root.unanswered) root.unanswered = null;
  // An answer to an earlier move must not pull the thumb back.
  const current = !root.dragging && !root.unanswered;
  if (!root.weights || (current && gridIndex(root.weights) !== gridIndex(data.weights))) {
    root.weights = complete(data.weights);
    root.anchor = null;
  }
  draw(root);
}
