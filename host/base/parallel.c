// Shares a loop among threads, which take one index at a time.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for sched_getaffinity

#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    MOST_THREADS = 256,
    STACK_BYTES = 1 << 22
};

struct loop {
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
    atomic_size_t next;
};

static void *take_turns(void *argument)
{
    struct loop *loop = argument;
    for (size_t index = loop->next++; index < loop->count; index = loop->next++)
        loop->work(loop->context, index);
    return NULL;
}

// On a cluster, a job has fewer than its machine.
static size_t processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

void parallel_for(size_t count, void (*work)(void *context, size_t index), void *context)
{
    struct loop loop = {count, work, context, 0};
    const size_t processors = processor_count();
    pthread_t threads[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    // A thread that cannot be started leaves its share to the others.
    size_t started = 0;
    while (started + 1 < processors && started + 1 < count && started < MOST_THREADS &&
           pthread_create(&threads[started], &attributes, take_turns, &loop) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    take_turns(&loop);
    while (started)
        pthread_join(threads[--started], NULL);
}
