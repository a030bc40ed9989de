#include "kernel/execute/state/stop.h"

const char stop_other_means[] = "check this kernel by other means, such as Oclgrind";

static bool is_first(struct run *run, enum run_stop stop)
{
    enum run_stop none = STOP_NONE;
    return atomic_compare_exchange_strong(&run->stop, &none, stop);
}

bool stop_run(struct run *run, enum run_stop stop)
{
    is_first(run, stop);
    return false;
}

bool stop_explained(struct run *run, enum run_stop stop, const char *remedy, const char *format,
                    ...)
{
    if (!is_first(run, stop))
        return false;
    va_list arguments;
    va_start(arguments, format);
    run->unchecked = arena_keep(&run->arena, alloc_vformat(format, arguments));
    va_end(arguments);
    run->remedy = remedy;
    return false;
}

void stop_item(struct run_item *item, enum run_stop stop)
{
    stop_run(item->worker->run, stop);
    fibre_switch(&item->fibre, &item->worker->fibre);
    abort();
}

void stop_at_unknown(struct run_item *item, const struct run_site *site)
{
    stop_explained(item->worker->run, STOP_UNCHECKED, stop_other_means,
                   "the kernel uses %.200s, which clrace cannot run", site->function);
    stop_item(item, STOP_UNCHECKED);
}
