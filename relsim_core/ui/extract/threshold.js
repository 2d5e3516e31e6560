// Precision and recall follow the thumb in the browser. Python hears of the threshold when it is let go.
export default function ({ data, parentElement, setTriggerValue }) {
  const slider = parentElement.querySelector("input");
  const show = () => {
    for (const [name, text] of Object.entries(data.steps[slider.value])) {
      parentElement.querySelector(`[data-show=${name}]`).textContent = text;
    }
  };
  if (slider.given !== data.percent) slider.value = slider.given = data.percent;
  slider.oninput = show;
  slider.onchange = () => setTriggerValue("percent", Number(slider.value));
  parentElement.querySelector("[data-show=basis]").textContent = data.basis;
  show();
}
