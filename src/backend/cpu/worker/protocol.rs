//! The messages between the host and a worker process. tests/layouts.rs checks them.

use bytemuck::{Pod, Zeroable};

use crate::backend::job::Job;

/// Mirrors kernels/user/worker.cpp.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Header {
    pub kind: u32,
    pub model: u32,
    pub body_bytes: u64,
}

pub(super) const LOAD: u32 = 0;
pub(super) const RUN: u32 = 1;

/// Mirrors kernels/user/serve.h.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Request {
    pub job: Job,
    pub first_set_id: u64,
    pub first_group: u32,
    pub end_group: u32,
    pub flushes_each_group: u32,
    pub time_slice: f32,
}

/// Mirrors kernels/user/serve.h.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Record {
    pub kind: u32,
    pub setup_seconds: f32,
    pub fault: u64,
}

pub(super) const SUMMARIES: u32 = 1;
pub(super) const FAULT: u32 = 2;
pub(super) const END: u32 = 3;
