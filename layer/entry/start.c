#include "entry/start.h"

#include "base/spin.h"
#include "calls/observers.h"
#include "capture/capture.h"
#include "entry/entrance.h"
#include "entry/heritage.h"
#include "entry/loader.h"
#include "objects/driver.h"
#include "record/log.h"
#include "record/options.h"
#include "record/record.h"
#include "record/stopwatch.h"
#include "record/thread.h"
#include "stack/modules.h"
#include "stack/stack.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

_Atomic enum layer_state layer_state;

static struct spin start_lock;

/* A child that never calls OpenCL, as most do not, gets no trace. */
static void restart_in_child(void)
{
    spin_unlock(&start_lock);
    if (layer_state == LAYER_WATCHING)
        layer_state = LAYER_UNSTARTED;
    record_after_fork();
    entrance_after_fork();
    stack_after_fork();
    observers_after_fork();
}

/* Another library's constructor may call OpenCL before ours has run. */
static void prepare(void)
{
    static atomic_bool watches_forks;
    options_read();
    if (!options.disabled && !atomic_exchange(&watches_forks, true))
        pthread_atfork(modules_before_fork, modules_resume_in_parent, restart_in_child);
}

__attribute__((constructor)) static void load(int count, char **arguments)
{
    int saved_errno = errno;
    prepare();
    /* An environment that the parent chose stays as it was chosen. */
    if (!heritage_receive(arguments + count + 1) && !options.disabled)
        loader_offer_layer();
    errno = saved_errno;
}

/* These list the devices through hwloc. Their trace would take the name of rank 0's, and would pass
 * for a checked run even if no rank was recorded. */
static bool is_mpi_launcher(void)
{
    static const char *const names[] = {"mpirun", "mpiexec",    "oshrun",         "orterun",
                                        "orted",  "prterun",    "prte",           "prted",
                                        "srun",   "slurmstepd", "hydra_pmi_proxy"};
    /* Distributions add endings, as in mpirun.openmpi. */
    size_t length = strcspn(program_invocation_short_name, ".");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strlen(names[i]) == length &&
            strncmp(names[i], program_invocation_short_name, length) == 0)
            return true;
    return false;
}

static void *find_in_loader(const char *name)
{
    void *target = entrance_named(name)->target;
    return target ? target : loader_find(name, NULL);
}

static enum layer_state start_process(void)
{
    static bool has_started;
    bool is_first = !has_started;
    has_started = true;
    if (is_first)
        options_complain();
    if (options.disabled ||
        (!options.trace && options.live == LIVE_OFF && !options.force && !options.stop) ||
        is_mpi_launcher())
        return LAYER_IDLE;
    if (is_first) {
        driver_start(find_in_loader);
        stopwatch_start();
        log_start(record_end_thread);
    }
    record_open(observers_has_hooks());
    if (record_is_on()) {
        stack_note_modules();
        capture_start();
    }
    if (is_first)
        observers_start();
    return LAYER_WATCHING;
}

bool layer_start(void)
{
    if (layer_state != LAYER_UNSTARTED)
        return layer_state == LAYER_WATCHING;
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    this_thread.in_call = true;
    observers_enter();
    prepare();
    spin_lock(&start_lock);
    if (layer_state == LAYER_UNSTARTED)
        layer_state = start_process();
    spin_unlock(&start_lock);
    observers_leave(0);
    this_thread.in_call = false;
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return layer_state == LAYER_WATCHING;
}
