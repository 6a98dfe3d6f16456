//! Compares the types in two versions of a crate's public items, from rustdoc's JSON.
//!
//! cargo-semver-checks finds what is removed or added, but not a field, parameter or result whose type has changed, nor
//! a lost re-export from another crate. This finds those. A type is known by its last name, so it may move.

use std::collections::BTreeMap;

use anyhow::ensure;
use serde_json::{Value, json};

/// One line for each public item of `released` that is gone from `current`, or has another type there.
pub fn changes(released: &Value, current: &Value) -> anyhow::Result<Vec<String>> {
    let (released, current) = (signatures(released), signatures(current));
    ensure!(!released.is_empty(), "found no public item: has rustdoc's JSON format changed?");
    let changes = released.iter().filter_map(|(path, old)| match current.get(path) {
        None => Some(format!("{path} is gone")),
        Some(new) => (old != new).then(|| format!("{path} changed from {old} to {new}")),
    });
    Ok(changes.collect())
}

fn signatures(document: &Value) -> BTreeMap<String, Value> {
    let mut walk = Walk { document, found: BTreeMap::new() };
    let root = walk.item(&document["root"]);
    walk.visit(name(root), root);
    walk.found
}

struct Walk<'a> {
    document: &'a Value,
    found: BTreeMap<String, Value>,
}

impl<'a> Walk<'a> {
    /// Null for an item of another crate.
    fn item(&self, id: &Value) -> &'a Value {
        &self.document["index"][id.to_string()]
    }

    fn visit(&mut self, path: &str, item: &'a Value) {
        let Some((kind, inner)) = item["inner"].as_object().and_then(|inner| inner.iter().next()) else { return };
        let signature = match kind.as_str() {
            "struct_field" => inner.clone(),
            "constant" | "static" | "assoc_const" | "assoc_type" | "type_alias" => inner["type"].clone(),
            "function" => json!({
                "takes": list(&inner["sig"]["inputs"]).iter().map(|input| &input[1]).collect::<Vec<_>>(),
                "returns": inner["sig"]["output"],
                "generics": inner["generics"],
                "async": inner["header"]["is_async"],
            }),
            _ => return self.visit_members(path, kind, inner),
        };
        self.found.insert(path.into(), self.simplified(&signature, path));
    }

    fn visit_members(&mut self, path: &str, kind: &str, inner: &'a Value) {
        let places = ["/items", "/variants", "/kind/plain/fields", "/kind/struct/fields", "/kind/tuple"];
        for id in places.iter().filter_map(|place| inner.pointer(place)).flat_map(list) {
            let member = self.item(id);
            // The members of an enum or a trait are as public as it is.
            if member["visibility"] == "public" || matches!(kind, "enum" | "variant" | "trait") {
                match member["inner"].get("use") {
                    Some(import) => self.visit_import(path, import),
                    None => self.visit(&format!("{path}::{}", name(member)), member),
                }
            }
        }
        for id in list(&inner["impls"]) {
            self.visit_impl(path, &self.item(id)["inner"]["impl"]);
        }
    }

    fn visit_import(&mut self, module: &str, import: &'a Value) {
        let path = if import["is_glob"] == true { module.into() } else { format!("{module}::{}", name(import)) };
        match self.item(&import["id"]) {
            target if target["crate_id"] == 0 => self.visit(&path, target),
            _ => drop(self.found.insert(path, self.last_name(&import["id"]))),
        }
    }

    fn visit_impl(&mut self, path: &str, block: &'a Value) {
        let implemented = &block["trait"];
        if implemented.is_null() {
            return self.visit_members(path, "impl", block);
        }
        let definition = self.item(&implemented["id"]);
        let is_private = definition["crate_id"] == 0 && definition["visibility"] != "public";
        if is_private || block["is_synthetic"] == true || !block["blanket_impl"].is_null() {
            return;
        }
        // The trait fixes the signatures of its methods, so only its arguments and associated types can change.
        let members = list(&block["items"]).iter().map(|id| self.item(id));
        let types: Vec<_> = members.filter_map(|member| member.pointer("/inner/assoc_type/type")).collect();
        let key = format!("impl {} for {path}", self.simplified(implemented, path));
        self.found.insert(key, self.simplified(&json!(types), &format!("{path}::")));
    }

    fn last_name(&self, id: &Value) -> Value {
        list(&self.document["paths"][id.to_string()]["path"]).last().cloned().unwrap_or_default()
    }

    /// A type without what may differ between two spellings of it: ids, import paths, `Self` and elided lifetimes.
    fn simplified(&self, value: &Value, path: &str) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| self.simplified(item, path)).collect(),
            _ if value["generic"] == "Self" => json!(path.rsplit("::").nth(1)),
            Value::Object(keys) if keys.contains_key("resolved_path") => self.simplified(&value["resolved_path"], path),
            Value::Object(keys) if keys.contains_key("id") => match self.simplified(&value["args"], path) {
                Value::Null => self.last_name(&value["id"]),
                arguments => json!([self.last_name(&value["id"]), arguments]),
            },
            Value::Object(keys) => (keys.iter())
                .filter(|(key, value)| *key != "lifetime" || *value == "'static")
                .map(|(key, value)| (key.clone(), self.simplified(value, path)))
                .collect(),
            _ => value.clone(),
        }
    }
}

fn name(item: &Value) -> &str {
    item["name"].as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use std::{fs, process::Command};

    use super::*;

    const SOURCE: &str = "
        mod inside {
            pub struct Game { pub score: u32, hidden: u16 }
            pub enum Event { Moved(Option<i8>), Ended { turn: i16 } }
            impl Game {
                pub const MAX: usize = 4;
                pub fn new(name: &str) -> Self { loop {} }
                pub async fn play(&self) -> bool { loop {} }
            }
            impl From<char> for Game { fn from(_: char) -> Self { loop {} } }
            impl Iterator for Game { type Item = f32; fn next(&mut self) -> Option<f32> { None } }
        }
        pub use inside::{Event, Game};
        pub use std::time::Duration;
    ";

    fn document(source: &str) -> Value {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("sample.rs"), source).unwrap();
        let mut rustdoc = Command::new("rustdoc");
        rustdoc.current_dir(&folder).env("RUSTC_BOOTSTRAP", "1").args(super::super::JSON.split(' '));
        crate::process::run(rustdoc.args(["--edition=2024", "--cap-lints=allow", "sample.rs"])).unwrap();
        serde_json::from_slice(&fs::read(folder.path().join("doc/sample.json")).unwrap()).unwrap()
    }

    #[test]
    fn each_changed_type_is_found() {
        let released = document(SOURCE);
        for (old, new, expected) in [
            ("u32", "u64", "sample::Game::score changed"),
            ("Option<i8>", "Option<u8>", "sample::Event::Moved::0 changed"),
            ("i16", "i32", "sample::Event::Ended::turn changed"),
            ("usize", "u8", "sample::Game::MAX changed"),
            ("&str", "String", "sample::Game::new changed"),
            ("&str", "&'static str", "sample::Game::new changed"),
            ("(&self)", "(&mut self)", "sample::Game::play changed"),
            ("bool", "Option<bool>", "sample::Game::play changed"),
            ("char", "u8", "for sample::Game is gone"),
            ("f32", "f64", "for sample::Game changed"),
            ("pub use std", "use std", "sample::Duration is gone"),
        ] {
            let found = changes(&released, &document(&SOURCE.replace(old, new))).unwrap();
            assert!(found.len() == 1 && found[0].contains(expected), "{old} to {new}: {found:#?}");
        }
    }

    #[test]
    fn additions_private_changes_and_other_spellings_pass() {
        let edits = [
            ("inside", "elsewhere"),
            ("u16", "u64, pub more: u8"),
            ("name: &str) -> Self", "title: &'_ str) -> Game"),
            ("Option<i8>", "core::option::Option<i8>"),
            ("{Event, Game}", "*"),
        ];
        let edited = edits.iter().fold(SOURCE.to_owned(), |source, (old, new)| source.replace(old, new));
        assert_eq!(changes(&document(SOURCE), &document(&edited)).unwrap(), [""; 0]);
    }
}
