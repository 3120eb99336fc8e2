//! Matrix products: by cuBLAS where they are large and it is there, and otherwise by kernels/learning/product.cu.

use super::arguments::{Columns, Lap, Parted, Products, TOGETHER};
use super::launch::{THREADS, WORK_A_LAUNCH, grid_of, grid_over, sizes};
use crate::array::ranges;
use crate::backend::compile::{Precision, Program};
use crate::backend::environment;
use crate::backend::gpu::{Arithmetic, Function, Operand, Product, Workspace};
use crate::error::Result;

/// The blocks that a product with few tiles is cut into, along its depth. That is two for each multiprocessor of
/// an H100. It is the same on every GPU, so that the bits are.
const BLOCKS_WANTED: usize = 264;
const LEAST_DEPTH_A_PART: usize = 64;
/// The values that such parts write: of one product in large tiles, and of those that share a launch in small ones.
pub const PARTIAL_VALUES: usize = BLOCKS_WANTED * 128 * 128;
pub const PARTIAL_VALUES_TOGETHER: usize = TOGETHER * BLOCKS_WANTED * 64 * 64;
/// Loading cuBLAS takes a good part of a second, and each call several microseconds.
const LEAST_TERMS_FOR_CUBLAS: usize = 1 << 28;

pub fn program(precision: Precision) -> Program {
    Program::built_in("learning/product.cu", c"small_tiles", sizes(precision))
}

/// Lines that are rows of a row-major matrix.
pub fn by_rows(values: u64, stride: usize) -> Operand {
    Operand { values, stride: stride as u64, is_deep: 1 }
}

/// Lines that are its columns.
pub fn by_columns(values: u64, stride: usize) -> Operand {
    Operand { values, stride: stride as u64, is_deep: 0 }
}

/// One that replaces a whole matrix. The sizes are its rows and columns, and the depth.
pub fn product(out: u64, a: Operand, b: Operand, [rows, columns, depth]: [usize; 3]) -> Product {
    Product { a, b, out, out_stride: columns, rows, columns, depth, adds: false }
}

fn tiles_of(product: &Product, side: usize) -> usize {
    product.rows.div_ceil(side) * product.columns.div_ceil(side)
}

/// Cut along its depth, as suits so many tiles.
fn parted(product: &Product, tiles: usize, partial: u64) -> Parted {
    let &Product { a, b, out, out_stride, rows, columns, depth, adds } = product;
    let wanted = (BLOCKS_WANTED / tiles).min(depth / LEAST_DEPTH_A_PART).max(1);
    let depth_a_part = depth.div_ceil(wanted).next_multiple_of(16);
    Parted {
        a,
        b,
        out,
        partial,
        out_stride: out_stride as u64,
        rows: rows as u64,
        columns: columns as u64,
        depth: depth as u64,
        depth_a_part: depth_a_part as u64,
        parts: depth.div_ceil(depth_a_part) as u32,
        adds: adds.into(),
    }
}

pub struct Multiplier {
    functions: [Function; 5],
    /// For products that share their launches: the tiles, and the joining of their parts.
    together: [Function; 2],
    arithmetic: Arithmetic,
    real: usize,
    may_use_cublas: bool,
    pub has_used_cublas: bool,
    /// A buffer for `PARTIAL_VALUES`.
    pub partial: u64,
}

impl Multiplier {
    pub fn new(workspace: &mut Workspace, precision: Precision, allows_tf32: bool) -> Result<Self> {
        let names = [c"small_tiles", c"large_tiles", c"join_parts", c"dots", c"sum_columns"];
        let switch = environment::choice("SWARMFIT_CUBLAS", &[("on", true), ("off", false)], "'on' or 'off'")?;
        Ok(Self {
            functions: workspace.functions(&program(precision), names)?,
            together: workspace.functions(&program(precision), [c"small_tiles_together", c"join_parts_together"])?,
            arithmetic: match precision {
                Precision::Single if allows_tf32 => Arithmetic::Tf32,
                Precision::Single => Arithmetic::Single,
                Precision::Double => Arithmetic::Double,
            },
            real: precision.bytes(),
            may_use_cublas: switch.unwrap_or(true),
            has_used_cublas: false,
            partial: 0,
        })
    }

    /// # Safety
    /// The product must lie in reserved memory.
    pub unsafe fn multiply(&mut self, workspace: &mut Workspace, whole: Product) -> Result<()> {
        // Of one launch, so that an interrupt need not wait long.
        const MOST_TERMS: usize = 1 << 39;
        for rows in ranges(0..whole.rows, (MOST_TERMS / (whole.columns * whole.depth)).max(1).next_multiple_of(128)) {
            let (mut part, real) = (Product { rows: rows.len(), ..whole }, self.real as u64);
            part.a.values += rows.start as u64 * real * if whole.a.is_deep == 1 { whole.a.stride } else { 1 };
            part.out += (rows.start * whole.out_stride) as u64 * real;
            let terms = part.rows * part.columns * part.depth;
            // SAFETY: the caller's promise. The limits of `Shape` and `Sequences` keep each size within 31 bits.
            unsafe {
                if terms >= LEAST_TERMS_FOR_CUBLAS && self.may_use_cublas && workspace.has_cublas()? {
                    self.has_used_cublas = true;
                    workspace.multiply_by_cublas(&part, self.arithmetic, WORK_A_LAUNCH + terms as f64 / 2.0)?;
                } else {
                    self.by_our_kernels(workspace, &part)?;
                }
            }
        }
        Ok(())
    }

    /// Products of one depth that are so small that a launch takes longer than its work.
    ///
    /// # Safety
    /// They must lie in reserved memory, and `partial` must hold `PARTIAL_VALUES_TOGETHER`.
    pub unsafe fn multiply_together(&self, workspace: &mut Workspace, products: &[Product; TOGETHER]) -> Result<()> {
        assert!(products.iter().all(|one| one.depth == products[0].depth));
        let tiles = products.iter().map(|one| tiles_of(one, 64)).fold(1, usize::max);
        let partial_of = |place: usize| self.partial + (place * PARTIAL_VALUES_TOGETHER / TOGETHER * self.real) as u64;
        let argument = Products { each: std::array::from_fn(|at| parted(&products[at], tiles, partial_of(at))) };
        let (parts, values, [multiply, join]) = (argument.each[0].parts as usize, tiles * 64 * 64, self.together);
        let work = TOGETHER * values * products[0].depth;
        // SAFETY: the caller's promise. The parts of each have at most `BLOCKS_WANTED` small tiles, which fill its share.
        unsafe {
            workspace.launch(multiply, grid_of([TOGETHER * tiles, parts], THREADS, work), argument)?;
            let grid = grid_of([values / THREADS as usize, TOGETHER], THREADS, 200 * values);
            if parts > 1 { workspace.launch(join, grid, argument) } else { Ok(()) }
        }
    }

    unsafe fn by_our_kernels(&self, workspace: &mut Workspace, product: &Product) -> Result<()> {
        let [small_tiles, large_tiles, join_parts, dots, _] = self.functions;
        let &Product { a, b, rows, columns, depth, adds, .. } = product;
        let (tiles, most_parts) = (|tile| tiles_of(product, tile), (depth / LEAST_DEPTH_A_PART).max(1));
        let is_large =
            self.real == 4 && rows.min(columns) > 64 && 2 * tiles(128) * (most_parts / 4).max(1) >= BLOCKS_WANTED;
        let (function, tile) = if is_large { (large_tiles, 128) } else { (small_tiles, 64) };
        let argument = parted(product, tiles(tile), self.partial);
        let parts = argument.parts as usize;
        // SAFETY: the caller's promise, and several parts together have at most `BLOCKS_WANTED` tiles.
        unsafe {
            if columns <= 8 && a.is_deep + b.is_deep == 2 && !adds {
                return workspace.launch(dots, grid_over(32 * rows * columns), argument);
            }
            workspace.launch(
                function,
                grid_of([tiles(tile), parts], THREADS, tiles(tile) * tile * tile * depth),
                argument,
            )?;
            if parts > 1 { workspace.launch(join_parts, grid_over(rows * columns), argument) } else { Ok(()) }
        }
    }

    /// # Safety
    /// Both arrays must lie in reserved memory.
    pub unsafe fn sum_columns(
        &self,
        workspace: &mut Workspace,
        [values, sums]: [u64; 2],
        [rows, columns]: [usize; 2],
        lap: Lap,
    ) -> Result<()> {
        // Narrow blocks make more of them.
        let width = columns.next_power_of_two().min(8);
        let argument = Columns { values, sums, rows: rows as u64, columns: columns as u64, width: width as u64, lap };
        // SAFETY: the caller's promise.
        unsafe {
            workspace.launch(self.functions[4], grid_of([columns.div_ceil(width), 1], 1024, 1000 * rows), argument)
        }
    }
}
