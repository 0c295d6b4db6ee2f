/* threads.h on Windows. */
#include "system/threads.h"

#ifdef _WIN32
#include <process.h>
#include <windows.h>

_Static_assert(sizeof(SRWLOCK) <= sizeof(clmvi_mutex), "room for a lock");
_Static_assert(sizeof(CRITICAL_SECTION) <= sizeof(clmvi_reentrant), "room for a section");
_Static_assert(sizeof(CONDITION_VARIABLE) <= sizeof(clmvi_condition), "room for a condition");

void clmvi_mutex_init(clmvi_mutex *self) { InitializeSRWLock((SRWLOCK *)self); }
void clmvi_mutex_destroy(clmvi_mutex *self) { (void)self; }
void clmvi_mutex_lock(clmvi_mutex *self) { AcquireSRWLockExclusive((SRWLOCK *)self); }
void clmvi_mutex_unlock(clmvi_mutex *self) { ReleaseSRWLockExclusive((SRWLOCK *)self); }
bool clmvi_mutex_try(clmvi_mutex *self) { return TryAcquireSRWLockExclusive((SRWLOCK *)self); }

static CRITICAL_SECTION *section(clmvi_reentrant *self) { return (CRITICAL_SECTION *)self; }

void clmvi_reentrant_init(clmvi_reentrant *self) { InitializeCriticalSection(section(self)); }
void clmvi_reentrant_destroy(clmvi_reentrant *self) { DeleteCriticalSection(section(self)); }
void clmvi_reentrant_lock(clmvi_reentrant *self) { EnterCriticalSection(section(self)); }
void clmvi_reentrant_unlock(clmvi_reentrant *self) { LeaveCriticalSection(section(self)); }

static CONDITION_VARIABLE *variable(clmvi_condition *self) { return (CONDITION_VARIABLE *)self; }

void clmvi_condition_init(clmvi_condition *self) { InitializeConditionVariable(variable(self)); }
void clmvi_condition_destroy(clmvi_condition *self) { (void)self; }
void clmvi_condition_signal(clmvi_condition *self) { WakeConditionVariable(variable(self)); }
void clmvi_condition_broadcast(clmvi_condition *self) { WakeAllConditionVariable(variable(self)); }

void clmvi_condition_wait(clmvi_condition *self, clmvi_mutex *held) {
  SleepConditionVariableSRW(variable(self), (SRWLOCK *)held, INFINITE, 0);
}

static unsigned __stdcall enter(void *thread) {
  const clmvi_thread *self = thread;
  self->body(self->argument);
  return 0;
}

bool clmvi_thread_start(clmvi_thread *self, clmvi_thread_body *body, void *argument) {
  self->body = body;
  self->argument = argument;
  self->native = (HANDLE)_beginthreadex(NULL, CLMVI_STACK_BYTES, enter, self,
                                        STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
  return self->native != NULL;
}

/* Windows handles signals on threads of its own. */
bool clmvi_thread_start_in_background(clmvi_thread *self, clmvi_thread_body *body, void *argument) {
  return clmvi_thread_start(self, body, argument);
}

void clmvi_thread_join(clmvi_thread *self) {
  WaitForSingleObject(self->native, INFINITE);
  CloseHandle(self->native);
}

void clmvi_yield(void) { SwitchToThread(); }

clmvi_cores clmvi_cores_of_process(void) {
  clmvi_cores cores = {.online = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)};
  DWORD_PTR of_process = 0;
  DWORD_PTR of_machine = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &of_process, &of_machine);
  for (; of_process != 0; of_process &= of_process - 1)
    cores.allowed++;
  /* A process that spans several groups of 64 cores has no mask. */
  if (cores.allowed == 0)
    cores.allowed = cores.online;
  return cores;
}

void clmvi_cores_use(const clmvi_cores *cores) { (void)cores; }
#endif
