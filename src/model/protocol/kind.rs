//! The experiments that a filament can undergo, and the options that each takes.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::error::{Result, Status};
use crate::named::Named;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Protocol {
    /// Force under a calcium transient, once or paced.
    Twitch = 0,
    /// The exact steady force at each pCa.
    Pca = 1,
    /// Force as it recovers at one pCa, after all myosin has let go at time 0.
    Restretch = 2,
    /// The rate of that recovery at each pCa, in 1/s: ln 2 over the time to half of the steady force.
    Ktr = 3,
}

impl Protocol {
    /// Whether its outputs lie at times, and not at pCa values.
    pub fn is_timed(self) -> bool {
        matches!(self, Self::Twitch | Self::Restretch)
    }

    pub fn takes(self, option: &str) -> bool {
        match option {
            "Calcium" | "Start" | "Period" | "Beats" => self == Self::Twitch,
            "Time" => self.is_timed(),
            "pCa" => self != Self::Twitch,
            "Normalize" => matches!(self, Self::Pca | Self::Restretch),
            "Method" | "Step" | "MaxEvents" | "Compile" => self != Self::Pca,
            _ => true,
        }
    }

    /// Refuses an option that would have no effect.
    pub fn check_option(self, option: &str) -> Result<()> {
        if self.takes(option) {
            return Ok(());
        }
        let takers = Self::named().into_iter().filter(|(_, protocol)| protocol.takes(option));
        let takers = takers.map(|(name, _)| format!("'{name}'")).collect::<Vec<_>>().join(" or ");
        let name = self.name();
        Err(Status::BadValue.error(format!("{option} has no effect on the Protocol '{name}'. Give it with {takers}.")))
    }
}

/// In micromolar.
pub fn calcium_at(pca: f64) -> f64 {
    10f64.powf(6.0 - pca)
}
