/* The 7-point update by hand, on a cube with one layer of ghosts. */
#pragma OPENCL FP_CONTRACT OFF

__kernel void heat(__global float *restrict next, __global const float *restrict u) {
  const int row = (int)get_global_size(0) + 2;
  const int plane = row * ((int)get_global_size(1) + 2);
  const int i = ((int)get_global_id(2) + 1) * plane + ((int)get_global_id(1) + 1) * row +
                (int)get_global_id(0) + 1;
  next[i] = 0.4f * u[i] +
            0.1f * (u[i - plane] + u[i + plane] + u[i - row] + u[i + row] + u[i - 1] + u[i + 1]);
}
