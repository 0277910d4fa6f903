// The dialog that lists the sections and slides, and goes to a slide by its number.

const KEY_HELP = "Page Down, Page Up: next, previous · Shift: by section · C: contents · N: notes · F: full screen · B: blank screen";

// `goToSlide(index)` is called with the user's choice. `firstDigit` starts the slide number.
function showContents(slides, currentIndex, goToSlide, firstDigit = "") {
  const dialog = createElement("dialog", { className: "mlp-contents", ariaLabel: "Contents" });
  const choose = (index) => {
    dialog.close();
    goToSlide(index);
  };
  const list = createElement("ol");
  for (const [index, slide] of slides.entries()) {
    if (!slide.title) continue;
    const button = createElement("button", { onclick: () => choose(index) }, createElement("span", {}, index + 1), slide.title);
    button.classList.toggle("mlp-section", slide.startsSection);
    if (index === slides.findLastIndex((other, otherIndex) => other.title && otherIndex <= currentIndex)) button.ariaCurrent = "true";
    list.append(createElement("li", {}, button));
  }
  const input = createElement("input", { type: "number", min: 1, max: slides.length, required: true });
  const form = createElement("form", {}, createElement("label", {}, "Go to slide ", input, ` of ${slides.length}`));
  form.onsubmit = (event) => {
    event.preventDefault();
    choose(input.valueAsNumber - 1);
  };
  dialog.append(form, list, createElement("small", {}, KEY_HELP));
  dialog.onclose = () => dialog.remove();
  dialog.onclick = ({ target }) => target === dialog && dialog.close();
  document.body.append(dialog);
  dialog.showModal();
  input.value = firstDigit;
}
