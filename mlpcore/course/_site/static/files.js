// Keeps the files in a page's working directory, such as uploaded tables, in IndexedDB.

import { FILE_DATABASE, openDatabase, readEntries } from "./site.js";

// Restores the stored files into the Emscripten file system `FS`, and returns a function that stores any changes.
// Only changes are written, so that two tabs do not delete each other's files.
export async function connectFiles(FS, handleError) {
  const root = FS.cwd(), database = await openDatabase(FILE_DATABASE, true).catch(() => null);
  for (const [path, content] of await readEntries(database)) {
    FS.mkdirTree(`${root}/${path}`.replace(/\/[^/]*$/, ""));
    FS.writeFile(`${root}/${path}`, content);
  }

  function* listVersions(directory = "") {
    for (const name of FS.readdir(`${root}/${directory}`).filter((name) => !/^(\.|__pycache__$)/.test(name))) {
      const path = directory + name, { mode, mtime, size } = FS.lstat(`${root}/${path}`);
      if (FS.isDir(mode)) yield* listVersions(`${path}/`);
      if (FS.isFile(mode)) yield [path, `${mtime.getTime()} ${size}`];
    }
  }

  let storedVersions = new Map(listVersions());
  return function saveFiles() {
    const versions = new Map(listVersions());
    const paths = [...new Set([...versions.keys(), ...storedVersions.keys()])];
    const changedPaths = paths.filter((path) => versions.get(path) !== storedVersions.get(path));
    storedVersions = versions;
    if (!changedPaths.length) return;
    if (!database) return handleError("IndexedDB is not available");
    const transaction = database.transaction("files", "readwrite"), store = transaction.objectStore("files");
    transaction.onabort = () => handleError(transaction.error);
    for (const path of changedPaths) {
      if (versions.has(path)) store.put(FS.readFile(`${root}/${path}`), path);
      else store.delete(path);
    }
    transaction.commit();
  };
}
