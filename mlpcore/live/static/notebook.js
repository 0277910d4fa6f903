// Writes an explorer's state and figure into the JupyterLab document, which works with no server hook.

const WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json";
const STORED_SCALE = 1.5;

function connectNotebook(manager, connection, signal) {
  const { cell_id, container_id, alt } = connection.settings, context = manager?.context;
  if (manager?.saveCellMetadata) { // a page of the live site
    connection.addEventListener("frame", () => {
      const update = connection.frame.metadata_update;
      if (update) manager.saveCellMetadata(cell_id, update.value);
    });
  }
  if (!context?.saveState || !cell_id) return; // another front end
  const findCell = () => context.model && [...context.model.cells].find((cell) => cell.id === cell_id);

  let savedFrame; // the latest frame whose state is in the metadata
  connection.addEventListener("frame", () => {
    if (connection.frame.metadata_update) savedFrame = connection.frame;
    const update = connection.frame.metadata_update, cell = update && findCell();
    if (!cell || JSON.stringify(update.value) === JSON.stringify(cell.getMetadata("mlpcore") ?? null)) return;
    if (update.value) cell.setMetadata("mlpcore", update.value);
    else cell.deleteMetadata("mlpcore");
  });

  // A silent change alters what is saved, and leaves what is displayed.
  function replaceOutput(convert) {
    const cell = findCell();
    for (let index = 0; index < (cell?.outputs?.length ?? 0); index++) {
      const output = cell.outputs.get(index);
      if (output.data[WIDGET_MIME_TYPE]?.model_id !== container_id) continue;
      cell.sharedModel.updateOutputs(index, index + 1, [convert(output.toJSON())], "silent-change");
    }
  }

  function convertToStill(output) {
    const frame = (connection.frame.tick_interval > 0 && savedFrame) || connection.frame;
    delete output.data[WIDGET_MIME_TYPE];
    if (output.data["image/png"] && frame.frame_id === 0) return output;
    output.data["image/png"] = createStill(frame, STORED_SCALE).toDataURL().split(",")[1];
    output.metadata["image/png"] = { width: frame.size[0], alt };
    return output;
  }

  const handleSaveState = (_, state) => replaceOutput(state === "started" ? convertToStill : (output) => output);
  context.saveState.connect(handleSaveState);
  signal.addEventListener("abort", () => {
    context.saveState.disconnect(handleSaveState);
    replaceOutput(convertToStill); // The kernel has gone, and the figure should outlive it.
  });
}

