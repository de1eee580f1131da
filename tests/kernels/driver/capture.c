/* Stream capture. A graph only counts its launches; it cannot be run. */
#include <glib.h>

#include "device.h"

struct CUgraph_st {
    CUstream stream;
    size_t launches;
};

static _Thread_local CUgraph growing;
static _Thread_local CUstreamCaptureMode thread_mode;

bool capture_forbids_calls(void)
{
    return growing && thread_mode != CU_STREAM_CAPTURE_MODE_RELAXED;
}

CUresult capture_check_stream(CUstream stream)
{
    if (growing && (!stream || stream == growing->stream || !stream->non_blocking))
        return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    return device_status();
}

bool capture_launch(CUstream stream)
{
    if (!growing || stream != growing->stream)
        return false;
    growing->launches++;
    return true;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    CUstreamCaptureMode before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, G_GNUC_UNUSED CUstreamCaptureMode mode)
{
    CUresult result = hStream ? device_status() : CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (!result) {
        growing = g_new0(struct CUgraph_st, 1);
        growing->stream = hStream;
    }
    return result;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    if (!growing || growing->stream != hStream)
        return CUDA_ERROR_STREAM_CAPTURE_UNMATCHED;
    *phGraph = g_steal_pointer(&growing);
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode *nodes, size_t *numNodes)
{
    *numNodes = hGraph->launches;
    return nodes ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    g_free(hGraph);
    return CUDA_SUCCESS;
}
