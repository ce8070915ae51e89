//! Turns spvlegal's JSON diagnostics into rustc's, which editors show.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use spvlegal::{Format, Report};
use unicode_width::UnicodeWidthChar;

/// The text form shows one error in full at this many places, and only lists the rest.
const REPEATS_IN_FULL: usize = 3;

#[derive(Deserialize)]
struct Document {
    diagnostics: Vec<Diagnostic>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Diagnostic {
    severity: String,
    code: String,
    message: String,
    help: String,
    span: Option<Span>,
    user_span: Option<Span>,
    entry_point: Option<String>,
    frames: Vec<Frame>,
    #[serde(skip)]
    in_full: Option<String>,
}

#[derive(Deserialize)]
struct Frame {
    function: String,
    inlined: bool,
    span: Option<Span>,
}

/// A number that is unknown is 0.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Span {
    file: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
    text: Option<String>,
}

/// Gives each diagnostic its paragraph of the text in `format`.
pub fn read(report: &Report, format: Format) -> Result<Vec<Diagnostic>> {
    let Document { mut diagnostics } =
        serde_json::from_str(&report.render(Format::Json)).context("cannot read spvlegal's diagnostics")?;
    let text = report.render(format);
    let mut paragraphs = text.split("\n\n");
    let mut counts = HashMap::new();
    for diagnostic in &mut diagnostics {
        let count = counts.entry((diagnostic.code.clone(), diagnostic.message.clone())).or_insert(0);
        *count += 1;
        if *count <= REPEATS_IN_FULL || !diagnostic.is_error() {
            diagnostic.in_full = paragraphs.next().map(|paragraph| format!("{}\n\n", paragraph.trim_end()));
        }
    }
    Ok(diagnostics)
}

impl Diagnostic {
    fn is_error(&self) -> bool {
        self.severity == "error"
    }

    fn primary_span(&self) -> Option<&Span> {
        self.user_span.as_ref().or(self.span.as_ref())
    }

    /// As `--message-format short`.
    pub fn in_one_line(&self) -> String {
        let place = self.primary_span().map(|span| format!("{}:{}:{}: ", span.file, span.line, span.column.max(1)));
        let line = format!("{}{}[{}]: {}", place.unwrap_or_default(), self.severity, self.code, self.message);
        printable(&line) + "\n"
    }

    pub fn as_rustc_json(&self, root: &Path, is_short: bool) -> Value {
        let mut spans = Vec::from_iter(self.primary_span().and_then(|span| span.as_rustc_json(root, None)));
        if self.user_span.is_some() {
            spans.extend(self.span.as_ref().and_then(|span| span.as_rustc_json(root, Some("in this library"))));
        }

        let child = |level: &str, message: &str, span: Option<&Span>| {
            let spans = Vec::from_iter(span.and_then(|span| span.as_rustc_json(root, None)));
            json!({"level": level, "message": printable(message), "spans": spans,
                   "code": null, "children": [], "rendered": null})
        };
        let mut children = Vec::new();
        let mut relation = "in";
        for frame in &self.frames {
            children.push(child("note", &format!("{relation} `{}`", frame.function), frame.span.as_ref()));
            relation = if frame.inlined { "inlined into" } else { "called by" };
        }
        if let Some(name) = &self.entry_point {
            children.push(child("note", &format!("reached from entry point `{name}`"), None));
        }
        children.push(child("help", &self.help, None));

        json!({
            "$message_type": "diagnostic",
            "level": if self.is_error() { "error" } else { "note" },
            "code": {"code": self.code, "explanation": null},
            "message": printable_lines(&self.message),
            "spans": spans,
            "children": children,
            "rendered": self.in_full.clone().filter(|_| !is_short).unwrap_or_else(|| self.in_one_line()),
        })
    }
}

impl Span {
    /// A span with a label is a secondary one. Byte offsets are 0 if the file cannot be read.
    fn as_rustc_json(&self, root: &Path, label: Option<&str>) -> Option<Value> {
        let first = (self.line, self.column.max(1));
        let last = (self.end_line, self.end_column).max(first);
        let path = root.join(&self.file);
        let is_source = path.extension().is_some_and(|extension| extension == "rs") && path.is_file();
        let source = if is_source { fs::read_to_string(path).unwrap_or_default() } else { String::new() };

        let locate = |(line, cell)| locate(&source, line, cell).unwrap_or((0, cell));
        let ((byte_start, column_start), (byte_end, column_end)) = (locate(first), locate(last));
        let quoted = self.text.iter().map(|text| {
            let end = if last.0 == first.0 { column_end } else { text.chars().count() + 1 };
            json!({"text": text, "highlight_start": column_start, "highlight_end": end})
        });
        (self.line != 0).then(|| {
            json!({
                "file_name": self.file,
                "byte_start": byte_start, "byte_end": byte_end.max(byte_start),
                "line_start": first.0, "line_end": last.0,
                "column_start": column_start, "column_end": column_end,
                "is_primary": label.is_none(), "label": label,
                "text": quoted.collect::<Value>(),
                "suggested_replacement": null, "suggestion_applicability": null, "expansion": null,
            })
        })
    }
}

/// The byte offset and the column in characters of a place. rust-gpu counts a line in display cells.
fn locate(source: &str, line: usize, cell: usize) -> Option<(usize, usize)> {
    let mut lines = source.split_inclusive('\n');
    let mut offset: usize = lines.by_ref().take(line.checked_sub(1)?).map(str::len).sum();
    let (mut column, mut reached) = (1, 1);
    for letter in lines.next()?.chars() {
        if reached >= cell {
            break;
        }
        reached += if letter == '\t' { 4 } else { letter.width().unwrap_or(1) };
        offset += letter.len_utf8();
        column += 1;
    }
    Some((offset, column))
}

/// Escapes what could command a terminal or reorder its text.
fn printable(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\'' | '\\' => letter.to_string(),
        _ => letter.escape_debug().to_string(),
    };
    text.chars().map(escape).collect()
}

pub fn printable_lines(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}
