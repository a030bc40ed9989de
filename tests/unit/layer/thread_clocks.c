/* Random programs of threads, locks and calls. What the TRACE_SYNC notes let a reader work out is
 * compared with plain vector clocks: never less, and while the tables suffice, no more. */
#include "recorder.h"
#include "unit.h"

#include "record/thread.h"
#include "sync/sync.h"

#include <string.h>

enum { ACTORS = 1500, LOCKS = 8, MOST_STEPS = 12000 };

/* For each actor, the time of its latest call that is known. */
struct vector {
    uint32_t calls[ACTORS];
};

static struct world {
    struct thread {
        struct thread_clock *clock;
        struct vector truth, read;
    } threads[ACTORS];
    uint32_t alive[ACTORS], alive_count, last_actor;
    struct vector locks[LOCKS];
    /* What a reader knows of each actor after each of its calls and notes. */
    struct step {
        uint64_t ns;
        uint32_t actor;
        struct vector read;
    } steps[MOST_STEPS];
    size_t step_count, item_count;
    struct {
        uint64_t number;
        struct vector read;
    } digests[TRACE_DIGESTS + 1];
} * world;

static void merge(struct vector *to, const struct vector *from)
{
    for (size_t i = 0; i <= world->last_actor; i++)
        if (to->calls[i] < from->calls[i])
            to->calls[i] = from->calls[i];
}

static void keep_step(uint32_t actor, uint64_t ns)
{
    size_t at = world->step_count++;
    assert_true(at < MOST_STEPS);
    world->steps[at] = (struct step){ns, actor, world->threads[actor].read};
}

static struct vector *digest(uint64_t number, bool may_be_new)
{
    __typeof__(*world->digests) *kept = &world->digests[number % (TRACE_DIGESTS + 1)];
    if (kept->number != number) {
        assert_true(may_be_new);
        memset(kept, 0, sizeof *kept);
        kept->number = number;
    }
    return &kept->read;
}

static void read_note(const struct trace_record *note)
{
    struct vector *read =
        note->sync.defines ? digest(note->sync.defines, true) : &world->threads[note->actor].read;
    if (note->sync.recalls)
        merge(read, digest(note->sync.recalls, false));
    world->item_count += 1 + note->sync.count;
    for (size_t i = 0; i < note->sync.count; i++) {
        const struct trace_knowledge *item = &note->sync.items[i];
        const struct step *step = &world->steps[world->step_count];
        do
            assert_true(step-- > world->steps);
        while (step->actor != item->actor || step->ns > item->until_ns);
        merge(read, &step->read);
    }
    if (!note->sync.defines)
        keep_step(note->actor, note->entry_ns);
}

static void call(uint32_t actor, bool is_exact)
{
    struct thread *thread = &world->threads[actor];
    if (!thread->clock->slot)
        thread_clock_take_slot(thread->clock);
    thread_clock_write_news(thread->clock);
    uint64_t ns = thread_stamp();
    thread->truth.calls[actor] = thread->read.calls[actor] = (uint32_t)ns;
    for (size_t i = 0; i <= world->last_actor; i++)
        if (thread->read.calls[i] != thread->truth.calls[i])
            assert_true(!is_exact && thread->read.calls[i] > thread->truth.calls[i]);
    keep_step(actor, ns);
    thread_clock_advance(thread->clock, ns);
}

static uint32_t create(const struct thread *creator)
{
    uint32_t actor = ++world->last_actor;
    struct thread *thread = &world->threads[actor];
    thread->clock = thread_clock_new();
    if (creator) {
        thread_clock_descend(thread->clock, creator->clock);
        thread->truth = creator->truth;
    }
    return world->alive[world->alive_count++] = actor;
}

static void end(uint32_t index, struct thread *joiner)
{
    struct thread *thread = &world->threads[world->alive[index]];
    thread_clock_give_slots(thread->clock);
    if (joiner) {
        thread_clock_descend(joiner->clock, thread->clock);
        merge(&joiner->truth, &thread->truth);
    }
    thread_clock_free(thread->clock);
    world->alive[index] = world->alive[--world->alive_count];
}

static struct thread *switch_to(uint32_t actor)
{
    this_thread.actor = actor;
    self.clock = world->threads[actor].clock;
    return &world->threads[actor];
}

static void take_random_step(struct random *random, uint32_t actors, bool is_exact)
{
    uint32_t index = random_below(random, world->alive_count), actor = world->alive[index];
    uint32_t other = random_below(random, world->alive_count), choice = random_below(random, 10);
    struct thread *thread = switch_to(actor);
    struct vector *lock = &world->locks[random_below(random, LOCKS)];
    /* Neighbouring addresses never share a cell. */
    const char *address = (const char *)world + (lock - world->locks);
    if (choice < 3) {
        call(actor, is_exact);
    } else if (choice < 5) {
        sync_release(address);
        merge(lock, &thread->truth);
    } else if (choice < 7) {
        sync_acquire(address);
        merge(&thread->truth, lock);
    } else if (choice == 7 && world->last_actor < actors) {
        create(thread);
    } else if (choice == 8 && other != index && world->alive_count > 4) {
        end(other, random_below(random, 4) ? thread : NULL);
    }
}

static void begin_world(uint32_t crowd, bool is_exact)
{
    world = calloc(1, sizeof *world);
    recorder_on_note = read_note;
    thread_clock_after_fork(NULL);
    sync_after_fork();
    for (uint32_t i = 0; i < crowd; i++) {
        switch_to(create(NULL));
        call(world->last_actor, is_exact);
    }
}

static void run(uint32_t seed, uint32_t crowd, uint32_t actors, size_t steps, bool is_exact)
{
    struct random random = random_seeded(seed);
    begin_world(crowd, is_exact);
    for (size_t i = 0; i < steps; i++)
        take_random_step(&random, actors, is_exact);
    struct thread *last = switch_to(world->alive[0]);
    while (world->alive_count > 1)
        end(1, last);
    call(world->alive[0], is_exact);
    free(world);
}

static void few_threads_are_followed_exactly(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 30; seed++)
        run(seed, seed % 3 ? 3 : 100, 200, 2000, true);
}

static void reused_and_shared_slots_lose_no_order(void **state)
{
    (void)state;
    run(1, 300, ACTORS - 1, 4000, false);
    run(2, THREAD_CLOCK_SLOTS + 200, ACTORS - 1, 4000, false);
}

enum { CROWD = 400, ITEMS_PER_CALL = 30 };

static void pass(uint32_t actor, int lock, bool releases)
{
    struct thread *thread = switch_to(actor);
    if (releases) {
        sync_release((const char *)world + lock);
        merge(&world->locks[lock], &thread->truth);
    } else {
        sync_acquire((const char *)world + lock);
        merge(&thread->truth, &world->locks[lock]);
    }
}

static void end_crowd(size_t calls)
{
    assert_in_range(world->item_count, 1, ITEMS_PER_CALL * calls);
    while (world->alive_count > 0)
        end(0, NULL);
    free(world);
}

static void one_lock_for_a_crowd_costs_few_items_a_call(void **state)
{
    (void)state;
    begin_world(CROWD, true);
    for (uint32_t turn = 0; turn < 3 * CROWD; turn++) {
        pass(1 + turn % CROWD, 0, false);
        call(1 + turn % CROWD, true);
        pass(1 + turn % CROWD, 0, true);
    }
    end_crowd(3 * (size_t)CROWD);
}

/* Each also hears from a partner of its own, whom the others must not get to know. */
static void a_barrier_costs_few_items_a_call(void **state)
{
    (void)state;
    begin_world(2 * CROWD, true);
    for (uint32_t actor = 1; actor <= CROWD; actor++)
        pass(actor, 0, true);
    for (uint32_t actor = 1; actor <= CROWD; actor++) {
        const struct thread *partner = &world->threads[CROWD + actor];
        pass(actor, 0, false);
        thread_clock_descend(self.clock, partner->clock);
        merge(&world->threads[actor].truth, &partner->truth);
        call(actor, true);
    }
    end_crowd(CROWD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_threads_are_followed_exactly),
        cmocka_unit_test(reused_and_shared_slots_lose_no_order),
        cmocka_unit_test(one_lock_for_a_crowd_costs_few_items_a_call),
        cmocka_unit_test(a_barrier_costs_few_items_a_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
