//! The words by which users choose the variants of an enum.

use strum::VariantArray;

/// Any enum that derives strum's `IntoStaticStr` and `VariantArray`.
pub trait Named: VariantArray + Copy + Into<&'static str> {
    fn name(self) -> &'static str {
        self.into()
    }

    /// Each variant with its name, in the order of their declaration.
    fn named() -> Vec<(&'static str, Self)> {
        Self::VARIANTS.iter().map(|&variant| (variant.name(), variant)).collect()
    }
}

impl<T: VariantArray + Copy + Into<&'static str>> Named for T {}
