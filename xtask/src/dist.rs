//! `cargo xtask dist`: the program, its systemd unit, its shell completions and its manual, in one tarball.

use std::{
    env::consts::{ARCH, EXE_EXTENSION, OS},
    fs,
    path::Path,
    process::Command,
};

use anyhow::Context;

use crate::process::{build_program, output, run};

/// The files that these link to are packed too. `deploy/` and `examples/` are not packed whole, because running what
/// is in them leaves passwords and tokens there.
const MANUAL: [&str; 5] = ["README.md", "LICENSE", "docs", "deploy/balancer.conf", "deploy/twenty48.service"];

pub fn build(root: &Path) -> anyhow::Result<()> {
    let program = build_program(root, &["--release", "--locked", "--package", "twenty48"])?;
    let name = format!("twenty48-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let stage = tempfile::tempdir()?;
    let folder = stage.path().join(&name);
    fs::create_dir_all(folder.join("completions"))?;
    for (shell, file) in [("bash", "twenty48"), ("zsh", "_twenty48"), ("fish", "twenty48.fish")] {
        fs::write(folder.join("completions").join(file), output(Command::new(&program).args(["completions", shell]))?)?;
    }
    fs::copy(&program, folder.join("twenty48").with_extension(EXE_EXTENSION))?;
    copy_manual(root, &folder)?;

    let tarball = root.join("target/dist").join(format!("{name}.tar.gz"));
    fs::create_dir_all(root.join("target/dist"))?;
    run(Command::new("tar").current_dir(&stage).arg("-czf").arg(&tarball).arg(&name))?;
    println!("{}", tarball.display());
    Ok(())
}

fn copy_manual(root: &Path, folder: &Path) -> anyhow::Result<()> {
    let root = root.canonicalize()?;
    MANUAL.iter().try_for_each(|path| copy_with_links(&root, &root.join(path), folder))?;
    // docs/server.md installs the unit from the top of the tarball.
    fs::copy(root.join("deploy/twenty48.service"), folder.join("twenty48.service"))?;
    Ok(())
}

fn copy_with_links(root: &Path, path: &Path, folder: &Path) -> anyhow::Result<()> {
    let path = path.canonicalize().with_context(|| format!("cannot find {}", path.display()))?;
    if path.is_dir() {
        return path.read_dir()?.try_for_each(|entry| copy_with_links(root, &entry?.path(), folder));
    }
    let copy = folder.join(path.strip_prefix(root).with_context(|| format!("{} is not ours", path.display()))?);
    if copy.exists() {
        return Ok(());
    }
    fs::create_dir_all(copy.with_file_name(""))?;
    fs::copy(&path, copy)?;
    if path.extension().is_some_and(|extension| extension == "md") {
        for link in local_links(&fs::read_to_string(&path)?) {
            let linked = copy_with_links(root, &path.with_file_name(link), folder);
            linked.with_context(|| format!("{} links to {link}", path.display()))?;
        }
    }
    Ok(())
}

fn local_links(markdown: &str) -> impl Iterator<Item = &str> {
    let targets = markdown.split("](").skip(1).filter_map(|rest| rest.split([')', '#', ' ']).next());
    targets.filter(|target| !target.is_empty() && !target.contains(':'))
}

#[test]
fn the_manual_comes_with_the_files_that_it_names() {
    let folder = tempfile::tempdir().unwrap();
    copy_manual(crate::root(), folder.path()).unwrap();
    for file in [
        "twenty48.service",
        "ARCHITECTURE.md",
        "docs/images/web-game.png",
        "deploy/tls.conf",
        "deploy/nginx.conf",
        "deploy/Caddyfile",
        "deploy/compose.yaml",
        "deploy/balancer.conf",
        "examples/bot.py",
        "examples/exec_bot.py",
        "examples/socket_bot.py",
        "examples/bot.mjs",
        "client/examples/bot.rs",
        "device/handheld/fonts/OFL.txt",
    ] {
        assert!(folder.path().join(file).is_file(), "{file} is missing");
    }
}
