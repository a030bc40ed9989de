#include "rig.h"

int main(void)
{
    return workload();
}
