//! `cargo xtask dist`: the program, its systemd unit, its shell completions and its manual, in one tarball.

use std::{
    env::consts::{ARCH, OS},
    fs,
    path::Path,
    process::Command,
};

use crate::process::{build_program, output, run};

pub fn build(root: &Path) -> anyhow::Result<()> {
    let program = build_program(root, &["--release", "--locked", "--package", "twenty48"])?;
    let name = format!("twenty48-{}-{ARCH}-{OS}", env!("CARGO_PKG_VERSION"));
    let stage = tempfile::tempdir()?;
    let folder = stage.path().join(&name);
    fs::create_dir_all(folder.join("completions"))?;
    for (shell, file) in [("bash", "twenty48"), ("zsh", "_twenty48"), ("fish", "twenty48.fish")] {
        fs::write(folder.join("completions").join(file), output(Command::new(&program).args(["completions", shell]))?)?;
    }
    let files = ["README.md", "ARCHITECTURE.md", "LICENSE", "docs", "deploy/twenty48.service"];
    run(Command::new("cp").current_dir(root).arg("-R").arg(&program).args(files).arg(&folder))?;

    let tarball = root.join("target/dist").join(format!("{name}.tar.gz"));
    fs::create_dir_all(root.join("target/dist"))?;
    run(Command::new("tar").current_dir(&stage).arg("-czf").arg(&tarball).arg(&name))?;
    println!("{}", tarball.display());
    Ok(())
}
