//! Prints as Cargo does: status lines and diagnostics to standard error, and JSON messages to standard output.

use std::io::{self, Write};
use std::path::Path;

use anstream::{eprint, eprintln};
use anyhow::Result;
use cargo_metadata::Artifact;
use clap::builder::styling::{AnsiColor, Style};
use serde_json::{Value, json};
use spvlegal::{Format, Report};

use crate::arguments::{CargoArguments, MessageFormat};
use crate::diagnostics::{self, printable_lines};

const STATUS: Style = AnsiColor::BrightGreen.on_default().bold();
const ERROR: Style = AnsiColor::BrightRed.on_default().bold();

pub struct Console {
    is_quiet: bool,
    prints_json: bool,
    diagnostics_are_json: bool,
    json_has_color: bool,
    is_short: bool,
}

impl Console {
    pub fn new(arguments: &CargoArguments) -> Self {
        use MessageFormat::*;
        match arguments.color {
            Some(clap::ColorChoice::Always) => anstream::ColorChoice::Always.write_global(),
            Some(clap::ColorChoice::Never) => anstream::ColorChoice::Never.write_global(),
            _ => {}
        }
        let has = |format| arguments.message_format.contains(&format);
        let prints_json = arguments.message_format.iter().any(|format| !matches!(format, Human | Short));
        Self {
            is_quiet: arguments.quiet,
            prints_json,
            diagnostics_are_json: prints_json && !has(JsonRenderDiagnostics),
            json_has_color: has(JsonDiagnosticRenderedAnsi),
            is_short: has(Short) || has(JsonDiagnosticShort),
        }
    }

    /// Always JSON, since that tells where the rlibs are.
    pub fn cargo_message_format(&self) -> String {
        let variants = [
            (!self.diagnostics_are_json, ",json-render-diagnostics"),
            (self.json_has_color, ",json-diagnostic-rendered-ansi"),
            (self.is_short, ",json-diagnostic-short"),
        ];
        let variants: String = variants.iter().filter(|(is_on, _)| *is_on).map(|(_, name)| *name).collect();
        format!("--message-format=json{variants}")
    }

    pub fn status(&self, verb: &str, subject: &str) {
        if !self.is_quiet {
            eprintln!("{STATUS}{verb:>12}{STATUS:#} {}", printable_lines(subject));
        }
    }

    pub fn error(&self, error: &anyhow::Error) {
        eprintln!("{ERROR}error{ERROR:#}: {}", printable_lines(&error.to_string()));
        for cause in error.chain().skip(1) {
            eprintln!("\nCaused by:\n  {}", printable_lines(&cause.to_string()).trim_end().replace('\n', "\n  "));
        }
    }

    /// Passes on a line of Cargo's standard output. One that is no message was printed by a macro.
    pub fn forward(&self, line: &[u8]) {
        if self.prints_json || !line.starts_with(b"{\"reason\":") {
            // A reader that has gone away is no reason to stop the build.
            let _ = io::stdout().write_all(&[line, b"\n"].concat());
        }
    }

    pub fn report(&self, report: &Report, artifact: &Artifact, workspace_root: &Path) -> Result<()> {
        eprint!("{}", printable_lines(&report.trace()));
        if !self.diagnostics_are_json && !self.is_short {
            let text = report.render(Format::ColorText);
            eprint!("{text}{}", if text.is_empty() { "" } else { "\n" });
            return Ok(());
        }
        let format = if self.json_has_color { Format::ColorText } else { Format::Text };
        for diagnostic in diagnostics::read(report, format)? {
            if !self.diagnostics_are_json {
                eprint!("{}", diagnostic.in_one_line());
                continue;
            }
            self.message(json!({
                "reason": "compiler-message",
                "package_id": artifact.package_id,
                "manifest_path": artifact.manifest_path,
                "target": artifact.target,
                "message": diagnostic.as_rustc_json(workspace_root, self.is_short),
            }));
        }
        Ok(())
    }

    pub fn wrote(&self, files: &[&Path], artifact: &Artifact) {
        let mut message = json!(artifact);
        message["reason"] = "compiler-artifact".into();
        message["filenames"] = files.iter().map(|file| file.to_string_lossy()).collect();
        message["fresh"] = false.into();
        self.message(message);
        for file in files {
            self.status("Wrote", &file.to_string_lossy());
        }
    }

    pub fn finished(&self, success: bool) {
        self.message(json!({"reason": "build-finished", "success": success}));
    }

    /// The line is ASCII, since JSON may carry control characters such as U+009B as they are.
    fn message(&self, message: Value) {
        if self.prints_json {
            let escape = |unit| match u8::try_from(unit) {
                Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
                _ => format!("\\u{unit:04x}"),
            };
            self.forward(message.to_string().encode_utf16().map(escape).collect::<String>().as_bytes());
        }
    }
}
