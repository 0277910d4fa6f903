// Runs a page's cells and widgets in Pyodide, one request at a time. kernel.js is the other side.

import { loadPyodide } from "../pyodide/pyodide.mjs";
import { connectFiles } from "./files.js";

let requestId = null;

async function startKernel() {
  const pyodide = await loadPyodide({ packages: ["mlpcore"] });
  const saveFiles = await connectFiles(pyodide.FS, (error) => post("storage_error", { message: String(error) }));
  const postText = (text, buffers) => postMessage({ requestId, text, buffers }, buffers.map(({ buffer }) => buffer));
  // Imports create many objects and little garbage, so the collector is off during them and ignores them afterwards.
  pyodide.runPython("import gc; gc.disable()");
  const kernel = pyodide.pyimport("mlpcore_site").PageKernel(postText);
  pyodide.runPython("import gc, mlpcore.live; gc.freeze(); gc.enable()");
  return { kernel, saveFiles };
}

function post(kind, content) {
  postMessage({ requestId, text: JSON.stringify({ kind, content }), buffers: [] });
}

const started = startKernel();
let queue = started.catch(() => {}); // Each request reports the failure.

onmessage = ({ data: { id, kind, text, buffers } }) => {
  queue = queue.then(async () => {
    requestId = id;
    try {
      const { kernel, saveFiles } = await started;
      if (kind === "execute") await kernel.execute(text);
      if (kind === "comm") kernel.handle_comm_message(text, buffers);
      saveFiles();
    } catch (error) {
      post("fatal_error", { message: String(error).trim().split("\n").at(-1) });
    }
    post("done");
  });
};
