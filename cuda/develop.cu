// Turns a band of the histogram into pixels, around the generated `expose_bin` and `tone_cell`.
// `src/render/darkroom.rs` gives the steps and the order of every sum. All rows are numbered as in the whole grid.
// One part is compiled at a time: the one whose name is defined.

struct alignas(8) Kernel { u32 start, radius; };

struct Band {
  const u64 *histogram;  // the row `window_top` of the pass
  const Kernel *kernels;
  const float *weights, *across, *down, *pool;
  const Quad *expose, *tone;
  float4 *exposed, *cells, *filtered;
  u16 *choices;  // each source's kernel plus one, or 0 if it was not hit
  u32 *reaches;  // for each tile of sources, its widest kernel's radius plus one
  unsigned char *pixels;
  int columns, grid_rows, window_top;
  int source_top, source_rows, cell_top, cell_rows, pixel_rows, width;
  int supersample, offset, taps, neighbourhood, reach;
  int estimates, is_first_pass, early_clip, channels, sample_bytes;
};

INLINE void add_scaled(float4 &sum, float weight, float4 cell) {
  sum = make_float4(fma(weight, cell.x, sum.x), fma(weight, cell.y, sum.y), fma(weight, cell.z, sum.z), fma(weight, cell.w, sum.w));
}

#if CLIP || FILTER
INLINE float4 toned(const Band &band, float4 cell) {
  float4 result;
  tone_cell(&cell.x, &result.x, band.tone, nullptr, band.pool);
  return result;
}
#endif

// Every kernel here is launched as a flat run of threads. This gives the thread's column and row, if it has one.
INLINE bool locate(int columns, int rows, int &x, int &y) {
  const u32 thread = blockIdx.x * blockDim.x + threadIdx.x;
  x = thread % columns, y = thread / columns;
  return y < rows;
}

INLINE int tiles_across(const Band &band) { return (band.columns + TILE_WIDTH - 1) / TILE_WIDTH; }

#if EXPOSE
KERNEL(256) expose(const Band band) {
  int x, y;
  if (!locate(band.columns, band.source_rows, x, y)) return;
  const int row = band.source_top + y, at = y * band.columns + x, near = band.neighbourhood;
  auto bin = [&](int row, int x) { return band.histogram + 4 * ((size_t)(row - band.window_top) * band.columns + x); };
  const ulonglong2 red_green = *(const ulonglong2 *)bin(row, x), blue_alpha = *(const ulonglong2 *)(bin(row, x) + 2);
  if (band.estimates && blue_alpha.y == 0) return (void)(band.choices[at] = 0);

  u64 around = 0;
  for (int j = max(row - near, 0); j <= min(row + near, band.grid_rows - 1); j++)
    for (int i = max(x - near, 0); i <= min(x + near, band.columns - 1); i++) around += bin(j, i)[3];
  const float in[] = {(float)red_green.x, (float)red_green.y, (float)blue_alpha.x, (float)blue_alpha.y, (float)around};
  float out[5];
  expose_bin(in, out, band.expose, nullptr, nullptr);
  const float4 cell = make_float4(out[0], out[1], out[2], out[3]);
  if (band.estimates) {
    band.exposed[at] = cell;
    band.choices[at] = bits(out[4]) + 1;
    u32 *reach = band.reaches + y / TILE_HEIGHT * tiles_across(band) + x / TILE_WIDTH;
    const u32 own = band.kernels[bits(out[4])].radius + 1;
    if (own > *reach) atomicMax(reach, own);
  } else {
    float4 sum = band.is_first_pass ? make_float4(0, 0, 0, 0) : band.cells[at];
    add_scaled(sum, 1, cell);
    band.cells[at] = sum;
  }
}
#endif

#if SPREAD
// A warp sums a tile of cells. It looks for sources 32 at a time, and takes those that reach the tile in order.
KERNEL(256) spread(const Band band) {
  const int LANE_ROWS = 32 / TILE_WIDTH, CELLS = TILE_HEIGHT / LANE_ROWS;
  const int lane = threadIdx.x % 32, tile = (blockIdx.x * blockDim.x + threadIdx.x) / 32, across = tiles_across(band);
  const int left = tile % across * TILE_WIDTH, right = left + TILE_WIDTH - 1, first_row = tile / across * TILE_HEIGHT;
  if (first_row >= band.cell_rows) return;
  // From here on, rows count from the first source.
  const int shift = band.cell_top - band.source_top, top = first_row + shift, bottom = top + TILE_HEIGHT - 1;
  auto distance = [&](int x0, int x1, int y0, int y1) { return max(max(x0 - right, left - x1), max(y0 - bottom, top - y1)); };

  const int i0 = max(left - band.reach, 0) / TILE_WIDTH, i1 = min(right + band.reach, band.columns - 1) / TILE_WIDTH;
  const int j0 = max(top - band.reach, 0) / TILE_HEIGHT, j1 = min(bottom + band.reach, band.source_rows - 1) / TILE_HEIGHT;
  int reach = -1;
  for (int n = lane; n < (i1 - i0 + 1) * (j1 - j0 + 1); n += 32) {
    const int i = i0 + n % (i1 - i0 + 1), j = j0 + n / (i1 - i0 + 1), radius = (int)band.reaches[j * across + i] - 1;
    const int gap = distance(i * TILE_WIDTH, (i + 1) * TILE_WIDTH - 1, j * TILE_HEIGHT, (j + 1) * TILE_HEIGHT - 1);
    if (radius >= gap) reach = max(reach, radius);
  }
  for (int step = 16; step; step /= 2) reach = max(reach, __shfl_xor_sync(WARP, reach, step));

  const int x = left + lane % TILE_WIDTH, y = top + lane / TILE_WIDTH;
  auto cell = [&](int c) { return x < band.columns && y + c * LANE_ROWS - shift < band.cell_rows; };
  float4 sums[CELLS], *const cells = band.cells + (y - shift) * band.columns + x;
#pragma unroll
  for (int c = 0; c < CELLS; c++)
    sums[c] = band.is_first_pass || !cell(c) ? make_float4(0, 0, 0, 0) : cells[c * LANE_ROWS * band.columns];

  __shared__ float4 found_cells[8][32];
  __shared__ int4 found_places[8][32];
  float4 *const found_cell = found_cells[threadIdx.x / 32];
  int4 *const found_place = found_places[threadIdx.x / 32];
  const int x0 = max(left - reach, 0), span = min(right + reach, band.columns - 1) - x0 + 1;
  const int y0 = max(top - reach, 0), y1 = min(bottom + reach, band.source_rows - 1);
  const int candidates = reach < 0 ? 0 : span * (y1 - y0 + 1), step_x = 32 % max(span, 1), step_y = 32 / max(span, 1);
  int i = lane % max(span, 1), j = y0 + lane / max(span, 1);
  for (int n = 0; n < candidates; n += 32) {
    const int at = j * band.columns + x0 + i, choice = j <= y1 ? band.choices[at] : 0;
    const Kernel kernel = band.kernels[max(choice - 1, 0)];
    const int radius = kernel.radius;
    const bool arrives = choice && distance(x0 + i, x0 + i, j, j) <= radius;
    const u32 found = __ballot_sync(WARP, arrives);
    if (arrives) {
      const int rank = __popc(found & ((1u << lane) - 1));
      found_cell[rank] = band.exposed[at];
      found_place[rank] = make_int4(x0 + i - radius, j - radius, 2 * radius + 1, kernel.start);
    }
    __syncwarp();
#pragma unroll 2
    for (int source = 0; source < __popc(found); source++) {
      const int4 place = found_place[source];
      const float4 value = found_cell[source];
      const u32 side = place.z, column = x - place.x, row = y - place.y, first = place.w + row * side + column;
#pragma unroll
      for (int c = 0; c < CELLS; c++)
        if (column < side && row + c * LANE_ROWS < side) add_scaled(sums[c], __ldg(band.weights + (first + c * LANE_ROWS * side)), value);
    }
    __syncwarp();
    i += step_x, j += step_y;
    if (i >= span) i -= span, j++;
  }
#pragma unroll
  for (int c = 0; c < CELLS; c++)
    if (cell(c)) cells[c * LANE_ROWS * band.columns] = sums[c];
}
#endif

#if CLIP
KERNEL(256) clip_early(const Band band) {
  int x, y;
  if (locate(band.columns, band.cell_rows, x, y)) band.cells[y * band.columns + x] = toned(band, band.cells[y * band.columns + x]);
}
#endif

#if FILTER
KERNEL(256) filter_across(const Band band) {
  int x, y;
  if (!locate(band.width, band.cell_rows, x, y)) return;
  const float4 *cells = band.cells + y * band.columns + band.offset + x * band.supersample;
  float4 sum = make_float4(0, 0, 0, 0);
  for (int tap = 0; tap < band.taps; tap++) add_scaled(sum, band.across[tap], cells[tap]);
  band.filtered[y * band.width + x] = sum;
}

KERNEL(256) finish(const Band band) {
  int x, y;
  if (!locate(band.width, band.pixel_rows, x, y)) return;
  float4 sum = make_float4(0, 0, 0, 0);
  for (int tap = 0; tap < band.taps; tap++) add_scaled(sum, band.down[tap], band.filtered[(y * band.supersample + tap) * band.width + x]);
  if (!band.early_clip) sum = toned(band, sum);
#pragma unroll
  for (int c = 0; c < 4; c++) {
    if (c == band.channels) break;
    const float value = (&sum.x)[c], level = value > 0 ? value : 0;
    const size_t at = ((size_t)y * band.width + x) * band.channels + c;
    if (band.sample_bytes == 1) band.pixels[at] = min(floor_int(level), 255);
    if (band.sample_bytes == 2) ((u16 *)band.pixels)[at] = __byte_perm(min(floor_int(level * 257), 65535), 0, 1);
    if (band.sample_bytes == 4) ((float *)band.pixels)[at] = level;
  }
}
#endif
