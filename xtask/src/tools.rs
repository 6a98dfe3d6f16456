//! Installs the programs that the checks call, each at a fixed version, in a cache folder outside the clone.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Context;

use crate::process::{cargo, run};

pub struct Tool {
    name: &'static str,
    version: &'static str,
    /// Whether conda-forge has a build of this version, which saves compiling it.
    on_conda_forge: bool,
}

pub const DENY: Tool = Tool { name: "cargo-deny", version: "0.19.0", on_conda_forge: true };
pub const MACHETE: Tool = Tool { name: "cargo-machete", version: "0.9.1", on_conda_forge: true };
pub const SEMVER_CHECKS: Tool = Tool { name: "cargo-semver-checks", version: "0.51.0", on_conda_forge: false };

/// A tool runs for seconds, and optimising it would take many minutes. `cargo install --debug` is not enough, because
/// cargo-semver-checks optimises its dependencies in that profile too.
const UNOPTIMISED: [(&str, &str); 3] = [
    ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"),
    ("CARGO_PROFILE_RELEASE_LTO", "off"),
    ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16"),
];

impl Tool {
    /// The path of the program, which is installed first if it is missing.
    pub fn program(&self) -> anyhow::Result<PathBuf> {
        let cache = dirs::cache_dir().context("this user has no cache folder")?.join("twenty48");
        let name = format!("{}-{}", self.name, self.version);
        let folder = cache.join(&name);
        let program = folder.join("bin").join(self.name).with_extension(env::consts::EXE_EXTENSION);
        fs::create_dir_all(&cache).with_context(|| format!("cannot make {}", cache.display()))?;
        // Another clone's checks may be installing the same tool.
        let lock = File::create(cache.join(format!("{name}.lock")))?;
        lock.lock()?;
        if !program.is_file() {
            self.install(&cache, &folder).with_context(|| format!("cannot install {name} in {}", folder.display()))?;
        }
        Ok(program)
    }

    fn install(&self, cache: &Path, folder: &Path) -> anyhow::Result<()> {
        let Self { name, version, on_conda_forge } = self;
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        if *on_conda_forge && cfg!(unix) && Command::new("micromamba").arg("--version").output().is_ok() {
            let create = "create --quiet --yes --override-channels --channel conda-forge --prefix".split(' ');
            return run(Command::new("micromamba").args(create).arg(folder).arg(format!("{name}={version}")));
        }
        let install = ["install", "--locked", &format!("{name}@{version}"), "--root"];
        run(cargo(cache).envs(UNOPTIMISED).args(install).arg(folder))
    }
}
