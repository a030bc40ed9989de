// Throws from a callback, through the driver and the layer, and then goes on calling.
#include "rig.h"

#include <stdexcept>

static void fail(cl_event, cl_int, void *)
{
    throw std::runtime_error("from a callback");
}

int main()
{
    struct rig rig = rig_open();
    try {
        rig_call_back(&rig, fail, nullptr);
    } catch (const std::runtime_error &) {
        rig_finish(&rig, 3);
        return 0;
    }
    return 1;
}
