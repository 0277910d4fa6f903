// Copies the whole site into the browser's cache, from which service-worker.js serves it when the network fails.

import { ROOT_URL, STORAGE_PREFIX } from "./site.js";

const DIGEST_HEADER = "X-Mlpcore-Digest";
const CONCURRENCY = 3;

// `showStatus(text)` is called with the progress and the outcome.
export async function cacheSite(showStatus) {
  if (!isSecureContext) return showStatus("Working offline needs HTTPS or localhost, and this address has neither.");
  try {
    showStatus("Saving the course for offline use…");
    await navigator.serviceWorker.register(new URL("service-worker.js", ROOT_URL));
    await navigator.locks.request(STORAGE_PREFIX, updateCache);
    await navigator.serviceWorker.ready;
    showStatus("The course is saved for offline use.");
  } catch (error) {
    showStatus(`The course could not be saved for offline use. ${error.message}`);
  }
}

async function updateCache() {
  const cache = await caches.open(STORAGE_PREFIX), indexUrl = new URL("site-files.json", ROOT_URL).href;
  const index = await fetch(indexUrl, { cache: "no-cache" }), indexText = await index.text();
  if (indexText === await (await cache.match(indexUrl))?.text()) return;
  const getUrl = (path) => new URL(path.replace(/[%#?]/g, encodeURIComponent), ROOT_URL).href;
  const digests = new Map(Object.entries(JSON.parse(indexText).mlpcore_files).map(([path, digest]) => [getUrl(path), digest]));
  const entries = digests.entries(); // The loops below share this iterator.
  await Promise.all(Array.from({ length: CONCURRENCY }, async () => {
    for (const [url, digest] of entries) {
      if ((await cache.match(url))?.headers.get(DIGEST_HEADER) === digest) continue;
      const response = await fetch(`${url}?mlpcore-digest=${digest}`, { cache: "no-store", priority: "low" });
      if (!response.ok) throw new Error(`${url} gave status ${response.status}.`);
      const headers = { "Content-Type": response.headers.get("Content-Type"), [DIGEST_HEADER]: digest };
      await cache.put(url, new Response(response.body, { headers }));
    }
  }));
  for (const request of await cache.keys()) if (!digests.has(request.url)) await cache.delete(request);
  await cache.put(indexUrl, new Response(indexText));
}
