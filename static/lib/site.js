// What the operator says about the site. The server writes it into every page, so it needs no request.

export const site = {
  name: document.documentElement.dataset.site ?? "",
  defaultBoard: document.documentElement.dataset.defaultBoard ?? "overall",
  contact: document.getElementById("contact")?.textContent ?? "",
};
