//! Arrays that a caller keeps on the device, in the context that the CUDA runtime and PyTorch use.

use cudarc::driver::{CudaContext, CudaSlice, DevicePtr};
use swarmfit::array::distance::{Distance, Metric, Wanted, between, nearest, within};
use swarmfit::array::kmeans::{ClusterDistance, ClusterStart, Options, cluster};
use swarmfit::array::{DeviceOutput, Execution, Output, Points};
use swarmfit::backend::{Backend, Device};
use swarmfit::error::Status;

use crate::common::Suite;
use crate::plain::Table;
use crate::{assert_refused, assert_same, named, on, pdist, pdist2, wide};

struct Array {
    slice: CudaSlice<f32>,
    address: u64,
}

impl Array {
    fn new(values: &[f32]) -> Self {
        let stream = CudaContext::new(0).unwrap().default_stream();
        let slice = stream.clone_htod(values).unwrap();
        stream.synchronize().unwrap();
        let address = slice.device_ptr(&stream).0;
        Self { slice, address }
    }

    fn points(&self, rows: usize, columns: usize) -> Points<'_, f32> {
        // SAFETY: the borrow keeps the memory, which nothing writes.
        unsafe { Points::on_device("X", self.address, rows, columns) }.unwrap()
    }

    /// From its second value on, so that it is not aligned for vectors.
    fn output(&self) -> Output<'static, f32> {
        // SAFETY: nothing else uses the memory during a call.
        Output::Device(unsafe { DeviceOutput::at(self.address + 4) })
    }

    /// What `output` got, if the values around it are untouched.
    fn written(&self) -> Vec<f64> {
        let all = self.slice.stream().clone_dtoh(&self.slice).unwrap();
        self.slice.stream().synchronize().unwrap();
        assert_eq!([all[0], all[all.len() - 1]], [-1.0; 2]);
        wide(&all[1..all.len() - 1])
    }
}

fn arrays_on_the_device_give_what_those_on_the_host_give(_: Backend) {
    let (table, auto, cpu) = (Table::random(1, 332, 5), Execution::on(Device::Auto), on(Backend::Cpu));
    let (on_host, array) = (table.points::<f32>(), Array::new(table.points().matrix().values));
    let x = array.points(332, 5);
    for distance in [Metric::Euclidean, Metric::Mahalanobis, Metric::Spearman].map(Distance::from) {
        let (square, triangle) = (Array::new(&vec![-1.0; 332 * 332 + 2]), Array::new(&vec![-1.0; 166 * 331 + 2]));
        assert_eq!(between(&x, &on_host, distance, square.output(), &auto).unwrap().backend, Backend::Gpu);
        assert_same(&square.written(), &pdist2::<f32>(&table, &table, distance, &cpu), "a square");
        within(&x, distance, triangle.output(), &auto).unwrap();
        assert_same(&triangle.written(), &pdist::<f32>(&table, distance, &cpu), "a triangle");
        let search = |x| nearest(x, x, distance, Wanted::nearest(4), &auto).unwrap().rows;
        assert!(search(&x) == search(&on_host));
    }
    let (options, all) = (Options { online_phase: true, ..Options::new(6, 1) }, Array::new(&vec![-1.0; 332 * 6 + 2]));
    let (found, mut truth) = (cluster(&x, &options, Some(all.output()), &auto).unwrap(), vec![0.0; 332 * 6]);
    assert!(found.labels == cluster(&on_host, &options, Some(Output::Host(&mut truth)), &cpu).unwrap().labels);
    assert_same(&all.written(), &wide(&truth), "the distances to centroids");
}

fn pointers_that_do_not_fit_are_refused(_: Backend) {
    let (array, on_host) = (Array::new(&[0.0; 64]), [0.0f32; 64]);
    let search =
        |x: &Points<f32>, device| nearest(x, x, Distance::default(), Wanted::nearest(1), &Execution::on(device));
    assert_refused(search(&array.points(1 << 26, 4), Device::Gpu), Status::BadValue, "bytes on the first GPU");
    assert_refused(search(&array.points(16, 4), Device::Cpu), Status::BadValue, "arrays on the GPU");
    // SAFETY: the memory outlives the call, which refuses it.
    let mistaken = unsafe { Points::on_device("X", on_host.as_ptr() as u64, 16, 4) }.unwrap();
    assert_refused(search(&mistaken, Device::Gpu), Status::BadValue, "other memory");
}

/// Small enough for a sanitizer.
fn every_kernel_runs(_: Backend) {
    assert!(crate::perceptron::trained(27, Backend::Gpu).weights.iter().all(|weight| weight.is_finite()));
    crate::leapfrog::the_back_ends_take_the_same_steps(Backend::Gpu);
    let (table, backends) = (Table::random(1, 1100, 9), [Backend::Gpu, Backend::Cpu]);
    let (x, few) = (table.points::<f32>(), table.part(0..20));
    let [found, truth] = backends.map(|backend| pdist2::<f32>(&table, &few, Distance::default(), &on(backend)));
    assert_same(&found, &truth, "a matrix");
    for count in [3, 70] {
        let search = |backend| nearest(&x, &few.points(), Distance::default(), Wanted::nearest(count), &on(backend));
        let [found, truth] = backends.map(|backend| search(backend).unwrap().rows);
        assert!(found == truth);
    }
    // The last two are screened, in registers and in shared memory.
    for (rows, columns, clusters, distance, start) in [
        (300, 3, 4, ClusterDistance::Sqeuclidean, ClusterStart::Plus),
        (300, 3, 4, ClusterDistance::Cityblock, ClusterStart::Plus),
        (8200, 128, 256, ClusterDistance::Sqeuclidean, ClusterStart::Sample),
        (7200, 150, 250, ClusterDistance::Sqeuclidean, ClusterStart::Sample),
    ] {
        let (x, options) = (
            Table::random(2, rows, columns),
            Options { distance, start, max_iterations: 2, ..Options::new(clusters, 1) },
        );
        let [found, truth] =
            backends.map(|backend| cluster::<f32>(&x.points(), &options, None, &on(backend)).unwrap().labels);
        assert!(found == truth);
    }
}

pub fn add(suite: Suite) -> Suite {
    suite.on(
        &[Backend::Gpu],
        named![
            arrays_on_the_device_give_what_those_on_the_host_give,
            pointers_that_do_not_fit_are_refused,
            every_kernel_runs
        ],
    )
}
