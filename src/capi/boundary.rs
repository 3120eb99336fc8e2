//! Checked access to a C caller's memory, and the status and messages of a call.
//!
//! Each unsafe function here needs its pointer to be null, or valid for what it reads or writes.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::PathBuf;

use crate::error::{Result, Status, Warning, catch_panic};

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
    static LAST_WARNING: RefCell<CString> = RefCell::default();
}

/// The message of this thread's last failed call. It stays valid until another fails.
#[unsafe(no_mangle)]
pub extern "C" fn swarmfit_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The warnings, a line each, of this thread's last call that can warn; usually "".
#[unsafe(no_mangle)]
pub extern "C" fn swarmfit_last_warning() -> *const c_char {
    LAST_WARNING.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// Runs a call's body. No panic passes it.
pub fn guarded(body: impl FnOnce() -> Result<()>) -> Status {
    let Err(error) = catch_panic(body) else { return Status::Ok };
    let _ = LAST_ERROR.try_with(|message| message.replace(c_string(&error.message)));
    error.status
}

pub fn set_warnings(warnings: impl IntoIterator<Item = Warning>) {
    let lines: String = warnings.into_iter().map(|warning| warning.message + "\n").collect();
    let _ = LAST_WARNING.try_with(|message| message.replace(c_string(&lines)));
}

pub unsafe fn borrow<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    // SAFETY: the module's contract.
    unsafe { pointer.as_ref() }.ok_or_else(|| Status::NullPointer.expected(name, "a pointer", "NULL"))
}

pub unsafe fn borrow_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    // SAFETY: the module's contract.
    unsafe { pointer.as_mut() }.ok_or_else(|| Status::NullPointer.expected(name, "a pointer", "NULL"))
}

/// Null is allowed for no elements.
pub unsafe fn array<'a, T>(pointer: *const T, count: u64, name: &str) -> Result<&'a [T]> {
    const MAX_ELEMENTS: u64 = 1 << 28;
    if count > MAX_ELEMENTS {
        return Err(Status::TooLarge.expected(name, format!("at most {MAX_ELEMENTS} values"), count));
    }
    // SAFETY: the module's contract; `borrow` has refused null.
    unsafe {
        if count == 0 {
            Ok(&[])
        } else {
            borrow(pointer, name).map(|_| std::slice::from_raw_parts(pointer, count as usize))
        }
    }
}

/// An array that null leaves out.
pub unsafe fn optional_array<'a, T>(pointer: *const T, count: u64, name: &str) -> Result<Option<&'a [T]>> {
    // SAFETY: the module's contract.
    (!pointer.is_null()).then(|| unsafe { array(pointer, count, name) }).transpose()
}

pub unsafe fn text(pointer: *const c_char, name: &str) -> Result<String> {
    // SAFETY: the module's contract; `borrow` has refused null.
    unsafe { borrow(pointer, name).map(|_| CStr::from_ptr(pointer).to_string_lossy().into_owned()) }
}

pub unsafe fn path(pointer: *const c_char, name: &str) -> Result<PathBuf> {
    // SAFETY: the module's contract; `borrow` has refused null.
    let bytes = unsafe { borrow(pointer, name).map(|_| CStr::from_ptr(pointer).to_bytes()) }?;
    #[cfg(unix)]
    return Ok(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into());
    #[cfg(not(unix))]
    Ok(String::from_utf8_lossy(bytes).into_owned().into())
}

/// Gives the caller a new handle. `out` is checked before the work, and written only on success.
pub unsafe fn hand_over<T>(out: *mut *mut T, name: &str, build: impl FnOnce() -> Result<T>) -> Result<()> {
    // SAFETY: the module's contract.
    let slot = unsafe { borrow_mut(out.cast::<std::mem::MaybeUninit<*mut T>>(), name) }?;
    slot.write(Box::into_raw(Box::new(build()?)));
    Ok(())
}

/// Frees a handle from `hand_over`.
pub unsafe fn take_back<T>(handle: *mut T) -> Status {
    guarded(|| {
        // SAFETY: the module's contract.
        drop((!handle.is_null()).then(|| unsafe { Box::from_raw(handle) }));
        Ok(())
    })
}

/// A struct that starts with its own size, so that later versions can add fields at its end.
///
/// # Safety
/// The type must be `repr(C)`, start with a `usize`, and be valid for any bits.
pub unsafe trait Versioned: Copy {
    /// Its size when it was first released. Set this by hand before adding a field.
    const FIRST_SIZE: usize = size_of::<Self>();

    fn check_size(size: usize, name: &str) -> Result<usize> {
        if (Self::FIRST_SIZE..=size_of::<Self>()).contains(&size) {
            return Ok(size);
        }
        Err(Status::BadValue.expected(
            format!("The size of {name}"),
            format!("its sizeof, {} in this version", size_of::<Self>()),
            size,
        ))
    }

    /// The caller's options over these defaults. Null leaves the defaults.
    unsafe fn overlaid_with(mut self, options: *const Self) -> Result<Self> {
        // SAFETY: the module's contract, for the size that the caller states; any bits are valid.
        unsafe {
            if let Some(&size) = options.cast::<usize>().as_ref() {
                (&raw mut self)
                    .cast::<u8>()
                    .copy_from_nonoverlapping(options.cast(), Self::check_size(size, "options")?);
            }
        }
        Ok(self)
    }

    /// Fills the caller's struct of this size.
    unsafe fn write_to(self, out: *mut Self, size: usize, name: &str) -> Result<()> {
        // SAFETY: the module's contract, for the size that the caller states.
        unsafe {
            borrow(out.cast::<std::mem::MaybeUninit<usize>>(), name)?;
            out.cast::<u8>().copy_from_nonoverlapping((&raw const self).cast(), Self::check_size(size, name)?);
            out.cast::<usize>().write(size);
        }
        Ok(())
    }
}

/// The variant of a C enum that has this number.
pub fn variant<T: Copy>(number: i32, variants: &[T], name: &str) -> Result<T> {
    let found = usize::try_from(number).ok().and_then(|index| variants.get(index));
    found.copied().ok_or_else(|| Status::BadValue.expected(name, format!("from 0 to {}", variants.len() - 1), number))
}

/// In C a size of 0 asks for the default.
pub fn nonzero(size: u64) -> Option<u64> {
    (size != 0).then_some(size)
}

/// Polled on the calling thread during long work. Nonzero stops it with SWARMFIT_STATUS_INTERRUPTED.
/// It must not call swarmfit.
pub type swarmfit_interrupt_callback = Option<unsafe extern "C" fn(context: *mut c_void) -> c_int>;

pub unsafe fn poller(callback: swarmfit_interrupt_callback, context: *mut c_void) -> impl Fn() -> bool {
    // SAFETY: the caller gave this function for this context.
    move || callback.is_some_and(|callback| unsafe { callback(context) } != 0)
}
