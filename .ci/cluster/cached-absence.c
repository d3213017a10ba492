// For LD_PRELOAD: mimics an NFS client that has cached the absence of a file. Once opening the file
// named $CACHED_FILE has failed, it goes on failing until the folder $CACHED_FOLDER is listed.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool is_known_absent;

int open64(const char *path, int flags, ...) {
    int (*real)(const char *, int, ...) = dlsym(RTLD_NEXT, "open64");
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    if (strcmp(path, getenv("CACHED_FILE")) != 0) return real(path, flags, mode);
    if (is_known_absent) {
        errno = ENOENT;
        return -1;
    }
    int file = real(path, flags, mode);
    is_known_absent = file < 0;
    return file;
}

DIR *opendir(const char *path) {
    DIR *(*real)(const char *) = dlsym(RTLD_NEXT, "opendir");
    if (strcmp(path, getenv("CACHED_FOLDER")) == 0) is_known_absent = 0;
    return real(path);
}
