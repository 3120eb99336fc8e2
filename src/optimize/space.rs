//! Maps the unit cube, where optimizers work, to the user's parameters.

use crate::error::{Result, Status, exact};

/// One parameter's range. Equal bounds fix it.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub lower: f64,
    pub upper: f64,
    pub log10: bool,
}

impl Axis {
    pub fn is_fixed(&self) -> bool {
        self.lower == self.upper
    }

    /// The value a `share` of the way from the lower bound to the upper. Always within the bounds.
    fn at(&self, share: f64) -> f64 {
        // A blend, since the width itself may overflow.
        let blend = |from: f64, to: f64| from * (1.0 - share) + to * share;
        match share {
            0.0 => self.lower,
            1.0 => self.upper,
            _ if self.log10 => blend(self.lower.ln(), self.upper.ln()).exp().clamp(self.lower, self.upper),
            _ => blend(self.lower, self.upper).clamp(self.lower, self.upper),
        }
    }

    /// The inverse of `at`, for an axis that is not fixed.
    pub fn share_of(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.log10 { value.ln() } else { value / 2.0 };
        (scaled(value) - scaled(self.lower)) / (scaled(self.upper) - scaled(self.lower))
    }
}

#[derive(Clone, Debug)]
pub struct SearchSpace {
    axes: Vec<Axis>,
}

impl SearchSpace {
    /// `name` gives each axis's name for messages.
    pub fn new(axes: Vec<Axis>, name: impl Fn(usize) -> String) -> Result<Self> {
        if axes.is_empty() {
            return Err(Status::WrongCount.expected("The number of parameters", "at least 1", 0));
        }
        for (index, axis) in axes.iter().enumerate() {
            let refuse = |status: Status, expected: &str| {
                let got = format!("Lower {} and Upper {}", exact(axis.lower), exact(axis.upper));
                Err(status.expected(format!("The bounds of {}", name(index)), expected, got))
            };
            if !(axis.lower.is_finite() && axis.upper.is_finite()) {
                return refuse(Status::BadValue, "finite");
            } else if axis.lower > axis.upper {
                return refuse(Status::CrossedBounds, "in order");
            } else if axis.log10 && axis.lower <= 0.0 && !axis.is_fixed() {
                return refuse(Status::BadValue, "above 0 on a logarithmic scale");
            }
        }
        Ok(Self { axes })
    }

    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// The number of axes that are not fixed.
    pub fn dimensions(&self) -> usize {
        self.axes.iter().filter(|axis| !axis.is_fixed()).count()
    }

    /// All parameters of the point whose free ones are `shares`.
    pub fn decode<'a>(&'a self, shares: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let mut shares = shares.iter();
        self.axes.iter().map(move |axis| {
            if axis.is_fixed() { axis.lower } else { axis.at(*shares.next().expect("a share for each free axis")) }
        })
    }
}
