//! Distances and nearest neighbours.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use strum::VariantArray;

use super::{Values, execution, output, swarmfit_points};
use crate::array::distance::{Distance, Metric, NeighborMethod, Wanted, between, nearest, within};
use crate::array::{Layout, Real};
use crate::backend::Device;
use crate::capi::boundary::{
    Versioned, borrow, guarded, hand_over, optional_array, poller, set_warnings, swarmfit_interrupt_callback,
    take_back, variant,
};
use crate::error::{Result, Status};

/// The options of swarmfit.pdist2, pdist and knnsearch.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_distance_options {
    pub size: usize,
    /// A swarmfit_metric.
    pub metric: i32,
    /// A swarmfit_device.
    pub device: i32,
    /// On the host: Minkowski's power, a scale for each column, or a covariance. NULL gives the default.
    pub parameter: *const f64,
    pub parameter_count: u64,
    /// Nonzero if a matrix of distances goes to the GPU's memory.
    pub result_on_device: i32,
    /// The next four are for neighbours. Nonzero finds the farthest points.
    pub farthest: i32,
    /// Nonzero adds those that are as far away as the last.
    pub include_ties: i32,
    /// A swarmfit_neighbor_method.
    pub method: i32,
    pub bucket_size: u64,
    /// 0 leaves each of these two to the library. The second is the most that one slab may take on the GPU.
    pub threads: u64,
    pub slab_bytes: u64,
    pub interrupted: swarmfit_interrupt_callback,
    pub context: *mut c_void,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_distance_options {}

const DEFAULTS: swarmfit_distance_options = swarmfit_distance_options {
    size: size_of::<swarmfit_distance_options>(),
    metric: Metric::Euclidean as i32,
    device: Device::Auto as i32,
    parameter: null(),
    parameter_count: 1,
    result_on_device: 0,
    farthest: 0,
    include_ties: 0,
    method: NeighborMethod::Auto as i32,
    bucket_size: Wanted::nearest(1).bucket_size,
    threads: 0,
    slab_bytes: 0,
    interrupted: None,
    context: null_mut(),
};

impl swarmfit_distance_options {
    unsafe fn distance<'a>(&self) -> Result<Distance<'a>> {
        // SAFETY: the header's rules.
        let parameter = unsafe { optional_array(self.parameter, self.parameter_count, "parameter") }?;
        Ok(Distance { metric: variant(self.metric, Metric::VARIANTS, "metric")?, parameter })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_distance_options_init(
    options: *mut swarmfit_distance_options,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { DEFAULTS.write_to(options, size, "options") })
}

unsafe fn fill<T: Real>(
    x: *const swarmfit_points,
    y: Option<*const swarmfit_points>,
    options: *const swarmfit_distance_options,
    distances: *mut c_void,
) -> Result<()> {
    // SAFETY: the header's rules.
    unsafe {
        let (x, given) = (swarmfit_points::read::<T>(x, "x")?, DEFAULTS.overlaid_with(options)?);
        let y = y.map(|y| swarmfit_points::read::<T>(y, "y")).transpose()?;
        let interrupt = poller(given.interrupted, given.context);
        let execution = execution(given.device, given.threads, given.slab_bytes, &interrupt)?;
        let layout = y.as_ref().map_or(Layout::triangle(x.rows()), |y| Layout::rectangle(x.rows(), y.rows()));
        let out = output(distances, layout.count(), given.result_on_device, "distances")?;
        let facts = match y {
            Some(y) => between(&x, &y, given.distance()?, out, &execution),
            None => within(&x, given.distance()?, out, &execution),
        };
        set_warnings(facts?.warnings);
        Ok(())
    }
}

/// Fills a matrix with a row for each point of x and a column for each of y, column after column. It must not overlap
/// them, and an interrupt leaves it partly written. It can warn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_distances_between(
    x: *const swarmfit_points,
    y: *const swarmfit_points,
    options: *const swarmfit_distance_options,
    distances: *mut c_void,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let fill = if swarmfit_points::are_single([(x, "x"), (y, "y")])? { fill::<f32> } else { fill::<f64> };
        fill(x, Some(y), options, distances)
    })
}

/// The same for the n (n - 1) / 2 pairs of x, in the order (1, 0), (2, 0), ..., (2, 1), ...
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_distances_within(
    x: *const swarmfit_points,
    options: *const swarmfit_distance_options,
    distances: *mut c_void,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let fill = if swarmfit_points::are_single([(x, "x")])? { fill::<f32> } else { fill::<f64> };
        fill(x, None, options, distances)
    })
}

/// The nearest points of x for each point of y.
pub struct swarmfit_neighbors {
    rows: Vec<u32>,
    distances: Values,
    starts: Vec<u64>,
    method: NeighborMethod,
    device: Device,
}

unsafe fn search<T: Real>(
    [x, y]: [*const swarmfit_points; 2],
    count: u64,
    options: *const swarmfit_distance_options,
) -> Result<swarmfit_neighbors> {
    // SAFETY: the header's rules.
    unsafe {
        let (x, y) = (swarmfit_points::read::<T>(x, "x")?, swarmfit_points::read::<T>(y, "y")?);
        let given = DEFAULTS.overlaid_with(options)?;
        let wanted = Wanted {
            count,
            farthest: given.farthest != 0,
            include_ties: given.include_ties != 0,
            method: variant(given.method, NeighborMethod::VARIANTS, "method")?,
            bucket_size: given.bucket_size,
        };
        let interrupt = poller(given.interrupted, given.context);
        let execution = execution(given.device, given.threads, given.slab_bytes, &interrupt)?;
        let found = nearest(&x, &y, given.distance()?, wanted, &execution)?;
        set_warnings(found.facts.warnings);
        Ok(swarmfit_neighbors {
            rows: found.rows,
            distances: Values::of(found.distances),
            starts: found.starts.unwrap_or_else(|| (0..=y.rows()).map(|query| (query * found.count) as u64).collect()),
            method: found.method,
            device: found.facts.backend.into(),
        })
    }
}

/// Finds `count` neighbours for each point of y, or all the points of x if they are fewer. It can warn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_neighbors_new(
    x: *const swarmfit_points,
    y: *const swarmfit_points,
    count: u64,
    options: *const swarmfit_distance_options,
    neighbors: *mut *mut swarmfit_neighbors,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let search = if swarmfit_points::are_single([(x, "x"), (y, "y")])? { search::<f32> } else { search::<f64> };
        hand_over(neighbors, "neighbors", || search([x, y], count, options))
    })
}

/// All is on the host. Each query's neighbours are in order: ties go to the lower row, and NaN comes last.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_neighbors_view {
    pub size: usize,
    pub queries: u64,
    /// Those of query q are from starts[q] to before starts[q + 1].
    pub starts: *const u64,
    /// Of x, from 0.
    pub rows: *const u32,
    pub distances: *const c_void,
    /// The swarmfit_neighbor_method and the swarmfit_device that found them.
    pub method: i32,
    pub device: i32,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_neighbors_view {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_neighbors_describe(
    neighbors: *const swarmfit_neighbors,
    view: *mut swarmfit_neighbors_view,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let found = borrow(neighbors, "neighbors")?;
        let described = swarmfit_neighbors_view {
            size,
            queries: found.starts.len() as u64 - 1,
            starts: found.starts.as_ptr(),
            rows: found.rows.as_ptr(),
            distances: found.distances.as_ptr(),
            method: found.method as i32,
            device: found.device as i32,
        };
        described.write_to(view, size, "view")
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_neighbors_free(neighbors: *mut swarmfit_neighbors) -> Status {
    // SAFETY: the header's rules.
    unsafe { take_back(neighbors) }
}
