// The site's address, and the names under which this browser stores a student's work for it.
// Changing a name would hide existing work. lite-configuration.js gives JupyterLite's name.

export const ROOT_URL = new URL("..", import.meta.url);
export const STORAGE_PREFIX = `mlpcore ${ROOT_URL.pathname}`;
export const NOTEBOOK_DATABASE = `${STORAGE_PREFIX} notebooks`;
export const FILE_DATABASE = `${STORAGE_PREFIX} files`;

export function createElement(tagName, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tagName), properties);
  element.append(...children);
  return element;
}

const waitForRequest = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

// Returns the database with a store named "files", or null if it does not exist and `shouldCreate` is false.
export async function openDatabase(name, shouldCreate) {
  const request = indexedDB.open(name);
  request.onupgradeneeded = () => shouldCreate ? request.result.createObjectStore("files") : request.transaction.abort();
  return waitForRequest(request).catch((error) => error.name === "AbortError" ? null : Promise.reject(error));
}

// Returns the [path, value] pairs in a database's "files" store.
export async function readEntries(database) {
  if (!database?.objectStoreNames.contains("files")) return [];
  const store = database.transaction("files").objectStore("files");
  const [paths, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(waitForRequest));
  return paths.map((path, index) => [path, values[index]]);
}
