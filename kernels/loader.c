#include "config.h"

#include "loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"

const char *const smm_toolkit_parts[] = {CUDA_PARTS};

static void *open_in_toolkit(const char *toolkit, const char *soname)
{
    static const char *const folders[] = {"lib64", "lib"};
    void *library = NULL;
    for (const char *const *part = smm_toolkit_parts; *part; part++)
        for (size_t i = 0; !library && i < sizeof folders / sizeof *folders; i++) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s/%s/%s/%s", toolkit, *part, folders[i], soname);
            library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        }
    return library;
}

static void *open_library(const char *soname)
{
    void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    if (library)
        return library;
    smm_fail(GPUSMM_NO_DEVICE, "%s", dlerror());
    library = open_in_toolkit(CUDA_HOME, soname);
    const char *named = secure_getenv("CUDA_HOME");
    return library || !named || !*named ? library : open_in_toolkit(named, soname);
}

bool smm_load_calls(const char *soname, const char *const *names, void *calls)
{
    void *library = open_library(soname);
    if (!library)
        return false;
    for (size_t i = 0; names[i]; i++) {
        void *call = dlsym(library, names[i]);
        if (!call) {
            smm_fail(GPUSMM_NO_DEVICE, "%s is too old: it has no %s", soname, names[i]);
            return false;
        }
        memcpy((char *)calls + i * sizeof call, &call, sizeof call);
    }
    return true;
}
