// A gene is transcribed, its mRNA is translated, and both products decay. Gillespie's direct method.
// Parameters: transcription, mRNA decay, translation, protein decay. Channels: mRNA, protein.
__device__ void model(const real* p, Input input, Rng& rng, Output& out) {
  int mrna = 0, protein = 0;
  real time = out.time(0);
  for (;;) {
    // Running sums of the four reactions' rates.
    real transcribe = p[0], decay = transcribe + p[1] * mrna, translate = decay + p[2] * mrna;
    real total = translate + p[3] * protein;
    time += rng.exponential(total);
    out.record_until(time, 0, mrna);
    if (!out.record_until(time, 1, protein)) return;  // no outputs are left
    real pick = total * rng.uniform();
    if (pick < transcribe) mrna++;
    else if (pick < decay) mrna--;
    else if (pick < translate) protein++;
    else protein--;
  }
}
