#include "cxx_steps.h"

#include <clrace/annotate.h>
#include <fstream>
#include <future>
#include <mutex>
#include <sys/syscall.h>
#include <unistd.h>

namespace
{
std::once_flag flags[2];
std::atomic<int> marks[2];
std::promise<void> promise;
} // namespace

void cxx_nothing()
{
}

void cxx_use_static(cxx_step *initialiser)
{
    static const bool is_ready = (initialiser(), true);
    (void)is_ready;
}

void cxx_throw_in_once(int which, cxx_step *step)
{
    try {
        std::call_once(flags[which], [step] {
            step();
            throw std::runtime_error("again");
        });
        std::terminate();
    } catch (const std::runtime_error &) {
    }
}

void cxx_publish(int which)
{
    clrace_happens_before(&marks[which]);
}

void cxx_observe(int which)
{
    clrace_happens_after(&marks[which]);
}

/* A future that is ready before it is asked calls nothing that a hook could see. */
static void await_sleep_of_main_thread()
{
    for (long call = 0; call != SYS_futex; usleep(100))
        std::ifstream("/proc/self/syscall") >> call;
}

void cxx_fulfil(cxx_step *step)
{
    step();
    await_sleep_of_main_thread();
    promise.set_value();
}

void cxx_await_future(cxx_step *step)
{
    std::future<void> future = promise.get_future();
    step();
    future.get();
}
