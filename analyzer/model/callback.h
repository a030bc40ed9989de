#include "model/calls/callback.h"
