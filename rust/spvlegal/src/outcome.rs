//! The owner of a `spvlegal_result`. Every pointer of the C interface is made and read here.

use std::ffi::{CStr, CString, c_int};
use std::slice;

use crate::{Diagnostic, Input, Options, ffi};

/// Null if memory ran out, which the C functions take as an empty result.
pub struct Outcome(*mut ffi::Result);

// SAFETY: a result belongs to no thread.
unsafe impl Send for Outcome {}
// SAFETY: the C interface may be called on many threads at once with the same result.
unsafe impl Sync for Outcome {}

impl Outcome {
    pub fn new(inputs: &[Input], options: &Options) -> Self {
        let names: Vec<_> = inputs.iter().map(|input| c_string(input.name)).collect();
        let inputs: Vec<_> = (inputs.iter().zip(&names))
            .map(|(Input { bytes, .. }, name)| ffi::Input {
                name: name.as_ptr(),
                bytes: bytes.as_ptr().cast(),
                size: bytes.len(),
            })
            .collect();
        let texts: Vec<_> = options.0.iter().map(|(name, value)| (c_string(name), c_string(value))).collect();
        let options: Vec<_> =
            texts.iter().map(|(name, value)| ffi::Option { name: name.as_ptr(), value: value.as_ptr() }).collect();
        // SAFETY: the arrays and all that they point to outlive the call, and the result borrows none of it.
        Self(unsafe { ffi::spvlegal_legalize(inputs.as_ptr(), inputs.len(), options.as_ptr(), options.len()) })
    }

    pub fn status(&self) -> c_int {
        // SAFETY: the result lives as long as `self`.
        unsafe { ffi::spvlegal_result_status(self.0) }
    }

    pub fn words(&self) -> &[u32] {
        let mut count = 0;
        // SAFETY: the result owns the words and never changes them.
        unsafe {
            let words = ffi::spvlegal_result_words(self.0, &mut count);
            if words.is_null() { &[] } else { slice::from_raw_parts(words, count) }
        }
    }

    pub fn text(&self, which: c_int) -> &CStr {
        // SAFETY: the text is never null; the result owns it and never changes it.
        unsafe { CStr::from_ptr(ffi::spvlegal_result_text(self.0, which)) }
    }

    pub fn diagnostic(&self, index: usize) -> Option<Diagnostic<'_>> {
        // SAFETY: the result owns the diagnostic and its strings, none of which is null.
        unsafe {
            let found = ffi::spvlegal_result_diagnostic(self.0, index).as_ref()?;
            Some(Diagnostic {
                is_error: found.is_error != 0,
                code: CStr::from_ptr(found.code).to_string_lossy(),
                message: CStr::from_ptr(found.message).to_string_lossy(),
                file: CStr::from_ptr(found.file).to_string_lossy(),
                line: (found.line != 0).then_some(found.line),
                column: (found.column != 0).then_some(found.column),
            })
        }
    }
}

impl Drop for Outcome {
    fn drop(&mut self) {
        // SAFETY: nothing else frees the result, and every borrow of it has ended.
        unsafe { ffi::spvlegal_result_free(self.0) }
    }
}

/// A NUL is spelled out, since cutting the text there could turn a wrong option into a right one.
fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', r"\0")).expect("no NUL is left")
}

pub fn bytes_of(words: &[u32]) -> &[u8] {
    // SAFETY: words have no padding, and bytes need no alignment.
    unsafe { slice::from_raw_parts(words.as_ptr().cast(), size_of_val(words)) }
}

pub fn version() -> &'static CStr {
    // SAFETY: the version is a string literal.
    unsafe { CStr::from_ptr(ffi::spvlegal_version()) }
}
