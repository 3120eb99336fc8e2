//! Which GPUs share a batch.

use serde::{Deserialize, Serialize};

use super::gpu::device_count;
use crate::error::{Result, Status, check_count};

const MAX_NAMED: usize = 32;
const MAX_DEVICES: u64 = 256;

/// A context on a device. A device that is named twice has two, which share nothing, as two devices would.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ContextSlot {
    /// CUDA's number for it, counted from 0.
    pub device: u8,
    copy: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gpus {
    /// The first, if the device is the GPU.
    #[default]
    First,
    /// All that are visible, if the device is the GPU.
    All,
    /// The first so many of these, which must be usable.
    Named([ContextSlot; MAX_NAMED], u8),
}

impl Gpus {
    /// `first` is the number that the caller's language gives the first device.
    pub fn named(argument: &str, numbers: &[u64], first: u64) -> Result<Self> {
        let length = format!("The length of {argument}");
        check_count(Status::WrongCount, &length, numbers.len() as u64, 1..=MAX_NAMED as u64)?;
        let mut slots = [ContextSlot::default(); MAX_NAMED];
        for (index, &number) in numbers.iter().enumerate() {
            check_count(Status::BadValue, argument, number, first..=first + MAX_DEVICES - 1)?;
            let copy = numbers[..index].iter().filter(|&&earlier| earlier == number).count();
            slots[index] = ContextSlot { device: (number - first) as u8, copy: copy as u8 };
        }
        Ok(Self::Named(slots, numbers.len() as u8))
    }

    pub fn only(slot: ContextSlot) -> Self {
        Self::Named([slot; MAX_NAMED], 1)
    }

    /// The ranks on a machine take its devices in turn, unless the user chose.
    pub fn for_local_rank(self, rank: usize) -> Result<Self> {
        if self != Self::First {
            return Ok(self);
        }
        Ok(Self::only(ContextSlot { device: (rank % device_count()?.max(1)) as u8, copy: 0 }))
    }

    pub fn are_named(&self) -> bool {
        matches!(self, Self::Named(..))
    }

    /// Where a batch runs that is not shared.
    pub fn first(&self) -> ContextSlot {
        if let Self::Named(slots, _) = self { slots[0] } else { ContextSlot::default() }
    }

    pub fn slots(&self) -> Result<Vec<ContextSlot>> {
        Ok(match self {
            Self::First => vec![ContextSlot::default()],
            Self::All => {
                (0..=u8::MAX).take(device_count()?.max(1)).map(|device| ContextSlot { device, copy: 0 }).collect()
            }
            Self::Named(slots, count) => slots[..usize::from(*count)].into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_gets_a_context_slot_for_each_time_that_it_is_named() {
        let slots = Gpus::named("Devices", &[2, 1, 2], 1).unwrap().slots().unwrap();
        assert_eq!(
            slots,
            [ContextSlot { device: 1, copy: 0 }, ContextSlot::default(), ContextSlot { device: 1, copy: 1 }]
        );
    }
}
