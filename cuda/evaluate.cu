// Runs the generated `formula` once for each lane: the twin of `Program::evaluate`, for checking the GPU's arithmetic.

struct Lanes {
  const real *input;
  real *output;
  const Quad *known;
  const real *pool;
  u32 count;
};

KERNEL(128) evaluate(const Lanes lanes) {
  const u32 lane = blockIdx.x * blockDim.x + threadIdx.x;
  if (lane >= lanes.count) return;
  real in[INPUTS], out[OUTPUTS] = {};
  for (int plane = 0; plane < INPUTS; plane++) in[plane] = lanes.input[plane * lanes.count + lane];
  formula(in, out, lanes.known, nullptr, lanes.pool);
  for (int plane = 0; plane < OUTPUTS; plane++) lanes.output[plane * lanes.count + lane] = out[plane];
}
