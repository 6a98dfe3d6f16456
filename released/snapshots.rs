//! Reads and writes the snapshots in this folder, which has a subfolder for each release. The tests of the server and of
//! the command line share this file.

use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use serde_json::Value;

fn folder() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", "released"].iter().collect()
}

/// The snapshot with this file name, of one release.
pub fn read(version: &str, name: &str) -> Value {
    let path = folder().join(version).join(name);
    let bytes = fs::read(&path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()));
    serde_json::from_slice(&bytes).unwrap()
}

/// The version of every release.
pub fn versions() -> Vec<String> {
    let entries = fs::read_dir(folder()).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
    let versions: Vec<_> = entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
    assert!(!versions.is_empty(), "released/ holds no release");
    versions
}

/// Saves a snapshot under the workspace's version. It refuses to replace one.
pub fn record(name: &str, snapshot: &Value) {
    let path = folder().join(env!("CARGO_PKG_VERSION")).join(name);
    fs::create_dir_all(path.with_file_name("")).unwrap();
    let mut file = File::create_new(&path).unwrap_or_else(|error| panic!("cannot make {}: {error}", path.display()));
    writeln!(file, "{snapshot:#}").unwrap();
}

/// Fails the test if there is any change that would break a program written for this release.
#[track_caller]
pub fn assert_unbroken(version: &str, breaks: &[String]) {
    assert!(breaks.is_empty(), "these changes break programs written for {version}:\n  {}", breaks.join("\n  "));
}

/// A copy of `snapshot` in which the key at a JSON pointer has another value, or is removed. The tests of the
/// comparisons make their broken copies with it.
#[track_caller]
pub fn edited(snapshot: &Value, pointer: &str, value: Option<Value>) -> Value {
    let (mut copy, (parent, key)) = (snapshot.clone(), pointer.rsplit_once('/').unwrap());
    let parent = copy.pointer_mut(parent).unwrap_or_else(|| panic!("the snapshot has no {parent}"));
    match (parent, value) {
        (Value::Object(keys), Some(value)) => drop(keys.insert(key.replace("~1", "/"), value)),
        (Value::Object(keys), None) => drop(keys.remove(&key.replace("~1", "/")).expect(pointer)),
        (Value::Array(items), Some(value)) if key == "-" => items.push(value),
        (Value::Array(items), Some(value)) => items[key.parse::<usize>().unwrap()] = value,
        (Value::Array(items), None) => drop(items.remove(key.parse().unwrap())),
        _ => panic!("{pointer} is not inside an object or an array"),
    }
    assert_ne!(&copy, snapshot, "{pointer} is unchanged");
    copy
}
