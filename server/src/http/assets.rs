//! The files of `static/`, built into the program, and how long a browser may keep each.
//!
//! Pages name their files under `static/VERSION/`, where the version is a digest of all the files. A browser keeps those
//! for good. It asks for a page every time, so no cache hides a new version.

use std::{borrow::Cow, sync::Arc};

use axum::{
    body::Body,
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use parking_lot::Mutex;

use crate::domain::secrets::{Digest, hex, sha256};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; \
    connect-src 'self'; manifest-src 'self'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'";
const VERSION_PREFIX: &str = "v-";

#[derive(rust_embed::Embed)]
#[folder = "../static"]
struct Static;

static VERSION: Mutex<Option<Arc<str>>> = Mutex::new(None);

/// The version for a page to name. A dev build reads the files from disk, so there they may have changed.
pub(super) fn version_for_page() -> Arc<str> {
    if cfg!(debug_assertions) {
        VERSION.lock().take();
    }
    version()
}

fn version() -> Arc<str> {
    let files = || Static::iter().filter_map(|name| Some((Static::get(&name)?.metadata.sha256_hash(), name)));
    VERSION.lock().get_or_insert_with(|| version_of(files())).clone()
}

fn version_of(files: impl Iterator<Item = (Digest, Cow<'static, str>)>) -> Arc<str> {
    let mut lines: Vec<_> = files.map(|(digest, name)| format!("{} {name}\n", hex(&digest))).collect();
    lines.sort();
    format!("{VERSION_PREFIX}{}", &hex(&sha256(lines.concat()))[..12]).into()
}

pub(super) fn text(name: &str) -> String {
    let file = Static::get(name).expect("the pages name only files that are in static/");
    String::from_utf8_lossy(&file.data).into_owned()
}

/// A file by its path under `static/`, with or without a version.
///
/// During an upgrade, a page from one server may ask another for its files. It gets that server's, and cannot keep them.
pub(super) fn file(path: &str, request: &HeaderMap) -> Option<Response> {
    let (asked, name) = path.split_once('/').filter(|_| path.starts_with(VERSION_PREFIX)).unwrap_or(("", path));
    let file = Static::get(name)?;
    let mut response = reply(file.data, file.metadata.mimetype(), file.metadata.sha256_hash(), request);
    if *asked == *version() {
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("max-age=31536000, immutable"));
    }
    Some(response)
}

pub(super) fn swagger_ui(name: &str, request: &HeaderMap) -> Option<Response> {
    let name = ["swagger-ui.css", "swagger-ui-bundle.js"].into_iter().find(|&known| known == name)?;
    let file = utoipa_swagger_ui::serve(name, Arc::default()).ok()??;
    Some(generated(file.bytes.into_owned(), &file.content_type, request))
}

pub(super) fn generated(bytes: Vec<u8>, media_type: &str, request: &HeaderMap) -> Response {
    let digest = sha256(&bytes);
    reply(Cow::Owned(bytes), media_type, digest, request)
}

/// A browser may keep the reply, but must ask before using it.
fn reply(bytes: Cow<'static, [u8]>, media_type: &str, digest: Digest, request: &HeaderMap) -> Response {
    let tag = format!("\"{}\"", &hex(&digest)[..20]);
    let is_known =
        request.get_all(header::IF_NONE_MATCH).iter().any(|tags| tags.to_str().is_ok_and(|tags| tags.contains(&tag)));
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    let headers = [
        // Weak, because compression changes the bytes.
        (header::ETAG, format!("W/{tag}")),
        (header::CACHE_CONTROL, "no-cache".into()),
        (header::CONTENT_TYPE, format!("{media_type}{charset}")),
        (header::CONTENT_SECURITY_POLICY, POLICY.into()),
        (header::REFERRER_POLICY, "no-referrer".into()),
    ];
    if is_known {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, Body::from(bytes)).into_response()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_changes_with_any_files_name_or_content_and_not_with_their_order() {
        let of = |files: [(&'static str, &str); 2]| {
            version_of(files.into_iter().map(|(name, content)| (sha256(content), name.into())))
        };
        let version = of([("a.js", "1"), ("b.js", "2")]);
        assert_eq!(version, of([("b.js", "2"), ("a.js", "1")]));
        for changed in [[("a.js", "1"), ("b.js", "3")], [("a.js", "2"), ("b.js", "1")], [("a.js", "1"), ("c.js", "2")]]
        {
            assert_ne!(version, of(changed));
        }
    }
}
