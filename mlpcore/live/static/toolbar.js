// The row of buttons under a figure.

function downloadFile(name, blob) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function createToolbar(el, connection, signal) {
  const toolbar = Object.assign(document.createElement("nav"), { innerHTML: "<input readonly hidden aria-label='Copied text'>" });
  const textBox = toolbar.firstChild, { name, has_playback, has_matplotlib } = connection.settings;
  textBox.onblur = () => { textBox.hidden = true; };
  const addButton = (textContent, title, onclick) =>
    toolbar.appendChild(Object.assign(document.createElement("button"), { textContent, title, onclick }));
  const requestExport = (format, formatText = (text) => text) => ({ target }) => {
    target.ariaBusy = "true";
    connection.request({ kind: "export", format }, ({ kind, text }, content) => {
      target.ariaBusy = null;
      if (text) {
        Object.assign(textBox, { hidden: false, value: formatText(text) }).select();
        navigator.clipboard?.writeText(textBox.value).catch(() => {}); // It is selected, so the user can still copy it.
      } else if (kind === "reply" && content) {
        downloadFile(`${name}.${format}`, new Blob([content]));
      }
    });
  };

  const discard = addButton("Discard changes", "Return to how this figure opened", () => connection.request({ kind: "discard" }));
  const updateDiscardButton = () => {
    if (!connection.frame.is_draft) discard.hidden = !connection.frame.is_modified;
  };
  connection.addEventListener("frame", updateDiscardButton, { signal });
  discard.hidden = !connection.frame.is_modified;
  const { siteRoot } = document.documentElement.dataset;
  if (siteRoot) {
    const formatLink = (fragment) => new URL(`explorer.html#${fragment}`, new URL(siteRoot, location)).href;
    addButton("Copy link", "Copy an address that opens this figure as it is now, and works in an iframe", requestExport("link", formatLink));
  }
  addButton("Python", "Copy the line that reopens this figure as it is now", requestExport("python"));
  addButton("PNG", "Save this figure", () => createStill(connection.frame, 2).toBlob((blob) => downloadFile(`${name}.png`, blob)));
  for (const format of has_matplotlib ? ["svg", "pdf"] : []) addButton(format.toUpperCase(), "Save this figure", requestExport(format));
  if (has_playback && has_matplotlib) addButton("Animation", "Save the run so far as a GIF", requestExport("gif"));
  if (document.fullscreenEnabled) {
    addButton("Full screen", "Esc comes back", () => {
      const container = el.closest(".mlp-explorer");
      if (document.fullscreenElement === container) document.exitFullscreen();
      else container.requestFullscreen();
    });
  }
  return toolbar;
}

