//! Between the host's arrays, in which the first index runs fastest, and sequences that lie end to end.

use std::borrow::Cow;

use crate::array::Real;
use crate::array::gru::{Reals, Sequences};
use crate::backend::compile::Precision;
use crate::backend::cpu::Executor;
use crate::error::{Result, Status};
use crate::script::argument::Argument;
use crate::script::value::{Value, converted};

/// A numeric array of up to three dimensions.
pub struct Block<'a> {
    pub sizes: [usize; 3],
    pub values: Reals<'a>,
}

impl<'a> Block<'a> {
    pub fn read(argument: &Argument<'a>, expected: &str) -> Result<Self> {
        let ([rows, columns], values) = match argument.value {
            Value::Stack(sizes, column) => {
                return Ok(Self {
                    sizes: *sizes,
                    ..Self::read(&Argument::new(argument.name.clone(), column), expected)?
                });
            }
            Value::Single(shape, values) => (*shape, Reals::Single(Cow::Borrowed(values))),
            Value::Logical(shape, flags) => (*shape, Reals::Single(converted(flags, f32::from)?.into())),
            _ => argument.numbers(expected, |_| true).map(|(shape, values)| (shape, Reals::Double(values)))?,
        };
        Ok(Self { sizes: [rows, columns, 1], values })
    }

    /// For a matrix of steps x features, or one of sequences x outputs.
    fn with_one_at(self, dimension: usize) -> Self {
        let [rows, columns, _] = self.sizes;
        Self { sizes: if dimension == 0 { [1, rows, columns] } else { [rows, 1, columns] }, ..self }
    }
}

/// The elements of an array of these sizes, from a function of their indices.
pub fn array_from(
    precision: Precision,
    sizes: [usize; 3],
    value: impl Fn([usize; 3]) -> f64,
) -> Result<Value<'static>> {
    let ([rows, columns, pages], count) = (sizes, sizes.iter().product());
    let mut indices =
        (0..pages).flat_map(|page| (0..columns).flat_map(move |column| (0..rows).map(move |row| [row, column, page])));
    let shape = if pages == 1 { [rows, columns] } else { [count, 1] };
    let flat = match Reals::from_fn(precision, count, |_| indices.next().map_or(0.0, &value))? {
        Reals::Single(values) => Value::Single(shape, values),
        Reals::Double(values) => Value::Real(shape, values),
    };
    Ok(if pages == 1 { flat } else { Value::Stack(sizes, flat.into()) })
}

fn pack<From: Real, To: Real>(
    values: &[From],
    [count, steps, columns]: [usize; 3],
    packed: &mut [To],
    executor: &Executor,
) -> Result<()> {
    // A band of sequences reads whole cache lines.
    const BAND: usize = 16;
    let (size, bands) = (steps * columns, packed.chunks_mut(BAND * steps * columns).enumerate());
    executor.each_with(values.len() as f64 * 2e-9, bands, |(), (band, packed), stop| {
        for step in 0..steps {
            for column in 0..columns {
                let values = &values[(column * steps + step) * count + band * BAND..];
                for (slot, value) in packed[step * columns + column..].iter_mut().step_by(size).zip(values) {
                    *slot = To::of(value.wide());
                }
            }
            if step % 1024 == 1023 {
                stop()?;
            }
        }
        Ok(())
    })
}

fn pack_all<To: Real>(blocks: &[Block], mut packed: &mut [To], executor: &Executor) -> Result<()> {
    blocks.iter().filter(|block| !block.values.is_empty()).try_for_each(|block| {
        let packed = packed.split_off_mut(..block.values.len()).expect("it was counted");
        match &block.values {
            Reals::Single(values) => pack(values, block.sizes, packed, executor),
            Reals::Double(values) => pack(values, block.sizes, packed, executor),
        }
    })
}

/// Sequences as they came: one array for all, or one for each. Each has the sizes [sequences, steps, features].
pub struct Given<'a> {
    name: &'static str,
    blocks: Vec<Block<'a>>,
    /// That of the cell, if they came in one.
    pub cell_shape: Option<[usize; 2]>,
}

impl<'a> Given<'a> {
    pub fn read(name: &'static str, value: &'a Value<'a>) -> Result<Self> {
        let Value::Cell(shape, items) = value else {
            let expected = "a real array of sequences x steps x features, or a cell of steps x features matrices";
            return Ok(Self {
                name,
                blocks: vec![Block::read(&Argument::new(name, value), expected)?],
                cell_shape: None,
            });
        };
        let mut blocks: Vec<Block> = Vec::new();
        for (number, item) in (1..).zip(items) {
            let item = Argument::new(format!("Sequence {number} of {name}"), item);
            let block = Block::read(&item, "a real matrix of steps x features")?;
            let columns = blocks.first().map_or(block.sizes[1], |first| first.sizes[2]);
            if block.sizes[0] == 0 || block.sizes[1..] != [columns, 1] {
                return Err(item
                    .refuse(Status::WrongShape, &format!("a matrix with a row for each step, and {columns} columns")));
            }
            blocks.push(block.with_one_at(0));
        }
        Ok(Self { name, blocks, cell_shape: Some(*shape) })
    }

    /// Reads a matrix as a row of targets for each of so many sequences. A vector may lie either way.
    pub fn one_step_each(mut self, sequences: usize) -> Self {
        if self.cell_shape.is_none() && self.blocks[0].sizes[2] == 1 {
            let block = self.blocks.remove(0);
            let is_lying = block.sizes == [1, sequences, 1];
            self.blocks.push(if is_lying { Block { sizes: [sequences, 1, 1], ..block } } else { block.with_one_at(1) });
        }
        self
    }

    pub fn precision(&self) -> Precision {
        let is_single = self.blocks.iter().any(|block| block.values.precision() == Precision::Single);
        if is_single { Precision::Single } else { Precision::Double }
    }

    /// The steps of each, if they came as one array.
    pub fn steps(&self) -> usize {
        self.blocks.first().map_or(0, |block| block.sizes[1])
    }

    /// `usual_columns` is for an empty cell.
    pub fn packed(
        &self,
        precision: Precision,
        usual_columns: usize,
        executor: &Executor,
    ) -> Result<Sequences<'static>> {
        let blocks = &self.blocks;
        let count = if self.cell_shape.is_some() { blocks.len() } else { blocks[0].sizes[0] };
        let lengths = (0..count).map(|number| blocks[number.min(blocks.len() - 1)].sizes[1] as u64);
        let columns = blocks.first().map_or(usual_columns, |block| block.sizes[2]);
        Sequences::new(self.name, lengths, columns as u64, |count| {
            let mut packed = Reals::zeros(precision, count)?;
            match precision {
                Precision::Single => pack_all::<f32>(blocks, packed.view_mut(), executor)?,
                Precision::Double => pack_all::<f64>(blocks, packed.view_mut(), executor)?,
            }
            Ok(packed)
        })
    }
}
