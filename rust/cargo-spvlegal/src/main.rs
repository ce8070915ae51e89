//! `cargo spvlegal` builds a rust-gpu crate, with spvlegal in place of rust-gpu's linker.

mod arguments;
mod console;
mod diagnostics;
mod dump;
mod flags;
mod outputs;
mod rust_gpu;
mod workspace;

use std::path::{self, Path};
use std::process::ExitCode;
use std::{env, fmt};

use anyhow::{Result, anyhow, ensure};
use clap::Parser;
use spvlegal::{ErrorKind, Input};

use arguments::{Arguments, Cargo};
use console::Console;
use flags::Flags;
use workspace::Shader;

const BUILD_FAILED: u8 = 101;

/// Cargo has already said why.
#[derive(Debug)]
struct CargoFailed;

impl fmt::Display for CargoFailed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Cargo failed")
    }
}

fn main() -> ExitCode {
    let Cargo::Spvlegal(arguments) = Cargo::parse();
    if arguments.cargo.is_offline() {
        // SAFETY: no other thread has started. The installer runs Cargo too, and takes no flags for it.
        unsafe { env::set_var("CARGO_NET_OFFLINE", "true") };
    }
    let console = Console::new(&arguments.cargo);
    let flags = match read_flags(&arguments) {
        Ok(flags) => flags,
        Err(error) => {
            console.error(&error);
            return ExitCode::from(ErrorKind::BadUsage as u8);
        }
    };
    let status = run(&arguments, flags, &console).unwrap_or_else(|error| {
        if !error.is::<CargoFailed>() {
            console.error(&error);
        }
        BUILD_FAILED
    });
    console.finished(status == 0);
    ExitCode::from(status)
}

fn read_flags(arguments: &Arguments) -> Result<Flags> {
    let flags = Flags::parse(&arguments.flags, &arguments.target)?;
    let files = [&arguments.output, &flags.reflection_file].map(Option::as_deref);
    ensure!(!files.contains(&Some(Path::new("-"))), "standard output is for Cargo's messages; name a file");
    Ok(flags)
}

/// Returns the exit status.
fn run(arguments: &Arguments, flags: Flags, console: &Console) -> Result<u8> {
    let reflection_file = flags.reflection_file.map(path::absolute).transpose()?;
    let shader = Shader::find(&arguments.cargo)?;
    let default_output = shader.target_folder.join(&shader.library.name).with_extension(flags.extension);
    let output = path::absolute(arguments.output.as_ref().unwrap_or(&default_output))?;
    let _lock = shader.lock_target_folder(console)?;

    let dump = dump::collect(rust_gpu::cargo_command(arguments, &shader, console)?, &shader, console)?;

    let name = &shader.package.name;
    console.status("Legalizing", &format!("{name} v{}", shader.package.version));
    let inputs: Vec<_> = dump.modules.iter().map(|each| Input::new(&each.crate_name, &each.bytes)).collect();
    let symbol = flags.symbol.unwrap_or_else(|| outputs::symbol_for(&output));
    let options = flags.options.set("source-root", shader.workspace_root.to_string_lossy()).set("symbol", symbol);
    let result = spvlegal::legalize(&inputs, &options);
    let report = result.as_ref().map_or_else(spvlegal::Error::report, spvlegal::Module::report);
    console.report(report, &dump.artifact, &shader.workspace_root)?;
    let module = match &result {
        Ok(module) => module,
        Err(error) => {
            let errors = match report.diagnostics().filter(|each| each.is_error).count() {
                1 => "1 previous error".into(),
                count => format!("{count} previous errors"),
            };
            console.error(&anyhow!("could not legalize `{name}` (lib) due to {errors}"));
            return Ok(error.kind() as u8);
        }
    };

    let reflection = module.reflection().unwrap_or_default();
    let mut files = vec![(output.as_path(), module.bytes())];
    files.extend(reflection_file.as_deref().map(|file| (file, reflection.as_bytes())));
    outputs::write_all(&files)?;
    console.wrote(&files.iter().map(|&(file, _)| file).collect::<Vec<_>>(), &dump.artifact);
    Ok(0)
}
