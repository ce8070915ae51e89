//! Finds the package to build.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Metadata, MetadataCommand, Package, Target, TargetKind};

use crate::arguments::CargoArguments;
use crate::console::Console;

pub struct Shader {
    pub package: Package,
    pub library: Target,
    /// Where rustc runs, and so where its relative file names start.
    pub workspace_root: PathBuf,
    /// Ours alone: other compiler flags would make Cargo rebuild the user's own artifacts.
    pub target_folder: PathBuf,
}

impl Shader {
    pub fn find(arguments: &CargoArguments) -> Result<Self> {
        let mut cargo = MetadataCommand::new().other_options(arguments.common_flags()).cargo_command();
        let output = cargo.stderr(Stdio::inherit()).output().context("cannot run `cargo metadata`")?;
        ensure!(output.status.success(), crate::CargoFailed);
        let metadata: Metadata = serde_json::from_slice(&output.stdout).context("cannot read Cargo's metadata")?;

        let package = choose_package(&metadata, arguments.package.as_deref())?;
        let library = (package.targets.iter().find(|target| is_library(target)))
            .with_context(|| format!("the package `{}` has no library, as a shader crate must", package.name))?;
        let target_folder = arguments.target_dir.as_deref().unwrap_or(metadata.target_directory.as_std_path());
        Ok(Self {
            package: package.clone(),
            library: library.clone(),
            workspace_root: metadata.workspace_root.clone().into(),
            target_folder: std::path::absolute(target_folder.join("spvlegal"))?,
        })
    }

    /// Cargo's own lock ends with the build, and a run with other features could replace the rlib before it is read.
    pub fn lock_target_folder(&self, console: &Console) -> Result<File> {
        let lock = fs::create_dir_all(&self.target_folder)
            .and_then(|()| File::create(self.target_folder.join(".lock")))
            .with_context(|| format!("cannot write to `{}`", self.target_folder.display()))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            console.status("Blocking", "waiting for another `cargo spvlegal`");
            lock.lock().context("cannot lock the target folder")?;
        }
        Ok(lock)
    }

    pub fn folder(&self) -> PathBuf {
        self.package.manifest_path.with_file_name("").into()
    }
}

fn is_library(target: &Target) -> bool {
    use TargetKind::{CDyLib, DyLib, Lib, RLib};
    target.kind.iter().any(|kind| matches!(kind, Lib | RLib | DyLib | CDyLib))
}

fn choose_package<'a>(metadata: &'a Metadata, wanted: Option<&str>) -> Result<&'a Package> {
    let members = metadata.workspace_packages();
    let names = members.iter().map(|member| member.name.as_str()).collect::<Vec<_>>().join(", ");
    let Some(wanted) = wanted else {
        let [only] = metadata.workspace_default_packages()[..] else { bail!("choose a package with -p: {names}") };
        return Ok(only);
    };
    let is_wanted = |member: &&Package| {
        [member.name.as_str(), &format!("{}@{}", member.name, member.version), &member.id.repr].contains(&wanted)
    };
    members
        .into_iter()
        .find(is_wanted)
        .with_context(|| format!("the workspace has no package `{wanted}`, only {names}"))
}
