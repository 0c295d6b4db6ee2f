/* What compiled code and its loader expect of Microsoft's C library, and Wine's lacks. */
#include <windows.h>

int _fltused;

/* The linker sorts the thread-local variables between these two, and tells the loader of them. */
__attribute__((section(".tls"))) static char first;
__attribute__((section(".tls$ZZZ"))) static char last;
ULONG _tls_index;
const IMAGE_TLS_DIRECTORY _tls_used = {(ULONG_PTR)&first, (ULONG_PTR)&last, (ULONG_PTR)&_tls_index};

BOOL WINAPI _DllMainCRTStartup(HINSTANCE library, DWORD reason, void *reserved) { return TRUE; }
