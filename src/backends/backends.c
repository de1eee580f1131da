#include "measure/backend.h"

extern const Backend backend_smm;
extern const Backend backend_cuda;
extern const Backend backend_opencl;
extern const Backend backend_command;
extern const Backend backend_replay;

const Backend *const backends[] = {
    &backend_smm, &backend_cuda, &backend_opencl, &backend_command, &backend_replay, NULL,
};

bool section_at(size_t index, Section *section)
{
    const Backend *backend = backends[index];
    if (backend)
        *section = (Section){backend->name, backend->recorded, backend->hooks};
    return backend != NULL;
}
