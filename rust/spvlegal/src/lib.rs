//! Turns relaxed SPIR-V into SPIR-V that Vulkan accepts, in memory. It never prints or exits, keeps no state, and may
//! be called on many threads at once.
//!
//! ```
//! use spvlegal::{Input, Options};
//!
//! let kernel = std::fs::read("../../examples/saxpy.spv")?;
//! let options = Options::new().set("target-env", "vulkan1.2").enable("strip-debug");
//! let module = spvlegal::legalize(&[Input::new("saxpy.spv", &kernel)], &options)?;
//! assert_eq!(module.words()[0], 0x0723_0203);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ffi;
mod outcome;

use std::borrow::Cow;
use std::fmt;

use outcome::Outcome;

/// Links the inputs into one module and legalizes it.
pub fn legalize(inputs: &[Input], options: &Options) -> Result<Module, Error> {
    let outcome = Outcome::new(inputs, options);
    let kind = match outcome.status() {
        ffi::DONE => return Ok(Module(Report(outcome))),
        ffi::REFUSED => ErrorKind::Refused,
        ffi::BAD_USAGE => ErrorKind::BadUsage,
        _ => ErrorKind::Internal,
    };
    Err(Error { kind, report: Report(outcome) })
}

/// The version of the C library, as `MAJOR.MINOR.PATCH`.
pub fn version() -> &'static str {
    outcome::version().to_str().expect("the version is ASCII")
}

/// A module to legalize. Its name is for diagnostics.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    name: &'a str,
    bytes: &'a [u8],
}

impl<'a> Input<'a> {
    /// A binary of either byte order, or assembly text.
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Self {
        Self { name, bytes }
    }

    /// A binary that is already in words.
    pub fn from_words(name: &'a str, words: &'a [u32]) -> Self {
        Self::new(name, outcome::bytes_of(words))
    }
}

/// Long flags of the command-line tool, without their dashes. [`legalize`] checks them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options(Vec<(String, String)>);

impl Options {
    /// The tool's defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an option that takes a value, as in `set("forbid", "Int8,Int16")`.
    #[must_use]
    pub fn set(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.0.push((name.into(), value.into()));
        self
    }

    /// Adds a switch, as in `enable("strip-debug")`.
    #[must_use]
    pub fn enable(self, name: impl Into<String>) -> Self {
        self.set(name, "")
    }
}

/// A module that is valid for Vulkan.
pub struct Module(Report);

impl Module {
    /// The code for `vkCreateShaderModule`.
    pub fn words(&self) -> &[u32] {
        self.0.0.words()
    }

    /// What the tool would write: the words in the host's byte order, or the text that the option `emit` asks for.
    pub fn bytes(&self) -> &[u8] {
        match self.0.0.text(ffi::EMITTED).to_bytes() {
            [] => outcome::bytes_of(self.words()),
            text => text,
        }
    }

    /// The module's interface in JSON, if the switch `reflect` is on.
    pub fn reflection(&self) -> Option<Cow<'_, str>> {
        Some(self.0.0.text(ffi::REFLECTION).to_string_lossy()).filter(|json| !json.is_empty())
    }

    /// The remarks of the switch `explain`, and the trace.
    pub fn report(&self) -> &Report {
        &self.0
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Module({} words)", self.words().len())
    }
}

/// Why there is no module. `Display` and `Debug` both give the diagnostics as the tool prints them, so that `?` in a
/// build script shows the source line.
pub struct Error {
    kind: ErrorKind,
    report: Report,
}

/// Whose fault an [`Error`] is. The numbers are the tool's exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input cannot be translated.
    Refused = 1,
    /// An option is unknown or has a bad value, or there is no input.
    BadUsage = 2,
    /// A fault in spvlegal, or memory ran out.
    Internal = 3,
}

impl Error {
    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The diagnostics, and the trace.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.report.render(Format::Text).trim_end() {
            "" => formatter.write_str("spvlegal ran out of memory"),
            text => formatter.write_str(text),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

/// What a run has to say, whether or not it made a module.
pub struct Report(Outcome);

/// A form of [`Report::render`]. Each escapes the text that comes from a module, and so is safe for a terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// As the tool prints to a file.
    Text,
    /// As the tool prints to a terminal.
    ColorText,
    /// As `--diagnostics-format json`.
    Json,
    /// As `--diagnostics-format sarif`.
    Sarif,
}

impl Report {
    /// The gist of each diagnostic.
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic<'_>> {
        (0..).map_while(|index| self.0.diagnostic(index))
    }

    /// All diagnostics, with their source lines and call chains.
    pub fn render(&self, format: Format) -> Cow<'_, str> {
        let which = match format {
            Format::Text => ffi::DIAGNOSTICS_TEXT,
            Format::ColorText => ffi::DIAGNOSTICS_COLOR_TEXT,
            Format::Json => ffi::DIAGNOSTICS_JSON,
            Format::Sarif => ffi::DIAGNOSTICS_SARIF,
        };
        self.0.text(which).to_string_lossy()
    }

    /// The text of the options `print-after` and `time-passes`. It is not escaped, and may quote the module.
    pub fn trace(&self) -> Cow<'_, str> {
        self.0.text(ffi::TRACE).to_string_lossy()
    }
}

/// An error or a remark. Its strings are not escaped, and may quote the module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic<'a> {
    /// Else it is a remark.
    pub is_error: bool,
    /// A stable name for the kind of fault, such as `zombie`.
    pub code: Cow<'a, str>,
    /// It may be reworded in later versions.
    pub message: Cow<'a, str>,
    /// The source file, or else the input's name.
    pub file: Cow<'a, str>,
    /// From 1.
    pub line: Option<u32>,
    /// From 1.
    pub column: Option<u32>,
}
