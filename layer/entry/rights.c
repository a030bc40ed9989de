/* The ways in which a process puts its own trace out of reach. */
#include "base/next.h"
#include "record/file.h"

#include <sys/fsuid.h>
#include <unistd.h>

#define RIGHTS_HOOK(name, parameters, ...) \
    DECLARE_NEXT(name);                    \
    EXPORTED int name parameters           \
    {                                      \
        file_hold();                       \
        return NEXT(name)(__VA_ARGS__);    \
    }

RIGHTS_HOOK(setuid, (uid_t user), user)
RIGHTS_HOOK(seteuid, (uid_t user), user)
RIGHTS_HOOK(setfsuid, (uid_t user), user)
RIGHTS_HOOK(setreuid, (uid_t real, uid_t effective), real, effective)
RIGHTS_HOOK(setresuid, (uid_t real, uid_t effective, uid_t saved), real, effective, saved)
RIGHTS_HOOK(chroot, (const char *root), root)
