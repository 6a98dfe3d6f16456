// What the operator says about the site. The server writes it into every page, so it needs no request.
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
};
