// The browser's side of the exchange that _view.py describes. All views of one explorer share a Connection.

const REST_DELAY_MS = 150; // without input, before the final frame is requested
const TICK_GAP_MS = 8; // between the frames of a slow answer, so that a newer input can go first
const MAX_TICKS_IN_FLIGHT = 4;
const ANSWER_TIMEOUT_MS = 1500;

function decodeFrame(view) {
  const buffer = view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength);
  const [pointsLength, headerLength] = new Uint32Array(buffer, 0, 2);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8 + pointsLength, headerLength)));
  const points = new Float32Array(buffer, 8, pointsLength / 4);
  return { ...header, points, pixels: new Uint8ClampedArray(buffer, 8 + pointsLength + headerLength) };
}

// Emits "frame" for each new frame, and "status" when `isResponsive` changes.
class Connection extends EventTarget {
  isResponsive = true;
  #model;
  #signal;
  #callbacks = new Map(); // by the id of each unanswered request
  #nextRequestId = Math.floor(Math.random() * 2 ** 40); // Another window may share the kernel.
  #requestTimer;
  #earliestTickTime = 0; // for a slow answer
  #watchdogTimer = null;
  #pingCount = 0; // since the last answer
  #isUserWaiting = false;
  #isPlaying = false;
  #tickIds = new Set(); // of a playing run's unanswered ticks
  #queuedFrames = []; // of a playing run, to be shown one in each screen refresh

  constructor(model, signal) {
    super();
    this.#model = model;
    this.#signal = signal;
    this.settings = model.get("settings");
    this.frame = decodeFrame(model.get("initial_frame"));
    model.on("msg:custom", (content, buffers) => this.#receive(content, buffers));
    signal.addEventListener("abort", () => [this.#requestTimer, this.#watchdogTimer].forEach(clearTimeout));
    // After a reload, the kernel may be ahead of the initial frame.
    this.request({ kind: "sync", frame_id: this.frame.frame_id }, () => this.#requestNextFrame());
  }

  // `callback(content, buffer)` is called with the answer, or with {} once the request is known to be lost.
  // Returns the request's id.
  request(message, callback = () => {}) {
    const id = this.#nextRequestId++;
    this.#callbacks.set(id, callback);
    this.#startWatchdog();
    try {
      this.#model.send({ ...message, request_id: id });
    } catch {} // The kernel has gone, which the watchdog reports.
    return id;
  }

  // Call this on the user's input. A kernel that is busy with cells is not reported unless someone waits for it.
  expectAnswer() {
    if (this.#isUserWaiting) return;
    this.#isUserWaiting = true;
    this.#pingCount = 0;
    clearTimeout(this.#watchdogTimer);
    this.#watchdogTimer = null;
    this.#startWatchdog();
  }

  // A press is usually followed by a click, which should not have to wait for a slow frame.
  postponeNextFrame() {
    this.#earliestTickTime = performance.now() + REST_DELAY_MS;
    this.#requestNextFrame();
  }

  // If nothing arrives in time, ping the kernel at growing intervals until it answers.
  #startWatchdog() {
    this.#watchdogTimer ??= setTimeout(() => {
      this.#watchdogTimer = null;
      if (this.#pingCount++ && (this.#isUserWaiting || this.#isPlaying)) this.#setResponsive(false);
      this.request({ kind: "ping" }, ({ kind }) => kind && this.#recover());
    }, ANSWER_TIMEOUT_MS * Math.max(1, this.#pingCount));
  }

  #setResponsive(isResponsive) {
    if (isResponsive === this.isResponsive) return;
    this.isResponsive = isResponsive;
    this.dispatchEvent(new Event("status"));
  }

  // The kernel has handled every earlier message, so a control that still waits for it has lost one.
  async #recover() {
    if (!this.#pingCount) return;
    this.#pingCount = 0;
    let hasLostMessage = false;
    for (const id of this.settings.control_ids) {
      const control = await this.#model.widget_manager.get_model(id);
      hasLostMessage ||= control._pending_msgs > 0;
      // ipywidgets holds back a control's next value until it sees this status.
      if (control._pending_msgs > 0) control._handle_status({ content: { execution_state: "idle" } });
    }
    this.request({ kind: "sync", frame_id: this.frame.frame_id, has_lost_message: hasLostMessage }, () => this.#requestNextFrame());
  }

  #receive(content, [buffer] = []) {
    clearTimeout(this.#watchdogTimer);
    this.#watchdogTimer = null;
    this.#isUserWaiting = false;
    this.#setResponsive(true);
    if (content.kind === "frame") {
      this.#queuedFrames.push(decodeFrame(buffer));
      // Frames arrive unevenly, and of two that were painted in one screen refresh, only the second would be seen.
      if (!this.#isPlaying || !this.#tickIds.has(content.request_id)) this.#showQueuedFrames(Infinity);
    }
    if (content.kind === "sound") playSound(buffer, content.sample_rate);
    // Requests are answered in order, so any that are older than this answer have been lost.
    for (const [id, callback] of this.#callbacks.has(content.request_id) ? [...this.#callbacks] : []) {
      if (id > content.request_id) break;
      this.#callbacks.delete(id);
      callback(id === content.request_id ? content : {}, id === content.request_id ? buffer : undefined);
    }
    if (this.#callbacks.size) this.#startWatchdog();
  }

  // Takes up to `count` frames from the queue, and shows the last of them.
  #showQueuedFrames(count) {
    const frames = this.#queuedFrames.splice(0, count);
    if (!frames.length) return;
    this.frame = frames.at(-1);
    this.frame.metadata_update = frames.findLast((frame) => frame.metadata_update)?.metadata_update;
    this.#requestNextFrame();
    this.dispatchEvent(new Event("frame"));
  }

  #requestNextFrame() {
    const tickDelayMs = Math.max(TICK_GAP_MS, this.#earliestTickTime - performance.now());
    const { frame_id, tick_interval, is_draft } = this.frame;
    clearTimeout(this.#requestTimer);
    if (tick_interval > 0) this.#play();
    else if (tick_interval === 0) this.#requestTimer = setTimeout(() => this.request({ kind: "tick", frame_id }), tickDelayMs);
    else if (is_draft) this.#requestTimer = setTimeout(() => this.request({ kind: "rest", frame_id }), REST_DELAY_MS);
  }

  // Animation frames do not come in a hidden tab, so a forgotten run costs nothing.
  #play() {
    if (this.#isPlaying) return;
    this.#isPlaying = true;
    let dueTime = performance.now() + 1000 * this.frame.tick_interval;
    const requestTick = (now) => {
      if (this.#signal.aborted) return;
      this.#showQueuedFrames(1);
      const intervalMs = 1000 * this.frame.tick_interval;
      this.#isPlaying = intervalMs > 0;
      if (!this.#isPlaying) return this.#showQueuedFrames(Infinity);
      const hasCapacity = this.#tickIds.size + this.#queuedFrames.length < MAX_TICKS_IN_FLIGHT;
      if (now >= dueTime - 8 && hasCapacity && this.isDisplayed()) {
        dueTime = Math.max(dueTime, now - 8) + intervalMs;
        const id = this.request({ kind: "tick" }, () => this.#tickIds.delete(id));
        this.#tickIds.add(id);
      }
      requestAnimationFrame(requestTick);
    };
    requestAnimationFrame(requestTick);
  }

  viewWidths = new Map(); // by view; 0 while a view is hidden

  isDisplayed() {
    return [...this.viewWidths].some(([view, width]) => width && !view.closest("[inert]")); // as on another slide
  }
}

