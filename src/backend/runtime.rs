//! The state that lives across calls, as one object that belongs to one process.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::abandon::Abandoned;
use super::buffer_pool::BufferPool;
use super::cluster::Cluster;
use super::cpu::{HostBuilds, Pool, Worker};
use super::gpu::{Gpu, GpuDescription};
use super::{Backend, ContextSlot, Device, Launch};
use crate::error::{Result, Status};

/// `None` until first wanted. An error is kept, so that `'auto'` does not search at every call.
type GpuSlot = Mutex<Option<Result<Gpu>>>;

pub struct Runtime {
    process: u32,
    pool: Mutex<Option<Arc<Pool>>>,
    host_builds: Mutex<HostBuilds>,
    idle_workers: Mutex<Vec<Worker>>,
    buffer_pool: Mutex<BufferPool>,
    gpus: Mutex<BTreeMap<ContextSlot, Arc<GpuSlot>>>,
    /// The seconds that the GPU would have saved, had it been open.
    forgone: Mutex<f64>,
    abandoned: Mutex<Abandoned>,
    cluster: Cluster,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Runtime {
    /// This process's state. A forked child has none of its parent's threads, may have inherited
    /// held locks and cannot use its CUDA context, so it leaves that state alone and starts anew.
    pub fn get() -> &'static Self {
        static CURRENT: AtomicPtr<Runtime> = AtomicPtr::new(std::ptr::null_mut());
        let process = std::process::id();
        loop {
            let current = CURRENT.load(Ordering::Acquire);
            // SAFETY: only leaked boxes are stored, and none is ever freed.
            if let Some(runtime) = unsafe { current.as_ref() }.filter(|runtime| runtime.process == process) {
                return runtime;
            }
            let fresh = Box::into_raw(Box::new(Self {
                process,
                pool: Mutex::new(None),
                host_builds: Mutex::default(),
                idle_workers: Mutex::default(),
                buffer_pool: Mutex::default(),
                gpus: Mutex::default(),
                forgone: Mutex::new(0.0),
                abandoned: Mutex::default(),
                cluster: Cluster::default(),
            }));
            // If another thread wins, the next pass returns its state.
            if CURRENT.compare_exchange(current, fresh, Ordering::AcqRel, Ordering::Acquire).is_err() {
                // SAFETY: the box was never stored.
                drop(unsafe { Box::from_raw(fresh) });
            }
        }
    }

    /// A pool of at least `threads` threads.
    pub fn pool(&self, threads: usize) -> Result<Arc<Pool>> {
        let mut slot = lock(&self.pool);
        match &*slot {
            Some(pool) if pool.threads() >= threads => Ok(pool.clone()),
            _ => Ok(slot.insert(Arc::new(Pool::new(threads)?)).clone()),
        }
    }

    /// Users' models as the CPU runs them.
    pub fn host_builds(&self) -> MutexGuard<'_, HostBuilds> {
        lock(&self.host_builds)
    }

    pub(super) fn idle_workers(&self) -> &Mutex<Vec<Worker>> {
        &self.idle_workers
    }

    pub fn buffer_pool(&self) -> MutexGuard<'_, BufferPool> {
        lock(&self.buffer_pool)
    }

    pub(super) fn abandoned(&self) -> MutexGuard<'_, Abandoned> {
        lock(&self.abandoned)
    }

    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    fn gpu_at(&self, seat: ContextSlot) -> Arc<GpuSlot> {
        lock(&self.gpus).entry(seat).or_default().clone()
    }

    /// On the first GPU.
    pub fn with_gpu<T>(&self, work: impl FnOnce(&mut Gpu) -> Result<T>) -> Result<T> {
        self.with_gpu_at(ContextSlot::default(), work)
    }

    /// Runs `work` with that CUDA context current. Calls from several threads take turns at a seat.
    pub fn with_gpu_at<T>(&self, seat: ContextSlot, work: impl FnOnce(&mut Gpu) -> Result<T>) -> Result<T> {
        let slot = self.gpu_at(seat);
        let mut slot = lock(&slot);
        let gpu = slot.get_or_insert_with(|| Gpu::open(seat.card)).as_mut().map_err(|error| error.clone())?;
        let outcome = gpu.enter(work);
        match &outcome {
            Err(error) if gpu.is_lost() => *slot = Some(Err(error.clone())),
            _ => {}
        }
        outcome
    }

    /// For the first GPU.
    pub fn resolve(&self, device: Device) -> Result<Backend> {
        self.resolve_at(ContextSlot::default(), device)
    }

    /// Opens all the GPUs that the launch is to use.
    pub fn resolve_launch(&self, launch: &Launch) -> Result<Backend> {
        let device = if launch.gpus.are_named() { Device::Gpu } else { launch.device };
        let backend = self.resolve_at(launch.gpus.first(), device)?;
        if backend == Backend::Gpu {
            launch.gpus.slots()?[1..].iter().try_for_each(|&seat| self.resolve_at(seat, Device::Gpu).map(drop))?;
        }
        Ok(backend)
    }

    fn resolve_at(&self, seat: ContextSlot, device: Device) -> Result<Backend> {
        if device == Device::Cpu {
            return Ok(Backend::Cpu);
        }
        let slot = self.gpu_at(seat);
        let mut slot = lock(&slot);
        // Another program may have given its memory back, so a direct request tries again.
        slot.take_if(|gpu| device == Device::Gpu && gpu.as_ref().is_err_and(|error| error.status == Status::GpuMemory));
        let gpu = slot.get_or_insert_with(|| Gpu::open(seat.card)).as_mut().map_err(|error| error.clone());
        match gpu.and_then(Gpu::check_idle) {
            Ok(()) => Ok(Backend::Gpu),
            Err(_) if device == Device::Auto => Ok(Backend::Cpu),
            Err(error) => Err(error),
        }
    }

    /// The GPU if it is usable, for work that it would shorten by `saving` seconds. Opening it takes a while, so it
    /// stays shut until such savings add up to that.
    pub fn gpu_worth_opening(&self, saving: f64) -> Option<GpuDescription> {
        const SECONDS_TO_OPEN: f64 = 0.5;
        let slot = self.gpu_at(ContextSlot::default());
        let (mut slot, mut forgone) = (lock(&slot), lock(&self.forgone));
        if slot.is_none() {
            *forgone += saving.max(0.0);
            if *forgone < SECONDS_TO_OPEN {
                return None;
            }
            *forgone = 0.0;
        }
        let gpu = slot.get_or_insert_with(|| Gpu::open(0)).as_mut().ok()?;
        gpu.check_idle().ok().map(|()| gpu.description().clone())
    }

    /// Frees the GPUs and spare memory, and ends the threads and the worker processes. The next call starts them again.
    pub fn release(&self) {
        let abandoned = std::mem::take(&mut *self.abandoned());
        abandoned.wait();
        let slots: Vec<_> = lock(&self.gpus).values().cloned().collect();
        slots.iter().for_each(|slot| drop(lock(slot).take()));
        lock(&self.pool).take();
        *self.host_builds() = HostBuilds::default();
        lock(&self.idle_workers).clear();
        *self.buffer_pool() = BufferPool::default();
    }
}
