/* Marks a function whose loops the compiler should also build for wider vector units. */
#ifndef SWHY_VECTOR_H
#define SWHY_VECTOR_H

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

#endif
