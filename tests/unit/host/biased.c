/* The biased lock excludes, also while its favour changes hands. */
#include "live/biased.h"
#include "unit.h"

#include <pthread.h>
#include <sched.h>

enum { THREADS = 3, BURSTS = 60, BURST = 5000 };

static struct biased lock;
static volatile uint64_t count;

static void add_one(void)
{
    biased_lock(&lock);
    count = count + 1;
    biased_unlock(&lock);
}

static void *add_in_bursts(void *flow)
{
    self.flow = flow;
    for (int burst = 0; burst < BURSTS; burst++) {
        for (int i = 0; i < BURST; i++)
            add_one();
        sched_yield();
    }
    return NULL;
}

static void no_update_is_lost(__attribute__((unused)) void **state)
{
    biased_start();
    add_in_bursts(flow_new());
    assert_ptr_equal(lock.favourite, self.flow);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, add_in_bursts, flow_new()), 0);
    add_in_bursts(self.flow);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(count, (THREADS + 2) * BURSTS * BURST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_update_is_lost)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
