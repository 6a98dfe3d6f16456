//! The rules of `ARCHITECTURE.md` for which code may use which.

mod imports;

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use imports::Graph;

/// The parts of `server/src/`, from the top down. A part may use only the parts in the rows below its own.
const SERVER_LAYERS: &[&[&str]] = &[
    &["lib.rs"],
    &["server.rs"],
    &["router.rs", "announcement.rs"],
    &["http/", "socket/", "openapi.rs"],
    &["web/"],
    &["services/"],
    &["live/", "config.rs"],
    &["store/mod.rs"],
    &["store/scratch.rs"],
    &["store/queries/"],
    &["store/db/"],
    &["domain/"],
    &["clock.rs", "metrics.rs"],
];

/// The libraries that a part of the server must not name, by the start of the part's path.
const SERVER_BANS: &[(&[&str], &[&str])] = &[
    (&["domain/"], &["tokio", "axum", "hyper", "sqlx", "rusqlite"]),
    (&["services/", "live/"], &["axum", "hyper", "sqlx", "rusqlite"]),
    (&["http/", "socket/", "web/"], &["sqlx", "rusqlite"]),
    (&["store/"], &["axum", "hyper"]),
    (&["store/queries/"], &["rusqlite"]),
];

fn src(package: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(package).join("src")
}

/// The files from which following imports leads back to the same file.
fn files_in_circles(graph: &Graph) -> Vec<&str> {
    let leads_back = |file: &&String| {
        let (mut seen, mut next) = (BTreeSet::new(), Vec::from_iter(&graph[*file]));
        while let Some(used) = next.pop() {
            if seen.insert(used) {
                next.extend(&graph[used]);
            }
        }
        seen.contains(file)
    };
    graph.keys().filter(leads_back).map(String::as_str).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for package in ["server", "device/handheld", "core", "ai", "engines", "exec", "learn", "load"] {
        let graph = imports::graph(&src(package));
        let circles = files_in_circles(&graph);
        let edges = circles.iter().map(|&file| {
            let used = graph[file].iter().filter(|used| circles.contains(&used.as_str()));
            format!("{file} uses {:?}\n", used.collect::<Vec<_>>())
        });
        assert!(circles.is_empty(), "in {package}:\n{}", edges.collect::<String>());
    }
}

#[test]
fn each_part_of_the_server_uses_only_those_below_it() {
    let part_of = |file: &str| {
        let mut parts =
            SERVER_LAYERS.iter().enumerate().flat_map(|(row, parts)| parts.iter().map(move |part| (row, *part)));
        parts.find(|(_, part)| file.starts_with(part)).unwrap_or_else(|| panic!("{file} has no place in SERVER_LAYERS"))
    };
    for (file, used_files) in imports::graph(&src("server")) {
        let (row, part) = part_of(&file);
        for used in used_files {
            let (used_row, used_part) = part_of(&used);
            assert!(used_part == part || used_row > row, "{file} uses {used}, which is not below it");
            let translates = ["http/", "socket/", "web/"].contains(&part);
            assert!(!(translates && used.starts_with("store/")), "{file} uses {used}, and should call a service");
        }
        let code = fs::read_to_string(src("server").join(&file)).unwrap();
        let code = code.split("#[cfg(test)]").next().unwrap();
        let bans = SERVER_BANS.iter().filter(|(parts, _)| parts.iter().any(|part| file.starts_with(part)));
        for library in bans.flat_map(|(_, libraries)| *libraries) {
            assert!(!code.contains(&format!("{library}::")), "{file} uses {library}");
        }
    }
}

#[test]
fn a_circle_is_found_through_re_exports_and_macros_but_not_through_tests() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("shop")).unwrap();
    for (file, code) in [
        ("lib.rs", "mod bank; mod shop; mod street; pub use shop::Till;"),
        ("shop/mod.rs", "mod till; pub use self::till::{Drawer, Till};"),
        ("shop/till.rs", "use crate::{bank::{self as safe}, street}; pub struct Till(safe::Account, street::Van);"),
        ("bank.rs", r#"use std::fmt; fn count() { println!("{}", crate::Till::TOTAL); }"#),
        ("street.rs", "pub struct Van; mod wheels { use super::*; } #[cfg(test)] mod tests { use crate::Till; }"),
    ] {
        fs::write(folder.path().join(file), code).unwrap();
    }
    assert_eq!(files_in_circles(&imports::graph(folder.path())), ["bank.rs", "shop/till.rs"]);
}
