// One Python worker, and a widget manager that is connected to it.

import { ROOT_URL, createElement } from "./site.js";

const VENDOR_URL = new URL("assets/vendor/", ROOT_URL);

export function loadScript(name) {
  return new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`${name} could not be downloaded.`));
    document.head.append(createElement("script", { src: new URL(name, VENDOR_URL), async: false, onload, onerror }));
  });
}

const requireModule = (name) => new Promise((resolve, reject) => requirejs([name], resolve, reject));
const managerModule = Promise.all(["require.js", "widgets.js"].map(loadScript)).then(() => {
  requirejs.config({ baseUrl: VENDOR_URL.href, waitSeconds: 0 });
  requireModule("anywidget");
  return requireModule("@jupyter-widgets/html-manager");
});

// Emits "activity" when `pendingCount` changes, and "failure" with a message as its detail.
export class Kernel extends EventTarget {
  #worker = window.earlyWorker ?? new Worker(new URL("assets/worker.js", ROOT_URL), { type: "module" });
  #requests = new Map(); // the handlers of each unfinished request, by its id
  #comms = new Map();
  #nextRequestId = 0;
  #manager;

  // `saveCellMetadata(cellId, value)` is called when an explorer's state changes.
  constructor(saveCellMetadata) {
    super();
    delete window.earlyWorker;
    this.#worker.onerror = () => this.#reportFailure("Python could not be loaded.");
    this.ready = managerModule.then(({ HTMLManager }) => {
      this.#manager = Object.assign(new HTMLManager({ loader: requireModule }), { saveCellMetadata });
      this.#worker.onmessage = ({ data }) => this.#receive(data);
      return new Promise((handleDone) => this.#send("ping", {}, [], { handleDone }));
    });
    this.ready.catch((error) => this.#reportFailure(error.message));
  }

  get pendingCount() {
    return this.#requests.size;
  }

  // Resolves when the code has run. `handleOutput(kind, content)` is called for each output.
  execute(code, metadata, handleOutput) {
    return new Promise((handleDone) => this.#send("execute", { content: { code }, metadata }, [], { handleDone, handleOutput }));
  }

  // Returns the widget's view, and a function that attaches it to an element.
  async createView(modelId) {
    const view = await this.#manager.create_view(await this.#manager.get_model(modelId));
    return { view, attach: (element) => this.#manager.display_view(view, element) };
  }

  terminate() {
    this.#worker.onmessage = null;
    this.#worker.terminate();
    for (const comm of this.#comms.values()) comm.handleClose({});
  }

  #reportFailure(detail) {
    this.dispatchEvent(new CustomEvent("failure", { detail }));
  }

  #send(kind, message, buffers, handlers) {
    const id = String(this.#nextRequestId++);
    this.#requests.set(id, handlers);
    this.#worker.postMessage({ id, kind, text: JSON.stringify(message), buffers });
    this.dispatchEvent(new Event("activity"));
    return id;
  }

  #receive({ requestId, text, buffers }) {
    const { kind, content, metadata } = JSON.parse(text), handlers = this.#requests.get(requestId);
    const message = { content, metadata, buffers: buffers.map(({ buffer }) => new DataView(buffer)), parent_header: { msg_id: requestId } };
    if (kind === "comm_open") this.#manager.handle_comm_open(this.#createComm(content.comm_id), message);
    else if (kind === "comm_msg") this.#comms.get(content.comm_id)?.handleMessage(message);
    else if (kind === "comm_close") {
      this.#comms.get(content.comm_id)?.handleClose(message);
      this.#comms.delete(content.comm_id);
    } else if (kind === "fatal_error") this.#reportFailure(`Python has stopped. ${content.message}`);
    else if (kind === "storage_error") this.#reportFailure(`A file could not be kept in this browser. ${content.message}`);
    else if (kind === "done") {
      this.#requests.delete(requestId);
      handlers.handleDone();
      this.dispatchEvent(new Event("activity"));
    } else handlers?.handleOutput?.(kind, content);
  }

  // The interface that ipywidgets calls IClassicComm. A model subscribes asynchronously, so messages wait for it.
  #createComm(comm_id) {
    const onMessage = Promise.withResolvers(), onClose = Promise.withResolvers();
    const comm = {
      comm_id,
      on_msg: onMessage.resolve,
      on_close: onClose.resolve,
      handleMessage: (message) => onMessage.promise.then((handle) => handle(message)),
      handleClose: (message) => onClose.promise.then((handle) => handle(message)),
      close() {},
      send: (data, callbacks, _, buffers) => this.#send("comm", { content: { comm_id, data } }, buffers ?? [], {
        handleDone: () => callbacks?.iopub?.status?.({ content: { execution_state: "idle" } }),
      }),
    };
    this.#comms.set(comm_id, comm);
    return comm;
  }
}
