// What a worker process does for the model that it has loaded.
#pragma once

namespace swarmfit {

struct Services {
  // The model's times, input and data. They cannot be written.
  const char* constants;
  // Memory on a 16-byte boundary. It keeps its contents from one task to the next, or else starts with zeros.
  char* (*scratch)(unsigned long long bytes);
  // A buffer on a 16-byte boundary for the next part of the reply. Earlier parts may be sent first.
  char* (*reply)(unsigned long long bytes);
  // Sends the parts so far.
  void (*flush)();
  // A steady clock.
  double (*seconds)();
};

}  // namespace swarmfit
