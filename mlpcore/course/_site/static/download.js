// Downloads everything that this browser holds for the site, as one zip file.

import { listRecords, listSources } from "./records.js";
import { FILE_DATABASE, NOTEBOOK_DATABASE, ROOT_URL, createElement, openDatabase, readEntries } from "./site.js";
import { strToU8, zipSync } from "./vendor/fflate.js";

const encodeJson = (value) => strToU8(JSON.stringify(value, null, 1));

// Returns a page's notebook with the student's code and explorers' state. Code that has no cell goes at the end.
async function createNotebook(page, records) {
  const published = await fetch(new URL(`lite/files/${page}`, ROOT_URL)).then((response) => response.json()).catch(() => null);
  const notebook = published ?? { nbformat: 4, nbformat_minor: 5, metadata: {}, cells: [] };
  for (const record of records) {
    const cell = notebook.cells.find(({ id }) => id === record.cellId), sources = listSources(record);
    if (cell && record.source !== undefined) Object.assign(cell, { source: sources.pop(), outputs: [], execution_count: null });
    if (cell && record.metadata) cell.metadata.mlpcore = record.metadata;
    for (const source of sources) notebook.cells.push({ id: `earlier-${notebook.cells.length}`, cell_type: "raw", metadata: {}, source });
  }
  return notebook;
}

function encodeModel({ format, content }) {
  if (format === "json") return encodeJson(content);
  return format === "base64" ? Uint8Array.from(atob(content), (character) => character.charCodeAt(0)) : strToU8(content);
}

async function readDatabase(name) {
  const database = await openDatabase(name, false);
  return readEntries(database).finally(() => database?.close());
}

export async function downloadWork() {
  const files = {};
  for (const [page, records] of Map.groupBy(listRecords(), (record) => record.page)) {
    if (page.endsWith(".ipynb")) files[`pages/${page}`] = encodeJson(await createNotebook(page, records));
    else files[`pages/${page}.json`] = encodeJson(records);
  }
  for (const [path, content] of await readDatabase(FILE_DATABASE)) files[`pages/${path}`] = content;
  for (const [path, model] of await readDatabase(NOTEBOOK_DATABASE)) {
    if (model.type !== "directory") files[`notebooks/${path}`] = encodeModel(model);
  }
  files["README.txt"] = strToU8("pages/ holds your work on the reading pages, and notebooks/ your work in JupyterLite.\n");
  const href = URL.createObjectURL(new Blob([zipSync(files)], { type: "application/zip" }));
  createElement("a", { href, download: "mlpcore-work.zip" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
