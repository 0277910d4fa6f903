// What a student has done in each cell, in localStorage. Each cell has its own key, so two tabs do not conflict.
//
// source: their code, if it differs from the published code; original: the published code that they edited;
// earlierSources: code that they set aside; isPaused: their code is not run automatically; metadata: explorers' state.

import { STORAGE_PREFIX } from "./site.js";

const KEY_PREFIX = `${STORAGE_PREFIX} cell `;
const getKey = (page, cellId) => KEY_PREFIX + JSON.stringify([page, cellId]);

export function readRecord(page, cellId) {
  try {
    return JSON.parse(localStorage.getItem(getKey(page, cellId))) ?? {};
  } catch {
    return {}; // Storage is blocked, which `updateRecord` reports.
  }
}

// Throws if the browser refuses to store it.
export function updateRecord(page, cellId, changes) {
  const text = JSON.stringify({ ...readRecord(page, cellId), ...changes });
  if (text === "{}") localStorage.removeItem(getKey(page, cellId));
  else localStorage.setItem(getKey(page, cellId), text);
}

export function listRecords() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(KEY_PREFIX)).map((key) => {
      const [page, cellId] = JSON.parse(key.slice(KEY_PREFIX.length));
      return { page, cellId, ...readRecord(page, cellId) };
    });
  } catch {
    return [];
  }
}

export const listSources = ({ source, earlierSources = [] }) => [...earlierSources, ...(source === undefined ? [] : [source])];
