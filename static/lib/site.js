// What the server writes into every page about the site, so that it needs no request.
// It is read on use, so that modules which import this one also load where there is no page.

export const site = {
  get name() {
    return document.documentElement.dataset.site ?? "";
  },
  get defaultBoard() {
    return document.documentElement.dataset.defaultBoard ?? "overall";
  },
  get contact() {
    return document.getElementById("contact")?.textContent ?? "";
  },
  /** The game page's address, which ends in a slash. Every link is relative to it, so the site can live under a path. */
  get root() {
    return new URL(document.baseURI);
  },
  /** The same with no slash at its end, as the API writes a site's address. */
  get address() {
    return document.baseURI.slice(0, -1);
  },
};

/** A link for use outside the site. @param {string} path relative to the root */
export const fullLink = (path) => new URL(path, site.root).href;

/** The segments of this page's path below the site's root. */
export const pathSegments = () => location.pathname.slice(site.root.pathname.length).split("/");
