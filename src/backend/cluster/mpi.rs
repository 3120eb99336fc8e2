//! Messages between ranks, through an Open MPI that is looked up at run time, so that building needs none.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;

use libloading::Library;

use crate::error::{Result, Status};
use crate::memory::try_filled;

/// Open MPI's handles are addresses.
type Handle = *mut c_void;
type Flag = *mut c_int;

const THREAD_SERIALIZED: c_int = 2;
const TAG: c_int = 0;
/// MPI counts in ints.
const PIECE: usize = 1 << 30;

/// The ranks of the job, on a communicator of our own. Its calls must take turns.
pub struct World {
    pub rank: usize,
    pub ranks: usize,
    /// Whether we started MPI, and so must end it.
    pub is_ours: bool,
    communicator: Handle,
    byte: Handle,
    send: unsafe extern "C" fn(*const u8, c_int, Handle, c_int, c_int, Handle) -> c_int,
    receive: unsafe extern "C" fn(*mut u8, c_int, Handle, c_int, c_int, Handle, Handle) -> c_int,
    probe: unsafe extern "C" fn(c_int, c_int, Handle, Flag, Handle) -> c_int,
    finalize: unsafe extern "C" fn() -> c_int,
}

// SAFETY: MPI was asked to let any one thread call at a time, and the handles are not tied to a thread.
unsafe impl Send for World {}

fn check(code: c_int, doing: &str) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(Status::Mpi.error(format!("MPI reported error {code} while {doing}."))) }
}

/// The global scope, with Open MPI in it for good. Its plug-ins need it there, and a program that links it has its
/// own copies of the handles.
fn scope_with_mpi() -> Option<Library> {
    #[cfg(unix)]
    {
        use libloading::os::unix::{Library as Unix, RTLD_GLOBAL, RTLD_NOW};
        let name = if cfg!(target_os = "macos") { "libmpi.40.dylib" } else { "libmpi.so.40" };
        // SAFETY: we trust a library of this name as the user's other MPI programs do.
        std::mem::forget(unsafe { Unix::open(Some(name), RTLD_NOW | RTLD_GLOBAL) }.ok()?);
        Some(Unix::this().into())
    }
    #[cfg(not(unix))]
    None
}

/// # Safety
/// `T` must be the symbol's type.
unsafe fn find<T: Copy>(scope: Option<&Library>, name: &str) -> Result<T> {
    // SAFETY: the caller's promise, and the library is never closed.
    scope.and_then(|scope| unsafe { scope.get::<T>(name) }.ok()).map(|symbol| *symbol).ok_or_else(|| {
        Status::Mpi.error(
            "This process is a rank of an MPI job, but Open MPI 3 or later (libmpi.so.40) was not found. Put it on \
             the library path, or set SWARMFIT_MPI=off to have each rank work alone.",
        )
    })
}

impl World {
    /// Every rank must call this.
    pub fn open() -> Result<Self> {
        type Start = unsafe extern "C" fn(Flag, *mut *mut *mut c_char, c_int, Flag) -> c_int;
        type Ask<T> = unsafe extern "C" fn(Handle, T) -> c_int;
        let (scope, doing) = (scope_with_mpi(), "starting");
        let scope = scope.as_ref();
        let (mut was_started, mut rank, mut ranks, mut communicator) = (0, 0, 0, null_mut());
        // SAFETY: the types are those of Open MPI's mpi.h, and the pointers are to locals.
        unsafe {
            let all: Handle = find(scope, "ompi_mpi_comm_world")?;
            check(find::<unsafe extern "C" fn(Flag) -> c_int>(scope, "MPI_Initialized")?(&mut was_started), doing)?;
            if was_started == 0 {
                let start: Start = find(scope, "MPI_Init_thread")?;
                check(start(null_mut(), null_mut(), THREAD_SERIALIZED, &mut 0), doing)?;
            }
            check(find::<Ask<*mut Handle>>(scope, "MPI_Comm_dup")?(all, &mut communicator), doing)?;
            let errors_return = find(scope, "ompi_mpi_errors_return")?;
            check(find::<Ask<Handle>>(scope, "MPI_Comm_set_errhandler")?(communicator, errors_return), doing)?;
            check(find::<Ask<Flag>>(scope, "MPI_Comm_rank")?(communicator, &mut rank), doing)?;
            check(find::<Ask<Flag>>(scope, "MPI_Comm_size")?(communicator, &mut ranks), doing)?;
            Ok(Self {
                rank: rank as usize,
                ranks: ranks as usize,
                is_ours: was_started == 0,
                communicator,
                byte: find(scope, "ompi_mpi_byte")?,
                send: find(scope, "MPI_Send")?,
                receive: find(scope, "MPI_Recv")?,
                probe: find(scope, "MPI_Iprobe")?,
                finalize: find(scope, "MPI_Finalize")?,
            })
        }
    }

    /// Without a body it is small enough that it does not wait for the receiver.
    pub fn send(&self, to: usize, kind: u64, body: &[u8]) -> Result<()> {
        let head = [kind, body.len() as u64];
        for piece in std::iter::once(bytemuck::cast_slice(&head)).chain(body.chunks(PIECE)) {
            let (start, length) = (piece.as_ptr(), piece.len() as c_int);
            // SAFETY: the piece has that length.
            let code = unsafe { (self.send)(start, length, self.byte, to as c_int, TAG, self.communicator) };
            check(code, "sending")?;
        }
        Ok(())
    }

    pub fn has_message(&self, from: usize) -> Result<bool> {
        let mut flag = 0;
        // SAFETY: the pointer is to a local, and a null status is ignored.
        check(unsafe { (self.probe)(from as c_int, TAG, self.communicator, &mut flag, null_mut()) }, "listening")?;
        Ok(flag != 0)
    }

    /// A message's kind and body. It spins until there is one.
    pub fn receive(&self, from: usize) -> Result<(u64, Vec<u8>)> {
        let fill = |piece: &mut [u8]| {
            let (start, length, from) = (piece.as_mut_ptr(), piece.len() as c_int, from as c_int);
            // SAFETY: the piece has that length, and a null status is ignored.
            let code = unsafe { (self.receive)(start, length, self.byte, from, TAG, self.communicator, null_mut()) };
            check(code, "receiving")
        };
        let mut head = [0u64; 2];
        fill(bytemuck::cast_slice_mut(&mut head))?;
        let mut body = try_filled(0, head[1] as usize)?;
        body.chunks_mut(PIECE).try_for_each(fill)?;
        Ok((head[0], body))
    }

    /// Every rank must call this.
    pub fn close(self) -> Result<()> {
        // SAFETY: no call follows, since this consumes the world.
        if self.is_ours { check(unsafe { (self.finalize)() }, "ending") } else { Ok(()) }
    }
}
