/* Linear shallow water on a staggered grid: the height h is at the centres of the cells, u on their
 * sides along x, and v on their sides along y. Each array has one layer of ghosts, and `columns` is
 * the length of a row of h with them. Work-items count indices of the array that they write. */
#pragma OPENCL FP_CONTRACT OFF

#define RATE 0.25f
#define VISCOSITY 0.03125f

#define AT(array, pitch, dy, dx)                                                                   \
  array[(get_global_id(1) + (dy)) * (pitch) + get_global_id(0) + (dx)]

/* The sum of the differences to the four neighbours. It needs the velocities' ghosts. */
#define SPREAD(array, pitch)                                                                       \
  ((AT(array, pitch, 0, -1) + AT(array, pitch, 0, 1)) +                                            \
   (AT(array, pitch, -1, 0) + AT(array, pitch, 1, 0)) - 4 * AT(array, pitch, 0, 0))

/* (dy, dx) points along the velocity. */
__kernel void accelerate(__global float *next, __global const float *speed, __global const float *h,
                         int columns, int dy, int dx) {
  const int pitch = columns + dx;
  const float slope = AT(h, columns, 0, 0) - AT(h, columns, -dy, -dx);
  AT(next, pitch, 0, 0) = AT(speed, pitch, 0, 0) - RATE * slope + VISCOSITY * SPREAD(speed, pitch);
}

__kernel void flow(__global float *h, __global const float *v, __global const float *u,
                   int columns) {
  AT(h, columns, 0, 0) -= RATE * ((AT(u, columns + 1, 0, 1) - AT(u, columns + 1, 0, 0)) +
                                  (AT(v, columns, 1, 0) - AT(v, columns, 0, 0)));
}
