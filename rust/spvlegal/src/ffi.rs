//! The declarations of api/spvlegal.h.

use std::ffi::{c_char, c_int, c_void};

#[repr(C)]
pub struct Input {
    pub name: *const c_char,
    pub bytes: *const c_void,
    pub size: usize,
}

#[repr(C)]
pub struct Option {
    pub name: *const c_char,
    pub value: *const c_char,
}

#[repr(C)]
pub struct Diagnostic {
    pub is_error: u32,
    pub line: u32,
    pub column: u32,
    pub file: *const c_char,
    pub code: *const c_char,
    pub message: *const c_char,
}

#[repr(C)]
pub struct Result {
    _opaque: [u8; 0],
}

pub const DONE: c_int = 0;
pub const REFUSED: c_int = 1;
pub const BAD_USAGE: c_int = 2;

pub const DIAGNOSTICS_TEXT: c_int = 0;
pub const DIAGNOSTICS_COLOR_TEXT: c_int = 1;
pub const DIAGNOSTICS_JSON: c_int = 2;
pub const DIAGNOSTICS_SARIF: c_int = 3;
pub const REFLECTION: c_int = 4;
pub const EMITTED: c_int = 5;
pub const TRACE: c_int = 6;

unsafe extern "C" {
    pub fn spvlegal_legalize(
        inputs: *const Input,
        input_count: usize,
        options: *const Option,
        option_count: usize,
    ) -> *mut Result;
    pub fn spvlegal_result_status(result: *const Result) -> c_int;
    pub fn spvlegal_result_words(result: *const Result, word_count: *mut usize) -> *const u32;
    pub fn spvlegal_result_text(result: *const Result, which: c_int) -> *const c_char;
    pub fn spvlegal_result_diagnostic(result: *const Result, index: usize) -> *const Diagnostic;
    pub fn spvlegal_result_free(result: *mut Result);
    pub safe fn spvlegal_version() -> *const c_char;
}
