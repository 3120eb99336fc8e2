//! Checks a training's data and options, and resolves all that stays the same through it.

use std::time::Instant;

use rand::seq::SliceRandom;

use crate::array::gru::engine::{Engine, Job};
use crate::array::gru::network::{Purpose, generator};
use crate::array::gru::progress::Progress;
use crate::array::gru::{Examples, Network, Options, Scaling, cpu, gpu};
use crate::array::resolve_on_device;
use crate::backend::compile::Precision;
use crate::backend::cpu::Executor;
use crate::backend::gpu::{Ticket, Workspace};
use crate::backend::{Backend, Device, Interrupt, Runtime};
use crate::checkpoint::Checkpoint;
use crate::error::{Result, Status, exact};

pub struct Plan<'a> {
    /// With the weights that it begins with, and the scaling that `sets` need.
    pub network: Network,
    /// The scaling of the user's own inputs.
    pub inputs: Scaling,
    pub is_continued: bool,
    pub options: Options,
    pub sets: Vec<Examples<'a>>,
    /// Sequences of the first set.
    pub training: Vec<u32>,
    /// A set and its sequences.
    pub validation: Option<(usize, Vec<u32>)>,
    pub largest_target: f64,
    ticket: Ticket,
    pub started: Instant,
}

impl<'a> Plan<'a> {
    /// From the training set, and perhaps one for validation. It also gives the checkpoint, and what that held.
    pub fn new(
        mut sets: Vec<Examples<'a>>,
        mut options: Options,
        interrupt: Interrupt,
    ) -> Result<(Self, Option<Checkpoint>, Option<Progress>)> {
        let (started, executor) = (Instant::now(), Executor::new(&options.launch, interrupt)?);
        options.check()?;
        options.start.as_ref().map_or(Ok(()), |start| check_fits_start(&options, start))?;
        sets.iter().try_for_each(|set| set.check_shapes(options.mode))?;
        let (on_host, precision) =
            (sets.iter().map(|set| set.on_host(executor)).collect::<Result<Vec<_>>>()?, options.precision);
        for set in &on_host {
            set.x.check_finite(precision, &executor)?;
            set.y.check_finite(Precision::Double, &executor)?;
        }

        let checkpoint = open_checkpoint(&on_host, &options)?;
        let given_seed = options.is_seed_given.then_some(options.seed);
        let resumed =
            checkpoint.as_ref().map(|checkpoint| checkpoint.read::<Progress>(given_seed)).transpose()?.flatten();
        options.seed = resumed.as_ref().map_or(options.seed, |contents| contents.seed);
        let (training, validation) = split(&sets, &options)?;
        let is_continued = options.start.is_some();
        let mut network =
            options.start.take().map_or_else(|| Examples::new_network(&on_host, &training, &options, &executor), Ok)?;
        network.check()?;
        let targets = on_host.iter().map(|set| set.targets_for(&network)).collect::<Result<Vec<_>>>()?;
        drop(on_host);
        let inputs = network.inputs.clone();
        let origin = network.take_origin(sets.iter().map(|set| &set.x));
        for (set, targets) in sets.iter_mut().zip(targets) {
            if let Some(converted) = set.x.converted(precision, origin.as_deref())? {
                set.x = converted;
            }
            targets.check_finite(precision, &executor)?;
            set.y = targets;
        }
        let largest_target = sets[0].y.values().iter().map(f64::abs).fold(0.0, f64::max);
        let largest_target = if network.has_classes() { 0.0 } else { largest_target };

        let plan = Self {
            network,
            inputs,
            is_continued,
            options,
            sets,
            training,
            validation,
            largest_target,
            ticket: Ticket::fresh(),
            started,
        };
        Ok((plan, checkpoint, resumed.map(|contents| contents.state)))
    }

    pub fn resolve(&self, device: Device) -> Result<Backend> {
        match self.sets.iter().any(|set| set.x.is_on_device()) {
            true => resolve_on_device(device),
            false => Runtime::get().resolve(device),
        }
    }

    pub fn batch_size(&self) -> usize {
        self.options.batch_size.min(self.training.len() as u64) as usize
    }

    /// `work` says whether more will follow, for which the data stay on the device.
    pub fn with_engine(
        &self,
        backend: Backend,
        executor: Executor,
        work: &mut dyn FnMut(&mut dyn Engine) -> Result<bool>,
    ) -> Result<()> {
        let job = Job { network: &self.network, sets: &self.sets, batch_size: self.batch_size() };
        if backend == Backend::Cpu {
            return work(&mut *cpu::engine(job, executor)?).map(drop);
        }
        Workspace::with(executor, |workspace| {
            let goes_on = work(&mut gpu::GpuEngine::new(workspace, job, &self.options, self.ticket)?)?;
            workspace.keeps_scratch = goes_on;
            Ok(())
        })
    }
}

fn open_checkpoint(sets: &[Examples], options: &Options) -> Result<Option<Checkpoint>> {
    let Some(path) = &options.checkpoint else { return Ok(None) };
    let mut identity = options.identity();
    identity.numbers("whether Validation has data", [sets.len() as f64]);
    let names = ["X", "Y", "the validation inputs", "the validation targets"];
    for (sequences, name) in sets.iter().flat_map(|set| [&set.x, &set.y]).zip(names) {
        let lengths: Vec<u32> =
            (0..sequences.count() as u32).map(|number| sequences.rows(number).len() as u32).collect();
        identity.bytes(name, [sequences.values().bytes(), bytemuck::cast_slice(&lengths)]);
    }
    Checkpoint::new(path, options.checkpoint_interval, "traingru", identity).map(Some)
}

/// The sequences to learn from, and those to validate on.
type Split = (Vec<u32>, Option<(usize, Vec<u32>)>);

fn split(sets: &[Examples], options: &Options) -> Result<Split> {
    let mut training = sets[0].x.numbers()?;
    if let Some(given) = sets.get(1) {
        return Ok((training, Some((1, given.x.numbers()?))));
    } else if options.validation_share == 0.0 {
        return Ok((training, None));
    }
    let (count, share) = (training.len(), options.validation_share);
    let held = ((share * count as f64).round() as usize).max(1);
    if held >= count {
        let expected = format!("a share that leaves some of the {count} sequences to learn from");
        return Err(Status::BadValue.expected("Validation", expected, exact(share)));
    }
    training.shuffle(&mut generator(options.seed, Purpose::Split, 0));
    let mut held = training.split_off(count - held);
    training.sort_unstable();
    held.sort_unstable();
    Ok((training, Some((0, held))))
}

fn check_fits_start(options: &Options, start: &Network) -> Result<()> {
    let own = Options::default().continuing(start.clone());
    let agreements = [
        ("HiddenUnits", options.hidden == own.hidden),
        ("Layers", options.layers == own.layers),
        ("OutputMode", options.mode == own.mode),
        ("ResetGate", options.reset == own.reset),
        ("Task", options.task == own.task),
        ("Precision", options.precision == own.precision),
    ];
    match agreements.iter().find(|(_, agrees)| !agrees) {
        Some((name, _)) => Err(Status::BadValue.expected(name, "that of Network, or left out", "another")),
        None => Ok(()),
    }
}
