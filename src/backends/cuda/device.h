/* An NVIDIA GPU as the device of a user's kernel. */
#pragma once

#include "backends/kernel/runner.h"

DeviceOpener cuda_device_open;
