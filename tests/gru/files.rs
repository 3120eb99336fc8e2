//! Networks in safetensors files.

use std::fs;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use swarmfit::array::gru::{Assumed, Meaning, Network, ResetGate, load, save};
use swarmfit::backend::Backend;
use swarmfit::backend::compile::Precision;
use swarmfit::error::Status;
use swarmfit::rng::block;

use crate::common::{Suite, assert_refused};
use crate::plain::Case;
use crate::{PRECISIONS, in_precision, named, pytorch, request, run, sequences};

fn network(kinds: [bool; 3], precision: Precision) -> Network {
    let mut network = in_precision(&Case { seed: 1, sizes: [2, 3, 2, 2], kinds, lengths: vec![] }.network(), precision);
    if let Meaning::Classes { names, .. } = &mut network.meaning {
        *names = vec!["a \"b\", µ".into(), String::new()];
    }
    network
}

fn every_kind_of_network_comes_back_whole() -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("net");
    for (bits, precision) in (0..8).flat_map(|bits| PRECISIONS.map(|precision| (bits, precision))) {
        let network = network([1, 2, 4].map(|bit| bits & bit > 0), precision);
        save(&network, &file).unwrap();
        assert_eq!(load(&file, Assumed::default()).unwrap(), network);
    }
    let bytes = fs::read(&file).unwrap();
    let tensors = SafeTensors::deserialize(&bytes).unwrap();
    for (name, sizes) in
        [("gru.weight_ih_l0", &[9, 2][..]), ("gru.bias_hh_l1", &[9]), ("head.weight", &[2, 3]), ("input_mean", &[2])]
    {
        assert_eq!(tensors.tensor(name).unwrap().shape(), sizes);
    }
    let wrong = Assumed { reset: Some(ResetGate::After), ..Assumed::default() };
    assert_refused(load(&file, wrong), Status::NetworkFile, "ResetGate must be the file's 'before'");
    assert_refused(save(&network([false; 3], Precision::Single), folder.path()), Status::FileAccess, "a folder");
    Ok(())
}

fn the_stored_networks_open_whole() -> Result<(), String> {
    for (name, kinds, precision) in
        [("values", [true, true, false], Precision::Single), ("classes", [false, false, true], Precision::Double)]
    {
        let file = format!("tests/data/gru_1_{name}.safetensors");
        assert_eq!(load(file.as_ref(), Assumed::default()).unwrap(), network(kinds, precision));
    }
    Ok(())
}

fn a_bare_gru_in_half_precision_gives_its_state() -> Result<(), String> {
    let network = load(&pytorch::file("bare"), Assumed::default()).unwrap();
    let weights: Vec<f64> = network.weights.iter().collect();
    assert!(weights[..45] == pytorch::truth("bare")["weights"] && weights[45..63] == [0.0; 18]);
    let [outputs, states] = run(&network, &sequences("X", &[2], &[1.0, 2.0, 3.0, 4.0]), None, &request(Backend::Cpu));
    assert!(outputs == states && states[0] != 0.0);
    Ok(())
}

fn damaged_foreign_and_oversized_files_are_refused() -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let (file, sound) = (folder.path().join("net"), network([true; 3], Precision::Single));
    save(&sound, &file).unwrap();
    let whole = fs::read(&file).unwrap();
    let open = |bytes: &[u8]| fs::write(&file, bytes).map(|()| load(&file, Assumed::default())).unwrap();
    let data_start = 8 + u64::from_le_bytes(whole[..8].try_into().unwrap()) as usize;
    for trial in 0..400 {
        let [place, bit, ..] = block(1, 0, trial).map(|word| word as usize);
        let (mut bytes, place) = (whole.clone(), place % whole.len());
        assert_refused(open(&bytes[..place]), Status::NetworkFile, "cannot be loaded");
        bytes[place] ^= 1 << (bit % 8);
        match open(&bytes) {
            Ok(found) => assert!(place < data_start && found == sound, "a flip in byte {place} went unseen"),
            Err(error) => assert_eq!(error.status, Status::NetworkFile, "{error}"),
        }
    }

    let zeros = [0; 1000];
    for (name, sizes, dtype, words) in [
        ("weight_ih_l0_reverse", vec![6, 1], Dtype::F32, "one-way"),
        ("weight_ih_l1", vec![8, 2], Dtype::F32, "weight_ih_l1 must be 6x2; got 8x2"),
        ("bias_ih_l0", vec![6], Dtype::I32, "I32"),
        ("fc.weight", vec![1 << 40, 0], Dtype::F32, "outputs"),
        ("input_scale", vec![1], Dtype::F32, "positive"),
    ] {
        let tensors =
            [("weight_ih_l0", vec![6, 1], Dtype::F32), ("weight_hh_l0", vec![6, 2], Dtype::F32), (name, sizes, dtype)];
        let views = tensors.map(|(name, sizes, dtype)| {
            let bytes = 4 * sizes.iter().product::<usize>();
            (name, TensorView::new(dtype, sizes, &zeros[..bytes]).unwrap())
        });
        assert_refused(open(&safetensors::serialize(views, None).unwrap()), Status::NetworkFile, words);
    }
    let mut one_logit =
        in_precision(&Case { seed: 1, sizes: [1; 4], kinds: [false; 3], lengths: vec![] }.network(), Precision::Single);
    one_logit.meaning = Meaning::Classes { labels: vec![0.0], names: Vec::new() };
    assert_refused(one_logit.check(), Status::WrongShape, "one logit");
    fs::File::create(&file).unwrap().set_len(3 << 30).unwrap();
    assert_refused(load(&file, Assumed::default()), Status::NetworkFile, "3072 MiB");
    assert_refused(load(&folder.path().join("none"), Assumed::default()), Status::FileAccess, "none");
    Ok(())
}

pub fn add(suite: Suite) -> Suite {
    suite.once(named![
        every_kind_of_network_comes_back_whole,
        the_stored_networks_open_whole,
        a_bare_gru_in_half_precision_gives_its_state,
        damaged_foreign_and_oversized_files_are_refused,
    ])
}
