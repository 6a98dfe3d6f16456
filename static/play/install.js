// Installs the service worker, and takes up a new version of the page when the worker has found one.

import { button } from "../lib/dom.js";
import { notify } from "../lib/notices.js";

export function install() {
  let isInUse = false;
  for (const type of ["keydown", "pointerdown"]) {
    addEventListener(type, () => {
      isInUse = true;
    });
  }
  // Browsers offer a service worker only on HTTPS and on loopback, and may refuse one.
  navigator.serviceWorker?.register("service-worker.js").catch(() => {});
  navigator.serviceWorker?.addEventListener("message", () => {
    if (!isInUse) return location.reload();
    notify(
      "version",
      "This page has a new version. ",
      button("Reload", () => location.reload(), "link"),
    );
  });
}
