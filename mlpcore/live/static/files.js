// Files and text that pass between an explorer and the user's computer.

function connectDownloads(model) {
  model.on("msg:custom", async ({ kind, name, text }, [buffer] = []) => {
    if (kind === "download") downloadFile(name, new Blob([buffer]));
    if (kind !== "copy") return;
    try {
      await navigator.clipboard.writeText(text);
    } catch { // A page that is served over plain HTTP has no clipboard.
      downloadFile(name, new Blob([text]));
    }
  });
}

// A file that is dropped on an explorer goes to the upload button that accepts its suffix, or else to the first.
function connectFileDrop(el, signal) {
  const handleDrag = (event) => {
    const container = el.closest(".mlp-explorer"), inputs = [...container?.querySelectorAll("input[type=file]") ?? []];
    const isAccepted = inputs.length > 0 && container.contains(event.target) && event.dataTransfer.types.includes("Files");
    el.classList.toggle("mlp-drop", isAccepted && event.type === "dragover");
    if (!isAccepted) return;
    event.preventDefault();
    event.stopPropagation();
    const { files } = event.dataTransfer;
    if (event.type !== "drop" || !files.length) return;
    const acceptsFile = ({ accept }) => accept.split(",").some((suffix) => files[0].name.toLowerCase().endsWith(suffix));
    Object.assign(inputs.find(acceptsFile) ?? inputs[0], { files }).dispatchEvent(new Event("change"));
  };
  for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, handleDrag, { capture: true, signal });
}
