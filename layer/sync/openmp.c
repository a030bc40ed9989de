#include "sync/openmp.h"

#include "sync/threads.h"

static _Thread_local struct member *current;

void team_fork(struct team *team, word function, word data)
{
    team->function = function;
    team->data = data;
    team->is_drivers = self.muted > 0;
    sync_release_lineage(team->fork);
}

void team_join(const struct team *team)
{
    sync_acquire_lineage(team->join);
    tasks_await();
}

void member_begin(struct member *member, const struct team *team)
{
    *member = (struct member){.team = team, .outer = current, .outer_client = runtime_client};
    current = member;
    runtime_client = (const void *)team->function;
    if (team->is_drivers)
        self_mute();
    else if (self.muted)
        threads_runs_program();
    sync_acquire_lineage(team->fork);
}

void member_end(const struct member *member)
{
    sync_release_lineage(member->team->join);
    if (member->team->is_drivers)
        self_unmute();
    current = member->outer;
    runtime_client = member->outer_client;
}

/* For regions whose start was not seen, all of which then count as one. */
static const struct team unknown_team;

const void *barrier_arrive(void)
{
    const void *barrier =
        current ? &current->team->barriers[current->barriers++ % 2] : unknown_team.barriers;
    sync_release(barrier);
    return barrier;
}

/* A barrier also waits for the tasks, which may end after their thread has arrived. */
void barrier_leave(const void *barrier)
{
    sync_acquire(barrier);
    tasks_await();
}

const void *team_turn(void)
{
    return current ? &current->team->ordered : &unknown_team.ordered;
}
