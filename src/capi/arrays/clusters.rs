//! k-means.

use std::ffi::{CString, c_char, c_void};
use std::ptr::{null, null_mut};

use strum::VariantArray;

use super::{Values, execution, output, swarmfit_points};
use crate::array::Real;
use crate::array::kmeans::{ClusterDistance, ClusterLog, ClusterStart, EmptyAction, Options, cluster};
use crate::backend::Device;
use crate::capi::boundary::{
    Versioned, borrow, c_string, guarded, hand_over, optional_array, poller, set_warnings, swarmfit_interrupt_callback,
    take_back, variant,
};
use crate::error::{Result, Status};
use crate::rng::fresh_seed;

/// The options of swarmfit.kmeans.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_clusters_options {
    pub size: usize,
    /// A swarmfit_cluster_distance, a swarmfit_cluster_start, a swarmfit_empty_action and a swarmfit_cluster_log.
    pub distance: i32,
    pub start: i32,
    pub empty_action: i32,
    pub log: i32,
    /// On the host, in place of `start`: for each replicate, a matrix with a centroid in each row.
    pub start_centroids: *const f64,
    pub replicates: u64,
    pub max_iterations: u64,
    pub tolerance: f64,
    /// NULL draws one from the operating system.
    pub seed: *const u64,
    /// Unless NULL, it gets a matrix with a row for each point and a column for each cluster.
    pub distances: *mut c_void,
    pub distances_on_device: i32,
    pub online_phase: i32,
    /// A swarmfit_device.
    pub device: i32,
    /// 0 leaves it to the library.
    pub threads: u64,
    pub interrupted: swarmfit_interrupt_callback,
    pub context: *mut c_void,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_clusters_options {}

const USUAL: Options = Options::new(1, 0);
const DEFAULTS: swarmfit_clusters_options = swarmfit_clusters_options {
    size: size_of::<swarmfit_clusters_options>(),
    distance: USUAL.distance as i32,
    start: USUAL.start as i32,
    empty_action: USUAL.empty_action as i32,
    log: USUAL.log as i32,
    start_centroids: null(),
    replicates: USUAL.replicates,
    max_iterations: USUAL.max_iterations,
    tolerance: USUAL.tolerance,
    seed: null(),
    distances: null_mut(),
    distances_on_device: 0,
    online_phase: 0,
    device: Device::Auto as i32,
    threads: 0,
    interrupted: None,
    context: null_mut(),
};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_clusters_options_init(
    options: *mut swarmfit_clusters_options,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { DEFAULTS.write_to(options, size, "options") })
}

/// The best replicate of a clustering. All is on the host.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_clusters_view {
    pub size: usize,
    /// Each point's cluster from 0, or UINT32_MAX for a point with a NaN.
    pub labels: *const u32,
    /// A matrix with a centroid in each row, and each cluster's sum of distances.
    pub centroids: *const c_void,
    pub sums: *const c_void,
    /// The sum of all distances in each replicate; NaN for one that was given up.
    pub totals: *const f64,
    pub iterations: u64,
    /// The mean over all replicates.
    pub iteration_seconds: f64,
    pub seconds: f64,
    /// The share of those that copying to and from the GPU took.
    pub transfer_share: f64,
    pub seed: u64,
    pub log: *const c_char,
    pub converged: i32,
    /// The swarmfit_device that ran it.
    pub device: i32,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_clusters_view {}

/// The result of k-means.
pub struct swarmfit_clusters {
    view: swarmfit_clusters_view,
    /// What the view points into.
    _owned: (Vec<u32>, [Values; 2], Vec<f64>, CString),
}

unsafe fn run<T: Real>(
    x: *const swarmfit_points,
    clusters: u64,
    given: swarmfit_clusters_options,
) -> Result<swarmfit_clusters> {
    // SAFETY: the header's rules.
    let (x, seed) = unsafe { (swarmfit_points::read::<T>(x, "x")?, given.seed.as_ref()) };
    let mut options = Options {
        distance: variant(given.distance, ClusterDistance::VARIANTS, "distance")?,
        start: variant(given.start, ClusterStart::VARIANTS, "start")?,
        empty_action: variant(given.empty_action, EmptyAction::VARIANTS, "empty_action")?,
        log: variant(given.log, ClusterLog::VARIANTS, "log")?,
        replicates: given.replicates,
        max_iterations: given.max_iterations,
        tolerance: given.tolerance,
        online_phase: given.online_phase != 0,
        ..Options::new(clusters, seed.map_or_else(fresh_seed, |&seed| seed))
    };
    options.check(x.rows(), x.columns())?;
    // SAFETY: the header's rules.
    let found = unsafe {
        let values = clusters * x.columns() as u64 * given.replicates;
        options.given_start = optional_array(given.start_centroids, values, "start_centroids")?;
        let (interrupt, pairs) = (poller(given.interrupted, given.context), x.rows() * clusters as usize);
        let out = (!given.distances.is_null())
            .then(|| output(given.distances, pairs, given.distances_on_device, "distances"));
        cluster(&x, &options, out.transpose()?, &execution(given.device, given.threads, 0, &interrupt)?)?
    };
    set_warnings(found.facts.warnings);
    let (values, log) = ([found.centroids, found.sums].map(Values::of), c_string(&found.log));
    let view = swarmfit_clusters_view {
        size: 0,
        labels: found.labels.as_ptr(),
        centroids: values[0].as_ptr(),
        sums: values[1].as_ptr(),
        totals: found.totals.as_ptr(),
        iterations: found.iterations,
        iteration_seconds: found.iteration_seconds,
        seconds: found.seconds,
        transfer_share: found.transfer_share,
        seed: options.seed,
        log: log.as_ptr(),
        converged: found.has_converged.into(),
        device: Device::from(found.facts.backend) as i32,
    };
    Ok(swarmfit_clusters { view, _owned: (found.labels, values, found.totals, log) })
}

/// Sorts the points into k clusters. It can warn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_clusters_new(
    x: *const swarmfit_points,
    k: u64,
    options: *const swarmfit_clusters_options,
    clusters: *mut *mut swarmfit_clusters,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let run = if swarmfit_points::are_single([(x, "x")])? { run::<f32> } else { run::<f64> };
        hand_over(clusters, "clusters", || run(x, k, DEFAULTS.overlaid_with(options)?))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_clusters_describe(
    clusters: *const swarmfit_clusters,
    view: *mut swarmfit_clusters_view,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { borrow(clusters, "clusters")?.view.write_to(view, size, "view") })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_clusters_free(clusters: *mut swarmfit_clusters) -> Status {
    // SAFETY: the header's rules.
    unsafe { take_back(clusters) }
}
