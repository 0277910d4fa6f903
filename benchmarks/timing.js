// Records the time of the latest input event, and the time at which each new frame is painted.
window.frameTimer = { inputTime: 0, paints: [] };

const FIRST_FRAME_TIMEOUT_MS = 800;
const LAST_FRAME_TIMEOUT_MS = 600; // A user would not wait longer before the next input.
const POLL_INTERVAL_MS = 40;
const REFRESH_INTERVAL_MS = 17;

for (const type of ["keydown", "pointerup", "pointermove", "input"]) {
  addEventListener(type, (event) => { frameTimer.inputTime = event.timeStamp; }, { capture: true });
}

function recordPaint(state) {
  if (state === "final") return; // It refines an earlier frame, and answers no input.
  // A message that is posted from an animation frame callback arrives after that frame is painted.
  const channel = new MessageChannel();
  channel.port1.onmessage = ({ data: refreshTime }) => {
    // Of two frames in one screen refresh, only the second was visible.
    if (frameTimer.paints.at(-1)?.refreshTime === refreshTime) frameTimer.paints.pop();
    frameTimer.paints.push({ time: performance.now(), state, refreshTime });
  };
  requestAnimationFrame((refreshTime) => channel.port2.postMessage(refreshTime));
}

// `interact` and the empty round trip load an image.
document.addEventListener("load", ({ target }) => {
  if (target.tagName === "IMG") recordPaint("settled");
}, { capture: true });

// An explorer sets an attribute of its canvas.
new MutationObserver((mutations) => recordPaint(mutations[0].target.dataset.state))
  .observe(document.body, { subtree: true, attributeFilter: ["data-frame"] });

const sleep = (durationMs) => new Promise((resolve) => setTimeout(resolve, durationMs));

function getLatency(predicate) {
  const paint = frameTimer.paints.find((paint) => paint.time > frameTimer.inputTime && predicate(paint));
  return paint ? paint.time - frameTimer.inputTime : null;
}

// Waits for the settled frame. Returns the latencies in ms of the first and the settled frame.
frameTimer.collectLatencies = async (pauseMs) => {
  const startTime = performance.now();
  while ((frameTimer.paints.at(-1)?.state ?? "busy") === "busy") {
    const timeoutMs = frameTimer.paints.length ? LAST_FRAME_TIMEOUT_MS : FIRST_FRAME_TIMEOUT_MS;
    if (performance.now() - startTime >= timeoutMs) break;
    await sleep(POLL_INTERVAL_MS);
  }
  await sleep(pauseMs + REFRESH_INTERVAL_MS * Math.random()); // Randomise the next input's phase in the refresh cycle.
  const latencies = [
    getLatency(() => true),
    getLatency((paint) => paint.state !== "busy"),
  ];
  frameTimer.paints = [];
  return latencies;
};
