#include "model/calls/command_buffer.h"
