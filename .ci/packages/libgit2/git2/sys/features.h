// What libgit2's CMake would find on our four targets, less TLS, SSH and iconv.
#pragma once

#define GIT_THREADS 1
#define GIT_ARCH_64 1
#define GIT_USE_NSEC 1
#define GIT_USE_FUTIMENS 1
#define GIT_REGEX_REGCOMP
#define GIT_SHA1_COLLISIONDETECT 1
#define GIT_SHA256_BUILTIN 1

#ifdef __APPLE__
#define GIT_USE_STAT_MTIMESPEC 1
#define GIT_QSORT_R_BSD
#else
#define GIT_USE_STAT_MTIM 1
#define GIT_QSORT_R_GNU
#endif
