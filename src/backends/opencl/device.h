/* An OpenCL device as the device of a user's kernel. */
#pragma once

#include "backends/kernel/runner.h"

DeviceOpener opencl_device_open;
