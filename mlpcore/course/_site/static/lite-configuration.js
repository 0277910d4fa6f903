// The part of JupyterLite's configuration that depends on the site's address. It must run before JupyterLite does.
{
  const rootUrl = new URL("..", document.currentScript.src), element = document.getElementById("jupyter-config-data");
  document.documentElement.dataset.siteRoot = rootUrl;
  // JupyterLite writes its merged configuration into this element, and then loads the application.
  const observer = new MutationObserver(() => {
    observer.disconnect();
    const configuration = JSON.parse(element.textContent);
    // The default name has changed between releases, which hid saved notebooks. This one equals NOTEBOOK_DATABASE in site.js.
    element.textContent = JSON.stringify({ ...configuration, contentsStorageName: `mlpcore ${rootUrl.pathname} notebooks` });
    // Without this record, JupyterLite unregisters every service worker of the host, and with them the offline copy.
    const controller = navigator.serviceWorker?.controller;
    if (controller) localStorage.setItem(`${controller.scriptURL}-version`, configuration.appVersion);
  });
  observer.observe(element, { childList: true });
}
