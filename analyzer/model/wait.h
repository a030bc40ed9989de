#include "model/calls/wait.h"
