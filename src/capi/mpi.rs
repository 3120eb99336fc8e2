//! Sharing batches among the ranks of an MPI job.

use super::boundary::{borrow_mut, guarded};
use crate::backend::cluster::Cluster;
use crate::error::Status;
use crate::model::join_ranks;

/// Under mpirun, every rank calls this first, before it starts threads. Rank 0 returns at once, and from then on
/// shares out each batch. The others simulate for it, return only when it leaves or exits, and should then end.
/// Elsewhere the process is rank 0, alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_mpi_join(rank: *mut u64) -> Status {
    guarded(|| {
        // SAFETY: the header's rules.
        let rank = unsafe { borrow_mut(rank, "rank") }?;
        *rank = join_ranks()?.rank as u64;
        Ok(())
    })
}

/// Lets the other ranks go, once no batch is running. Only a program that starts MPI itself must call this, before
/// MPI_Finalize.
#[unsafe(no_mangle)]
pub extern "C" fn swarmfit_mpi_leave() -> Status {
    guarded(|| Cluster::get().leave())
}
