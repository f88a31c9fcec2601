// Wine 8 lacks bcryptprimitives.dll, from which Rust's library imports this one function.
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T length) {
  return RtlGenRandom(bytes, length);
}
