/* The element is a UNIT, or a struct of PARTS of them. */
#include "parameters.h"

#if PARTS
typedef struct element {
  UNIT parts[PARTS];
} element;
#else
typedef UNIT element;
#endif

/* The tests prove with this that a race is noticed. */
#ifdef PLANT_RACE
#define CALL(call) CLMV_NO_BARRIER(call)
#else
#define CALL(call) call
#endif

#define AT(space, bytes, offset) ((space element *)((bytes) + (offset)))

/* These do not use the header, which is under test. */
#define ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))
#define ITEM                                                                                       \
  (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define GROUP                                                                                      \
  (get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)))

/* Backwards, so that a work-item touches what the header gives to others. */
#define SHARE(i, count) for (int i = (int)(count) - 1 - (int)ITEM; i >= 0; i -= (int)ITEMS)
