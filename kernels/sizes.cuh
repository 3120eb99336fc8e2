// One source for both kinds of build. A specialised build has its sizes as constants, and a generic one
// reads them at run time. Sizes steer only loops and indices, so both give the same bits.
#pragma once

#ifdef SWARMFIT_SPECIALIZED
#define SWARMFIT_SIZE(name, at_run_time) SWARMFIT_##name
#else
#define SWARMFIT_SIZE(name, at_run_time) (at_run_time)
#endif
