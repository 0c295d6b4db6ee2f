/* The clock for intervals. */
#ifndef CLMVI_SYSTEM_CLOCK_H
#define CLMVI_SYSTEM_CLOCK_H

/* Seconds since some moment. It never goes back. */
double clmvi_now(void);

#endif
