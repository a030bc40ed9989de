/* Built twice, with frames of different sizes, so that the same return address needs a different
 * step in each. */
/* Findings at the same lines would be merged. */
#line FRAME
static __attribute__((noinline)) int NAME(void (*step)(void))
{
    volatile char frame[FRAME];
    frame[0] = 0;
    step();
    return frame[0];
}

int plugin_run(void (*step)(void));

int plugin_run(void (*step)(void))
{
    return NAME(step) + 1;
}
