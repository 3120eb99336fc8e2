//! Between the host's arrays and `Value`s. The host may unwind through all of this.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::null_mut;

use super::host::{Array, Host};
use crate::array::{transpose, transpose_on};
use crate::backend::cpu::{Executor, installed_memory};
use crate::backend::{Launch, NEVER, Runtime};
use crate::error::{Result, Status};
use crate::memory::try_filled;
use crate::script::keeps_classes;
use crate::script::value::{Shape, Value, converted};

/// `mxClassID`, on which both hosts agree this far.
mod class {
    pub const CELL: i32 = 1;
    pub const STRUCT: i32 = 2;
    pub const LOGICAL: i32 = 3;
    pub const CHAR: i32 = 4;
    pub const DOUBLE: i32 = 6;
    pub const SINGLE: i32 = 7;
    pub const INT8: i32 = 8;
    pub const UINT8: i32 = 9;
    pub const INT16: i32 = 10;
    pub const UINT16: i32 = 11;
    pub const INT32: i32 = 12;
    pub const UINT32: i32 = 13;
    pub const INT64: i32 = 14;
    pub const UINT64: i32 = 15;
    pub const FUNCTION: i32 = 16;
}

const MAX_NUMBERS: usize = 1 << 28;
/// Enough for a model's source.
const MAX_TEXT: usize = 8 << 20;
/// For cells, and all the arrays of one call together.
const MAX_ITEMS: usize = 1 << 16;
/// The same where a cell may hold a sequence in each item.
const MAX_SEQUENCE_ITEMS: usize = 1 << 22;
const MAX_DEPTH: usize = 4;

/// # Safety
/// The arrays must be the host's and outlive the values.
pub unsafe fn from_host<'a>(host: &Host, arrays: &'a [*mut Array]) -> Result<Vec<Value<'a>>> {
    let (mut reader, mut values) =
        (Reader { host, arrays: 0, most_items: MAX_ITEMS, keeps_classes: false }, Vec::new());
    for &array in arrays {
        // SAFETY: the caller's promise.
        values.push(unsafe { reader.read(array, 0) }?);
        if matches!(&values[..], [Value::Text(name)] if keeps_classes(name)) {
            reader = Reader { most_items: MAX_SEQUENCE_ITEMS, keeps_classes: true, ..reader };
        }
    }
    Ok(values)
}

struct Reader<'h> {
    host: &'h Host,
    arrays: usize,
    most_items: usize,
    /// Singles are borrowed as doubles are, and then need no limit on their size.
    keeps_classes: bool,
}

impl Reader<'_> {
    /// # Safety
    /// `array` must be null, or the host's and alive for `'a`.
    unsafe fn read<'a>(&mut self, array: *mut Array, depth: usize) -> Result<Value<'a>> {
        if array.is_null() {
            return Ok(Value::EMPTY); // MATLAB's unset cell or field
        }
        self.arrays += 1;
        if self.arrays > self.most_items {
            let expected = format!("at most {} arrays in all", self.most_items);
            return Err(Status::TooLarge.expected("The arguments", expected, "more"));
        }
        let api = &self.host.api;
        // Octave allocates for each class name and list of dimensions, and leaks both when a cell or struct is
        // opened afterwards. So they are asked for last, and only when needed.
        // SAFETY: class, sparseness and complexity are checked before any data are touched, and
        // indices stay below the counts that the host gave.
        unsafe {
            let (id, name) = ((api.class_id)(array), || text_at((api.class_name)(array)));
            match id {
                class::FUNCTION => return Ok(Value::Function(array)),
                class::CELL..=class::CHAR | class::DOUBLE..=class::UINT64 => {}
                // MATLAB's "text" is an object.
                _ if name() == "string" && depth <= MAX_DEPTH => {
                    return self.read(call(self.host, c"convertStringsToChars", &mut [array]), depth + 1);
                }
                _ => return Ok(Value::Unusable(Status::WrongClass, format!("an object of class {}", name()))),
            }
            let sizes = || std::slice::from_raw_parts((api.dimensions)(array), (api.dimension_count)(array));
            let unusable = |status, kind: &str| {
                let sizes: Vec<String> = sizes().iter().map(usize::to_string).collect();
                Ok(Value::Unusable(status, format!("a {} {kind}{} array", sizes.join("x"), name())))
            };
            // A sparse array may have more elements than can be counted.
            if id >= class::LOGICAL && (api.is_sparse)(array) {
                return unusable(Status::WrongClass, "sparse ");
            }
            let (count, rows) = ((api.count)(array), (api.rows)(array));
            let shape = || if count > 0 && count == rows { Some([rows, 1]) } else { Shape::try_from(sizes()).ok() };
            let is_borrowed = matches!(id, class::DOUBLE | class::SINGLE);
            match id {
                class::CHAR if count > MAX_TEXT => unusable(Status::TooLarge, ""),
                class::CELL | class::STRUCT if count > self.most_items => unusable(Status::TooLarge, ""),
                class::CELL | class::STRUCT if depth >= MAX_DEPTH => unusable(Status::WrongShape, "deeply nested "),
                class::CELL => {
                    let items = (0..count)
                        .map(|index| self.read((api.cell)(array, index), depth + 1))
                        .collect::<Result<_>>()?;
                    shape().map_or_else(|| unusable(Status::WrongShape, ""), |shape| Ok(Value::Cell(shape, items)))
                }
                class::STRUCT if count == 1 => {
                    let field = |index| {
                        Ok((
                            text_at((api.field_name)(array, index)),
                            self.read((api.field)(array, 0, index), depth + 1)?,
                        ))
                    };
                    Ok(Value::Struct((0..(api.field_count)(array)).map(field).collect::<Result<_>>()?))
                }
                class::CHAR if count == 0 => Ok(Value::Text(String::new())),
                class::CHAR if rows == 1 => Ok(Value::Text(self.read_text(array, count))),
                class::STRUCT | class::CHAR => unusable(Status::WrongShape, ""),
                _ if (api.is_complex)(array) => unusable(Status::WrongClass, "complex "),
                // Octave holds a range or a diagonal matrix in short, and would spell it out.
                class::DOUBLE | class::SINGLE if count > MAX_NUMBERS && !could_be_in_memory(count, id) => {
                    unusable(Status::TooLarge, "")
                }
                _ if self.keeps_classes && count != 1 && (count <= MAX_NUMBERS || is_borrowed) => match *sizes() {
                    [rows, columns] => self.read_numbers(array, id, [rows, columns]),
                    [rows, columns, pages] => {
                        Ok(Value::Stack([rows, columns, pages], self.read_numbers(array, id, [count, 1])?.into()))
                    }
                    _ => unusable(Status::WrongShape, ""),
                },
                _ if count > MAX_NUMBERS => unusable(Status::TooLarge, ""),
                class::DOUBLE if count == 1 => Ok((api.scalar)(array).into()),
                class::DOUBLE if rows == 1 && count > 0 && sizes().len() == 3 => {
                    let mut values = try_filled(0.0, count)?;
                    values.copy_from_slice(std::slice::from_raw_parts((api.data)(array).cast(), count));
                    Ok(Value::Pages([1, sizes()[1], sizes()[2]], values))
                }
                _ => shape()
                    .map_or_else(|| unusable(Status::WrongShape, ""), |shape| self.read_numbers(array, id, shape)),
            }
        }
    }

    /// # Safety
    /// `array` must be one row of `count` characters.
    unsafe fn read_text(&self, array: *mut Array, count: usize) -> String {
        let api = &self.host.api;
        // SAFETY: the buffer holds the characters and a NUL; MATLAB's array holds `count` units.
        unsafe {
            if self.host.is_octave {
                let mut bytes = vec![0u8; count + 1];
                (api.copy_string)(array, bytes.as_mut_ptr().cast(), bytes.len());
                return text_at(bytes.as_ptr().cast());
            }
            let units = std::slice::from_raw_parts((api.data)(array).cast::<u16>(), count);
            String::from_utf16_lossy(units.split(|&unit| unit == 0).next().unwrap_or_default())
        }
    }

    /// # Safety
    /// `array` must be real and dense, of this class and shape, and alive for `'a`.
    unsafe fn read_numbers<'a>(&self, array: *mut Array, id: c_int, shape: Shape) -> Result<Value<'a>> {
        let count = shape[0] * shape[1];
        macro_rules! elements {
            ($type:ty) => {
                if count == 0 {
                    &[]
                } else {
                    // SAFETY: the class says that the host holds `count` elements of this type.
                    unsafe { std::slice::from_raw_parts((self.host.api.data)(array).cast::<$type>(), count) }
                }
            };
        }
        macro_rules! as_doubles {
            ($type:ty) => {{
                let doubles = converted(elements!($type), |element: $type| element as f64)?;
                if self.keeps_classes { Value::Integer(shape, doubles) } else { Value::Real(shape, doubles.into()) }
            }};
        }
        Ok(match id {
            class::DOUBLE => Value::Real(shape, Cow::Borrowed(elements!(f64))),
            class::UINT64 => Value::Uint64(shape, Cow::Borrowed(elements!(u64))),
            class::LOGICAL => Value::Logical(shape, <[u8]>::iter(elements!(u8)).map(|&byte| byte != 0).collect()),
            class::SINGLE if self.keeps_classes => Value::Single(shape, Cow::Borrowed(elements!(f32))),
            class::SINGLE => as_doubles!(f32),
            class::INT8 => as_doubles!(i8),
            class::UINT8 => as_doubles!(u8),
            class::INT16 => as_doubles!(i16),
            class::UINT16 => as_doubles!(u16),
            class::INT32 => as_doubles!(i32),
            class::UINT32 => as_doubles!(u32),
            class::INT64 if <[i64]>::iter(elements!(i64)).all(|&number| number >= 0) => {
                Value::Uint64(shape, Cow::Borrowed(elements!(u64)))
            }
            class::INT64 => as_doubles!(i64),
            _ => Value::Unusable(Status::WrongClass, "an array of an unknown class".into()),
        })
    }
}

fn could_be_in_memory(count: usize, id: c_int) -> bool {
    let bytes = count as u128 * if id == class::SINGLE { 4 } else { 8 };
    installed_memory().is_none_or(|installed| bytes <= installed)
}

/// # Safety
/// `pointer` must be null or end in a NUL.
unsafe fn text_at(pointer: *const c_char) -> String {
    // SAFETY: the caller's promise.
    if pointer.is_null() { String::new() } else { unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned() }
}

/// # Safety
/// The arguments must be the host's arrays. The host frees the result when our call ends.
unsafe fn call(host: &Host, function: &CStr, arguments: &mut [*mut Array]) -> *mut Array {
    let mut result = null_mut();
    // SAFETY: the array of results holds the one that is asked for.
    unsafe { (host.api.call)(1, &mut result, arguments.len() as c_int, arguments.as_mut_ptr(), function.as_ptr()) };
    result
}

/// A seed below 2^53 from the host's `rand`, so that `rng(1)` repeats a run.
pub fn draw_seed(host: &Host) -> Result<u64> {
    // SAFETY: there are no arguments.
    let drawn = [unsafe { call(host, c"rand", &mut []) }];
    // SAFETY: the result is the host's, and is read before our call ends.
    match unsafe { from_host(host, &drawn) }?.as_slice() {
        [Value::Real([1, 1], uniform)] => Ok((uniform[0] * (1u64 << 53) as f64) as u64),
        _ => {
            Err(Status::BadValue
                .error("rand did not return one number. Is it hidden by another function? Give a Seed."))
        }
    }
}

/// Octave before version 10 copies an array that a MEX file made, but not one that its own `zeros` made.
fn new_zeros(host: &Host, shape: &[usize], id: c_int) -> *mut Array {
    const LEAST_WORTH_A_CALL: usize = 4096;
    let (api, count) = (&host.api, shape.iter().product::<usize>());
    // SAFETY: the sizes are the host's array, and what `zeros` returned is checked, since users can hide it.
    unsafe {
        if host.is_octave && count >= LEAST_WORTH_A_CALL {
            let sizes = to_host(host, Value::row(&shape.iter().map(|&size| size as f64).collect::<Vec<_>>()));
            let zeros = match id {
                class::SINGLE => call(host, c"zeros", &mut [sizes, to_host(host, "single".into())]),
                _ => call(host, c"zeros", &mut [sizes]),
            };
            let is_plain = || !(api.is_sparse)(zeros) && !(api.is_complex)(zeros);
            if !zeros.is_null() && (api.class_id)(zeros) == id && is_plain() && (api.count)(zeros) == count {
                return zeros;
            }
        }
        (api.new_array)(shape.len(), shape.as_ptr(), id, 0)
    }
}

fn new_doubles(host: &Host, shape: &[usize]) -> *mut Array {
    new_zeros(host, shape, class::DOUBLE)
}

/// A matrix for a command to fill, and its elements. The host frees it if it is not returned.
pub fn new_output(host: &Host, shape: Shape, is_single: bool) -> (*mut Array, *mut u8) {
    let array = new_zeros(host, &shape, if is_single { class::SINGLE } else { class::DOUBLE });
    // SAFETY: the array is the host's, and dense.
    (array, unsafe { (host.api.data)(array) }.cast())
}

pub fn to_host(host: &Host, value: Value) -> *mut Array {
    let api = &host.api;
    let c_string = |text: &str| CString::new(text.replace('\0', "")).unwrap_or_default();
    // SAFETY: each array is filled to the size and with the type that it was created with. The
    // host's constructors do not return when memory runs out.
    unsafe {
        let filled = |array: *mut Array, bytes: *const u8, length: usize| {
            if length > 0 {
                (api.data)(array).cast::<u8>().copy_from_nonoverlapping(bytes, length);
            }
            array
        };
        match value {
            Value::Real(shape, values) => {
                let array = filled(new_doubles(host, &shape), values.as_ptr().cast(), size_of_val(&*values));
                if let Cow::Owned(values) = values {
                    Runtime::get().buffer_pool().keep(values);
                }
                array
            }
            Value::Single(shape, values) => {
                filled(new_zeros(host, &shape, class::SINGLE), values.as_ptr().cast(), size_of_val(&*values))
            }
            Value::Integer(shape, values) => to_host(host, Value::matrix(shape, values)),
            Value::Stack(shape, column) => match *column {
                Value::Single(_, values) => {
                    filled(new_zeros(host, &shape, class::SINGLE), values.as_ptr().cast(), size_of_val(&*values))
                }
                Value::Real(_, values) => to_host(host, Value::Pages(shape, values.into())),
                other => to_host(host, other),
            },
            Value::InPlace(array) => array,
            Value::Pages(shape, values) => {
                filled(new_doubles(host, &shape), values.as_ptr().cast(), size_of_val(&*values))
            }
            Value::Volumes(shape, values) => {
                filled(new_doubles(host, &shape), values.as_ptr().cast(), size_of_val(&*values))
            }
            Value::Rows(shape, values) => {
                let array = new_doubles(host, &shape[..2 + usize::from(shape[2] != 1)]);
                if !values.is_empty() {
                    let elements = std::slice::from_raw_parts_mut((api.data)(array).cast(), values.len());
                    let (executor, rows) = (Executor::new(&Launch::default(), NEVER), shape[1] * shape[2]);
                    // Nothing may fail here, even if no thread can start.
                    if executor.and_then(|executor| transpose_on(&executor, &values, rows, elements)).is_err() {
                        transpose(&values, rows, elements);
                    }
                }
                Runtime::get().buffer_pool().keep(values);
                array
            }
            Value::Uint64([rows, columns], values) => filled(
                (api.new_numeric)(rows, columns, class::UINT64, 0),
                values.as_ptr().cast(),
                size_of_val(&*values),
            ),
            Value::Logical([rows, columns], values) => {
                filled((api.new_logical)(rows, columns), values.as_ptr().cast(), values.len())
            }
            Value::Text(text) | Value::Unusable(_, text) => host.new_text(&c_string(&text)),
            Value::Function(handle) => (api.duplicate)(handle),
            Value::Cell([rows, columns], items) => {
                let array = (api.new_cell)(rows, columns);
                items
                    .into_iter()
                    .enumerate()
                    .for_each(|(index, item)| (api.set_cell)(array, index, to_host(host, item)));
                array
            }
            Value::Struct(fields) => {
                let names: Vec<CString> = fields.iter().map(|(name, _)| c_string(name)).collect();
                let pointers: Vec<*const c_char> = names.iter().map(|name| name.as_ptr()).collect();
                let array = (api.new_struct)(1, 1, pointers.len() as c_int, pointers.as_ptr());
                (0..)
                    .zip(fields)
                    .for_each(|(index, (_, field))| (api.set_field)(array, 0, index, to_host(host, field)));
                array
            }
        }
    }
}
