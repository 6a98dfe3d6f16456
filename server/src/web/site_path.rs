//! Lets the site live under a path, and forgives a slash at the end of an address.
//!
//! The pages link relative to the site's root, so a proxy that removes the path needs no setting. For a proxy that
//! passes it on, the path of the site's public address is removed here.

use axum::http::{Request, Uri};

/// The way from a request's address to the site's root, as a relative URL that ends in a slash.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Root {
    /// The address is in a folder this many levels below the root.
    Above(usize),
    /// The address is the site's path without its last slash, and this is that path's last segment.
    Below(String),
}

impl Root {
    pub(crate) fn relative_url(&self) -> String {
        match self {
            Self::Above(0) => "./".into(),
            Self::Above(levels) => "../".repeat(*levels),
            Self::Below(segment) => format!("./{segment}/"),
        }
    }
}

/// Gives a request the path that the routes know, and its [`Root`]. `site_path` is empty, or like `/2048`.
pub(super) fn normalise<B>(request: &mut Request<B>, site_path: &str) {
    let (path, root) = route_of(request.uri().path(), site_path);
    if path != request.uri().path() {
        let query = request.uri().query().map_or(String::new(), |query| format!("?{query}"));
        if let Ok(uri) = Uri::try_from(format!("{path}{query}")) {
            *request.uri_mut() = uri;
        }
    }
    request.extensions_mut().insert(root);
}

fn route_of<'a>(path: &'a str, site_path: &str) -> (&'a str, Root) {
    let inside = match path.strip_prefix(site_path) {
        Some("") => return ("/", Root::Below(path.rsplit('/').next().unwrap_or_default().into())),
        Some(rest) if rest.starts_with('/') => rest,
        _ => path,
    };
    let route = inside.strip_suffix('/').filter(|route| !route.is_empty()).unwrap_or(inside);
    (route, Root::Above(inside.matches('/').count().saturating_sub(1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_leads_to_its_route_and_back_to_the_root() {
        for (site_path, path, route, root) in [
            ("", "/", "/", "./"),
            ("", "/leaderboard/", "/leaderboard", "../"),
            ("", "/contests/7/host", "/contests/7/host", "../../"),
            ("/fun/2048", "/fun/2048", "/", "./2048/"),
            ("/fun/2048", "/fun/2048/", "/", "./"),
            ("/fun/2048", "/fun/2048/games/7/", "/games/7", "../../"),
            ("/fun/2048", "/games/7", "/games/7", "../"),
            ("/fun/2048", "/fun/20480", "/fun/20480", "../"),
        ] {
            let (found, way) = route_of(path, site_path);
            assert_eq!((found, &*way.relative_url()), (route, root), "{path}");
        }
    }
}
