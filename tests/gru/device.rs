//! What only the GPU has: its kernels, cuBLAS, and a caller's arrays on the device.

use cudarc::driver::{CudaContext, DevicePtr};
use rayon::prelude::*;
use swarmfit::array::gru::{Destination, Examples, Options, Request, Sequences, predict, programs};
use swarmfit::backend::Backend;
use swarmfit::backend::compile::Precision::{Double, Single};
use swarmfit::backend::gpu::Ticket;
use swarmfit::error::Status;

use crate::common::{Suite, assert_refused, capability, nvrtc};
use crate::plain::Case;
use crate::{assert_close, gradients, in_precision, named, options, request, run, train};

fn case(sizes: [usize; 4], is_reset_first: bool, lengths: Vec<usize>) -> Case {
    Case { seed: 1, sizes, kinds: [true, is_reset_first, false], lengths }
}

fn each_kind_of_kernel_compiles_and_the_resident_ones_do_not_spill() -> Result<(), String> {
    let nvrtc = nvrtc()?;
    let of = |hidden, is_reset_first, precision| {
        programs(&case([1, hidden, 1, 1], is_reset_first, vec![]).network().shape, precision)
    };
    let ([batch, product, resident], [wide_batch, _, stepwise]) = (of(128, false, Single), of(65, true, Double));
    let others = [batch, product, wide_batch, stepwise, of(5, true, Double)[2].clone()];
    let all: Vec<_> = [(resident, true)].into_iter().chain(others.map(|program| (program, false))).collect();
    all.into_par_iter().for_each(|(program, is_resident)| {
        let device = if is_resident { capability(9, 0) } else { capability(7, 5) };
        let log = nvrtc.compile(&program, device).unwrap_or_else(|error| panic!("{error}")).log;
        let spills = log.lines().any(|line| line.contains("spill stores") && !line.contains(" 0 bytes spill stores"));
        assert!(!(log.contains("warning") || is_resident && spills), "{program:?}: {log}");
    });
    Ok(())
}

/// Where there is no cuBLAS, both rounds use our kernels.
fn large_products_are_right_with_and_without_cublas(backend: Backend) {
    for switch in ["on", "off"] {
        // SAFETY: tests run one at a time, and no other thread reads the environment.
        unsafe { std::env::set_var("SWARMFIT_CUBLAS", switch) };
        for sizes in [[280, 128, 2, 1], [131, 101, 1, 2]] {
            gradients::check(&case(sizes, false, vec![12; 601]), backend, false);
        }
        let large = case([280, 128, 1, 1], false, vec![12; 601]);
        let (examples, usual) = (large.examples(), Options { epochs: 2, batch_size: 601, ..options(backend) });
        let exact = train(&examples, &usual.clone().continuing(in_precision(&large.network(), Single)));
        let rounded = train(
            &examples,
            &Options { allows_tf32: true, ..usual }.continuing(in_precision(&large.network(), Single)),
        );
        assert!(switch == "on" || exact.products == "swarmfit");
        assert_eq!(exact.network != rounded.network, exact.products == "cuBLAS");
        assert_close(&[rounded.history[1].loss], &[exact.history[1].loss], 1e-2, "the loss under TF32");
    }
    // SAFETY: as above.
    unsafe { std::env::remove_var("SWARMFIT_CUBLAS") };
}

fn arrays_on_the_device_give_what_those_on_the_host_give(backend: Backend) {
    let case = case([5, 20, 1, 3], false, (1..40).collect());
    let (network, on_host) = (case.network(), case.examples());
    let stream = CudaContext::new(0).unwrap().default_stream();
    let arrays = [&on_host.x, &on_host.y, &on_host.y].map(|all| stream.clone_htod(all.values().view::<f64>()).unwrap());
    stream.synchronize().unwrap();
    let addresses = arrays.each_ref().map(|array| array.device_ptr(&stream).0);
    let there = |name, columns, address| {
        // SAFETY: the arrays outlive every use, and nothing writes these two.
        unsafe {
            Sequences::on_device(name, case.lengths.iter().map(|&length| length as u64), columns, (address, Double))
        }
        .unwrap()
    };
    let examples = Examples { x: there("X", 5, addresses[0]), y: there("Y", 3, addresses[1]) };
    let usual =
        Options { epochs: 2, batch_size: 7, slab_bytes: Some(9000), ..options(backend) }.continuing(network.clone());
    assert_eq!(train(&examples, &usual).network, train(&on_host, &usual).network);

    // The second and third call find the network on the device, and the fourth finds it gone.
    let ([truth, _], ticket) = (run(&network, &on_host.x, None, &request(backend)), Some(Ticket::fresh()));
    for batch_size in [39, 5, 39, 8] {
        if batch_size == 8 {
            train(&on_host, &usual);
        }
        let request = Request { ticket, batch_size: Some(batch_size), ..request(backend) };
        predict(&network, &examples.x, Destination::Device(addresses[2]), None, &request).unwrap();
        let found = stream.clone_dtoh(&arrays[2]).unwrap();
        stream.synchronize().unwrap();
        assert_close(&found, &truth, 1e-13, batch_size);
    }
    let on_cpu = predict(&network, &examples.x, Destination::Device(addresses[2]), None, &request(Backend::Cpu));
    assert_refused(on_cpu, Status::BadValue, "arrays on the GPU");
}

/// Small enough for a sanitizer.
fn every_kernel_runs(backend: Backend) {
    for (hidden, is_reset_first) in [(40, false), (40, true), (130, false), (130, true)] {
        let mut case = case([70, hidden, 2, 9], is_reset_first, vec![3, 2, 3]);
        case.kinds = [is_reset_first, is_reset_first, hidden > 100];
        gradients::check(&case, backend, false);
    }
    let wide = case([9, 128, 1, 1], false, vec![6; 1001]);
    let clipped = Options { epochs: 1, batch_size: 1001, gradient_clip: 0.1, ..options(backend) };
    assert!(train(&wide.examples(), &clipped.continuing(in_precision(&wide.network(), Single))).history[0].loss > 0.0);
}

pub fn add(suite: Suite) -> Suite {
    suite.once(named![each_kind_of_kernel_compiles_and_the_resident_ones_do_not_spill]).on(
        &[Backend::Gpu],
        named![
            large_products_are_right_with_and_without_cublas,
            arrays_on_the_device_give_what_those_on_the_host_give,
            every_kernel_runs
        ],
    )
}
