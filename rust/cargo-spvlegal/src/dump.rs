//! Runs the build, and collects the modules that rust-gpu's `--dump-pre-link` would write.
//!
//! That flag copies the members of the rlibs that the linker is given. Reading them from the rlibs leaves the linker
//! out: every failure of the build is then a real one, and Cargo's own tracking keeps the modules fresh.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::camino::Utf8Path;
use cargo_metadata::{Artifact, Message};

use crate::console::Console;
use crate::workspace::Shader;

pub struct Dump {
    /// Cargo's description of the shader crate's rlib.
    pub artifact: Artifact,
    /// The shader crate's come first.
    pub modules: Vec<CrateModule>,
}

pub struct CrateModule {
    pub crate_name: String,
    pub bytes: Vec<u8>,
}

pub fn collect(cargo: Command, shader: &Shader, console: &Console) -> Result<Dump> {
    let mut artifacts = build(cargo, console)?;
    // Nothing is built after the shader crate, but an unused part of the standard library may end later.
    let position = artifacts.iter().rposition(|each| each.package_id == shader.package.id && rlib_of(each).is_some());
    let artifact = artifacts.remove(position.context("Cargo built no rlib of the package")?);
    let rlib = rlib_of(&artifact).expect("it was chosen for having one");

    // With -Zbinary-dep-depinfo this names the crates that rustc loaded, and so neither an unused dependency nor one
    // that was built for the host.
    let dep_info = rlib.with_extension("d");
    let loaded = fs::read_to_string(&dep_info).with_context(|| format!("cannot read `{dep_info}`"))?;
    let is_loaded = |rlib: &Utf8Path| rlib.file_stem().is_some_and(|stem| loaded.contains(&format!("{stem}.r")));
    artifacts.retain(|each| rlib_of(each).is_some_and(is_loaded));
    // Cargo reports them as they finish, and the output must not depend on that.
    artifacts.sort_by(|a, b| (&a.target.name, &a.package_id).cmp(&(&b.target.name, &b.package_id)));

    let mut modules = Vec::new();
    for (each, rlib) in [&artifact].into_iter().chain(&artifacts).filter_map(|each| Some((each, rlib_of(each)?))) {
        let members = read_members(rlib.as_ref()).with_context(|| format!("cannot read `{rlib}`"))?;
        modules.extend(members.into_iter().map(|bytes| CrateModule { crate_name: each.target.name.clone(), bytes }));
    }
    Ok(Dump { artifact, modules })
}

fn build(mut cargo: Command, console: &Console) -> Result<Vec<Artifact>> {
    cargo.arg(console.cargo_message_format()).stdout(Stdio::piped());
    let mut running = cargo.spawn().context("cannot run Cargo")?;
    let mut artifacts = Vec::new();
    for line in BufReader::new(running.stdout.take().expect("it is piped")).split(b'\n') {
        let line = line.context("cannot read Cargo's output")?;
        match serde_json::from_slice(&line) {
            Ok(Message::BuildFinished(_)) => continue, // Ours is still to come.
            Ok(Message::CompilerArtifact(artifact)) => artifacts.push(artifact),
            _ => {}
        }
        console.forward(&line);
    }
    ensure!(running.wait()?.success(), crate::CargoFailed);
    Ok(artifacts)
}

fn rlib_of(artifact: &Artifact) -> Option<&Utf8Path> {
    artifact.filenames.iter().map(|file| file.as_path()).find(|file| file.extension() == Some("rlib"))
}

fn read_members(rlib: &Path) -> Result<Vec<Vec<u8>>> {
    let mut archive = ar::Archive::new(File::open(rlib)?);
    let mut members = Vec::new();
    while let Some(entry) = archive.next_entry().transpose()? {
        if entry.header().identifier() != b"lib.rmeta" {
            let mut bytes = Vec::new();
            { entry }.read_to_end(&mut bytes)?;
            members.push(bytes);
        }
    }
    Ok(members)
}
