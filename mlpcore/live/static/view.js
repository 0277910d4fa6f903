// The widget's entry point. _view.py joins the files of this directory into one module.

const NARROW_MAX_SCALE = 1.15;
const CONTROLS_HEIGHT_PX = 132; // of the controls and the toolbar, with every tab closed
const TOOLBAR_HEIGHT_PX = 40;

// Returns the height that the window leaves for a figure.
function measureAvailableHeight(el) {
  const container = el.closest(".mlp-explorer"), notebook = el.closest(".jp-WindowedPanel-outer");
  if (el.closest(":fullscreen, .mlp-slide")) return el.clientHeight - TOOLBAR_HEIGHT_PX;
  const top = container.getBoundingClientRect().top + scrollY;
  return (notebook?.clientHeight ?? innerHeight - (top < innerHeight / 3 ? top : 0)) - CONTROLS_HEIGHT_PX;
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function nameSliders(container) {
  for (const slider of container?.querySelectorAll(".widget-slider") ?? []) {
    const name = slider.querySelector(".widget-label").textContent, readout = slider.querySelector(".widget-readout");
    slider.querySelector(".noUi-handle")?.setAttribute("aria-label", name);
    slider.querySelector(".noUi-handle")?.setAttribute("aria-valuetext", readout.textContent);
    Object.assign(readout, { role: "textbox", ariaLabel: `${name}, typed` });
  }
}

async function renderView(el, connection, signal) {
  el.classList.add("mlp-view");
  el.innerHTML = `<figure><canvas role="img"></canvas><figcaption></figcaption></figure>
    <progress max="1" hidden></progress><p role="alert"></p><p role="status" class="mlp-disconnected"></p><aside></aside>`;
  const [figure, progress, alert, disconnected, notes] = el.children, [canvas, caption] = figure.children;
  canvas.ariaLabel = connection.settings.alt;
  let canvasWidth = 0, sizeKey = "";

  // Only the canvas changes from frame to frame, so that the browser need not lay out the notebook again.
  function showFrame() {
    const { frame } = connection, [width, height] = frame.size;
    const key = `${frame.size} ${frame.min_width}`;
    if (key !== sizeKey) {
      sizeKey = key;
      el.style.setProperty("--mlp-shape", width / height);
      el.style.setProperty("--mlp-min-width", `${Math.ceil(frame.min_width)}px`);
      const isUnlimited = connection.settings.fills_window && !frame.is_narrow;
      el.style.setProperty("--mlp-max-width", isUnlimited ? "none" : `${frame.is_narrow ? NARROW_MAX_SCALE * width : width}px`);
    }
    paintFrame(canvas, frame, devicePixelRatio * (canvasWidth || width) / width, document.body.dataset.jpThemeLight === "false");
    setText(alert, frame.error);
    setText(notes, frame.notes);
    if (progress.hidden !== (frame.progress === null)) progress.hidden = frame.progress === null;
    if (frame.progress !== null) progress.value = frame.progress;
    if (frame.texts) {
      setText(caption, frame.texts.join("; "));
      nameSliders(el.closest(".mlp-explorer"));
    }
    canvas.dataset.state = frame.tick_interval !== null ? "busy" : frame.is_draft ? "settled" : "final";
    canvas.dataset.frame = frame.frame_id;
  }

  function showStatus() {
    const remedy = el.closest("[data-voila]") ? "reload this page" : "run all the cells again";
    const warning = `The kernel is not answering. If a cell is running, wait for it. If the kernel has stopped, ${remedy}.`;
    setText(disconnected, connection.isResponsive ? "" : warning);
  }

  let reportedHeight;
  function reportSize() {
    const width = el.clientWidth, height = width && connection.settings.fills_window ? measureAvailableHeight(el) : undefined;
    const hasChanged = width !== connection.viewWidths.get(el) || height !== reportedHeight;
    if (width && hasChanged) connection.request({ kind: "resize", width, height });
    connection.viewWidths.set(el, width);
    reportedHeight = height;
  }

  const resizeObserver = new ResizeObserver(() => {
    reportSize();
    canvasWidth = canvas.clientWidth;
    showFrame();
  });
  const themeObserver = new MutationObserver(showFrame);
  const sendEvent = createEventQueue(connection);
  connectPointer(canvas, connection, sendEvent);
  connectKeyboard(canvas, connection, sendEvent);
  routeShortcuts(el, signal);
  connectFileDrop(el, signal);
  forwardTypedSteps(el, (message) => connection.request(message), signal);
  el.append(createToolbar(el, connection, signal));
  for (const type of ["pointerup", "keydown", "change"]) {
    const handleInput = ({ target }) => el.closest(".mlp-explorer")?.contains(target) && connection.expectAnswer();
    addEventListener(type, handleInput, { capture: true, signal });
  }
  const handlePress = ({ target }) => el.closest(".mlp-explorer")?.contains(target) && connection.postponeNextFrame();
  addEventListener("pointerdown", handlePress, { capture: true, signal });

  await loadFonts();
  if (signal.aborted) return;
  connection.addEventListener("frame", showFrame, { signal });
  connection.addEventListener("status", showStatus, { signal });
  themeObserver.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  [el, canvas].forEach((element) => resizeObserver.observe(element));
  if (connection.settings.fills_window) addEventListener("resize", () => setTimeout(reportSize, 100), { signal });
  showFrame();
  signal.addEventListener("abort", () => {
    [resizeObserver, themeObserver].forEach((observer) => observer.disconnect());
    connection.viewWidths.delete(el);
  });
}

export default () => {
  let connection;
  return {
    initialize({ model, signal }) {
      connection = new Connection(model, signal);
      connectDownloads(model);
      connectNotebook(model.widget_manager, connection, signal);
    },
    render: ({ el, signal }) => renderView(el, connection, signal),
  };
};
