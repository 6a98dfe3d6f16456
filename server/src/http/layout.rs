//! Fills in `static/layout.html`, the frame that every page shares.

use super::assets;
use crate::domain::site::SiteOptions;

#[derive(Clone, Copy)]
pub(super) struct Page<'a> {
    /// A file of `static/` that holds the page's own tags for the head, and then its `<main>`. In it,
    /// `{{name.html}}` stands for the text of that file.
    pub(super) file: &'a str,
    /// Plain text, for the browser's tab and for the preview of a link.
    pub(super) title: &'a str,
    /// Plain text, for the preview of a link.
    pub(super) description: &'a str,
}

/// Returns the page's whole HTML. `root` is the site's root, relative to the page.
pub(super) fn render(page: Page, site: &SiteOptions, root: &str) -> String {
    let versioned = format!("=\"static/{}/", assets::version_for_page());
    let read = &|name: &str| assets::text(name).replace("=\"static/", &versioned);
    let own = fill(&read(page.file), read);
    let (head, main) = own.split_at(own.find("<main").expect("every page has a <main>"));
    fill(&read("layout.html"), &|slot| match slot {
        "root" => escape(root),
        "title" => escape(page.title),
        "description" => escape(page.description),
        "site" => escape(&site.name),
        "logo" if site.name == SiteOptions::DEFAULT_NAME => "<span>twenty</span><b>48</b>".into(),
        "logo" => format!("<bdi>{}</bdi>", escape(&site.name)),
        "contact" => escape(site.contact.as_deref().unwrap_or_default()),
        "default board" => site.default_board.to_string(),
        "head" => head.into(),
        "main" => main.into(),
        _ if slot.strip_prefix("current ") == Some(page.file) => "aria-current=\"page\"".into(),
        _ => String::new(),
    })
}

/// Replaces each `{{slot}}`. What is put in is not searched again, so a player's name cannot open a slot.
fn fill(template: &str, content: &dyn Fn(&str) -> String) -> String {
    let mut parts = template.split("{{");
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (slot, rest) = part.split_once("}}").expect("every slot is closed");
        filled += &content(slot);
        filled += rest;
    }
    filled
}

/// Makes text safe inside an element or between an attribute's double quotes.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
