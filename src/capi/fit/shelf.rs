//! Storage for what a view points to.

use std::any::Any;
use std::ffi::{CString, c_char};

use crate::capi::boundary::c_string;

/// Arrays and texts that views point to. Each view's are made once, and live as long as the fit.
#[derive(Default)]
pub struct Shelf(Vec<Box<dyn Any>>);

impl Shelf {
    pub fn array<T: 'static>(&mut self, values: impl IntoIterator<Item = T>) -> *const T {
        let values: Vec<T> = values.into_iter().collect();
        let start = values.as_ptr();
        self.0.push(Box::new(values));
        start
    }

    pub fn text(&mut self, text: &str) -> *const c_char {
        self.array(CString::into_bytes_with_nul(c_string(text))).cast()
    }

    pub fn texts<'a>(&mut self, texts: impl Iterator<Item = &'a String>) -> *const *const c_char {
        let starts: Vec<_> = texts.map(|text| self.text(text)).collect();
        self.array(starts)
    }

    /// The view of this type, which is made on the first call.
    pub fn view<View: Copy + 'static>(&mut self, make: impl FnOnce(&mut Self) -> View) -> View {
        self.0.iter().find_map(|item| item.downcast_ref().copied()).unwrap_or_else(|| {
            let view = make(self);
            self.0.push(Box::new(view));
            view
        })
    }
}
