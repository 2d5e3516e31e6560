// Sentences to look at: a click on a link tells Python which.

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".sentences");
  root.redraw = () => {
    const drawings = data.sentences.map(() => element("div", "drawing"));
    root.replaceChildren(...drawings);
    data.sentences.forEach((sentence, i) => {
      const mentions = sentence.mentions.map((mention) => ({ ...mention, fragments: [[mention.start, mention.end]] }));
      const links = sentence.links.map((link) => ({ ...link, look: link.id === data.clicked ? ["selected"] : [] }));
      drawMarks(drawings[i], { text: sentence.text, mentions, links }, (type) => data.colours[type] ?? "#999");
      drawings[i].onmouseover = ({ target }) => lightUp(drawings[i], links, target.dataset.id);
    });
  };
  root.onmousedown = ({ target }) => target.matches(".label") && setStateValue("clicked", target.dataset.id);
  root.redraw();
  root.stopWatching ??= watchLayout(root, () => root.redraw());
}
