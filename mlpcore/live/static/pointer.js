// Forwards the pointer to Python. The keyboard acts as a pointer: Space selects a target, arrows move, Enter clicks.

const ARROW_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_STEP_PX = 6;
const SHIFT_KEY_STEP_PX = 24;

// This only chooses the cursor and which events to forward. _pointer.py decides which target acts.
function findTargets(frame, [x, y]) {
  return frame.targets.filter(({ box, ends, radius }) => {
    if (Math.max(box[0] - x, box[1] - y, x - box[2], y - box[3]) > radius) return false;
    if (!ends) return true;
    const [startX, startY, endX, endY] = ends, dx = endX - startX, dy = endY - startY;
    const fraction = Math.min(1, Math.max(0, ((x - startX) * dx + (y - startY) * dy) / (dx * dx + dy * dy || 1)));
    return Math.hypot(x - startX - fraction * dx, y - startY - fraction * dy) <= radius;
  });
}

const supportsAction = (frame, position, action) => findTargets(frame, position).some(({ actions }) => actions.includes(action));

// Returns a function that sends an event. One is in flight at a time, and a newer move replaces a queued one.
function createEventQueue(connection) {
  const queue = [];
  let isInFlight = false;
  const sendNext = () => {
    isInFlight = queue.length > 0;
    if (isInFlight) connection.request(queue.shift(), sendNext);
  };
  return (type, position) => {
    if ((type === "move" || type === "hover") && queue.at(-1)?.type === type) queue.pop();
    queue.push({ kind: "pointer", type, position });
    if (!isInFlight) sendNext();
  };
}

function connectPointer(canvas, connection, sendEvent) {
  let isPressed = false;
  const getPosition = ({ clientX, clientY }) => {
    const bounds = canvas.getBoundingClientRect(), scale = connection.frame.size[0] / bounds.width;
    return [(clientX - bounds.left) * scale, (clientY - bounds.top) * scale];
  };
  canvas.onpointerdown = (event) => {
    const position = getPosition(event);
    if (event.button !== 0 || !event.isPrimary || !findTargets(connection.frame, position).length) return;
    isPressed = true;
    canvas.setPointerCapture(event.pointerId);
    sendEvent("down", position);
  };
  canvas.onpointermove = (event) => {
    if (!event.isPrimary) return;
    const position = getPosition(event);
    if (isPressed) return sendEvent("move", position);
    const targets = findTargets(connection.frame, position);
    const isOnHandle = targets.some(({ ends, actions }) => ends && actions.includes("move"));
    canvas.style.cursor = isOnHandle ? "grab" : targets.length ? "pointer" : "";
    if (supportsAction(connection.frame, position, "hover")) sendEvent("hover", position);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (isPressed) sendEvent(event.type === "pointerup" ? "up" : "cancel", getPosition(event));
    isPressed = false;
  };
  // A finger scrolls the page, except on something that can be dragged.
  canvas.addEventListener("touchstart", (event) => {
    if (supportsAction(connection.frame, getPosition(event.touches[0]), "move")) event.preventDefault();
  }, { passive: false });
}

function connectKeyboard(canvas, connection, sendEvent) {
  const cursor = Object.assign(document.createElement("i"), { hidden: true, role: "status" });
  let index = -1, position, isPressed = false, isDraggable = false;

  function release() {
    if (isPressed) sendEvent("up", position);
    isPressed = false;
  }

  function selectTarget(offset) {
    const { targets } = connection.frame;
    // A click or a hover may have added or removed targets since the last one was selected.
    if (index >= 0 && cursor.textContent) {
      const currentIndex = targets.findIndex(({ name }) => name === cursor.textContent);
      index = currentIndex >= 0 ? currentIndex : index - Number(offset > 0);
    }
    index = (Math.max(index, -offset) + offset + targets.length) % targets.length;
    const { ends, box, actions, name } = targets[index], [x0, y0, x1, y1] = ends ?? box;
    cursor.replaceChildren(Object.assign(document.createElement("span"), { textContent: name }));
    position = [(x0 + x1) / 2, (y0 + y1) / 2];
    isDraggable = actions.includes("move") && Boolean(ends || !actions.includes("click"));
  }

  canvas.onkeydown = (event) => {
    const direction = ARROW_DIRECTIONS[event.key], { size, targets } = connection.frame;
    if (!targets.length || !usesKey(event)) return;
    event.preventDefault();
    if (!direction) release();
    if (event.key === " " || index < 0) selectTarget(event.key === " " && event.shiftKey ? -1 : 1);
    if (event.key === "Enter") ["down", "up"].forEach((type) => sendEvent(type, position));
    if (direction) {
      if (isDraggable && !isPressed) sendEvent("down", position);
      isPressed = isDraggable;
      const distance = event.shiftKey ? SHIFT_KEY_STEP_PX : KEY_STEP_PX;
      position = position.map((value, axis) => Math.min(Math.max(value + direction[axis] * distance, 0), size[axis]));
    }
    if (isPressed || supportsAction(connection.frame, position, "hover")) sendEvent(isPressed ? "move" : "hover", position);
    const scale = canvas.clientWidth / size[0];
    cursor.hidden = false;
    cursor.style.translate = `${canvas.offsetLeft + position[0] * scale}px ${canvas.offsetTop + position[1] * scale}px`;
  };
  const deselect = () => {
    release();
    index = -1;
    cursor.hidden = true;
  };
  canvas.addEventListener("blur", deselect);
  canvas.addEventListener("pointerdown", deselect, true);
  if (connection.frame.targets.length) {
    canvas.tabIndex = 0;
    canvas.ariaDescription = "Space chooses a handle, the arrow keys move it, and Enter clicks.";
  }
  canvas.after(cursor);
}

