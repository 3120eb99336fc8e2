//! Trajectories on the GPU, where one launch makes all steps of many.

use super::landscape::{Landscape, MOST_BOUNCES, Trajectory};
use crate::array::learning::gpu::launch::{grid_of, sizes};
use crate::array::perceptron::{LAYERS, WIDEST};
use crate::backend::compile::{Precision, Program};
use crate::backend::gpu::Workspace;
use crate::error::Result;
use crate::fit::posterior::emulation::Guide;

const PARTICLES_A_BLOCK: usize = 4;
/// Of one launch, so that an interrupt need not wait long.
const MOST_PARTICLES: usize = 2048;

/// Mirrors the struct in kernels/leapfrog.cu.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Job {
    pub weights: u64,
    pub turned: u64,
    pub centre: u64,
    pub slopes: u64,
    pub curvature: u64,
    pub frames: u64,
    pub covariance: u64,
    pub priors: u64,
    pub ends: u64,
    pub trajectories: u64,
    pub power: f64,
    pub furthest: f64,
    pub sizes: [u32; LAYERS + 1],
    pub dimensions: u32,
    pub frame_count: u32,
    pub count: u32,
    pub steps: u32,
    pub most_bounces: u32,
}

pub fn program() -> Program {
    Program::built_in("leapfrog.cu", c"leapfrog", sizes(Precision::Single))
}

/// Where each of these arrays starts if they lie end to end.
fn addresses<T, const N: usize>(mut next: u64, arrays: [&[T]; N]) -> [u64; N] {
    arrays.map(|array| {
        next += size_of_val(array) as u64;
        next - size_of_val(array) as u64
    })
}

pub fn integrate(
    landscape: &Landscape,
    trajectories: &mut [Trajectory],
    steps: usize,
    workspace: &mut Workspace,
) -> Result<()> {
    let Landscape { guide: Guide { chart, network, centre, slopes, curvature }, covariance, priors, ends, .. } =
        landscape;
    let (size, sizes, weights) = (priors.len(), network.network.sizes, &network.network.weights);
    let frames = Vec::from_iter(chart.frames.iter().flat_map(|one| one.mean.iter().chain(&one.whitening)).copied());
    let row_of = |one: &Trajectory| [&one.point[..], &one.velocity, &[one.step], &one.ln_densities].concat();
    let (mut rows, width, outputs) =
        (Vec::from_iter(trajectories.iter().flat_map(row_of)), 2 * size + 3, sizes[LAYERS]);
    // The kernel relies on all of this.
    assert!(sizes.iter().all(|own| *own <= WIDEST) && sizes[0] == chart.frames.len() * (size + 1));
    assert!([centre.len(), slopes.len(), curvature.len()] == [outputs, outputs, outputs * outputs]);
    assert!([frames.len(), covariance.len(), ends.len()] == [sizes[0] * size, size * size, size]);
    assert!(rows.len() == trajectories.len() * width && weights.len() == network.turned.len());

    let singles = [&weights[..], &network.turned, centre, slopes, curvature];
    let doubles = [&frames[..], covariance.as_slice(), priors.as_flattened(), ends.as_flattened(), &rows];
    let [leapfrog] = workspace.functions(&program(), [c"leapfrog"])?;
    let [first_single, first_double] =
        workspace.reserve([singles.map(size_of_val).iter().sum(), doubles.map(size_of_val).iter().sum()])?;
    workspace.upload_parts(first_single, singles.into_iter())?;
    workspace.upload_parts(first_double, doubles.into_iter())?;
    let work_of_one = 2 * weights.len() * (steps + 1);
    let [weights, turned, centre, slopes, curvature] = addresses(first_single, singles);
    let [frames, covariance, priors, ends, first_row] = addresses(first_double, doubles);
    for first in (0..trajectories.len()).step_by(MOST_PARTICLES) {
        let count = MOST_PARTICLES.min(trajectories.len() - first);
        let job = Job {
            weights,
            turned,
            centre,
            slopes,
            curvature,
            frames,
            covariance,
            priors,
            ends,
            trajectories: first_row + (first * width * size_of::<f64>()) as u64,
            power: landscape.power,
            furthest: chart.largest_input(),
            sizes: sizes.map(|own| own as u32),
            dimensions: size as u32,
            frame_count: chart.frames.len() as u32,
            count: count as u32,
            steps: steps as u32,
            most_bounces: MOST_BOUNCES as u32,
        };
        let grid = grid_of([count.div_ceil(PARTICLES_A_BLOCK), 1], WIDEST as u32, count * work_of_one);
        // SAFETY: all arrays were reserved above, with the sizes that were checked.
        unsafe { workspace.launch(leapfrog, grid, job) }?;
    }
    workspace.download(first_row, &mut rows)?;
    for (one, row) in trajectories.iter_mut().zip(rows.chunks(width)) {
        one.point.copy_from_slice(&row[..size]);
        one.velocity.copy_from_slice(&row[size..2 * size]);
        one.ln_densities.copy_from_slice(&row[2 * size + 1..]);
    }
    Ok(())
}
