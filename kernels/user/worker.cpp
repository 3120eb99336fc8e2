// The process in which users' models run on the CPU, so that a crash or an endless loop cannot harm the host.
//
// It loads models as shared libraries, and passes the host's tasks to them. src/backend/cpu/worker/process.rs is the
// other end. Its one argument is the host's process id.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "user/services.h"

namespace {

typedef unsigned long long u64;
typedef void (*Serve)(const char* task, const swarmfit::Services&);

// The same on every system, so that the depth at which a recursion fails does not follow the user's settings.
constexpr u64 STACK_BYTES = 8 << 20;
// Mirrors MAX_MODELS in process.rs.
constexpr u64 MAX_MODELS = 1024;
// A reply is sent in pieces of about this size, which stay in the processor's cache.
constexpr u64 REPLY_BYTES = 128 << 10;

// Mirrors Header in protocol.rs. A body follows: two paths that each end in a NUL, or a task.
struct Header {
  enum : unsigned { LOAD, RUN } kind;
  unsigned model;
  u64 body_bytes;
};

struct Model {
  Serve serve;
  const char* constants;
};

void serve_the_host();

#ifdef _WIN32
// Standard output is left for the models' printf.
constexpr int FROM_HOST = 0, TO_HOST = 2;

double seconds() {
  LARGE_INTEGER now, frequency;
  QueryPerformanceCounter(&now);
  QueryPerformanceFrequency(&frequency);
  return (double)now.QuadPart / frequency.QuadPart;
}

// Returns why the model cannot be loaded, or null.
const char* load(const char* library_path, const char* constants_path, Model& model) {
  static wchar_t path[32768];
  static char reason[64];
  MultiByteToWideChar(CP_UTF8, 0, library_path, -1, path, 32768);
  if (HMODULE library = LoadLibraryW(path)) {
    model.serve = (Serve)(void*)GetProcAddress(library, "swarmfit_serve");
    MultiByteToWideChar(CP_UTF8, 0, constants_path, -1, path, 32768);
    HANDLE file = CreateFileW(path, GENERIC_READ, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr);
    HANDLE mapping = CreateFileMappingW(file, nullptr, PAGE_READONLY, 0, 0, nullptr);
    model.constants = (const char*)MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
    if (model.serve && model.constants) return nullptr;
  }
  snprintf(reason, sizeof reason, "Windows reported error %lu", GetLastError());
  return reason;
}

DWORD WINAPI on_model_thread(void*) { return serve_the_host(), 0; }

// Returns when the host has ended.
void run(long host) {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  _setmode(FROM_HOST, _O_BINARY);
  _setmode(TO_HOST, _O_BINARY);
  HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, host);
  if (CreateThread(nullptr, STACK_BYTES, on_model_thread, nullptr, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr)) {
    WaitForSingleObject(process, INFINITE);
  }
}
#else
// One socket carries both directions.
constexpr int FROM_HOST = 0, TO_HOST = 0;

double seconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

// Returns why the model cannot be loaded, or null.
const char* load(const char* library_path, const char* constants_path, Model& model) {
  void* library = dlopen(library_path, RTLD_NOW);
  if (!library || !(model.serve = (Serve)dlsym(library, "swarmfit_serve"))) return dlerror();
  int file = open(constants_path, O_RDONLY);
  void* constants = mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ, MAP_SHARED, file, 0);
  close(file);
  model.constants = (const char*)constants;
  return constants == MAP_FAILED ? "its constants could not be mapped into memory" : nullptr;
}

// A pipe of the host's would not reach its end while a worker held it open.
void close_inherited_files() {
  DIR* files = opendir("/dev/fd");
  if (!files) return;
  while (dirent* entry = readdir(files)) {
    int file = atoi(entry->d_name);
    if (file > 2 && file != dirfd(files)) close(file);
  }
  closedir(files);
}

void* on_model_thread(void*) { return serve_the_host(), nullptr; }

// Returns when the host has ended.
void run(long host) {
  close_inherited_files();
  // A fit may meet thousands of crashes, and none should leave a core dump.
  rlimit none = {0, 0};
  setrlimit(RLIMIT_CORE, &none);
#ifdef __linux__
  prctl(PR_SET_DUMPABLE, 0);
#endif
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_BYTES);
  // Wider than the largest frame that compiles, so that no overflow can step over it.
  pthread_attr_setguardsize(&attributes, 1 << 20);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, on_model_thread, nullptr)) return;
  // The socket cannot tell: a busy model does not read it, and the host's forked children keep it open.
  while (getppid() == host) usleep(100000);
}
#endif

// Grows as needed, and then loses its contents.
struct Buffer {
  char* start;
  u64 capacity;

  char* reserve(u64 bytes) {
    if (bytes > capacity) {
      free(start);
      if (!(start = (char*)calloc(capacity = bytes, 1))) _exit(1);
    }
    return start;
  }
};

Buffer body, scratch, replies;
u64 unsent_bytes;
Model models[MAX_MODELS];

// Ends the process when the host has closed its end.
void receive(void* to, u64 bytes) {
  for (long long count; bytes; to = (char*)to + count, bytes -= count) {
    if ((count = read(FROM_HOST, to, bytes)) <= 0) _exit(0);
  }
}

void flush() {
  const char* from = replies.start;
  for (long long count; unsent_bytes; from += count, unsent_bytes -= count) {
    if ((count = write(TO_HOST, from, unsent_bytes)) <= 0) _exit(0);
  }
}

char* reply(u64 bytes) {
  if (unsent_bytes + bytes > REPLY_BYTES) flush();
  char* part = replies.reserve(bytes > REPLY_BYTES ? bytes : REPLY_BYTES) + unsent_bytes;
  unsent_bytes += bytes;
  return part;
}

char* reserve_scratch(u64 bytes) { return scratch.reserve(bytes); }

void serve_the_host() {
  for (;;) {
    Header header;
    receive(&header, sizeof header);
    receive(body.reserve(header.body_bytes), header.body_bytes);
    Model& model = models[header.model];
    if (header.kind == Header::LOAD) {
      // The reply is a line, which is empty on success.
      const char* reason = load(body.start, body.start + strlen(body.start) + 1, model);
      if (reason) memcpy(reply(strlen(reason)), reason, strlen(reason));
      *reply(1) = '\n';
    } else {
      model.serve(body.start, swarmfit::Services{model.constants, reserve_scratch, reply, flush, seconds});
      fflush(stdout);
    }
    flush();
  }
}

}  // namespace

int main(int count, char** arguments) {
  if (count == 2) run(atol(arguments[1]));
  _exit(0);
}
