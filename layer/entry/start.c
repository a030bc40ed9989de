#include "entry/start.h"

#include "entry/entrance.h"
#include "entry/loader.h"
#include "host/host.h"
#include "record/clock.h"
#include "record/log.h"
#include "record/options.h"
#include "record/record.h"
#include "record/system.h"
#include "record/thread.h"
#include "stack/stack.h"

#include <pthread.h>

_Atomic enum layer_state layer_state;

static atomic_bool start_lock;

/* A child that never calls OpenCL, as most do not, gets no trace. */
static void restart_in_child(void)
{
    start_lock = false;
    if (layer_state == LAYER_WATCHING)
        layer_state = LAYER_UNSTARTED;
    record_after_fork();
    entrance_after_fork();
    stack_after_fork();
    host_after_fork();
}

/* Another library's constructor may call OpenCL before ours has run. */
static void prepare(void)
{
    static atomic_bool watches_forks;
    options_read();
    if (!options.disabled && !atomic_exchange(&watches_forks, true))
        pthread_atfork(NULL, NULL, restart_in_child);
}

__attribute__((constructor)) static void load(void)
{
    int saved_errno = errno;
    prepare();
    if (!options.disabled)
        loader_offer_layer();
    errno = saved_errno;
}

static enum layer_state start_process(void)
{
    static bool has_started;
    bool is_first = !has_started;
    has_started = true;
    if (is_first)
        options_complain();
    if (options.disabled || (!options.trace && options.live == LIVE_OFF))
        return LAYER_IDLE;
    if (is_first) {
        clock_start();
        log_start();
    }
    record_open(host_has_hooks());
    if (record_is_on())
        stack_note_modules();
    if (is_first)
        host_start();
    return LAYER_WATCHING;
}

bool layer_start(void)
{
    if (layer_state != LAYER_UNSTARTED)
        return layer_state == LAYER_WATCHING;
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    this_thread.in_call = true;
    host_enter();
    prepare();
    system_lock(&start_lock);
    if (layer_state == LAYER_UNSTARTED)
        layer_state = start_process();
    system_unlock(&start_lock);
    host_leave(0);
    this_thread.in_call = false;
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return layer_state == LAYER_WATCHING;
}
