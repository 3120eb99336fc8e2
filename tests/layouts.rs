//! Each struct that the host shares with a kernel or a worker process has the same layout on both sides.
//!
//! Rust's sizes and offsets become `static_assert`s, which are compiled against the real sources. The listed fields
//! must fill the whole struct, so neither side can have one more. That is why padding is written out.

mod common;

use std::process::Command;

use bytemuck::Zeroable;
use common::{Suite, at_times, capability, from_text, nvrtc, with_body};
use swarmfit::array::distance::{self, Metric};
use swarmfit::array::kmeans::{self, ClusterDistance};
use swarmfit::array::{Points, Real, gru, learning, perceptron};
use swarmfit::backend::Summary;
use swarmfit::backend::cells::{Branch, Node};
use swarmfit::backend::compile::{MAIN_FILE, Precision, Program};
use swarmfit::backend::cpu::protocol::{Header, Record, Request};
use swarmfit::backend::gpu::arguments::{
    Averaging, Finish, KernelBatch, LatticeJob, Merge, Operand, Progress, TimeSlice,
};
use swarmfit::backend::job::{Cancel, Job, Needs, Slicing};
use swarmfit::model::base::schedule::{Epoch, Schedule, Span};
use swarmfit::model::simulator::filament::chain::SetConstants;

/// A field's name in C++, and its offset and size in Rust.
type Field = (&'static str, usize, usize);

fn assertions(name: &str, size: usize, fields: &[Field]) -> String {
    let mut source = format!("static_assert(sizeof({name}) == {size}, \"the size of {name}\");\n");
    let mut end = 0;
    for &(field, offset, bytes) in fields {
        source += &format!("static_assert({offset} == {end}, \"padding or an unlisted field before {field}\");\n");
        end += bytes;
        let holds = format!("OFFSET_OF({name}, {field}) == {offset} && sizeof((({name}*)0)->{field}) == {bytes}");
        source += &format!("static_assert({holds}, \"the place of {name}::{field}\");\n");
    }
    source + &format!("static_assert({end} == {size}, \"padding or an unlisted field at the end of {name}\");\n")
}

fn size_of_field<Whole, Part>(_: fn(&Whole) -> &Part) -> usize {
    size_of::<Part>()
}

/// The assertions for a Rust type and the C++ struct of this name, given all their fields in order.
/// `field = (a.b)` is a field that has this path in Rust.
macro_rules! mirror {
    ($type:ty as $name:literal: $($field:ident $(= $path:tt)?),+) => {
        assertions($name, size_of::<$type>(), &[$(field!($type, $field $(= $path)?)),+])
    };
}

macro_rules! field {
    ($type:ty, $field:ident) => { field!($type, $field = ($field)) };
    ($type:ty, $field:ident = ($($path:tt)+)) => {
        (stringify!($field), std::mem::offset_of!($type, $($path)+), size_of_field(|whole: &$type| &whole.$($path)+))
    };
}

fn source_of(assertions: &[String]) -> String {
    let offset_of = "#ifdef __CUDACC__\n#define OFFSET_OF(Type, field) __INTADDR__(&((Type*)0)->field)\n\
                     #else\n#define OFFSET_OF __builtin_offsetof\n#endif\n";
    format!("{offset_of}namespace swarmfit {{\n{}}}\n", assertions.concat())
}

fn check_on_gpu(program: &Program, assertions: &[String]) -> Result<(), String> {
    let compiled = nvrtc()?.compile_with(program, &source_of(assertions), capability(9, 0));
    compiled.unwrap_or_else(|error| panic!("{error}"));
    Ok(())
}

fn check_on_cpu(program: &Program, assertions: &[String]) {
    let folder = tempfile::tempdir().unwrap();
    let main = format!("#include \"{MAIN_FILE}\"\n{}", source_of(assertions));
    for (name, text) in program.texts().into_iter().chain([("check.cpp".into(), main.into())]) {
        let path = folder.path().join(&*name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, &*text).unwrap();
    }
    let options = ["-std=c++17", "-fsyntax-only", "-fno-builtin", "-I.", "check.cpp"];
    let output = Command::new("c++").args(options).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn user_program(text: &str) -> Program {
    let user = from_text(text, Precision::Double, 1, 1, |_| ());
    user.program()
}

fn job() -> String {
    [
        mirror!(Job as "Job": times, input, data, data_starts, schedule, cell_nodes, cell_branches,
            parameters, seeds, tables, values, summaries,
            faults, cancel, slicing, first_repetition, work_limit, unrecorded, repetitions_before, repetitions, first_set, sets,
            parameter_stride, outputs, channels, input_samples, input_channels, arrays, input_density, repetition_step,
            cells, cell_trees),
        mirror!(Node as "CellNode": slopes, value, is_soft, first_branch, branches),
        mirror!(Branch as "CellBranch": position, child, padding),
        mirror!(Cancel as "Cancel": flag, last_look),
        mirror!(Slicing as "Slicing": clock, is_pending, nanoseconds, is_resumed),
        mirror!(Needs as "Needs": table_bytes, sites),
        mirror!(Summary as "Summary": mean, spread),
    ]
    .concat()
}

fn batch() -> String {
    [
        mirror!(KernelBatch as "Batch": constants, tables, seeds, order, tallies, square_tallies, progress, time_slice,
            marks, saved, first_repetition, work_limit, slice_nanoseconds, repetitions, outputs, table_words,
            first_set, saved_words, first_halfway_slot, lanes, padding),
        mirror!(Progress as "Progress": work, claimed),
        mirror!(TimeSlice as "TimeSlice": start, is_unfinished),
    ]
    .concat()
}

fn schedule() -> String {
    // The header is written word by word, so its fields are found by their values.
    let (spans, epochs) = (vec![Span::zeroed(); 2], vec![Epoch { ticks: 7, ..Epoch::zeroed() }]);
    let words = Schedule { spans, epochs, peak: 0.5 }.to_words();
    let size = size_of_val(&words[..]) - 2 * size_of::<Span>() - size_of::<Epoch>();
    let header = [("span_count", 2), ("epoch_count", 1), ("peak", 0.5f32.to_bits()), ("ticks", 7f32.to_bits())]
        .map(|(name, value)| (name, 4 * words.iter().position(|&word| word == value).unwrap(), 4));
    [
        assertions("Schedule", size, &header),
        mirror!(Span as "Span": end, level, slope, output),
        mirror!(Epoch as "Epoch": ticks, low, high, slope, top, ahead, first_span, span_density),
    ]
    .concat()
}

fn the_filaments_structs_agree() -> Result<(), String> {
    let constants = mirror!(SetConstants as "SetConstants": rates, units, weights = (start.weights),
        bond = (start.bond), detaches);
    check_on_gpu(&common::model(at_times(&[1.0])).program(), &[constants, batch(), schedule()])?;
    let averaging = mirror!(Averaging as "Averaging": tallies, square_tallies, time_slice, full_count, degrees,
        outputs, repetitions);
    check_on_gpu(&Program::AVERAGE, &[averaging])
}

fn a_lattices_structs_agree() -> Result<(), String> {
    let program = user_program(include_str!("models/ising.cu"));
    check_on_cpu(&program, &[schedule()]);
    check_on_gpu(&program, &[mirror!(LatticeJob as "LatticeJob": batch, job), batch(), schedule()])
}

fn a_users_jobs_structs_agree() -> Result<(), String> {
    let merge = mirror!(Merge as "Merge": parts, wholes, time_slice, sets, values, repetitions,
        part_size, whole_size, before);
    check_on_gpu(&Program::MERGE, &[merge])?;
    let finish = mirror!(Finish as "Finish": totals, faults, time_slice, is_unfinished, reported_faults, work, means,
        variances, per_degree, outputs, channels);
    check_on_gpu(&Program::FINISH, &[finish])?;
    check_on_gpu(&user_program(&with_body("")), &[job()])
}

fn the_workers_structs_agree() -> Result<(), String> {
    let request = mirror!(Request as "Request": job, first_set_id, first_group, end_group, flushes_each_group,
        time_slice);
    let record = mirror!(Record as "Record": kind, setup_seconds, fault);
    check_on_cpu(&user_program(&with_body("")), &[job(), request, record]);
    check_on_cpu(&Program::WORKER, &[mirror!(Header as "Header": kind, model, body_bytes)]);
    Ok(())
}

fn the_distances_structs_agree() -> Result<(), String> {
    fn in_precision<T: Real>() -> Result<(), String> {
        use distance::arguments::*;
        let points = Points::new("X", vec![T::ZERO], 1, 1).unwrap();
        let [matrix, nearest, _] = distance::programs(Metric::Euclidean.into(), &points).unwrap();
        let of_matrix = [
            mirror!(Slab as "Slab": values, stride, rows),
            mirror!(Pairs as "Pairs": x, y, columns, parameter),
            mirror!(Table as "Table": pairs, out, first_y, is_triangle),
        ];
        check_on_gpu(&matrix, &of_matrix)?;
        let search = mirror!(Search as "Search": pairs, queries, lists, overflowed, distances, rows, capacity, wanted,
            found, all_wanted, first_row, first_visit, end_visit, tile_step);
        // The host only reserves memory for these.
        let sizes = format!("static_assert(sizeof(Query) <= {QUERY_BYTES} && sizeof(Entry) == 2 * sizeof(real));");
        check_on_gpu(&nearest, &[search, sizes])?;
        let halves = mirror!(Halves as "Halves": frame, points, targets, point_bounds, target_bounds, columns);
        check_on_gpu(&distance::screen_program::<T>(16), &[halves, mirror!(Screen as "Screen": search, halves)])
    }
    in_precision::<f32>().and_then(|()| in_precision::<f64>())
}

fn the_structs_of_kmeans_agree() -> Result<(), String> {
    use kmeans::arguments::*;
    let [lloyd, screen] = kmeans::programs::<f32>(ClusterDistance::Sqeuclidean, 16);
    let of_lloyd = [
        mirror!(Step as "Step": moved, shifted, emptied),
        mirror!(Column as "Column": scale, tolerance),
        mirror!(State as "State": x, rows, columns, clusters, labels, centroids, targets, sums, column_facts, limb,
            step, follows, first_row, end_row),
        mirror!(With<u64> as "Assignment": state = (0), window = (1)),
        mirror!(With<u64> as "Update": state = (0), medians = (1)),
        mirror!(With<u64> as "Measuring": state = (0), totals = (1)),
        mirror!(With<u64> as "Survey": state = (0), ends = (1)),
        mirror!(With<u64> as "Gathering": state = (0), rows = (1)),
        mirror!(With<Medians> as "Medians": state = (0), ends = (1.ends), members = (1.members), medians = (1.medians)),
        mirror!(With<Seeding> as "Seeding": state = (0), round = (1.round), trials = (1.trials),
            uniforms = (1.uniforms), candidates = (1.candidates), chosen = (1.chosen), best_trial = (1.best_trial),
            coordinates = (1.coordinates), weights = (1.weights), chunk_sums = (1.chunk_sums)),
    ];
    check_on_gpu(&lloyd, &of_lloyd)?;
    let screening = mirror!(With<Screening> as "Screen": state = (0), halves = (1.halves), nearest = (1.nearest),
        list = (1.list), listed = (1.listed), widest = (1.widest));
    check_on_gpu(&screen, &[screening])
}

fn the_grus_structs_agree() -> Result<(), String> {
    use gru::arguments::*;
    use learning::gpu::arguments::*;
    let (mode, reset) = (gru::OutputMode::Last, gru::ResetGate::After);
    let shape = gru::Shape { features: 1, hidden: 1, layers: 1, outputs: 1, mode, reset };
    let [batch, product, recurrence] = gru::programs(&shape, Precision::Single);
    let of_batch = [
        mirror!(Place as "Place": source, target, row, steps, number, unused),
        mirror!(Lap as "Lap": clock, ended),
        mirror!(Gather as "Gather": places, data, batch, scaling, first_bad, columns, lap),
        mirror!(Head as "Head": places, outputs, biases, data, losses, scaling, weight, columns, is_every_step,
            has_classes, unused, lap),
        mirror!(Update as "Update": state, gradient, squares, count, is_adam = (step.is_adam), rate = (step.rate),
            memory = (step.memory), square_memory = (step.square_memory),
            square_correction = (step.square_correction), epsilon = (step.epsilon),
            weight_decay = (step.weight_decay), clip = (step.clip), lap),
    ];
    check_on_gpu(&batch, &of_batch)?;
    let of_product = [
        mirror!(Operand as "Operand": values, stride, is_deep),
        mirror!(Parted as "Product": a, b, out, partial, out_stride, rows, columns, depth, depth_a_part, parts, adds),
        mirror!(Products as "Products": each),
        mirror!(Columns as "Columns": values, sums, rows, columns, width, lap),
    ];
    check_on_gpu(&product, &of_product)?;
    let layer = mirror!(Layer as "Layer": places, gates, carried, before, after, above, last, bias_parts, products,
        scratch, states, state_stride, weights, image, cancelled, sequences, hidden, step, stage);
    check_on_gpu(&recurrence, &[layer])
}

fn the_perceptrons_structs_agree() -> Result<(), String> {
    use perceptron::{Pass, Rotation};
    let pass = mirror!(Pass as "Pass": weights, turned, inputs, targets, rows, values, slopes, sizes, clip, flag_weight,
        share);
    check_on_gpu(&perceptron::program(), &[pass, mirror!(Rotation as "Rotation": from, to, turned, axes, sizes)])
}

fn the_leapfrogs_struct_agrees() -> Result<(), String> {
    use swarmfit::fit::leapfrog::{Job, program};
    let job = mirror!(Job as "Job": weights, turned, centre, slopes, curvature, frames, covariance, priors, ends,
        trajectories, power, furthest, sizes, dimensions, frame_count, count, steps, most_bounces);
    check_on_gpu(&program(), &[job])
}

fn a_field_that_is_swapped_or_missing_on_either_side_is_noticed() -> Result<(), String> {
    let nvrtc = nvrtc()?;
    let summary = |fields: &[Field]| assertions("Summary", fields.iter().map(|field| field.2).sum(), fields);
    for (assertions, words) in [
        (summary(&[("spread", 0, 8), ("mean", 8, 8)]), "the place of Summary::spread"),
        (summary(&[("mean", 0, 8)]), "the size of Summary"),
        (summary(&[("mean", 0, 8), ("spread", 8, 4), ("count", 12, 4)]), "has no member \"count\""),
        (mirror!(Summary as "Summary": mean), "an unlisted field at the end of Summary"),
        (mirror!(Summary as "Summary": spread), "an unlisted field before spread"),
    ] {
        let error = nvrtc.compile_with(&Program::MERGE, &source_of(&[assertions]), capability(9, 0));
        let error = error.err().expect(words);
        assert!(error.message.contains(words), "{error}");
    }
    Ok(())
}

fn main() {
    Suite::default()
        .once(named![
            the_filaments_structs_agree,
            a_lattices_structs_agree,
            a_users_jobs_structs_agree,
            the_workers_structs_agree,
            the_distances_structs_agree,
            the_structs_of_kmeans_agree,
            the_grus_structs_agree,
            the_perceptrons_structs_agree,
            the_leapfrogs_struct_agrees,
            a_field_that_is_swapped_or_missing_on_either_side_is_noticed,
        ])
        .run()
}
