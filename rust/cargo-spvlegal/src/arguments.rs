//! The command line. Flags that Cargo has keep Cargo's names and meanings.

use std::path::PathBuf;

use cargo_gpu_install::spirv_builder::{Capability, SpirvTarget};
use clap::{ArgAction, ColorChoice, Parser, ValueEnum};

#[derive(Parser)]
#[command(bin_name = "cargo")]
pub enum Cargo {
    Spvlegal(Arguments),
}

/// Builds a rust-gpu crate, with spvlegal in place of rust-gpu's linker
#[derive(clap::Args)]
#[command(version, display_name = "cargo-spvlegal")]
#[command(after_help = "Exit status: 0 done, 1 refused, 2 wrong usage, 3 a fault in spvlegal, 101 the build failed.")]
pub struct Arguments {
    /// Write the module here [default: target/spvlegal/<CRATE>.spv]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Flags of the spvlegal tool, such as `-O --forbid Int64 --reflect FILE`
    #[arg(last = true, value_name = "FLAGS")]
    pub flags: Vec<String>,

    /// The target to compile for
    #[arg(long, default_value = "spirv-unknown-vulkan1.2")]
    #[arg(value_parser = SpirvTarget::parse_target)]
    pub target: SpirvTarget,
    /// Capabilities to enable, beside Int8, Int16 and Int64
    #[arg(long, value_name = "CAP,...", value_delimiter = ',', value_parser = capability)]
    pub capabilities: Vec<Capability>,
    /// SPIR-V extensions to enable
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub extensions: Vec<String>,
    /// Use this build of rustc_codegen_spirv with the current toolchain, and install nothing
    #[arg(long, value_name = "FILE")]
    pub backend: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Cargo")]
    pub cargo: CargoArguments,
}

#[derive(clap::Args)]
pub struct CargoArguments {
    /// The package whose library to build
    #[arg(short, long, value_name = "NAME")]
    pub package: Option<String>,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<String>,
    /// Features to activate, separated by spaces or commas
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Activate all features
    #[arg(long)]
    all_features: bool,
    /// Do not activate the `default` feature
    #[arg(long)]
    no_default_features: bool,
    /// The profile to build with
    #[arg(long, value_name = "NAME", default_value = "release")]
    pub profile: String,
    /// The same as `--profile release`
    #[arg(short, long, conflicts_with = "profile")]
    release: bool,
    /// Folder for all generated artifacts
    #[arg(long, value_name = "DIR")]
    pub target_dir: Option<PathBuf>,
    /// Number of parallel jobs
    #[arg(short, long, value_name = "N", allow_negative_numbers = true)]
    jobs: Option<String>,
    /// The form of diagnostics
    #[arg(long, value_name = "FMT", value_delimiter = ',', ignore_case = true)]
    pub message_format: Vec<MessageFormat>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", env = "CARGO_TERM_COLOR")]
    pub color: Option<ColorChoice>,
    /// Print no status lines
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Print what Cargo runs
    #[arg(short, long, action = ArgAction::Count)]
    verbose: u8,
    /// Override a value of Cargo's configuration
    #[arg(long, value_name = "KEY=VALUE|PATH")]
    config: Vec<String>,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    locked: bool,
    /// Keep Cargo off the network
    #[arg(long)]
    offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    frozen: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum MessageFormat {
    Human,
    Short,
    Json,
    JsonDiagnosticShort,
    JsonDiagnosticRenderedAnsi,
    JsonRenderDiagnostics,
}

fn capability(name: &str) -> Result<Capability, &'static str> {
    name.parse().map_err(|()| "SPIR-V has no such capability")
}

impl CargoArguments {
    pub fn is_offline(&self) -> bool {
        self.offline || self.frozen
    }

    /// The flags that every command of Cargo takes.
    pub fn common_flags(&self) -> Vec<String> {
        let mut flags = switches([
            ("--quiet", self.quiet),
            ("--locked", self.locked),
            ("--offline", self.offline),
            ("--frozen", self.frozen),
        ]);
        flags.extend(self.manifest_path.iter().map(|path| format!("--manifest-path={path}")));
        flags.extend(self.color.iter().map(|when| format!("--color={when}")));
        flags.extend(self.config.iter().map(|value| format!("--config={value}")));
        flags
    }

    pub fn build_flags(&self) -> Vec<String> {
        let mut flags =
            switches([("--all-features", self.all_features), ("--no-default-features", self.no_default_features)]);
        flags.push(format!("--profile={}", self.profile));
        flags.extend(self.features.iter().map(|names| format!("--features={names}")));
        flags.extend(self.jobs.iter().map(|count| format!("--jobs={count}")));
        flags.extend((0..self.verbose).map(|_| "--verbose".into()));
        flags
    }
}

fn switches<const N: usize>(all: [(&str, bool); N]) -> Vec<String> {
    all.into_iter().filter(|&(_, is_on)| is_on).map(|(flag, _)| flag.into()).collect()
}
