//! `cargo xtask public`: checks core, protocol and client as their users build them, and against each release.
//!
//! A build of the whole workspace turns on protocol's `server` feature, which takes `non_exhaustive` off its structs.
//! So these crates are selected alone here, in a target folder of their own.

mod signatures;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, ensure};
use serde_json::Value;

use crate::{
    process::{cargo, output, run},
    tools,
};

const CRATES: [&str; 3] = ["twenty48-core", "twenty48-protocol", "twenty48-client"];

/// Each set of features that a user can get, as a name, the crates to check and the arguments that choose it.
const BUILDS: [(&str, &[&str], &[&str]); 2] =
    [("default", &["twenty48-core"], &[]), ("serde", &CRATES, &["--features", "twenty48-core/serde"])];

/// cargo-semver-checks needs the private and hidden items too, to tell a removed item from a hidden one.
const JSON: &str = "-Z unstable-options --output-format json --document-private-items --document-hidden-items";

pub fn check(root: &Path) -> anyhow::Result<()> {
    let (releases, target, scratch) = (releases(root)?, root.join("target/public"), tempfile::tempdir()?);
    let current = Tree { source: root, target: &target };
    current.forget_earlier_builds()?;
    run(current.cargo("clippy", &["twenty48-core"]).args(["--", "-D", "warnings"]))?;
    run(current.cargo("clippy", &CRATES).args(["--all-targets", "--", "-D", "warnings"]))?;
    run(current.cargo("doc", &CRATES).arg("--no-deps").env("RUSTDOCFLAGS", "-D warnings"))?;
    let now = current.describe(&scratch.path().join("current"))?;

    for (version, commit) in releases {
        let source = scratch.path().join(&version);
        extract(root, &commit, &source)?;
        let then = Tree { source: &source, target: &target }.describe(&source.join("described"))?;
        for (then, now) in then.iter().zip(&now) {
            let name = now.file_stem().unwrap_or_default().display();
            println!("Comparing {name} with {version}");
            compare(then, now).with_context(|| format!("{name} would break programs written for {version}"))?;
        }
    }
    Ok(())
}

/// The version and commit of each release. It fails if the clone lacks one of the commits.
pub fn releases(root: &Path) -> anyhow::Result<Vec<(String, String)>> {
    let mut releases = Vec::new();
    for entry in root.join("released").read_dir()? {
        let entry = entry?;
        if entry.path().is_dir() {
            let (version, file) = (entry.file_name().display().to_string(), entry.path().join("commit"));
            let commit = fs::read_to_string(&file).with_context(|| format!("cannot read {}", file.display()))?;
            let commit = commit.trim().to_owned();
            output(git(root).args(["cat-file", "-e", &format!("{commit}^{{commit}}")])).with_context(|| {
                format!("this clone lacks {commit}, the commit of release {version}; try `git fetch --unshallow`")
            })?;
            releases.push((version, commit));
        }
    }
    ensure!(!releases.is_empty(), "released/ holds no release");
    Ok(releases)
}

fn git(root: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(root);
    command
}

pub fn extract(root: &Path, commit: &str, folder: &Path) -> anyhow::Result<()> {
    fs::create_dir(folder)?;
    run(git(root).args(["archive", commit, "--output"]).arg(folder.join("source.tar")))?;
    run(Command::new("tar").current_dir(folder).args(["-xf", "source.tar"]))
}

/// One copy of the source. All copies share a target folder, so that their dependencies are compiled once.
struct Tree<'a> {
    source: &'a Path,
    target: &'a Path,
}

impl Tree<'_> {
    fn cargo(&self, subcommand: &str, crates: &[&str]) -> Command {
        let mut command = cargo(self.source);
        command.args([subcommand, "--locked", "--target-dir"]).arg(self.target);
        command.args(crates.iter().flat_map(|name| ["--package", name]));
        // Rustdoc's JSON is unstable. Some build scripts rerun when this variable changes, so every command gets it.
        command.env("RUSTC_BOOTSTRAP", CRATES.join(",").replace('-', "_"));
        command
    }

    /// Cargo tells the copies of a crate apart only by their files' times, and would reuse one's output for another.
    fn forget_earlier_builds(&self) -> anyhow::Result<()> {
        run(self.cargo("clean", &CRATES).arg("--quiet"))
    }

    /// Writes rustdoc's JSON for each crate of each build into `folder`, and returns the files in a fixed order.
    fn describe(&self, folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
        self.forget_earlier_builds()?;
        fs::create_dir(folder)?;
        let mut files = Vec::new();
        for (build, crates, arguments) in BUILDS {
            let flags = format!("{JSON} --cap-lints allow");
            run(self.cargo("doc", crates).args(["--no-deps", "--lib"]).args(arguments).env("RUSTDOCFLAGS", flags))?;
            for name in crates {
                let written = self.target.join("doc").join(name.replace('-', "_")).with_extension("json");
                let file = folder.join(format!("{name} ({build} features).json"));
                fs::copy(&written, &file).with_context(|| format!("rustdoc did not write {}", written.display()))?;
                fs::remove_file(written)?;
                files.push(file);
            }
        }
        Ok(files)
    }
}

fn compare(released: &Path, current: &Path) -> anyhow::Result<()> {
    let mut semver_checks = Command::new(tools::SEMVER_CHECKS.program()?);
    // Whatever the version numbers say, only additions are allowed.
    semver_checks.args(["semver-checks", "--release-type", "minor"]);
    run(semver_checks.arg("--baseline-rustdoc").arg(released).arg("--current-rustdoc").arg(current))?;

    let read = |file| anyhow::Ok(serde_json::from_slice::<Value>(&fs::read(file)?)?);
    let changes = signatures::changes(&read(released)?, &read(current)?)?;
    ensure!(changes.is_empty(), "\n{}", changes.join("\n"));
    Ok(())
}

#[test]
fn a_clone_that_lacks_the_released_commit_fails() {
    let clone = tempfile::tempdir().unwrap();
    run(git(clone.path()).args(["init", "--quiet"])).unwrap();
    fs::create_dir_all(clone.path().join("released/0.1.0")).unwrap();
    fs::copy(crate::root().join("released/0.1.0/commit"), clone.path().join("released/0.1.0/commit")).unwrap();
    let error = check(clone.path()).unwrap_err().to_string();
    assert!(error.contains("the commit of release 0.1.0") && error.contains("--unshallow"), "{error}");
}
