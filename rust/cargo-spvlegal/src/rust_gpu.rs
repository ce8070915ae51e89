//! Sets Cargo up to compile with rust-gpu's back end. A test holds these flags to those of spirv-builder.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cargo_gpu_install::install::Install;
use cargo_gpu_install::spirv_builder::cargo_cmd::CargoCmd;
use cargo_gpu_install::spirv_builder::{Capability, TargetSpecVersion, query_rustc_version};

use crate::arguments::Arguments;
use crate::console::Console;
use crate::workspace::Shader;

const RUSTC_FLAGS: [&str; 9] = [
    "-Zbinary-dep-depinfo",
    "-Csymbol-mangling-version=v0",
    "-Zcrate-attr=feature(register_tool)",
    "-Zcrate-attr=register_tool(rust_gpu)",
    "-Coverflow-checks=off",
    "-Cdebug-assertions=off",
    "-Zinline-mir=off",
    "-Zmir-enable-passes=-GVN",
    "-Zshare-generics=off",
];

/// Ordinary Rust needs these, and the output asks only for those that it still uses.
const INTEGER_CAPABILITIES: [Capability; 3] = [Capability::Int8, Capability::Int16, Capability::Int64];

struct Backend {
    file: PathBuf,
    /// None for the current one.
    toolchain: Option<String>,
}

/// The command that compiles the shader to an rlib, which rust-gpu's linker never sees.
pub fn cargo_command(arguments: &Arguments, shader: &Shader, console: &Console) -> Result<Command> {
    let backend = find_backend(arguments, shader, console)?;
    let mut cargo = Command::from(CargoCmd::new());
    if let Some(toolchain) = backend.toolchain.clone().or_else(|| env::var("RUSTUP_TOOLCHAIN").ok()) {
        cargo.env("RUSTUP_TOOLCHAIN", toolchain);
    }
    cargo.args(["rustc", "--lib", "--crate-type=rlib", "--package", &shader.package.id.repr]);
    cargo.args(["-Zbuild-std=core", "-Zbuild-std-features=compiler-builtins-mem"]);
    cargo.args(arguments.cargo.common_flags()).args(arguments.cargo.build_flags());

    let folder = shader.target_folder.join("build");
    let version = query_rustc_version(backend.toolchain.as_deref()).context("cannot run rustc")?;
    TargetSpecVersion::target_arg(version, &arguments.target, &folder.join("target-specs"))
        .with_context(|| format!("cannot write to `{}`", folder.display()))?
        .append_to_cmd(&mut cargo);
    cargo.arg("--target-dir").arg(folder);

    cargo.env("CARGO_ENCODED_RUSTFLAGS", rustc_flags(arguments, &backend).join("\x1f"));
    let profile = arguments.cargo.profile.replace('-', "_").to_uppercase();
    cargo.env(format!("CARGO_PROFILE_{profile}_CODEGEN_UNITS"), "1");
    Ok(cargo)
}

fn find_backend(arguments: &Arguments, shader: &Shader, console: &Console) -> Result<Backend> {
    if let Some(file) = &arguments.backend {
        ensure!(file.is_file(), "the back end `{}` is not a file", file.display());
        return Ok(Backend { file: std::path::absolute(file)?, toolchain: None });
    }
    console.status("Preparing", "rust-gpu and its toolchain");
    let installed = Install::from_shader_crate(shader.folder())
        .run()
        .context("cannot install the rust-gpu that matches `spirv-std`; `--backend` takes a build of your own")?;
    Ok(Backend { file: installed.rustc_codegen_spirv_location, toolchain: Some(installed.toolchain_channel) })
}

fn rustc_flags(arguments: &Arguments, backend: &Backend) -> Vec<String> {
    let capabilities = INTEGER_CAPABILITIES.iter().chain(&arguments.capabilities).map(|each| format!("+{each:?}"));
    let features: Vec<_> = capabilities.chain(arguments.extensions.iter().map(|name| format!("+ext:{name}"))).collect();

    let mut flags = vec![format!("-Zcodegen-backend={}", backend.file.display())];
    flags.extend(RUSTC_FLAGS.map(String::from));
    flags.push(format!("-Ctarget-feature={}", features.join(",")));
    flags.extend(env::var("RUSTGPU_RUSTFLAGS").unwrap_or_default().split_whitespace().map(String::from));
    flags
}
