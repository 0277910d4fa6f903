// Gives each control the keys that it uses. Every other key, such as Ctrl+S or Shift+Enter, goes to the notebook.

function usesKey({ target, key, shiftKey, altKey, ctrlKey, metaKey }) {
  const hasModifier = altKey || ctrlKey || metaKey;
  const isNavigation = /^(Arrow.+|Home|End|Page.+)$/.test(key);
  if (key === "Enter") return !hasModifier && !shiftKey;
  if (target.isContentEditable || target.matches("input:not([type=checkbox]), textarea")) {
    const isDeletion = key === "Backspace" || key === "Delete";
    return isNavigation || isDeletion || (key.length === 1 && (!hasModifier || /[acvxyz]/i.test(key)));
  }
  if (hasModifier) return false;
  if (target.matches("select")) return isNavigation || key.length === 1;
  if (target.matches("canvas")) return key === " " || key.startsWith("Arrow");
  return target.matches(".noUi-handle") ? isNavigation : key === " ";
}

function routeShortcuts(el, signal) {
  const handleKey = (event) => {
    if (!el.closest(".mlp-explorer")?.contains(event.target)) return;
    event.target.toggleAttribute("data-lm-suppress-shortcuts", usesKey(event));
  };
  addEventListener("keydown", handleKey, { capture: true, signal }); // before JupyterLab's listener on the document
}

// ipywidgets lets the readout of a selection slider be edited, but ignores the text. Forward it to Python.
function forwardTypedSteps(el, send, signal) {
  const isReadout = ({ target }) =>
    target.matches?.(".mlp-steps .widget-readout") && el.closest(".mlp-explorer")?.contains(target);
  let previousText = null;
  const commit = ({ target }) => {
    const text = target.textContent;
    if (previousText !== null) {
      target.textContent = previousText;
      send({ kind: "type", control: target.parentElement.className.match(/mlp-control-(\S+)/)[1], text });
    }
    previousText = null;
  };
  const listen = (type, handle) => addEventListener(type, (event) => isReadout(event) && handle(event), { capture: true, signal });
  listen("beforeinput", ({ target }) => { previousText ??= target.textContent; });
  listen("focusout", commit);
  listen("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    commit(event);
  });
}
