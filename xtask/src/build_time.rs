//! `cargo xtask build-time`: compares the processor time of a cold release build with each release's.

use std::{path::Path, process::Command};

use anyhow::{Context, ensure};

use crate::{
    process::{cargo, output, run},
    public::{extract, releases},
};

pub fn compare(root: &Path) -> anyhow::Result<()> {
    let releases = releases(root)?;
    let current = cold_build_seconds(root)?;
    for (version, commit) in releases {
        let scratch = tempfile::tempdir()?;
        let source = scratch.path().join(&version);
        extract(root, &commit, &source)?;
        let released = cold_build_seconds(&source)?;
        let share = current / released;
        println!("A cold build takes {current:.0} s of processor time: {share:.2} of {version}'s {released:.0} s.");
        ensure!(share <= 1.0, "the first run is slower than {version}'s; see `[profile.release]` in Cargo.toml");
    }
    Ok(())
}

/// Builds what the README's first command builds, in an empty target folder. Downloads are not counted.
fn cold_build_seconds(source: &Path) -> anyhow::Result<f64> {
    run(cargo(source).args(["fetch", "--locked"]))?;
    let target = tempfile::tempdir()?;
    let mut build = Command::new("sh");
    build.args(["-c", r#""$0" run --release --locked -- --version && times"#, env!("CARGO")]);
    // A wrapper such as sccache would answer from its cache, or compile in a process that is not counted.
    build.current_dir(source).env("RUSTC_WRAPPER", "").env("CARGO_TARGET_DIR", target.path()).env("LC_ALL", "C");
    let printed = output(&mut build)?;
    seconds_of_children(&printed).with_context(|| format!("cannot read the shell's times in {printed:?}"))
}

/// The last line of the shell's `times` holds the user and the system time of all its children, each as `1m2.5s`.
fn seconds_of_children(printed: &str) -> Option<f64> {
    let seconds = |time: &str| {
        let (minutes, seconds) = time.strip_suffix('s')?.split_once('m')?;
        Some(60.0 * minutes.parse::<f64>().ok()? + seconds.parse::<f64>().ok()?)
    };
    let (user, system) = printed.lines().last()?.split_once(' ')?;
    Some(seconds(user)? + seconds(system)?)
}

#[test]
fn the_user_and_system_time_of_the_children_are_added() {
    assert_eq!(seconds_of_children("twenty48 0.1.0\n0m0.010s 0m0.002s\n11m46.250s 0m33.500s\n"), Some(739.75));
    assert_eq!(seconds_of_children("twenty48 0.1.0\n"), None);
    assert!(seconds_of_children(&output(Command::new("sh").args(["-c", "times"])).unwrap()).is_some());
}
