// Serves the copy that offline.js has cached, when the network fails. The network comes first, so an update shows at once.
// _export.py appends JupyterLite's service worker, which handles the requests that this listener leaves.

self.addEventListener("fetch", (event) => {
  const { request } = event, url = new URL(request.url);
  if (request.method !== "GET" || url.origin !== location.origin || url.pathname.endsWith("/service-worker-heartbeat")) return;
  const readCache = () => caches.match(url.origin + url.pathname.replace(/\/$/, "/index.html"));
  // A cached file must not be stored again as if it were the server's current one.
  const isCacheUpdate = url.searchParams.has("mlpcore-digest");
  event.respondWith(fetch(request).then(
    async (response) => (response.status >= 400 && !isCacheUpdate && await readCache()) || response,
    async () => (!isCacheUpdate && await readCache()) || Response.error(),
  ));
});
