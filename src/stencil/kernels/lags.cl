/* In a stream along z, each level makes a plane that lies behind the one of the level before. */

/* By how many planes the first so many phases of a step lag together. */
CLMV_TABLE(int, clmv_lag_in_step, (int phases), CLMV_LAGS, phases)

/* The same for any number of levels. */
CLMV_INLINE int clmv_lag(int levels) {
  const int steps = levels / CLMV_PHASES * clmv_lag_in_step(CLMV_PHASES);
  return CLMV_PHASES > 1 ? steps + clmv_lag_in_step(levels % CLMV_PHASES) : steps;
}
