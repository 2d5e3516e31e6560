// Changes to a sentence's marks. A mark is the user's own unless it is `suggested`; touching one makes it theirs.

const linkId = (modifier, head) => `${modifier}>${head}`;
const markOf = (card, id) => [...card.mentions, ...card.links].find((mark) => mark.id === id);
const isLink = (mark) => Boolean(mark?.head);
const ownMarks = (card) => [...card.mentions, ...card.links].filter((mark) => !mark.suggested);
const overlaps = (mention, [start, end]) => startOf(mention) < end && start < endOf(mention);
const hasSpan = (mention, [start, end]) => startOf(mention) === start && endOf(mention) === end;
const joinsSame = (a, b) => [b.modifier, b.head].includes(a.modifier) && [b.modifier, b.head].includes(a.head);

function allows(card, relation, modifier, head) {
  const [from, to] = [modifier, head].map((id) => markOf(card, id).type);
  const fits = ([first, second]) => (first === from && second === to) || (relation.symmetric && first === to && second === from);
  return !relation.joins.length || relation.joins.some(fits);
}

// The relations that may join two mentions: in the order given if any can, or else the other way round.
function linkOptions(card, relations, first, second) {
  const options = (modifier, head) => ({ modifier, head, relations: relations.filter((r) => allows(card, r, modifier, head)) });
  const forwards = options(first, second);
  return forwards.relations.length ? forwards : options(second, first);
}

function remove(card, id) {
  card.rejected.push(id);
  card.mentions = card.mentions.filter((mention) => mention.id !== id);
  card.links = card.links.filter((link) => ![link.id, link.modifier, link.head].includes(id));
}

// What was suggested for the same words or the same pair gives way.
function accept(card, mark) {
  delete mark.suggested;
  delete mark.note;
  if (isLink(mark)) {
    for (const id of [mark.modifier, mark.head]) accept(card, markOf(card, id));
    for (const rival of card.links.filter((link) => link.suggested && joinsSame(link, mark))) remove(card, rival.id);
  } else {
    const span = [startOf(mark), endOf(mark)];
    for (const rival of card.mentions.filter((mention) => mention.suggested && hasSpan(mention, span))) remove(card, rival.id);
  }
  return mark.id;
}

function acceptAll(card) {
  for (const mark of [...card.mentions, ...card.links]) delete mark.suggested;
}

function move(card, mention, span) {
  mention.fragments = [span];
  return accept(card, mention);
}

// Selecting over a suggestion corrects its edges, and it keeps its type and links.
function addMention(card, span, type, retype) {
  const same = card.mentions.find((mention) => !mention.suggested && hasSpan(mention, span));
  const [suggestion, ...others] = card.mentions.filter((mention) => mention.suggested && overlaps(mention, span));
  let mention = same ?? suggestion;
  if (!same) for (const other of others) remove(card, other.id);
  if (!mention) {
    // Named after its place, so that two tabs that mark the same words make one mention.
    let id = `m${card.start + span[0]}_${card.start + span[1]}`;
    while (markOf(card, id)) id += "x";
    card.mentions.push((mention = { id, type }));
  }
  if (retype) mention.type = type;
  return same ? same.id : move(card, mention, span);
}

// A pair has one link in each direction, and a symmetric link stands for both.
function addLink(card, modifier, head, relation) {
  const link = { id: linkId(modifier, head), modifier, head, label: relation.name };
  const isReplaced = (old) => old.id === link.id || (relation.symmetric && joinsSame(old, link));
  card.links = [...card.links.filter((old) => !isReplaced(old)), link];
  return accept(card, link);
}

// What Python must be told to get from one state of a card to another.
function difference(before, after) {
  const [was, now] = [before, after].map((card) => new Map(ownMarks(card).map((mark) => [mark.id, mark])));
  const content = ({ fragments, type, label } = {}) => JSON.stringify([fragments, type, label]);
  const put = [...now.values()].filter((mark) => content(mark) !== content(was.get(mark.id)));
  return {
    mentions: put.filter((mark) => !isLink(mark)),
    links: put.filter(isLink),
    removed: [...was.keys()].filter((id) => !now.has(id)),
  };
}

// Take in Python's view of the card on screen: what other tabs marked, and the links that the model now suggests.
function merge(card, latest) {
  const known = (id) => card.mentions.some((mention) => mention.id === id);
  const own = latest.mentions.filter((mention) => !mention.suggested);
  const isOpen = latest.state !== "finished";
  card.mentions = [...own, ...card.mentions.filter((m) => m.suggested && isOpen && !own.some(({ id }) => id === m.id))];
  card.links = latest.links.filter((link) => known(link.modifier) && known(link.head));
  card.links = card.links.filter((link) => !(link.suggested && card.rejected.includes(link.id)));
  card.state = latest.state;
}
