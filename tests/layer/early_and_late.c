/* Preloaded after the layer, so that its constructor runs before the layer's and its destructor
 * after. */
#include "rig.h"

static struct rig rig;

__attribute__((constructor)) static void call_early(void)
{
    rig = rig_open();
    rig_finish(&rig, 10);
}

__attribute__((destructor)) static void call_late(void)
{
    rig_finish(&rig, 100);
}
